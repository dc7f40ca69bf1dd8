"""`/api/jobs`."""

from __future__ import annotations

import asyncio
from typing import Any

from aiohttp import web

from bt_mission.protocol.jobs import Job
from bt_mission.ui.web.bodies import body_of, json_of
from bt_mission.ui.web.errors import Refusal
from bt_mission.ui.web.robot_view import RobotView
from bt_mission.ui.web.robots import Robots

_MAX_LATEST = 10_000


class JobsApi:
    def __init__(self, robots: Robots) -> None:
        self._robots = robots
        self.routes = [
            web.post("/api/jobs", self._submit),
            web.get("/api/jobs", self._list),
            web.get("/api/jobs/{id}", self._get),
            web.delete("/api/jobs/{id}", self._cancel),
            web.post("/api/jobs/{id}/answer", self._answer),
        ]

    async def _submit(self, request: web.Request) -> web.Response:
        body = await body_of(request)
        view = self._robots.one(body.pop("robot"))
        reply = await self._robots.ask(view, "submit", body)
        return json_of(_shown(view, reply.job), 201)

    async def _list(self, request: web.Request) -> web.Response:
        latest = request.query.get("latest", "1000")
        if not (latest.isdecimal() and len(latest) < 9 and int(latest) <= _MAX_LATEST):
            raise Refusal(400, f"'latest' must be a whole number up to {_MAX_LATEST}")
        views = self._robots.named(request.query.get("robot"))
        asked = (self._robots.jobs(view, int(latest)) for view in views)
        lists = await asyncio.gather(*asked, return_exceptions=len(views) > 1)
        jobs, missing = [], []
        for view, listed in zip(views, lists, strict=True):
            if isinstance(listed, BaseException):
                missing.append(view.robot.namespace)
            else:
                jobs += [_shown(view, job) for job in listed]
        response = json_of(jobs)
        if missing:
            response.headers["Missing-Robots"] = ", ".join(missing)
        return response

    async def _get(self, request: web.Request) -> web.Response:
        found = await self._robots.job(request.match_info["id"], request.query.get("robot"))
        return json_of(_shown(*found))

    async def _cancel(self, request: web.Request) -> web.Response:
        view, job = await self._robots.job(request.match_info["id"], request.query.get("robot"))
        reply = await self._robots.ask(view, "cancel", {"id": job.id})
        return json_of(_shown(view, reply.job))

    async def _answer(self, request: web.Request) -> web.Response:
        body = await body_of(request)
        view, job = await self._robots.job(request.match_info["id"], body.pop("robot"))
        await self._robots.ask(view, "answer", {**body, "id": job.id})
        return json_of({})


def _shown(view: RobotView, job: Job | None) -> dict[str, Any]:
    if job is None:
        raise Refusal(502, "the robot's answer cannot be understood")
    return {**vars(job), "robot": view.robot.namespace}
