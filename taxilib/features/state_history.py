"""Running sums and averages of what had happened strictly before a moment.

Every value is built from earlier events alone, in their order, so that changing a later event
cannot change it even in the last digit.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg.lapack import dtbtrs

HOUR, DAY = 60.0, 1440.0  # in minutes, the unit of every half-life
_KEY_STRIDE = 2**34  # seconds; far more than any two times differ by


def key_codes(*columns: pd.Series | NDArray) -> NDArray:
    """Return an integer for each combination of values, the same in any table; -1 where one is missing.

    An array of integers is taken to hold such codes already.
    """
    codes, missing = np.zeros(len(columns[0]), np.int64), np.zeros(len(columns[0]), bool)
    for column in columns:
        part: NDArray = column
        if not (isinstance(column, np.ndarray) and column.dtype == np.int64):
            places, distinct = pd.factorize(column)
            hashes = pd.util.hash_array(np.array([*map(str, distinct.tolist())], object), categorize=False)
            part = np.append((hashes >> np.uint64(12)).astype(np.int64), -1)[places]
        codes, missing = (codes * 1_000_003 + part) % 2**52, missing | (part < 0)  # 52 bits fit a float
    return np.where(missing, -1, codes)


class Memory:
    """Where every running sum stood at one time, so that the flights before it need not be read again.

    A pass over the flights takes up the sums from `recalled`, as they stood at `since`, and leaves in
    `kept` where they stand at `until`. They are told apart by their order, which every pass shares.
    """

    def __init__(
        self, recalled: Sequence[NDArray] = (), since: float = -np.inf, until: float = -np.inf
    ) -> None:
        self.recalled, self.since, self.until = recalled, since, until
        self.kept: list[NDArray] = []

    def recall(self, rows: int) -> NDArray:
        """Return what the last pass kept at this point; the caller then adds its own to `kept`."""
        return self.recalled[len(self.kept)] if self.recalled else np.empty((rows, 0))


class History:
    """The events that came strictly before each of several moments, and share its key.

    Args:
        events: When each event became known, in epoch seconds; NaN if it has not happened.
        moments: The moments to look back from, in epoch seconds.
        event_keys: `key_codes` of the events; by default all events and moments share one key.
        moment_keys: The moments' keys; by default `event_keys`, for flights that look back on each other.
        memory: Stands in for the events before its `since`, as each key's last event and the sums there.
    """

    def __init__(
        self,
        events: NDArray,
        moments: NDArray,
        event_keys: NDArray | None = None,
        moment_keys: NDArray | None = None,
        memory: Memory | None = None,
    ) -> None:
        if event_keys is None:
            event_keys, moment_keys = np.zeros(len(events), np.int64), np.zeros(len(moments), np.int64)
        elif moment_keys is None:
            moment_keys = event_keys
        self._memory = memory = memory or Memory()
        self._rows = np.flatnonzero((events >= memory.since) & (event_keys >= 0))
        known = np.hstack([memory.recall(2), [event_keys[self._rows], events[self._rows]]])
        codes = pd.factorize(np.concatenate([known[0].astype(np.int64), moment_keys]))[0]
        codes, asking = np.split(codes, [known.shape[1]])
        places = codes * _KEY_STRIDE + known[1].astype(np.int64)
        self._order = order = np.argsort(places, kind="stable")
        # Slot 0 stands for "nothing earlier", so that an empty history needs no case of its own.
        keys, times = np.append(-1, codes[order]), np.append(0.0, known[1, order])
        self._gaps = np.where(np.diff(keys) == 0, np.diff(times) / 60, np.inf)
        slots = np.searchsorted(places[order], asking * _KEY_STRIDE + moments.astype(np.int64))
        self._slots = np.where(keys[slots] == asking, slots, 0)
        self.age = np.where(self._slots > 0, (moments - times[self._slots]) / 60, np.nan)
        """Minutes from the latest event to each moment; NaN where there was none."""
        self._fade = -np.nan_to_num(self.age)
        early = np.flatnonzero(times[1:] < memory.until) + 1
        self._last = early[np.diff(keys[early], append=-1) != 0]
        memory.kept.append(known[:, order[self._last - 1]])

    def latest(self, values: NDArray) -> NDArray:
        """Return the value of the latest event before each moment; NaN where there was none."""
        ordered = self._ordered(values[None, self._rows])
        self._memory.kept.append(ordered[:, self._last])
        return np.where(self._slots > 0, ordered[0, self._slots], np.nan)

    def rate(self, half_life: float) -> NDArray:
        """Return events an hour, each counted with weight 2^(-age / half_life)."""
        return self._sums(np.ones((1, len(self._rows))), half_life)[0] * 60 * np.log(2) / half_life

    def level(self, values: NDArray, half_life: float, doubt: float = 1.0) -> NDArray:
        """Return sum(w value) / (sum(w) + doubt), with w = 2^(-age / half_life).

        `doubt` counts as that many fresh events of value zero, so thin or stale evidence fades to zero.
        """
        total, weight = self._sums(np.array([values[self._rows], np.ones(len(self._rows))]), half_life)
        return total / (weight + doubt)

    def _ordered(self, values: NDArray) -> NDArray:
        joined = np.hstack([self._memory.recall(len(values)), values])
        return np.hstack([np.zeros((len(values), 1)), joined.take(self._order, axis=1)])

    def _sums(self, values: NDArray, half_life: float) -> NDArray:
        # The recurrence s[i] = value[i] + decay[i] s[i-1] is a bidiagonal system: LAPACK solves it in a pass.
        bands = np.ones((2, len(self._order) + 1), order="F")
        bands[1, :-1] = -np.exp2(-self._gaps / half_life)
        sums = dtbtrs(bands, self._ordered(values).T, uplo="L", diag="U")[0].T
        self._memory.kept.append(sums[:, self._last])
        return sums.take(self._slots, axis=1) * np.exp2(self._fade / half_life)
