"""One robot as a page sees it: named parts, each of which is pushed when it changes."""

from __future__ import annotations

from typing import Any

from rclpy.node import Node

from bt_mission.client.robot import Robot
from bt_mission.protocol.outline import Outline
from bt_mission.protocol.requests import Reply
from bt_mission.protocol.states import MissionState
from bt_mission.ui.web.scene import Scene
from bt_mission.ui.web.sensors import Sensors, Site
from bt_mission.ui.web.tree_picture import picture_of


class RobotView:
    """What only a watching page needs is neither subscribed to nor worked out without one."""

    def __init__(self, robot: Robot, node: Node, shared: Site) -> None:
        self.robot = robot
        self.sensors = Sensors(node, robot.namespace, shared)
        self._node = node
        self._scene: Scene | None = None
        self._picture: tuple[Outline | None, dict[str, Any] | None] = None, None
        self._library: dict[str, Any] | None = None
        self._asked_for: int | None = None

    def poll(self, is_watched: bool, is_alone: bool) -> None:
        self.sensors.poll(is_alone, is_heard=not self.robot.silent)
        if is_watched:
            self._scene = self._scene or Scene(self._node, self.robot.namespace, self.sensors)
            self._scene.poll()
            self._follow_library()
        elif self._scene is not None:
            self._scene.close()
            self._scene = self._asked_for = None

    def parts(self) -> dict[str, Any]:
        parts: dict[str, Any] = {"robot": self.summary(), "pose": self.sensors.pose}
        if self._scene is not None:
            plan = self.sensors.plan
            parts |= {"map": plan and plan.info, "marks": self._scene.marks}
            parts |= {"route": self._scene.route, "queue": self.robot.queue}
            parts |= {"library": self._library, "tree": self._tree(), "nodes": self._nodes()}
        return parts

    def summary(self) -> dict[str, Any]:
        summary, status, queue = self.robot.summary, self.robot.status, self.robot.queue
        is_at_work = status is not None and not status.finished and not summary.silence
        state, activity = summary.state, summary.activity
        if summary.silence:
            state = "silent"
        elif queue is not None and not (is_at_work and status and status.run):
            # The status of a robot that serves jobs is still that of its last one.
            resting = state if state == MissionState.SUSPENDED else "idle"
            state, activity = "paused" if queue.held else resting, ""
        return {
            "name": summary.name,
            "state": state,
            "activity": activity,
            "mission": status.tree if status and is_at_work else "",
            "job": status.job if status and is_at_work else "",
            "run": status.run if status and is_at_work else None,
            "questions": summary.questions,
            "serves": queue is not None,
            "held": queue.held if queue else "",
            "queued": queue.counts.get("queued", 0) if queue else 0,
            "battery": None if summary.silence else self.sensors.battery,
        }

    def _tree(self) -> dict[str, Any] | None:
        outline = self.robot.outline
        if outline is not self._picture[0]:
            self._picture = outline, picture_of(outline) if outline else None
        return self._picture[1]

    def _nodes(self) -> dict[str, Any] | None:
        outline, status = self.robot.outline, self.robot.status
        if outline is None or status is None:
            return None
        notes = {**status.reasons, **{leaf.node: leaf.message for leaf in status.leaves}}
        letters = "".join(map(status.letter, range(len(outline.nodes))))
        return {"state": status.state, "letters": letters, "notes": notes}

    def _follow_library(self) -> None:
        """Asks for the missions when they have changed, and after any silence."""
        queue = self.robot.queue
        if queue is None:
            self._asked_for = None
        elif queue.library != self._asked_for:
            self._asked_for = queue.library
            self.robot.ask("missions", {}, self._take_library)

    def _take_library(self, reply: Reply) -> None:
        if reply.ok:
            self._library = library_of(reply)
        else:
            self._asked_for = None


def library_of(reply: Reply) -> dict[str, Any]:
    places = [{"name": name, "at": reply.poses.get(name)} for name in reply.places]
    return {"missions": reply.missions, "places": places}
