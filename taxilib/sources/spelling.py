"""How people write dates and times of day. Nothing here depends on the computer's locale."""

import datetime as dt
import re
from collections.abc import Collection

from taxilib.errors import InputError

ORDERS = DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day-first", "month-first", "year-first"
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
ADVICE = "Write times like 2024-03-31 18:05"

# A date, a time of day and an offset, of which any may be absent. Arrow runs this, on whole columns.
STAMP = (
    r"(?i)^(?P<date>.*?)(?:[ T,]*(?P<clock>\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?)"
    r" ?(?P<offset>Z|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|UTC|GMT)?)?$"
)
YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年]?(\d\d?)[-/.月]?(\d\d?)日?")
_NAMED = re.compile(r"(?:(\d\d?)[-/. ]*([a-z]{3,9})|([a-z]{3,9})\.? (\d\d?))[-/., ]*(\d{4}|\d\d)")
# What a log writes in place of a time that never was, or is not yet.
CANCELLED = re.compile(r"(?i)\W*(cancel\w*|canc|canx|cn[lx]\w*|cx[ld]?|annul\w*|storn\w*|gestrichen|取消)\W*")
_NO_TIME = re.compile(r"(?i)\W*(div(ert\w*)?|delayed|pending|tb[acd]|unknown|none|null|nil|n\W?a)?\W*")
_DOTTED = re.compile(r"[012]?\d\.[0-5]\d(\.[0-5]\d)?")
_CLOCK = re.compile(r"(\d\d?):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))? ?([ap]m)?")


def check_order(order: str | None) -> str | None:
    """Return the order of dates that a user gave, if it is one."""
    if order not in (None, *ORDERS):
        raise InputError(f"`dates` is one of {', '.join(ORDERS)}, not {order!r}.")
    return order


def date(text: str, order: str | None) -> dt.date:
    """Return the date that a text spells, reading one like 01/02/2024 in the given order."""
    try:
        if match := YEAR_LAST.fullmatch(text):
            first, second, year = map(int, match.groups())
            day, month = (first, second) if order == DAY_FIRST else (second, first)
            if order == YEAR_FIRST:
                year, month, day = first, second, year if len(match[1]) == 2 else 0
        elif match := _NAMED.fullmatch(text.lower()):
            day, year = int(match[1] or match[4]), int(match[5])
            month = MONTHS.index((match[2] or match[3])[:3]) + 1
        elif len(text) >= 8 and (match := _YEAR_FIRST.fullmatch(text)):
            year, month, day = map(int, match.groups())
        else:
            raise ValueError
        found = dt.date(year if year > 99 else year + (1900 if year > 69 else 2000), month, day)
    except ValueError:
        read_as = f" when read {order}" if order and YEAR_LAST.fullmatch(text) else ""
        raise ValueError(f"is not a date or time{read_as}. {ADVICE}") from None
    if not 1971 <= found.year <= 2100:
        raise ValueError("is not a plausible date. Leave the cell empty if the time is not known")
    return found


def clock(text: str) -> float:
    """Return seconds since midnight for 18:05, 18:05:30, 6:05 PM or 1805; 25:10 is in the next day."""
    if digits := re.fullmatch(r"(\d{1,4})(?:\.0+)?", text):
        text = "{}:{:02}".format(*divmod(int(digits[1]), 100))
    if match := _CLOCK.fullmatch(text.lower()):
        hour = int(match[1]) % 12 + 12 * (match[4] == "pm") if match[4] else int(match[1])
        seconds = hour * 3600 + int(match[2]) * 60 + float((match[3] or "0").replace(",", "."))
        if seconds < 30 * 3600:
            return seconds
    raise ValueError("is not a time of day. Write it like 18:05 or 1805")


def offset(text: str) -> float:
    """Return the seconds by which an offset such as Z or -05:00 is ahead of UTC."""
    match = re.search(r"([+-])(\d\d??):?(\d\d)?$", text)
    seconds = int(match[1] + "1") * (int(match[2]) * 3600 + int(match[3] or 0) * 60) if match else 0
    if abs(seconds) > 14 * 3600:
        raise ValueError(f"has an offset that no time zone has. {ADVICE}")
    return seconds


def is_no_time(text: str) -> bool:
    """Return whether a cell says, as CANCELLED and --:-- do, that there is no time."""
    return bool(_NO_TIME.fullmatch(text) or CANCELLED.fullmatch(text))


def with_colons(texts: Collection[str]) -> list[str]:
    """Return a column's times in the usual spelling. Only the whole column tells what 0.25 or 1230 is."""
    bare = [text for text in texts if text and ":" not in text]
    if all(map(_DOTTED.fullmatch, bare)) and not all(text.startswith("0.") for text in bare):
        return [text if ":" in text else text.replace(".", ":") for text in texts]
    if all(map(str.isdigit, bare)) and max(map(len, bare), default=0) == 6:
        return [re.sub(r"^(..)(..)(..)$", r"\1:\2:\3", t.zfill(6)) if t.isdigit() else t for t in texts]
    return list(map(with_colon, texts))


def with_colon(text: str) -> str:
    """Return a time written with no colon (a number, or digits run together) in the usual spelling."""
    if match := re.fullmatch(r"(.{6,}[ T])(\d\d?)[.h](\d\d)(?:\.(\d\d))?", text):
        return f"{match[1]}{match[2]}:{match[3]}:{match[4] or '00'}"
    if match := re.fullmatch(r"((?:19|20)\d{6}|.{6,}?(?=[ T]))[ T]?(\d\d)(\d\d)(\d\d)?(Z?)", text):
        if not _NAMED.fullmatch(text.lower()):
            return f"{match[1]} {match[2]}:{match[3]}:{match[4] or '00'}{match[5]}"
    elif match := re.fullmatch(r"(\d{1,4})(?:\.0+)?(Z?)", text):
        return "{}:{:02}{}".format(*divmod(int(match[1]), 100), match[2])
    elif re.fullmatch(r"\d+(\.\d+)?", text):
        value = float(text)
        if value < 1:  # a spreadsheet's fraction of a day
            return str(dt.timedelta(seconds=round(value * 86400) % 86400))
        if 26_000 < value < 73_000:  # a spreadsheet's count of days
            return str(dt.datetime(1899, 12, 30) + dt.timedelta(seconds=round(value * 86400)))
        for per_second in (1, 1000):
            if 5e8 < value / per_second < 4e9:
                return str(dt.datetime.fromtimestamp(value / per_second, dt.UTC))
    return text
