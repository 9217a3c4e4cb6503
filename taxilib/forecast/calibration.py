"""How far the ends of the 80 % interval lie from the median, read off the errors of finished flights."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from taxilib.features.state_history import HOUR, History

QUANTILES = (0.1, 0.9)
LONG_QUEUE = 0.9  # the quantile from which a queue or a wait is long
WINDOW_SECONDS = 28 * 86400
FEWEST = 100  # errors from which a tenth and a ninetieth percentile are worth taking


def margins(forecasts: pd.DataFrame, calibrated: NDArray) -> NDArray:
    """Return what to add to the log median for the interval's two ends, for the last rows of `forecasts`.

    Each error is divided by its expected size. The margins are that size times the 10th and 90th
    percentiles of these scores over the last 28 days, or over the latest 100 flights if that is more.
    The tenth with the greatest strain are calibrated apart, once there are 100 of them.

    Args:
        forecasts: Those made without learning from the flight: `now` and the taxi's `end` in epoch seconds,
            `error` in log time, its expected `size`, and the `strain`, such as the number taxiing.
        calibrated: For each row wanted, the moment its percentiles are taken; few distinct ones.
    """
    now, end, error, size, strain = forecasts[["now", "end", "error", "size", "strain"]].to_numpy().T
    # When the last hour's errors were larger than expected, the next ones will be too.
    size = size * (1 + History(end, now).level(np.minimum(np.abs(error) / size, 4) - 1, HOUR, 20))
    order = np.argsort(end, kind="stable")
    ends, scores, strains = end[order], (error / size)[order], strain[order]
    wanted = slice(len(end) - len(calibrated), None)
    percentiles = np.empty((len(calibrated), 2))
    for moment, rows in pd.Series(calibrated).groupby(calibrated).indices.items():
        first, last = np.searchsorted(ends, [moment - WINDOW_SECONDS, moment])
        window = slice(max(min(first, last - FEWEST), 0), last)
        threshold = np.quantile(strains[window], LONG_QUEUE)
        for long in (False, True):
            alike = scores[window][(strains[window] >= threshold) == long]
            pool = alike if len(alike) >= FEWEST else scores[window]
            percentiles[rows[(strain[wanted][rows] >= threshold) == long]] = np.quantile(pool, QUANTILES)
    return size[wanted, None] * np.clip(percentiles, [-np.inf, 0], [0, np.inf])


def still_needed(errors: pd.DataFrame, until: float) -> pd.DataFrame:
    """Return the errors that margins from the day of `until` on can read."""
    ends = errors["end"]
    hundredth = ends[ends < until - 86400].nlargest(FEWEST).min()
    # Four more days let the oldest errors keep the sizes that the hours before them gave.
    return errors[~(ends < np.minimum(hundredth, until - 86400 - WINDOW_SECONDS) - 4 * 86400)]
