"""When a job is due and when it is too late, whatever happens to the clock."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import count

from bt_mission.engine.errors import InputError
from bt_mission.jobs.times import (
    DAY,
    WEEKDAYS,
    Moment,
    local_time,
    read_moment,
    read_span,
    read_weekdays,
    time_of_day,
)
from bt_mission.protocol.requests import Submit

_SHORTEST_PERIOD = 1.0
# A clock that is set back by less than this was only corrected, and no run is done again for it.
_CORRECTION = 3 * 3600
# No robot is off for this long with jobs in its queue. One of the two dates is wrong.
_WRONG_DATE = 5 * 365 * DAY


@dataclass(frozen=True)
class Schedule:
    """A job's times as they were asked for. So they can be worked out anew for a clock that is set.

    A series whose period is whole days has a `time_of_day`, in seconds since local midnight.
    """

    submitted: float
    # The same moment, but it moves with a clock that is set while the process runs.
    spans_from: float
    at: Moment | None = None
    until: Moment | None = None
    every: float | None = None
    time_of_day: float | None = None
    on: tuple[str, ...] = ()
    # The time of day by which each run of such a series must start.
    start_by: float | None = None
    # The clock's time when the series last fell due.
    fell_due: float = 0.0

    @classmethod
    def asked_for(cls, request: Submit, now: float) -> Schedule | None:
        """None for a request without times. Raises InputError."""
        if all(each is None for each in (request.at, request.until, request.every, request.on)):
            return None
        try:
            schedule = cls._read(request, now)
        except ValueError as error:
            raise InputError(str(error)) from None
        at, until = schedule.first_times(now)
        if until is not None and until <= now:
            raise InputError(f"'until' has passed: the robot's clock says {date_text(now)}")
        if until is not None and at is not None and until <= at:
            raise InputError(f"'until' must be after the job is due, which is {date_text(at)}")
        return schedule

    @classmethod
    def _read(cls, request: Submit, now: float) -> Schedule:
        at = None if request.at is None else read_moment(request.at)
        until = None if request.until is None else read_moment(request.until)
        every = None if request.every is None else read_span(request.every)
        on = () if request.on is None else read_weekdays(request.on)
        if on and every not in (None, DAY):
            raise ValueError("a job repeats either 'on' weekdays or 'every' span, not both")
        if on and (at is None or at.kind != "time of day"):
            raise ValueError("'on' needs a time of day as 'at', such as 07:30")
        every = DAY if on else every
        if every is None:
            return cls(now, now, at, until)
        if every < _SHORTEST_PERIOD:
            raise ValueError(f"'every' must be {_SHORTEST_PERIOD:g} s or more")
        at = at or Moment("span", 0)
        schedule = cls(now, now, at, until, every, on=on)
        if every % DAY:
            return schedule
        if until is not None and until.kind == "time of day":
            schedule = replace(schedule, until=None, start_by=until.seconds)
        seconds = at.seconds if at.kind == "time of day" else time_of_day(at.after(now))
        return replace(schedule, time_of_day=seconds)

    @classmethod
    def from_json(cls, text: str) -> Schedule:
        fields = json.loads(text)
        moments = {key: Moment(*fields[key]) for key in ("at", "until") if fields[key]}
        return cls(**{**fields, **moments, "on": tuple(fields["on"])})

    def to_json(self) -> str:
        return json.dumps(vars(self))

    def first_times(self, now: float) -> tuple[float | None, float | None]:
        """When the job is first due, and when it is too late, by a clock that says `now`."""
        asked = _believed(self.submitted, now, _CORRECTION)
        at = None
        if self.on:
            at = self.next_run(asked, asked)
        elif self.at is not None:
            at = self._place(self.at, asked, now)
        if self.until is None:
            return at, None
        return at, self._place(self.until, asked if at is None else max(at, asked), now)

    def due_again(self, due: float, now: float) -> float:
        """The next time of a series that has run, by a clock that says `now`."""
        assert self.every is not None
        return self.next_run(due, _believed(self.fell_due, now, min(self.every, _CORRECTION)))

    def next_run(self, due: float, after: float) -> float:
        """The series' first time after a moment. `due` is any of its times, for their rhythm."""
        assert self.every is not None
        if self.time_of_day is None:
            return due + (math.floor((after - due) / self.every) + 1) * self.every
        return next(each for each in self._runs_from(due, after, 1) if each > after)

    def run_until(self, due: float, now: float) -> float | None:
        """When it is too late for the run whose time came last, if each run has such a time."""
        if self.start_by is None:
            return None
        latest = next(each for each in self._runs_from(due, now, -1) if each <= now)
        return Moment("time of day", self.start_by).after(latest)

    def sentence(self, due: float | None, until: float | None) -> str:
        """For people, in the robot's local time: "Daily at 7:30", or "Every 10 min"."""
        if self.every is None or due is None:
            words = "Once" if due is None else f"Once at {date_text(due)}"
            return words if until is None else f"{words}, to start by {date_text(until)}"
        if self.time_of_day is None:
            words = f"Every {_span_text(self.every)}"
        else:
            words = f"{self._days_text(due)} at {_clock_text(self.time_of_day)}"
        if self.start_by is not None:
            words += f", to start by {_clock_text(self.start_by)}"
        return words if until is None else f"{words}, until {date_text(until)}"

    def _place(self, moment: Moment, after: float, now: float) -> float:
        if moment.kind == "span":
            return moment.after(_believed(self.spans_from, now, 0))
        if moment.kind == "date" and self.submitted < moment.seconds < now - _WRONG_DATE:
            # The clock has leapt years past it. The job waits for as long as it was meant to.
            return now + moment.seconds - self.submitted
        return moment.after(after)

    def _runs_from(self, due: float, moment: float, direction: int) -> Iterator[float]:
        """The times of a series of days, forwards or backwards from the day of a moment."""
        assert self.every is not None and self.time_of_day is not None
        period, start = int(self.every // DAY), date.fromtimestamp(moment)
        start -= timedelta(days=(start - date.fromtimestamp(due)).days % period)
        for days in count(step=direction * period):
            day = start + timedelta(days=days)
            if not self.on or WEEKDAYS[day.weekday()] in self.on:
                yield local_time(day, self.time_of_day)

    def _days_text(self, due: float) -> str:
        days = round((self.every or DAY) / DAY)
        if days == 7:
            return f"Every {WEEKDAYS[date.fromtimestamp(due).weekday()].title()}"
        if days > 1:
            return f"Every {days} days"
        if self.on in ((), WEEKDAYS):
            return "Daily"
        return "Weekdays" if self.on == WEEKDAYS[:5] else f"Every {', '.join(self.on).title()}"


def date_text(moment: float) -> str:
    """A local date and time, without seconds if it has none."""
    day = time.strftime("%Y-%m-%d", time.localtime(moment))
    return f"{day} {_clock_text(time_of_day(moment))}"


def _believed(earlier: float, now: float, slack: float) -> float:
    """An earlier reading of the clock, if it can be from the same calendar; else `now`."""
    return earlier if now - _WRONG_DATE < earlier <= now + slack else now


def _clock_text(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    text = f"{minutes // 60}:{minutes % 60:02}"
    return f"{text}:{second:02}" if second else text


def _span_text(seconds: float) -> str:
    parts = []
    for unit, size in (("d", DAY), ("h", 3600), ("min", 60)):
        whole, seconds = divmod(seconds, size)
        parts.append((whole, unit))
    return " ".join(f"{number:g} {unit}" for number, unit in [*parts, (seconds, "s")] if number)
