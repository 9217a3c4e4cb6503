"""Which of the rows that were read are movements, each counted once."""

import numpy as np
import pandas as pd

from taxilib.movements import LONGEST_TAXI, end_time, moment, seconds, start_time, validate
from taxilib.sources.reading import REPEAT

REPLACED = "earlier state of a flight, or corrected later"
SHARED = "codeshare: the same aircraft and times as another flight"
# A flight that one export still awaits is the one that a later export has this near, in seconds.
RETIMED = 2 * 3600


def clean(frame: pd.DataFrame, export: np.ndarray | int = 0) -> tuple[pd.DataFrame, dict[str, int]]:
    """Return the movement table of a frame's usable rows, and how many were left out for each reason.

    Long taxis stay: removing outliers belongs to a study's protocol, not to reading.

    Args:
        frame: Rows with the movement table's columns.
        export: For each row, the place of its file among those given; a later one corrects an earlier.
    """
    frame = frame.reset_index(drop=True)
    start, end = start_time(frame), end_time(frame)
    faults = {
        "take-off without off-block, or in-block without landing": start.isna() & end.notna(),
        "no time at all": moment(frame).isna(),
        "taxi time of zero or less": end <= start,
        "taxi time over 12 hours, so a date is wrong": end - start > LONGEST_TAXI,
    }
    keep, left_out = pd.Series(True, frame.index), {}
    for reason, fault in faults.items():
        left_out[reason] = int((keep & fault).sum())
        keep &= ~fault
    rows = _identities(frame).assign(export=export)[keep]
    for reason, rule in ((REPEAT, _repeats), (REPLACED, _replaced), (SHARED, _codeshares)):
        rows = rows.drop(dropped := rule(rows, frame))
        left_out[reason] = len(dropped)
    frame = frame if len(rows) == len(frame) else frame.loc[rows.index]
    return validate(frame), {reason: count for reason, count in left_out.items() if count}


def _identities(frame: pd.DataFrame) -> pd.DataFrame:
    """Return, as numbers, what tells movements apart. A label that is missing is -1."""
    labels = ("flight", "registration", "stand", "other_airport")
    rows = pd.DataFrame({"departs": frame["phase"] == "departure"})
    for name in labels:
        rows[name] = pd.factorize(frame[name])[0].astype("int32") if name in frame else np.int32(-1)
    rows["moment"], rows["end"] = seconds(moment(frame)), seconds(end_time(frame))
    rows["due"] = seconds(frame["scheduled_time"]) if "scheduled_time" in frame else np.nan
    # 0 is due, 1 is taxiing and 2 is done.
    rows["state"] = start_time(frame).notna().astype("int8") + rows["end"].notna()
    aircraft = (rows["flight"].max() + 1 + rows["registration"]).where(rows["registration"] >= 0, -1)
    return rows.assign(name=rows["flight"].where(rows["flight"] >= 0, aircraft))


def _repeats(rows: pd.DataFrame, frame: pd.DataFrame) -> pd.Index:
    """Return rows with the name and times of another, sparing the fullest, then the latest file's."""
    key = ["departs", "name", "moment", "end", "state"]
    rows = rows[rows.duplicated(key, keep=False)]
    whole = frame.loc[rows.index]
    # Rows with no name can be two aircraft in one file. They repeat only a row of another file, in full.
    content = pd.util.hash_pandas_object(whole, index=False).where(rows["name"] < 0, 0)
    nth = rows.groupby([content, "export"]).cumcount().where(rows["name"] < 0, 0)
    rows = rows.assign(content=content, nth=nth, said=whole.notna().sum(axis=1))
    rows = rows.sort_values(["said", "export"], ascending=False, kind="stable")
    return rows.index[rows.duplicated([*key, "content", "nth"])]


def _replaced(rows: pd.DataFrame, _: pd.DataFrame) -> pd.Index:
    """Return rows whose flight another row shows further on, or as far on and later in the files."""
    named, dropped = rows[rows["name"] >= 0], rows.index[:0]
    for order in ("due", "moment"):
        # Each pass compares neighbours, until no two tell of one movement.
        while len(losers := _neighbours_replaced(named.sort_values(["departs", "name", order]))):
            named, dropped = named.drop(losers), dropped.append(losers)
    # An unfinished row with no name gives way to a later file's row with its start or schedule.
    unnamed = rows[rows["name"] < 0]
    for state, time in enumerate(("due", "moment")):
        latest = unnamed.groupby(["departs", time])["export"].transform("max")
        dropped = dropped.append(unnamed.index[(unnamed["state"] == state) & (unnamed["export"] < latest)])
    return dropped


def _neighbours_replaced(rows: pd.DataFrame) -> pd.Index:
    a, b = ({name: rows[name].to_numpy()[part] for name in rows} for part in (np.s_[:-1], np.s_[1:]))
    index, apart = rows.index.to_numpy(), a["export"] != b["export"]
    a_loses = np.where(a["state"] == b["state"], index[:-1] < index[1:], a["state"] < b["state"])
    unfinished = (a["state"] < 2) | (b["state"] < 2)
    overlap = (b["moment"] < a["end"]) & (a["moment"] < b["end"])
    near = np.abs(b["moment"] - a["moment"]) < RETIMED
    retimed = near | (np.abs(b["due"] - a["due"]) < RETIMED)

    def agree(label: str) -> np.ndarray:
        return np.asarray((a[label] == b[label]) | (np.minimum(a[label], b[label]) < 0))

    one_slot = a["due"] == b["due"]
    one_time = (a["moment"] == b["moment"]) | (a["end"] == b["end"])
    overtaken = unfinished & retimed & (a_loses == (index[:-1] < index[1:]))
    # A number can be flown twice, so within one file it takes more to show that two rows are one flight.
    across = (one_slot & (unfinished | near)) | (agree("registration") & (one_time | overlap | overtaken))
    within = agree("other_airport") & ((one_slot & unfinished) | (agree("registration") & one_time))
    same = np.where(apart, across, within)
    same &= (a["departs"] == b["departs"]) & (a["name"] == b["name"])
    return pd.Index(np.unique(np.where(a_loses, index[:-1], index[1:])[same]))


def _codeshares(rows: pd.DataFrame, frame: pd.DataFrame) -> pd.Index:
    """Return rows with another's aircraft and times, sparing the shortest flight number, the operator's."""
    at_stand = (rows["registration"] < 0) & (rows["stand"] >= 0) & (rows["other_airport"] >= 0)
    rows = rows.assign(stand=rows["stand"].where(at_stand, -1))[(rows["registration"] >= 0) | at_stand]
    key = ["departs", "registration", "stand", "other_airport", "moment", "end", "state"]
    rows = rows[rows.duplicated(key, keep=False)]
    if rows.empty or "flight" not in frame:
        return rows.index[:0]
    flight = frame["flight"][rows.index]
    rows = rows.assign(size=flight.str.len(), text=flight).sort_values(["size", "text"])
    return rows.index[rows.duplicated(key)]
