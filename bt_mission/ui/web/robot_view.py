"""One robot as a page sees it: named parts, each of which is pushed when it changes."""

from __future__ import annotations

from typing import Any

from rclpy.node import Node
from std_msgs.msg import String

from bt_mission.analysis.layout import arrange, route
from bt_mission.client.robot import Robot
from bt_mission.protocol.lease import WATCHDOG_TOPIC, WatchdogReport, alarm_id
from bt_mission.protocol.outline import NodeInfo, Outline
from bt_mission.protocol.requests import Reply
from bt_mission.protocol.states import MissionState
from bt_mission.protocol.status import MissionStatus
from bt_mission.protocol.wire import from_json
from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.inbox import Inbox
from bt_mission.ui.web.scene import Scene
from bt_mission.ui.web.sensors import Sensors, Site

# Of the page's monospaced type, in pixels.
_CHARACTER, _ROW, _PADDING = 7.3, 16, 12
_STATE_MARK = 18
_LONGEST = 30
# No watchdog raises an alarm so soon after a status.
_HEARD_SECONDS = 0.2


class RobotView:
    """One robot's parts.

    What only a watching page needs is neither subscribed to nor worked out without one.
    """

    def __init__(self, robot: Robot, node: Node, shared: Site) -> None:
        self.robot = robot
        self.sensors = Sensors(node, robot.namespace, shared)
        self._node = node
        self._scene: Scene | None = None
        self._picture: tuple[Outline | None, dict[str, Any] | None] = None, None
        self._library: dict[str, Any] | None = None
        self._asked_for: int | None = None
        # The alarm of the robot's watchdog, if that came after the mission node was last heard.
        self.alarm = ""
        topic = f"{robot.namespace.rstrip('/')}/{WATCHDOG_TOPIC}"
        self._watchdog = Inbox(node, String, topic, Qos("reliable", "volatile", 10))

    def poll(self, is_watched: bool, is_alone: bool) -> None:
        """Read the sensors, and for a watched robot also its scene and its missions."""
        self.sensors.poll(is_alone, is_heard=not self.robot.silent)
        self._follow_watchdog()
        if is_watched:
            self._scene = self._scene or Scene(self._node, self.robot.namespace, self.sensors)
            self._scene.poll()
            self._follow_library()
        elif self._scene is not None:
            self._scene.close()
            self._scene = self._asked_for = None

    def parts(self) -> dict[str, Any]:
        """Each part's present value, by name."""
        parts: dict[str, Any] = {"robot": self.summary(), "pose": self.sensors.pose}
        if self._scene is not None:
            plan = self.sensors.plan
            parts |= {"map": plan and plan.info, "marks": self._scene.marks}
            parts |= {"route": self._scene.route, "queue": self.robot.queue}
            parts |= {"library": self._library, "tree": self._tree(), "nodes": self._nodes()}
        return parts

    def summary(self) -> dict[str, Any]:
        """The part `robot`, which `/api/robots` gives too."""
        summary, status, queue = self.robot.summary, self.robot.status, self.robot.queue
        at_work = MissionStatus("")
        if status is not None and not status.finished and not summary.silence:
            at_work = status
        state, activity = summary.state, summary.activity
        if summary.silence:
            state = "silent"
        elif queue is not None and not at_work.run:
            # The status of a robot that serves jobs is still that of its last one.
            activity = ""
            if queue.held:
                state = "paused"
            elif state != MissionState.SUSPENDED:
                state = "idle"
        elif queue is not None and queue.held and state == MissionState.WAITING:
            state = "paused"
        return {
            "name": summary.name,
            "state": state,
            "activity": activity,
            "mission": at_work.tree,
            "job": at_work.job,
            "run": at_work.run,
            "questions": summary.questions,
            "alerts": summary.alerts,
            "serves": queue is not None,
            "held": queue.held if queue else "",
            "hold_kind": queue.hold_kind if queue else "",
            "situation": summary.situation,
            "place": status.robot.place if status else "",
            "load": status.robot.load if status else "",
            "queued": queue.counts.get("queued", 0) if queue else 0,
            "battery": None if summary.silence else self.sensors.battery,
        }

    def _follow_watchdog(self) -> None:
        reports = self._watchdog.take()
        if self.robot.quiet_seconds < _HEARD_SECONDS:
            self.alarm = ""
            return
        for message in reports:
            report = from_json(WatchdogReport, message.data)
            if report is not None and report.alarm:
                for holder, term in report.revoked.items():
                    self.alarm = alarm_id(holder, term)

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
    """The missions and places of a reply to `missions`."""
    places = [{"name": name, "at": reply.poses.get(name)} for name in reply.places]
    return {"missions": reply.missions, "places": places}


def picture_of(outline: Outline) -> dict[str, Any]:
    """A tree as boxes and lines, for the page to draw."""
    rows = list(map(_rows, outline.nodes))

    def size_of(index: int) -> tuple[float, float]:
        width = max(map(len, rows[index])) * _CHARACTER + 2 * _PADDING + _STATE_MARK
        return width, len(rows[index]) * _ROW + _PADDING

    boxes = arrange([node.children for node in outline.nodes], size_of, (), sideways=True)
    nodes = [
        {
            "box": [round(value) for value in boxes[node.index]],
            "line": []
            if node.parent is None
            else route(boxes[node.parent], boxes[node.index], True),
            "rows": rows[node.index],
            "label": node.label,
            "source": node.source,
            "attributes": node.attributes,
        }
        for node in outline.nodes
    ]
    return {"name": outline.name, "nodes": nodes}


def _rows(node: NodeInfo) -> list[str]:
    own_name = node.name if node.name != node.type else ""
    detail = own_name or " ".join(f"{name}={value}" for name, value in node.attributes.items())
    rows = filter(None, [node.type or "?", detail])
    return [row if len(row) <= _LONGEST else f"{row[: _LONGEST - 1]}…" for row in rows]
