"""Pushed updates. A page gets its next one only when it asks, and then only the latest values.

So nothing piles up for a page that stalls, and a slow one is never fed the past.
"""

from __future__ import annotations

import asyncio
import json
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from aiohttp import WSMsgType, web

from bt_mission.protocol.wire import decoded, to_json
from bt_mission.ui.web.access import ApiError

# The parts that go only to the pages that watch their robot.
DETAILS = frozenset({"map", "marks", "route", "queue", "library", "tree", "nodes", "master"})
# Only a page that shows the blackboard gets it, since the robot publishes it only on demand.
VALUES = "values"
# Among more robots than this, each one's every step would keep a tablet painting all the time.
CROWD = 8
_UNKNOWN = object()
MAX_PAGES = 64
PROTOCOL = "bt-mission"
_BEAT_SECONDS, _EARLY_BEAT_SECONDS, _PATIENCE_SECONDS = 0.5, 0.3, 30.0
_MAX_MESSAGE_BYTES = 1024

# A robot, and the name of one of its parts.
_Key = tuple[str, str]


class Change(NamedTuple):
    """A new value of one of a robot's parts.

    `text` is JSON, or None to take back a part that is no longer kept up to date.

    One that `can_wait` matters at once only to the pages that watch its robot.
    """

    robot: str
    part: str
    text: str | None
    can_wait: bool = False


class ChangeDetector:
    """Finds which parts of the robots have changed, and which of those changes can wait."""

    def __init__(self) -> None:
        self._told: dict[str, dict[str, Any]] = {}

    def of(self, robot: str, parts: Mapping[str, Any], fleet_size: int) -> list[Change]:
        """The parts that differ from the last call for this robot."""
        earlier = self._told.setdefault(robot, {})
        changes = [Change(robot, part, None) for part in earlier.keys() - parts.keys()]
        for change in changes:
            del earlier[change.part]
        for part, value in parts.items():
            told = earlier.get(part, _UNKNOWN)
            if told is not value and told != value:
                earlier[part] = value
                can_wait = _essentials(part, told, fleet_size) == _essentials(
                    part, value, fleet_size
                )
                changes.append(Change(robot, part, to_json(value), can_wait))
        return changes


def _essentials(part: str, value: Any, fleet_size: int) -> Any:
    """The value without what keeps changing while all goes well."""
    if part == "robot" and isinstance(value, dict):
        return {**value, "activity": None, "doing": None, "battery": None}
    if part == "pose" and isinstance(value, dict) and fleet_size > CROWD:
        return {**value, "at": None}
    return value


class _Page:
    """One open WebSocket, and the parts that it has yet to be sent."""

    def __init__(self, socket: web.WebSocketResponse, owed: set[_Key]) -> None:
        self.socket, self.owed = socket, owed
        # What can wait for the next beat.
        self.deferred: set[_Key] = set()
        self.watching = ""
        self.wants_values = False
        # Each page has its own beat, so that they are not all served at the same moment.
        self.beaten_at = time.monotonic()
        self.asked, self.has_news = asyncio.Event(), asyncio.Event()
        self.asked.set()
        self.has_news.set()

    def wants(self, key: _Key) -> bool:
        robot, part = key
        if part == VALUES:
            return self.wants_values and robot == self.watching
        return part not in DETAILS or robot == self.watching

    def take(self, changes: Sequence[Change]) -> None:
        for robot, part, _, can_wait in changes:
            if can_wait and robot != self.watching:
                self.deferred.add((robot, part))
            elif self.wants((robot, part)):
                self.owed.add((robot, part))
                self.has_news.set()

    def beat(self, now: float) -> None:
        """Release what has waited. If an update is going out anyway, it goes a little early."""
        if now - self.beaten_at >= (_EARLY_BEAT_SECONDS if self.owed else _BEAT_SECONDS):
            self.beaten_at = now
            self.owed |= self.deferred
            self.deferred.clear()
            self.has_news.set()


class Updates:
    """The latest value of every part, and the pages that are sent them."""

    def __init__(self) -> None:
        # Replaced as a whole, so that the ROS thread may read it.
        self.watched: frozenset[str] = frozenset()
        self.values_watched: frozenset[str] = frozenset()
        self._parts: dict[_Key, str] = {}
        self._pages: set[_Page] = set()

    def take(self, changes: Sequence[Change], now: float) -> None:
        """Store changes and pass them on.

        Only this makes the pages' beat, so that they hear nothing if the ROS thread hangs.
        """
        for robot, part, text, _ in changes:
            if text is None:
                self._parts.pop((robot, part), None)
            else:
                self._parts[robot, part] = text
        for page in self._pages:
            page.take(changes)
            page.beat(now)

    async def serve(self, request: web.Request) -> web.StreamResponse:
        """Serve `/api/updates` to one page, until it leaves."""
        if len(self._pages) >= MAX_PAGES:
            raise ApiError(503, f"the limit of {MAX_PAGES} open pages is reached")
        socket = web.WebSocketResponse(
            protocols=[PROTOCOL], max_msg_size=_MAX_MESSAGE_BYTES, compress=False, timeout=1.0
        )
        self._pages.add(page := _Page(socket, set(self._parts)))
        try:
            await socket.prepare(request)
            feeding = asyncio.create_task(self._feed(page))
            try:
                await self._listen(page)
            finally:
                feeding.cancel()
        finally:
            self._pages.remove(page)
            self._note_watched()
        if request.transport is not None and not socket.closed:
            request.transport.abort()  # Closing would wait for a page that does not read.
        return socket

    async def _listen(self, page: _Page) -> None:
        with suppress(asyncio.TimeoutError):
            while (message := await page.socket.receive(_PATIENCE_SECONDS)).type is WSMsgType.TEXT:
                content = decoded(message.data)
                if isinstance(content, dict) and isinstance(content.get("watch"), str):
                    self._watch(page, content["watch"], content.get(VALUES) is True)
                page.asked.set()

    def _watch(self, page: _Page, robot: str, wants_values: bool) -> None:
        if (robot, wants_values) != (page.watching, page.wants_values):
            page.watching, page.wants_values = robot, wants_values
            page.owed.update(key for key in self._parts if key[0] == robot)
            page.has_news.set()
            self._note_watched()

    async def _feed(self, page: _Page) -> None:
        with suppress(ConnectionError):
            while await page.asked.wait() and await page.has_news.wait():
                page.asked.clear()
                page.has_news.clear()
                owed, page.owed = page.owed, set()
                await page.socket.send_str(self._update(sorted(filter(page.wants, owed))))

    def _update(self, keys: list[_Key]) -> str:
        robots = defaultdict(list)
        for robot, part in keys:
            robots[robot].append(f'"{part}":{self._parts.get((robot, part), "null")}')
        members = (f"{json.dumps(name)}:{{{','.join(parts)}}}" for name, parts in robots.items())
        return f"{{{','.join(members)}}}"

    def _note_watched(self) -> None:
        self.watched = frozenset(page.watching for page in self._pages)
        self.values_watched = frozenset(page.watching for page in self._pages if page.wants_values)
