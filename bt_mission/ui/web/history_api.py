"""A job's `why`, and the `report`. They come from the robot's disk, and never from its process."""

from __future__ import annotations

import asyncio
import json
import sys
import time
from pathlib import Path
from typing import Any

from aiohttp import web

from bt_mission.jobs.times import read_span
from bt_mission.protocol.jobs import Job
from bt_mission.protocol.wire import decoded
from bt_mission.ui.web.bodies import json_of
from bt_mission.ui.web.errors import Refusal
from bt_mission.ui.web.robot_view import RobotView
from bt_mission.ui.web.robots import Robots

_READER = (sys.executable, "-m", "bt_mission.ui.web.journal_reader")
_AT_ONCE, _READING_SECONDS = 2, 300.0


class HistoryApi:
    """`state` is where the robots' state folders are on this machine, if not where they say."""

    def __init__(self, robots: Robots, state: Path | None) -> None:
        self._robots, self._state = robots, state
        self._readers = asyncio.Semaphore(_AT_ONCE)
        self.routes = [
            web.get("/api/jobs/{id}/why", self._why),
            web.get("/api/report", self._report),
            web.get("/api/report.csv", self._report),
        ]

    async def _why(self, request: web.Request) -> web.Response:
        view, job = await self._robots.job(request.match_info["id"], request.query.get("robot"))
        if not job.journal:
            lack = "its journal has been removed" if job.started else "it has not started"
            raise Refusal(404, f"there is no more to say about this job: {lack}")
        return json_of(await self._read("why", [self._witness(view, job)]))

    async def _report(self, request: web.Request) -> web.Response:
        try:
            span = request.query.get("since")
            since = time.time() - read_span(span) if span else 0.0
        except ValueError as error:
            raise Refusal(400, f"'since': {error}") from None
        views = self._robots.named(request.query.get("robot"))
        found = await asyncio.gather(*map(self._any_witness, views), return_exceptions=True)
        if len(found) == 1 and isinstance(found[0], BaseException):
            raise found[0]
        witnesses = [each for each in found if isinstance(each, dict)]
        skipped = [str(each) for each in found if isinstance(each, BaseException)]
        if not request.path.endswith(".csv"):
            return json_of(await self._read("report", witnesses, since=since, skipped=skipped))
        table = await self._read("csv", witnesses, since=since, skipped=skipped)
        saved = {"Content-Disposition": 'attachment; filename="report.csv"'}
        return web.Response(text=table["csv"], content_type="text/csv", headers=saved)

    async def _any_witness(self, view: RobotView) -> dict[str, Any] | None:
        """None for a robot that has never run a job, and so has not told where its folder is."""
        jobs = await self._robots.jobs(view, latest=200)
        if self._state is None and not any(job.started for job in jobs):
            return None
        job = max(jobs, key=lambda job: bool(job.journal), default=None)
        return self._witness(view, job) if job else None

    def _witness(self, view: RobotView, job: Job) -> dict[str, Any]:
        """The folders that may be the robot's, and a job by which to know the right one."""
        name = view.robot.namespace
        if self._state is not None:
            folders = [self._state / name.strip("/").replace("/", "-"), self._state]
        else:
            folders = [Path(job.journal).parent.parent] if job.journal else []
        known = {"id": job.id, "submitted": job.submitted}
        return {"robot": name, "folders": list(map(str, folders)), **known}

    async def _read(self, what: str, witnesses: list[dict[str, Any]], **more: Any) -> Any:
        """In a process of its own, since a week of journals would hold up every page."""
        order = json.dumps({"what": what, "witnesses": witnesses, **more}).encode()
        async with self._readers:
            pipe = asyncio.subprocess.PIPE
            reader = await asyncio.create_subprocess_exec(*_READER, stdin=pipe, stdout=pipe)
            try:
                output, _ = await asyncio.wait_for(reader.communicate(order), _READING_SECONDS)
            except asyncio.TimeoutError:
                raise Refusal(504, "reading the journals took too long") from None
            finally:
                if reader.returncode is None:
                    reader.kill()
        answer = decoded(output.decode())
        if answer is None:
            raise Refusal(500, "the journals could not be read; the server's log says why")
        if "error" in answer:
            raise Refusal(404, answer["error"])
        return answer
