"""Which aircraft are taxiing at each moment."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from taxilib.features.state_questions import within

if TYPE_CHECKING:
    from taxilib.features.state_taxis import Taxis

# After this long a taxi with no recorded end is more likely a gap in the log than a queue.
GIVE_UP_SECONDS = 4 * 3600


def overlaps(moments: NDArray, start: NDArray, end: NDArray) -> tuple[NDArray, NDArray]:
    """Return the positions (i, j) of all pairs with start[j] <= moments[i] <= end[j].

    Equal stamps count as still taxiing: in whole minutes, a take-off stamped with the minute of a
    pushback may have come after it, so it is not yet known.
    """
    return within(moments, start, np.nextafter(np.fmin(end, start + GIVE_UP_SECONDS), np.inf))


class Pairs:
    """Each row `i` of some taxis beside each other flight `j` that is taxiing at its moment.

    Attributes:
        elapsed: Minutes that j has taxied.
        angle: Degrees between the ways they are bound.
        peers: For each kind of likeness, the positions of the pairs that have it.
    """

    def __init__(self, taxis: "Taxis") -> None:
        i, j = overlaps(taxis.now, taxis.start, taxis.end)
        other = taxis.flight[i] != j
        self.i, self.j, self.rows = (i := i[other]), (j := j[other]), len(taxis.now)
        self.elapsed = (taxis.now[i] - taxis.start[j]) / 60
        # Where runways are not recorded, flights bound the same way tend to share one, and a departure route.
        self.angle = 180 - np.abs(180 - np.abs(taxis.bearing[i] - taxis.bearing[j]))
        alike = {"heading": self.angle < 20, "side": self.angle < 70}
        for group in ("runway", "apron", "airline", "city"):
            if (key := taxis.keys.get(group)) is not None:
                alike[group] = (key[i] == key[j]) & (key >= 0)[i]
        self.peers: dict[str, Any] = {"": slice(None)}
        self.peers |= {f", same {name}": np.flatnonzero(same) for name, same in alike.items()}

    def total(self, values: NDArray | None = None, which: str = "") -> NDArray:
        """Return for each row the sum of `values` over its pairs, or their number; `which` names peers."""
        chosen = self.peers[which]
        return np.bincount(self.i[chosen], None if values is None else values[chosen], self.rows)
