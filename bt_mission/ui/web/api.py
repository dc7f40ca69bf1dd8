"""The HTTP API for jobs and robots."""

from __future__ import annotations

import asyncio
import gzip
import heapq
import re
from collections.abc import Callable
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from aiohttp import web

from bt_mission.client.connection import NoReply
from bt_mission.engine.errors import suggest
from bt_mission.protocol.jobs import Job, JobState
from bt_mission.protocol.requests import MAX_PAGE_JOBS, MAX_REQUEST_BYTES, Reply
from bt_mission.protocol.wire import decoded, to_json
from bt_mission.ui.web.access import PATIENCE_SECONDS, ApiError
from bt_mission.ui.web.operator_text import is_cancelling, job_in_words
from bt_mission.ui.web.robot_view import RobotView, library_of
from bt_mission.ui.web.ros_thread import RosThread

_MAX_LATEST = 10_000
_REMEMBERED_IDS, _MAX_ID = 10_000, 100
_SEARCH_KEYS = {"state", "mission", "since", "limit", "after"}
_CURSOR = re.compile(r"(/[\w/]*):(\w+)", re.ASCII)


async def body_of(request: web.Request) -> dict[str, Any]:
    """A request's JSON object. Its `robot` is the query's, unless the body has one."""
    try:
        data = await asyncio.wait_for(request.read(), PATIENCE_SECONDS)
        content = decoded(data.decode() or "{}")
    except web.HTTPRequestEntityTooLarge:
        raise ApiError(413, f"the body is over the limit of {MAX_REQUEST_BYTES} bytes") from None
    except asyncio.TimeoutError:
        raise ApiError(408, f"the body did not arrive in {PATIENCE_SECONDS:g} s") from None
    except (UnicodeError, web.RequestPayloadError):
        content = None
    if not isinstance(content, dict):
        raise ApiError(400, "the body must be a JSON object, in UTF-8")
    return {"robot": request.query.get("robot"), **content}


def json_of(content: object, status: int = 200) -> web.Response:
    """A response with this content as JSON."""
    return web.json_response(content, status=status, dumps=to_json)


def require_heard(view: RobotView) -> None:
    """A request must not wait for a robot to come back, and then move it unexpectedly."""
    if view.robot.silent:
        raise ApiError(503, f"{view.title} has gone silent")
    if view.robot.status is None:
        raise ApiError(503, f"{view.title} has not been heard yet")


def carried_out(reply: Reply) -> Reply:
    """The reply, if its request was carried out. Raises ApiError."""
    if isinstance(reply, NoReply):
        doubt = ". It may have been carried out" if reply.sent else ""
        raise ApiError(504, f"{reply.error}{doubt}")
    if not reply.ok:
        raise ApiError(422, reply.error, reply.input)
    return reply


class RobotGateway:
    """Finds the robot that a request is for, and asks it. Every method raises ApiError."""

    def __init__(self, ros: RosThread) -> None:
        self.ros = ros

    def named(self, name: object) -> list[RobotView]:
        """That robot, or without a name all of them."""
        views = self.ros.views
        if not views:
            raise ApiError(503, "no robot has been found yet")
        if name is None:
            return list(views.values())
        if not isinstance(name, str):
            raise ApiError(400, "'robot' must be a namespace, as a string")
        if (namespace := f"/{name.strip('/')}") not in views:
            raise ApiError(404, f"there is no robot '{namespace}'.{suggest(namespace, views)}")
        return [views[namespace]]

    def one(self, name: object) -> RobotView:
        """That robot, or without a name the only one."""
        view, *others = self.named(name)
        if others:
            raise ApiError(400, f"name a 'robot': there are {', '.join(self.ros.views)}")
        return view

    async def ask(self, view: RobotView, command: str, fields: dict[str, Any]) -> Reply:
        """Send a request, and return its reply if the robot carried it out."""
        require_heard(view)
        return carried_out(await self.ros.ask(view, command, fields))

    async def job(self, job_id: str, name: object) -> tuple[RobotView, Job]:
        """Find a job, and its robot. Without a name, every robot is asked."""
        views = self.named(name)
        asked = (self.ask(view, "get", {"id": job_id}) for view in views)
        replies = await asyncio.gather(*asked, return_exceptions=True)
        pairs = zip(views, replies, strict=True)
        found = [(view, each.job) for view, each in pairs if isinstance(each, Reply) and each.job]
        if len(found) > 1:
            names = ", ".join(view.robot.namespace for view, _ in found)
            raise ApiError(400, f"name a 'robot': {names} each have a job '{job_id}'")
        if found:
            return found[0]
        for error in (each for each in replies if isinstance(each, BaseException)):
            if not isinstance(error, ApiError) or error.status != 422:
                raise error  # It may be on the robot that cannot be heard.
        raise ApiError(404, str(replies[0]) if len(views) == 1 else f"there is no job '{job_id}'")

    async def jobs(self, view: RobotView, latest: int) -> list[Job]:
        """A robot's unfinished jobs and its `latest`, from all pages of its list."""
        jobs: list[Job] = []
        after: int | None = 0
        while after is not None:
            page = await self.ask(view, "list", {"after": after, "latest": latest})
            jobs, after = [*jobs, *page.jobs], page.after
        return jobs


class JobsApi:
    """The routes under `/api/jobs`."""

    def __init__(self, robots: RobotGateway) -> None:
        self._robots = robots
        self._id_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        # Where the latest ids went, for when that robot can no longer be asked.
        self._sent_to: dict[str, str] = {}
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
        job_id = body.get("id")
        if not isinstance(job_id, str) or not job_id:
            return json_of(_shown(view, (await self._robots.ask(view, "submit", body)).job), 201)
        async with self._id_locks.setdefault(job_id, asyncio.Lock()):
            await self._claim(job_id, view)
            return json_of(_shown(view, (await self._robots.ask(view, "submit", body)).job), 201)

    async def _claim(self, job_id: str, view: RobotView) -> None:
        """Refuse an id that another robot has, or may have. That job would run twice."""
        views = self._robots.named(None)
        if len(views) > 1:
            asked = (self._robots.ask(each, "get", {"id": job_id}) for each in views)
            replies = await asyncio.gather(*asked, return_exceptions=True)
            if not isinstance(replies[views.index(view)], Reply):
                for other, reply in zip(views, replies, strict=True):
                    if other is not view:
                        self._require_free(job_id, other.robot.namespace, reply)
        if not view.robot.silent:
            self._sent_to[job_id[:_MAX_ID]] = view.robot.namespace
        if len(self._sent_to) > _REMEMBERED_IDS:
            del self._sent_to[next(iter(self._sent_to))]

    def _require_free(self, job_id: str, name: str, reply: Reply | BaseException) -> None:
        if isinstance(reply, Reply):
            raise ApiError(409, f"the id '{job_id}' belongs to a job of the robot '{name}'")
        has_answered = isinstance(reply, ApiError) and reply.status == 422
        if not has_answered and self._sent_to.get(job_id) == name:
            raise ApiError(
                409, f"the id '{job_id}' was sent to the robot '{name}', which does not answer"
            )

    async def _search(self, request: web.Request) -> web.Response:
        query = request.query
        if "latest" in query:
            raise ApiError(400, "a search takes 'limit', not 'latest'")
        limit = _whole_number(request, "limit", MAX_PAGE_JOBS, 1, MAX_PAGE_JOBS)
        states = [
            state for given in query.getall("state", []) for state in given.split(",") if state
        ]
        filters = {"state": states, "mission": query.get("mission", ""), "limit": limit}
        filters["since"] = query.get("since") or None
        cursors = _read_cursors(query.get("after", ""))
        views = self._robots.named(query.get("robot"))
        asked = (
            self._robots.ask(view, "find", {**filters, "after": cursors.get(_name(view), "")})
            for view in views
        )
        replies = await asyncio.gather(*asked, return_exceptions=True)
        pairs = zip(views, replies, strict=True)
        pages = {view: reply for view, reply in pairs if isinstance(reply, Reply)}
        if not pages:
            raise next(each for each in replies if isinstance(each, BaseException))
        found = _merged(pages, limit)
        response = json_of([_shown(view, job) for view, job, _ in found])
        if len(found) < sum(len(page.jobs) + page.more for page in pages.values()):
            cursors.update((_name(view), cursor) for view, _, cursor in found)
            response.headers["Next-Page"] = ",".join(map(":".join, cursors.items()))
        if missing := [_name(view) for view in views if view not in pages]:
            response.headers["Missing-Robots"] = ", ".join(missing)
        return response

    async def _list(self, request: web.Request) -> web.Response:
        if not _SEARCH_KEYS.isdisjoint(request.query):
            return await self._search(request)
        latest = _whole_number(request, "latest", 1000, 0, _MAX_LATEST)
        views = self._robots.named(request.query.get("robot"))
        asked = (self._robots.jobs(view, latest) for view in views)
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
        """A second cancel would end the job's clean-up, so a repeat does not reach the robot."""
        job_id = request.match_info["id"]
        async with self._id_locks.setdefault(job_id, asyncio.Lock()):
            view, job = await self._robots.job(job_id, request.query.get("robot"))
            if job.state == JobState.CANCELLED or is_cancelling(job):
                return json_of(_shown(view, job))
            reply = await self._robots.ask(view, "cancel", {"id": job.id})
        return json_of(_shown(view, reply.job))

    async def _answer(self, request: web.Request) -> web.Response:
        body = await body_of(request)
        view, job = await self._robots.job(request.match_info["id"], body.pop("robot"))
        await self._robots.ask(view, "answer", {**body, "id": job.id})
        return json_of({})


def _name(view: RobotView) -> str:
    return view.robot.namespace


def _whole_number(request: web.Request, key: str, default: int, least: int, most: int) -> int:
    text = request.query.get(key, str(default))
    if not (text.isdecimal() and len(text) < 9 and least <= int(text) <= most):
        raise ApiError(400, f"'{key}' must be a whole number from {least} up to {most}")
    return int(text)


def _read_cursors(text: str) -> dict[str, str]:
    """Each robot's own cursor, from the header `Next-Page`."""
    cursors = {}
    for part in filter(None, text.split(",")):
        if not (match := _CURSOR.fullmatch(part)):
            raise ApiError(400, "'after' must be the header Next-Page of the page before")
        cursors[match[1]] = match[2]
    return cursors


def _merged(pages: dict[RobotView, Reply], limit: int) -> list[tuple[RobotView, Job, str]]:
    """The first jobs of several robots' pages, in one order, each with its robot and cursor."""

    def order(row: tuple[RobotView, Job, str]) -> tuple[bool, float]:
        job = row[1]
        return (False, job.submitted or 0) if job.ended is None else (True, -job.ended)

    rows = [
        [(view, job, cursor) for job, cursor in zip(page.jobs, page.cursors, strict=False)]
        for view, page in pages.items()
    ]
    found = []
    for view, job, cursor in heapq.merge(*rows, key=order):
        found.append((view, job, cursor))
        # That robot's next job, which is not here, may come before the others'.
        if len(found) == limit or (pages[view].more and job is pages[view].jobs[-1]):
            break
    return found


def _shown(view: RobotView, job: Job | None) -> dict[str, Any]:
    if job is None:
        raise ApiError(502, "the robot's answer cannot be understood")
    return {**job_in_words(job), "robot": view.robot.namespace}


class RobotsApi:
    """The routes about the robots themselves: their states, missions, maps and controls."""

    def __init__(self, robots: RobotGateway) -> None:
        self._robots, self._ros = robots, robots.ros
        self.routes = [
            web.get("/api/robots", self._list),
            web.delete("/api/robots", self._remove),
            web.get("/api/missions", self._missions),
            web.get("/api/map", self._map),
            web.post("/api/answer", self._answer),
            web.post("/api/{command:pause|resume|step|abort}", self._command),
            web.post("/api/breakpoints", self._set_breakpoint),
            web.delete("/api/breakpoints", self._clear_breakpoints),
            web.get("/api/faults", self._list_faults),
            web.post("/api/faults", self._inject_fault),
        ]

    async def _list(self, _: web.Request) -> web.Response:
        def describe(finish: Callable[[list[dict[str, Any]]], None]) -> None:
            views = self._ros.views.values()
            finish([{**view.summary(), "pose": view.sensors.pose} for view in views])

        return json_of(await self._ros.call(describe))

    async def _remove(self, request: web.Request) -> web.Response:
        view = self._robots.one(request.query.get("robot"))
        if not view.robot.silent:
            raise ApiError(422, f"{view.title} is not silent, so it stays")
        await self._ros.call(partial(self._ros.remove, _name(view)))
        return json_of({})

    async def _missions(self, request: web.Request) -> web.Response:
        view = self._robots.one(request.query.get("robot"))
        return json_of(library_of(await self._robots.ask(view, "missions", {})))

    async def _map(self, request: web.Request) -> web.Response:
        plan = self._robots.one(request.query.get("robot")).sensors.plan
        if plan is None:
            raise ApiError(404, "nothing has arrived on the robot's 'map' topic")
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
        view = self._robots.one(body.pop("robot"))
        await self._robots.ask(view, request.match_info["command"], body)
        return json_of({})

    async def _set_breakpoint(self, request: web.Request) -> web.Response:
        body = await body_of(request)
        view = self._robots.one(body["robot"])
        run, node, wanted = body.get("run"), body.get("node"), body.get("set", True)
        if not isinstance(run, str) or type(node) is not int or not isinstance(wanted, bool):
            raise ApiError(400, "it takes a 'run', a 'node' as a number, and 'set' as a boolean")
        require_heard(view)
        carried_out(await self._ros.call(partial(view.set_breakpoint, run, node, wanted)))
        return json_of({})

    async def _clear_breakpoints(self, request: web.Request) -> web.Response:
        view = self._robots.one(request.query.get("robot"))
        require_heard(view)
        carried_out(await self._ros.call(partial(view.breakpoints.replace, [])))
        return json_of({})

    async def _list_faults(self, _: web.Request) -> web.Response:
        return json_of(self._ros.faults.kinds())

    async def _inject_fault(self, request: web.Request) -> web.Response:
        body = await body_of(request)
        name, kind = _name(self._robots.one(body.pop("robot"))), body.pop("kind", "")
        reply: Reply = await self._ros.call(partial(self._ros.faults.inject, name, kind, body))
        return json_of({"message": carried_out(reply).state})
