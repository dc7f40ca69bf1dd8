"""Which robot a request is for, and what its reply means in HTTP."""

from __future__ import annotations

import asyncio
from typing import Any

from bt_mission.client.connection import NoReply
from bt_mission.engine.errors import suggest
from bt_mission.protocol.jobs import Job
from bt_mission.protocol.requests import Reply
from bt_mission.ui.web.errors import Refusal
from bt_mission.ui.web.graph import Graph
from bt_mission.ui.web.robot_view import RobotView


class Robots:
    """Every method raises Refusal."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def named(self, name: object) -> list[RobotView]:
        """That robot, or without a name all of them."""
        views = self.graph.views
        if not views:
            raise Refusal(503, "no robot has been found yet")
        if name is None:
            return list(views.values())
        if not isinstance(name, str):
            raise Refusal(400, "'robot' must be a namespace, as a string")
        if (namespace := f"/{name.strip('/')}") not in views:
            raise Refusal(404, f"there is no robot '{namespace}'.{suggest(namespace, views)}")
        return [views[namespace]]

    def one(self, name: object) -> RobotView:
        view, *others = self.named(name)
        if others:
            raise Refusal(400, f"name a 'robot': there are {', '.join(self.graph.views)}")
        return view

    async def ask(self, view: RobotView, command: str, fields: dict[str, Any]) -> Reply:
        # A request must not wait for a robot to come back, and then move it unexpectedly.
        if view.robot.silent:
            raise Refusal(503, f"the robot '{view.robot.namespace}' has gone silent")
        reply = await self.graph.ask(view, command, fields)
        if isinstance(reply, NoReply):
            doubt = ". It may have been carried out" if reply.sent else ""
            raise Refusal(504, f"{reply.error}{doubt}")
        if not reply.ok:
            raise Refusal(422, reply.error)
        return reply

    async def job(self, job_id: str, name: object) -> tuple[RobotView, Job]:
        """Without a name, every robot is asked."""
        views = self.named(name)
        asked = (self.ask(view, "get", {"id": job_id}) for view in views)
        replies = await asyncio.gather(*asked, return_exceptions=True)
        pairs = zip(views, replies, strict=True)
        found = [(view, each.job) for view, each in pairs if isinstance(each, Reply) and each.job]
        if len(found) > 1:
            names = ", ".join(view.robot.namespace for view, _ in found)
            raise Refusal(400, f"name a 'robot': {names} each have a job '{job_id}'")
        if found:
            return found[0]
        for error in (each for each in replies if isinstance(each, BaseException)):
            if not isinstance(error, Refusal) or error.status != 422:
                raise error  # It may be on the robot that cannot be heard.
        raise Refusal(404, str(replies[0]) if len(views) == 1 else f"there is no job '{job_id}'")

    async def jobs(self, view: RobotView, latest: int) -> list[Job]:
        jobs: list[Job] = []
        after: int | None = 0
        while after is not None:
            page = await self.ask(view, "list", {"after": after, "latest": latest})
            jobs, after = [*jobs, *page.jobs], page.after
        return jobs
