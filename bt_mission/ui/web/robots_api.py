"""What the API offers about robots themselves."""

from __future__ import annotations

import asyncio
import gzip
from collections.abc import Callable
from typing import Any

from aiohttp import web

from bt_mission.ui.web.bodies import body_of, json_of
from bt_mission.ui.web.errors import Refusal
from bt_mission.ui.web.robot_view import library_of
from bt_mission.ui.web.robots import Robots


class RobotsApi:
    def __init__(self, robots: Robots) -> None:
        self._robots, self._graph = robots, robots.graph
        self.routes = [
            web.get("/api/robots", self._list),
            web.get("/api/missions", self._missions),
            web.get("/api/map", self._map),
            web.post("/api/answer", self._answer),
            web.post("/api/{command:pause|resume|abort}", self._command),
        ]

    async def _list(self, _: web.Request) -> web.Response:
        def describe(finish: Callable[[list[dict[str, Any]]], None]) -> None:
            views = self._graph.views.values()
            finish([{**view.summary(), "pose": view.sensors.pose} for view in views])

        return json_of(await self._graph.call(describe))

    async def _missions(self, request: web.Request) -> web.Response:
        view = self._robots.one(request.query.get("robot"))
        return json_of(library_of(await self._robots.ask(view, "missions", {})))

    async def _map(self, request: web.Request) -> web.Response:
        plan = self._robots.one(request.query.get("robot")).sensors.plan
        if plan is None:
            raise Refusal(404, "nothing has arrived on the robot's 'map' topic")
        headers, cells = {"Map-Id": plan.info["id"]}, plan.cells
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            headers["Content-Encoding"] = "gzip"
            cells = await asyncio.to_thread(gzip.compress, cells, 1)
        return web.Response(body=cells, headers=headers)

    async def _answer(self, request: web.Request) -> web.Response:
        body = await body_of(request)
        await self._robots.ask(self._robots.one(body.pop("robot")), "answer", body)
        return json_of({})

    async def _command(self, request: web.Request) -> web.Response:
        body = await body_of(request)
        # An abort with an "id" must not end whichever job happens to run.
        if unknown := sorted(body.keys() - {"robot"}):
            raise Refusal(400, f"this request takes only 'robot', not '{unknown[0]}'")
        view = self._robots.one(body["robot"])
        await self._robots.ask(view, request.match_info["command"], {})
        return json_of({})
