"""Paper 2's six claims. Each rule judges one airport's evidence."""

import pandas as pd

from taxilib.claims import paper
from taxilib.claims.verdict import Finding, Verdict, all_above
from taxilib.words import joined, listed, stated

SHARES = {"Acc60 (%)": "1 minute", "Acc180 (%)": "3", "Acc300 (%)": "5"}


def _each_share(changes: pd.DataFrame) -> str:
    return joined(f"{stated(changes.loc[share], 2)} within {limit}" for share, limit in SHARES.items())


def _any_above_zero(rows: pd.DataFrame) -> Verdict:
    if (rows["Low"] > 0).any():
        return Verdict.HOLDS
    return Verdict.INCONCLUSIVE if (rows["High"] > 0).any() else Verdict.FAILS


def forest_is_best(ratios: pd.DataFrame, on_rmse: str = "") -> Finding:
    """Judge 2a from each rival's MAE over the forest's (`Low`, `High`), and name the best `on_rmse`."""
    if ratios.empty:
        return Finding(Verdict.UNTESTABLE, "The forest has no rival.")
    best = ratios.iloc[:, 0].idxmin()
    gap = stated(100 * (ratios.loc[best] - 1), 1, "%", ("higher", "lower"))
    ours = f"The mean error of the best rival, {best}, is {gap} than the forest's."
    return Finding(all_above(ratios, 0.99), ours + f" On RMSE the best is {on_rmse}." * bool(on_rmse))


def tuning_helps(changes: pd.DataFrame) -> Finding:
    """Judge 2b from the `changes` that tuning makes: one share clearly rises, and none clearly falls."""
    shares = changes.loc[list(SHARES)]
    verdict = Verdict.FAILS if (shares["High"] < 0).any() else _any_above_zero(shares)
    return Finding(verdict, f"Points gained: {_each_share(shares)}.")


def few_factors_suffice(changes: pd.DataFrame, kept: int, of: int) -> Finding:
    """Judge 2c from the `changes` made by keeping `kept` factors `of` all: no share loses a point."""
    if kept >= of:
        return Finding(Verdict.UNTESTABLE, "No factor was dropped.")
    few = kept <= paper("paper2")["most_factors"]
    verdict = all_above(changes.loc[list(SHARES)], -1) if few else Verdict.FAILS
    return Finding(verdict, f"With {kept} of {of} factors, points gained: {_each_share(changes)}.")


def leaders_lead(ranking: list[str]) -> Finding:
    """Judge 2d from the factors that vary, strongest first: the recorded leaders are in the top four."""
    places = {name: at for at, name in enumerate(ranking, 1) if name in paper("paper2")["leaders"]}
    if not set(places) - {"OperationType"}:
        return Finding(Verdict.UNTESTABLE, "No factor is known to be TaxiDistance or EuclideanDistance.")
    if len(ranking) <= 4:
        return Finding(Verdict.UNTESTABLE, "There are no more than four factors.")
    ours = joined(f"{name} is number {at}" for name, at in places.items())
    return Finding(
        Verdict.HOLDS if max(places.values()) <= 4 else Verdict.FAILS, f"Of {len(ranking)}, {ours}."
    )


def eight_are_key(ranking: list[str]) -> Finding:
    """Judge 2e from the order of elimination, last survivor first: all but one of the eight outlast half."""
    eight = paper("paper2")["common"]
    recorded = [name for name in ranking if name in eight]
    absent = listed(name for name in eight if name not in recorded)
    if len(recorded) < 5:
        return Finding(Verdict.UNTESTABLE, f"Under five of the eight are recorded. Missing: {absent}.")
    half = max((len(ranking) + 1) // 2, len(recorded))  # a short list must still leave room for them all
    if half >= len(ranking) - 1:
        return Finding(Verdict.UNTESTABLE, "Too few other factors are recorded for these to outlast.")
    kept, gone = ([name for name in recorded if (name in ranking[:half]) == last] for last in (True, False))
    ours = f"Among the last {half} of {len(ranking)}: {listed(kept)}. Dropped earlier: {listed(gone)}."
    ours += f" Not recorded: {absent}." * (len(recorded) < len(eight))
    return Finding(Verdict.HOLDS if len(gone) <= 1 else Verdict.FAILS, ours)


def removal_costs(losses: pd.DataFrame) -> Finding:
    """Judge 2f from the Acc180 lost with each factor, with `Low` and `High`: one loss is clear."""
    if losses.empty:
        return Finding(Verdict.UNTESTABLE, "Neither AvgWindSpeed nor FlightsWithin15Min is recorded.")
    signs = ("lost", "gained")
    ours = joined(f"{stated(loss, 2, signs=signs)} without {name}" for name, loss in losses.iterrows())
    return Finding(_any_above_zero(losses), f"Points within 3 minutes: {ours}.")
