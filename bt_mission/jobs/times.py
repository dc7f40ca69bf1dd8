"""Times, spans of time and weekdays, as people write them."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Any, Literal, NamedTuple

from bt_mission.engine.values import read_float

DAY = 86_400
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_FULL_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY_GROUPS = {"daily": "mon-sun", "weekdays": "mon-fri", "weekends": "sat-sun"}
_UNITS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": DAY, "w": 7 * DAY}
_PART = r"(\d+(?:\.\d+)?)\s*(min|[smhdw])\s*"
_TIME_OF_DAY = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?")
_LONGEST = 3660 * DAY
# 2001 and 2242. A smaller number was meant as a span or an hour, and a larger as milliseconds.
_EARLIEST, _LATEST = 1e9, 2**33


class Moment(NamedTuple):
    """A time as it was given: in seconds since the epoch, from now, or since local midnight."""

    kind: Literal["date", "span", "time of day"]
    seconds: float

    def after(self, now: float) -> float:
        """The seconds since the epoch that it stands for, when it is said at `now`."""
        if self.kind == "date":
            return self.seconds
        if self.kind == "span":
            return now + self.seconds
        today = date.fromtimestamp(now)
        if (moment := local_time(today, self.seconds)) > now:
            return moment
        return local_time(today + timedelta(days=1), self.seconds)


def local_time(day: date, seconds: float) -> float:
    """When the local clocks show this time of day.

    Of a time that they show twice it is the first. One that they skip comes as much later.
    """
    return (datetime.combine(day, time()) + timedelta(seconds=seconds)).timestamp()


def time_of_day(moment: float) -> int:
    """What the local clocks show at a moment, in seconds since midnight."""
    shown = datetime.fromtimestamp(moment)
    return shown.hour * 3600 + shown.minute * 60 + shown.second


def read_span(given: Any) -> float:
    """Seconds, from a number of them or from text such as 90s, 1h30m or 7d. Raises ValueError."""
    text = str(given).strip().lower()
    seconds = read_float(text)
    if re.fullmatch(f"(?:{_PART})+", text):
        seconds = sum(float(number) * _UNITS[unit] for number, unit in re.findall(_PART, text))
    if seconds is None or not 0 < seconds <= _LONGEST:
        raise ValueError(f"{given!r:.60} is not a span of time such as 30s, 10m, 1h30m or 7d")
    return seconds


def read_moment(given: Any) -> Moment:
    """A time without a zone is local. Raises ValueError."""
    text = str(given).strip()
    if match := _TIME_OF_DAY.fullmatch(text):
        hour, minute, second = (int(part or 0) for part in match.groups())
        return Moment("time of day", hour * 3600 + minute * 60 + second)
    with suppress(ValueError, OverflowError):
        if text.startswith("+"):
            return Moment("span", read_span(text[1:]))
        if (seconds := read_float(text)) is None:
            # Python 3.10 does not know Z.
            seconds = datetime.fromisoformat(re.sub("[zZ]$", "+00:00", text)).timestamp()
        if _EARLIEST <= seconds <= _LATEST:
            return Moment("date", seconds)
    forms = "14:30, 2030-01-31T14:30, +10m or seconds since the epoch"
    raise ValueError(f"{given!r:.60} is not a time such as {forms}")


def read_weekdays(given: Any) -> tuple[str, ...]:
    """Some of `WEEKDAYS`, from a list or text such as mon,wed or mon-fri. Raises ValueError."""
    text = ",".join(map(str, given)) if isinstance(given, (list, tuple)) else str(given)
    days: set[int] = set()
    for part in re.sub(r"\s*-\s*", "-", text.lower()).replace(",", " ").split() or [""]:
        first, dash, last = _DAY_GROUPS.get(part, part).partition("-")
        start, end = _weekday(first), _weekday(last if dash else first)
        days.update((start + step) % 7 for step in range((end - start) % 7 + 1))
    return tuple(WEEKDAYS[day] for day in sorted(days))


def _weekday(word: str) -> int:
    for number, name in enumerate(_FULL_NAMES):
        if len(word) >= 3 and name.startswith(word):
            return number
    raise ValueError(f"{word!r:.60} is not a weekday. Write mon,wed,fri or mon-fri or daily")
