"""A job's `why` and replay, and the `report`. They come from the robot's disk, not its process."""

from __future__ import annotations

import asyncio
import json
import sys
import time
from pathlib import Path
from typing import Any

from aiohttp import web

from bt_mission.jobs.store import read_folder_id
from bt_mission.jobs.times import read_span
from bt_mission.protocol.wire import decoded
from bt_mission.ui.web.access import ApiError
from bt_mission.ui.web.api import RobotGateway, json_of
from bt_mission.ui.web.known_robots import StateFolder
from bt_mission.ui.web.robot_view import RobotView

_READER = (sys.executable, "-m", "bt_mission.ui.web.journal_reader")
_AT_ONCE, _READING_SECONDS = 2, 300.0


class HistoryApi:
    """The routes that read journals.

    `state` is where the robots' state folders are on this machine, if not where they say.
    """

    def __init__(self, robots: RobotGateway, state: Path | None) -> None:
        self._robots, self._state = robots, state
        self._readers = asyncio.Semaphore(_AT_ONCE)
        self.routes = [
            web.get("/api/jobs/{id}/{what:why|replay}", self._journal),
            web.get("/api/report", self._report),
            web.get("/api/report.csv", self._report),
        ]

    async def _journal(self, request: web.Request) -> web.Response:
        view, job = await self._robots.job(request.match_info["id"], request.query.get("robot"))
        if not job.journal:
            lack = "its journal has been removed" if job.started else "it has not started"
            raise ApiError(404, f"there is no more to say about this job: {lack}")
        journal = await self._state_folder(view) / "journals" / Path(job.journal).name
        return json_of(await self._read(request.match_info["what"], [journal]))

    async def _report(self, request: web.Request) -> web.Response:
        try:
            span = request.query.get("since")
            since = time.time() - read_span(span) if span else 0.0
        except ValueError as error:
            raise ApiError(400, f"'since': {error}") from None
        views = self._robots.named(request.query.get("robot"))
        found = await asyncio.gather(*map(self._state_folder, views), return_exceptions=True)
        folders = [each for each in found if isinstance(each, Path)]
        errors = [each for each in found if isinstance(each, BaseException)]
        as_csv = request.path.endswith(".csv")
        # A table has no place to say that a robot is missing from it.
        if errors and (as_csv or not folders):
            raise errors[0]
        if as_csv:
            table = await self._read("csv", folders, since)
            saved = {"Content-Disposition": 'attachment; filename="report.csv"'}
            return web.Response(text=table["csv"], content_type="text/csv", headers=saved)
        report = await self._read("report", folders, since)
        return json_of({**report, "skipped": [*map(str, errors), *report["skipped"]]})

    async def _state_folder(self, view: RobotView) -> Path:
        """The robot's state folder, or a copy. Another robot may use the same path for its own."""
        name, queue = view.robot.namespace, view.robot.queue
        known = self._robots.ros.known.folders.get(name)
        if queue is not None:
            known = StateFolder(queue.folder, queue.folder_id)
        if known is None:
            # Its refusal says why: it is silent, or serves no jobs.
            await self._robots.ask(view, "missions", {})
            raise ApiError(503, f"the queue of {view.title} has not arrived yet")
        if self._state is None:
            folders = [Path(known.path)]
        else:
            folders = [self._state / name.strip("/").replace("/", "-"), self._state]
        for folder in folders:
            found_id = await asyncio.to_thread(read_folder_id, folder)
            if found_id and found_id == known.id:
                return folder
        raise ApiError(
            404,
            f"the journals of {view.title} are not on the console's machine. "
            "Run bt-mission web on the robot, or give it a copy of the state folder with --state",
        )

    async def _read(self, what: str, paths: list[Path], since: float = 0.0) -> Any:
        """Read in a process of its own, since a week of journals would hold up every page."""
        task = json.dumps({"what": what, "paths": list(map(str, paths)), "since": since}).encode()
        async with self._readers:
            pipe = asyncio.subprocess.PIPE
            reader = await asyncio.create_subprocess_exec(*_READER, stdin=pipe, stdout=pipe)
            try:
                output, _ = await asyncio.wait_for(reader.communicate(task), _READING_SECONDS)
            except asyncio.TimeoutError:
                raise ApiError(504, "reading the journals took too long") from None
            finally:
                if reader.returncode is None:
                    reader.kill()
        answer = decoded(output.decode())
        if answer is None:
            raise ApiError(500, "the journals could not be read; the server's log says why")
        if "error" in answer:
            raise ApiError(404, answer["error"])
        return answer
