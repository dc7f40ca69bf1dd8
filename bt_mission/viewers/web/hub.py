"""Pushed updates. A page gets its next one only when it asks, and then only the latest values.

So nothing piles up for a page that stalls, and a slow one is never fed the past.
"""

from __future__ import annotations

import asyncio
import json
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from aiohttp import WSMsgType, web

from bt_mission.protocol.wire import decoded
from bt_mission.viewers.web.errors import Refusal

MAX_PAGES = 64
PROTOCOL = "bt-mission"
_BEAT_SECONDS, _PATIENCE_SECONDS = 0.5, 30.0
_MAX_MESSAGE_BYTES = 1024

# A robot, and the name of one of its parts.
_Key = tuple[str, str]


class _Page:
    def __init__(self, socket: web.WebSocketResponse, owed: set[_Key]) -> None:
        self.socket, self.owed = socket, owed
        self.watching = ""
        self.asked, self.has_news = asyncio.Event(), asyncio.Event()
        self.asked.set()
        self.has_news.set()

    def wants(self, key: _Key) -> bool:
        return key[1] not in Hub.DETAILS or key[0] == self.watching


class Hub:
    # The parts that go only to the pages that watch their robot.
    DETAILS = frozenset({"map", "marks", "route", "queue", "library", "tree", "nodes"})

    def __init__(self) -> None:
        # Replaced as a whole, so that the ROS thread may read it.
        self.watched: frozenset[str] = frozenset()
        self._parts: dict[_Key, str] = {}
        self._pages: set[_Page] = set()
        self._beaten_at = 0.0

    def take(self, news: Mapping[_Key, str | None]) -> None:
        """Each part as JSON. None takes back one that is not being kept up to date."""
        for key, text in news.items():
            if text is None:
                self._parts.pop(key, None)
            else:
                self._parts[key] = text
        for page in self._pages:
            page.owed.update(filter(page.wants, news))
            if page.owed:
                page.has_news.set()

    def beat(self) -> None:
        """It comes from the ROS thread, so that pages hear nothing if that one hangs."""
        if time.monotonic() - self._beaten_at >= _BEAT_SECONDS:
            self._beaten_at = time.monotonic()
            for page in self._pages:
                page.has_news.set()

    async def serve(self, request: web.Request) -> web.StreamResponse:
        if len(self._pages) >= MAX_PAGES:
            raise Refusal(503, f"the limit of {MAX_PAGES} open pages is reached")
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
                robot = content.get("watch") if isinstance(content, dict) else None
                if isinstance(robot, str) and robot != page.watching:
                    page.watching = robot
                    page.owed.update(key for key in self._parts if key[0] == robot)
                    page.has_news.set()
                    self._note_watched()
                page.asked.set()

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
