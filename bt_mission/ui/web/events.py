"""The events of all robots: those of their feeds, and those that a robot cannot report itself."""

from __future__ import annotations

import asyncio
import re
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import uuid4

from aiohttp import web

from bt_mission.protocol.alerts import AlertKind
from bt_mission.protocol.events import EventKind, RobotEvent
from bt_mission.ui.web.access import ApiError
from bt_mission.ui.web.api import RobotGateway, json_of
from bt_mission.ui.web.robot_view import RobotView

_LOOK_SECONDS = 0.2
# So that the console's own stall is not taken for a robot's silence.
_SILENT_LOOKS = 3
# For a robot that the console knew before it was restarted.
_DISCOVERY_SECONDS = 10.0
# A disk that fails is tried every few seconds, and may seem sound in between.
_DISK_RECOVERY_SECONDS = 60.0
_MOST_NOTICES = 100
_EVENT_ID = re.compile(r"[0-9a-f]{32}")
_POSITION = re.compile(r"([\w/]*):([0-9a-f]{32}|):(\d{1,18})", re.ASCII)


class Position(NamedTuple):
    """How far a reader has come in one robot's events."""

    # The id of the last event from the robot's feed, and the number of the last notice.
    event: str = ""
    notice: int = 0


# An event, or None for one to pass over, and the position that follows it.
Step = tuple[RobotEvent | None, Position]


@dataclass(frozen=True)
class Notice:
    """An event that the console has made. `follows` is the feed's newest event at that time."""

    number: int
    event: RobotEvent
    follows: str = ""


class RobotEvents:
    """One robot's events. Its feed stays on the robot, and only the latest notices are here."""

    def __init__(self, robots: RobotGateway, name: str) -> None:
        self.name = name
        self.notices: deque[Notice] = deque(maxlen=_MOST_NOTICES)
        # Whether the present silence has its notice.
        self.is_reported_silent = False
        self._robots = robots
        self._newest = self._reported_alarm = ""
        self._serves = False
        self._silent_looks = 0
        self._created_at = time.monotonic()
        self._disk_sound_at = 0.0

    @property
    def is_heard(self) -> bool:
        """Whether the robot's mission node is there."""
        view = self._view
        return view is not None and view.robot.status is not None and not view.robot.silent

    @property
    def is_expected(self) -> bool:
        """False for a node that has run its one mission to the end, and so is meant to go."""
        status = self._view.robot.status if self._view else None
        return self._serves or status is None or not status.finished

    @property
    def last_notice(self) -> int:
        """The number of the newest notice, or 0."""
        return self.notices[-1].number if self.notices else 0

    def look(self) -> None:
        """Make the notices that are due."""
        view = self._view
        status = view.robot.status if view else None
        if view is None or status is None:
            if time.monotonic() - self._created_at >= _DISCOVERY_SECONDS:
                self._note_silence("Its mission node has not been heard since the console started.")
        elif not view.robot.silent:
            self._silent_looks, self.is_reported_silent = 0, False
            if (queue := view.robot.queue) is not None:
                self._serves, self._newest = True, queue.cursor
            for alert in status.alerts:
                if alert.kind == AlertKind.DISK_FAILING:
                    self._note_disk(alert.message)
        elif self.is_expected:
            self._silent_looks += 1
            if self._silent_looks >= _SILENT_LOOKS:
                if all(alert.kind != AlertKind.WATCHDOG_STOPPED for alert in status.alerts):
                    self._note_alarm(view.alarm)
                self._note_silence("Its mission node has died, was stopped, or is out of reach.")

    def has_news(self, position: Position) -> bool:
        """Whether `after` would give anything."""
        is_behind = self.is_heard and self._newest not in ("", position.event)
        return is_behind or self.last_notice > position.notice

    async def after(self, position: Position) -> tuple[list[Step], bool]:
        """The next events, and whether the feed could be read.

        A robot that cannot be asked has only its notices to give.
        """
        page = await self._page(position.event)
        ahead = [event.id for event in page or ()]
        is_last_page = not ahead or self._newest in (*ahead, position.event)
        notices = deque(each for each in self.notices if each.number > position.notice)
        alarms = [each.event.details.get("alarm", "") for each in self.notices]
        found: list[Step] = []
        while True:
            if notices and _is_due(notices[0], position, ahead, is_last_page):
                notice = notices.popleft()
                position = position._replace(notice=notice.number)
                found.append((notice.event, position))
            elif page and ahead:
                event = page[-len(ahead)]
                position = position._replace(event=ahead.pop(0))
                # A node that was only frozen reports the stop that has its notice already.
                is_repeat = event.details.get("alarm") in alarms
                found.append((None if is_repeat else event, position))
            else:
                return found, page is not None

    @property
    def _view(self) -> RobotView | None:
        return self._robots.ros.views.get(self.name)

    async def _page(self, after: str) -> Sequence[RobotEvent] | None:
        view = self._view
        if view is None or not self.is_heard:
            return None
        if view.robot.queue is None:
            return None if self._serves else ()
        try:
            return (await self._robots.ask(view, "events", {"after": after})).events
        except ApiError:
            return None

    def _note_silence(self, cause: str) -> None:
        if not self.is_reported_silent:
            self.is_reported_silent = True
            text = f"The robot is silent. {cause}"
            self._add(EventKind.ROBOT_SILENT, text, part="mission node")

    def _note_alarm(self, alarm: str) -> None:
        if alarm and alarm != self._reported_alarm:
            self._reported_alarm = alarm
            text = "The robot was stopped by the watchdog, since its mission node fell silent."
            self._add(EventKind.WATCHDOG_STOPPED, text, alarm=alarm)

    def _note_disk(self, message: str) -> None:
        if time.monotonic() >= self._disk_sound_at:
            self._add(EventKind.DISK_FAILING, message)
        self._disk_sound_at = time.monotonic() + _DISK_RECOVERY_SECONDS

    def _add(self, kind: EventKind, message: str, **details: str) -> None:
        now = time.time()
        # From the clock, so that the numbers go on rising after the console is restarted.
        number = max(self.last_notice + 1, int(now * 1000))
        event = RobotEvent(uuid4().hex, kind.value, now, message, None, details)
        self.notices.append(Notice(number, event, self._newest))


def _is_due(notice: Notice, position: Position, ahead: list[str], is_last_page: bool) -> bool:
    """A notice comes after the event that it follows, unless that cannot be had."""
    return notice.follows in ("", position.event) or (is_last_page and notice.follows not in ahead)


def shown(robot: str, event: RobotEvent) -> dict[str, Any]:
    """An event as the API and the webhook give it."""
    job = event.job and {**vars(event.job), "robot": robot}
    return {**vars(event), "job": job, "robot": robot}


class Events:
    """Every robot's events, and the route `/api/events`."""

    def __init__(self, robots: RobotGateway) -> None:
        self.by_robot: dict[str, RobotEvents] = {}
        self._robots = robots
        self.routes = [web.get("/api/events", self._list)]

    def of(self, name: str) -> RobotEvents:
        """One robot's events. From now on it is expected to be heard."""
        if name not in self.by_robot:
            self.by_robot[name] = RobotEvents(self._robots, name)
        return self.by_robot[name]

    async def watch(self) -> None:
        """Keep looking at the robots, until it is cancelled."""
        while True:
            for name, view in self._robots.ros.views.items():
                if view.robot.status is not None:
                    self.of(name)
            for robot in self.by_robot.values():
                robot.look()
            await asyncio.sleep(_LOOK_SECONDS)

    async def _list(self, request: web.Request) -> web.Response:
        names = [view.robot.namespace for view in self._robots.named(request.query.get("robot"))]
        positions = self._read_cursor(request.query.get("after", ""), names)
        missing = [name for name in names if name not in self.by_robot]
        names = [name for name in names if name in self.by_robot]
        asked = (self.of(name).after(positions.get(name, Position())) for name in names)
        events = []
        for name, (found, was_read) in zip(names, await asyncio.gather(*asked), strict=True):
            events += [shown(name, event) for event, _ in found if event]
            if found:
                positions[name] = found[-1][1]
            if not was_read:
                missing.append(name)
        cursor = ",".join(f"{name[1:]}:{at.event}:{at.notice}" for name, at in positions.items())
        response = json_of({"events": events, "cursor": cursor})
        if missing:
            response.headers["Missing-Robots"] = ", ".join(missing)
        return response

    def _read_cursor(self, cursor: str, names: list[str]) -> dict[str, Position]:
        """A cursor has a position for each robot. For one robot, the id of an event does too."""
        if _EVENT_ID.fullmatch(cursor) and len(names) == 1:
            return {names[0]: self._position_of(cursor, self.of(names[0]))}
        positions = {}
        for part in filter(None, cursor.split(",")):
            if (match := _POSITION.fullmatch(part)) is None:
                raise ApiError(400, "'after' must be the 'cursor' of an earlier reply")
            positions[f"/{match[1]}"] = Position(match[2], int(match[3]))
        return positions

    def _position_of(self, event_id: str, robot: RobotEvents) -> Position:
        if any(notice.event.id == event_id for notice in robot.notices):
            raise ApiError(400, "that event is not of the robot's feed: give the reply's 'cursor'")
        return Position(event_id, robot.last_notice)
