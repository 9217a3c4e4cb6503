"""What `evaluate` returns: every forecast, and the tables made from them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import mean_pinball_loss

from taxilib.errors import InputError
from taxilib.evaluation.intervals import Interval, bootstrap, interval_table, resampled_means
from taxilib.evaluation.metrics import SHARES, from_means, score, terms

if TYPE_CHECKING:
    from taxilib.plots.style import BookFigure

LOOKUP, OURS, MEAN = "Look-up table", "Forecaster", "Mean"
FEWEST_DAYS = 3
WITHIN = {name: f"Within {minutes:g} min (%)" for name, minutes in SHARES.items()}


@dataclass(frozen=True, repr=False)
class Comparison:
    """The methods' forecasts of the same taxis. Errors are in minutes, and airports count equally.

    `Low` and `High` bound a 95 % interval from resampling whole days, the same for every method. Under
    three days give none.

    Attributes:
        forecasts: For each airport, a row for each (moment, flight) scored: the actual `taxi_minutes`, the
            local `day`, the minutes `spent` taxiing so far, the number of others `taxiing`, the weather's
            `atmap` score, and a column of minutes for each method. One that gives an interval also has
            "NAME p10" and "NAME p90".
        methods: The methods' names.
        moment: "pushback", "taxiing" or "due".
        resolution: The step of each airport's taxi times, in minutes.
        seed: Seeds the resampling.
    """

    forecasts: dict[str, pd.DataFrame]
    methods: list[str]
    moment: str
    resolution: dict[str, float]
    seed: int = 0
    _kept: dict[tuple[str, str], pd.DataFrame] = field(default_factory=dict, init=False)

    @cached_property
    def by_airport(self) -> pd.DataFrame:
        """Return MAE, RMSE and the shares within 1, 3 and 5 minutes, for each airport and method.

        An 80 % interval adds its coverage, its width and the mean pinball loss of p10, p50 and p90.
        """
        table = {}
        for code, rows in self.forecasts.items():
            for name in self.methods:
                taxi = rows["taxi_minutes"]
                row = score(taxi, rows[name], self.resolution[code], ["MAE", "RMSE", *SHARES]).rename(WITHIN)
                if f"{name} p10" in rows:
                    ends = {0.1: rows[f"{name} p10"], 0.5: rows[name], 0.9: rows[f"{name} p90"]}
                    row["Covered (%)"], row["Width"] = (
                        _covered(rows, name).mean(),
                        (ends[0.9] - ends[0.1]).mean(),
                    )
                    row["Pinball"] = np.mean([mean_pinball_loss(taxi, ends[q], alpha=q) for q in ends])
                table[code, name] = row
        return pd.concat(table, axis=1, names=["Airport", "Method"], sort=False).T

    @property
    def scores(self) -> pd.DataFrame:
        """Return the columns of `by_airport`, averaged over the airports: a row a method, best MAE first."""
        return self.by_airport.groupby("Method", sort=False).mean().sort_values("MAE", kind="stable")

    def ratios(self, method: str = OURS, against: str = LOOKUP, metric: str = "MAE") -> pd.DataFrame:
        """Return one method's `metric` over another's at each airport, and the "Mean" of these."""
        return self._intervals(self._resampled(method, metric) / self._resampled(against, metric), "Ratio")

    def differences(self, method: str = OURS, against: str = LOOKUP, metric: str = "MAE") -> pd.DataFrame:
        """Return one method's `metric` less another's at each airport, and the "Mean" of these."""
        return self._intervals(
            self._resampled(method, metric) - self._resampled(against, metric), "Difference"
        )

    def ranking(self, metric: str = "MAE") -> pd.DataFrame:
        """Return each method's mean ratio to the look-up table, lowest first."""
        rows = {name: self.ratios(name, LOOKUP, metric).iloc[-1].tolist() for name in self.methods}
        return interval_table(rows, "Ratio", "Method").drop(LOOKUP).sort_values("Ratio", kind="stable")

    def coverage(self, method: str = OURS) -> pd.DataFrame:
        """Return the share of each airport's taxi times that lay within a method's 80 % interval."""
        rows = {
            code: bootstrap(_covered(rows, method), rows["day"], seed=self.seed)
            for code, rows in self.forecasts.items()
        }
        return self._table(rows, "Covered (%)")

    def where(self, condition: Callable[[pd.DataFrame], pd.Series]) -> "Comparison":
        """Return the comparison on the rows of each airport's `forecasts` for which `condition` is true."""
        chosen = {code: rows[condition(rows)] for code, rows in self.forecasts.items()}
        return replace(self, forecasts={code: rows for code, rows in chosen.items() if len(rows)})

    def at(self, *airports: str) -> "Comparison":
        """Return the comparison at some of the airports."""
        return replace(self, forecasts={code: self.forecasts[code] for code in airports})

    def figure(self) -> "BookFigure":
        """Return the leaderboard as a Matplotlib figure: `ranking`, with a tick for each airport."""
        from taxilib.plots.comparisons import leaderboard

        mae = self.by_airport["MAE"].unstack("Method")
        return leaderboard(self.ranking(), mae.div(mae[LOOKUP], axis=0), self.moment)

    def _intervals(self, each: pd.DataFrame, heading: str) -> pd.DataFrame:
        columns = [*each.items(), (MEAN, each.mean(axis=1))]
        return self._table({code: Interval.of(values.to_numpy()) for code, values in columns}, heading)

    def _table(self, rows: dict[str, Interval], heading: str) -> pd.DataFrame:
        table = interval_table(rows, heading, "Airport")
        few = [code for code, (places, _) in self._days.items() if len(np.unique(places)) < FEWEST_DAYS]
        table.loc[table.index if len(few) == len(self.forecasts) else few, ["Low", "High"]] = np.nan
        return table

    def _resampled(self, method: str, metric: str) -> pd.DataFrame:
        """Return a column for each airport: the metric on the data, and then on each resample of days."""
        if method not in self.methods:
            raise InputError(f"No method is called {method!r}. They are: {', '.join(self.methods)}.")
        if (method, metric) not in self._kept:
            columns = {}
            for code, rows in self.forecasts.items():
                parts = terms(rows["taxi_minutes"], rows[method], metric, self.resolution[code])
                places, days = self._days[code]
                daily = [np.bincount(places, part, len(days)) for part in (*parts.T, None)]
                sums, flights = np.split(resampled_means(np.transpose(daily), days, self.seed), [-1], axis=1)
                columns[code] = from_means(sums / np.where(flights, flights, np.nan), metric)
            self._kept[method, metric] = pd.DataFrame(columns)
        return self._kept[method, metric]

    @cached_property
    def _days(self) -> dict[str, tuple[NDArray, NDArray]]:
        """Return each row's place among the days that are resampled for its airport, and those days."""
        own = {code: rows["day"].to_numpy() for code, rows in self.forecasts.items()}
        days = np.unique(np.concatenate(list(own.values())))
        # Airports tested in one season are resampled on the same days, since one storm can reach several.
        seasons = np.split(days, np.flatnonzero(np.diff(days) > np.timedelta64(90, "D")) + 1)
        shared = {code: np.concatenate([s for s in seasons if np.isin(s, own[code]).any()]) for code in own}
        return {code: (np.searchsorted(shared[code], own[code]), shared[code]) for code in own}


def _covered(rows: pd.DataFrame, method: str) -> pd.Series:
    if f"{method} p10" not in rows:
        raise InputError(f"{method} gave no interval: that takes the columns p10, p50 and p90.")
    return 100.0 * rows["taxi_minutes"].between(rows[f"{method} p10"], rows[f"{method} p90"])
