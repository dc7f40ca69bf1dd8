"""Times and spans of time, as people write them."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import Any

from bt_mission.engine.values import read_float

_UNITS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}
_PART = r"(\d+(?:\.\d+)?)\s*(min|[smhdw])\s*"
_TIME_OF_DAY = re.compile(r"(\d{1,2}):(\d\d)(?::(\d\d))?")
_LONGEST = 3660 * _UNITS["d"]
# 2001. A smaller number was meant as a span or as an hour, not as seconds since the epoch.
_EARLIEST = 1e9


def read_span(given: Any) -> float:
    """Seconds, from a number of them or from text such as 90s, 1h30m or 7d. Raises ValueError."""
    text = str(given).strip().lower()
    seconds = read_float(text)
    if re.fullmatch(f"(?:{_PART})+", text):
        seconds = sum(float(number) * _UNITS[unit] for number, unit in re.findall(_PART, text))
    if seconds is None or not 0 < seconds <= _LONGEST:
        raise ValueError(f"{given!r:.60} is not a span of time such as 30s, 10m, 1h30m or 7d")
    return seconds


def read_time(given: Any, now: float) -> float:
    """Seconds since the epoch. A time without a zone is local. Raises ValueError."""
    text = str(given).strip()
    moment = None
    with suppress(ValueError, OverflowError):
        moment = _moment(text, now)
    if moment is None or not _EARLIEST <= moment <= max(now, _EARLIEST) + 10 * _LONGEST:
        forms = "14:30, 2030-01-31T14:30, +10m or seconds since the epoch"
        raise ValueError(f"{given!r:.60} is not a time such as {forms}")
    return moment


def _moment(text: str, now: float) -> float:
    if text.startswith("+"):
        return now + read_span(text[1:])
    if (seconds := read_float(text)) is not None:
        return seconds
    if match := _TIME_OF_DAY.fullmatch(text):
        hour, minute, second = (int(part or 0) for part in match.groups())
        today = datetime.combine(datetime.fromtimestamp(now), time(hour, minute, second))
        return (today if today.timestamp() > now else today + timedelta(days=1)).timestamp()
    # Python 3.10 does not know Z.
    return datetime.fromisoformat(re.sub("[zZ]$", "+00:00", text)).timestamp()
