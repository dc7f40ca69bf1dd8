"""One robot as a page sees it: named parts, each of which is pushed when it changes."""

from __future__ import annotations

import time
from typing import Any

from rclpy.node import Node
from std_msgs.msg import String

from bt_mission.client.breakpoints import Breakpoints
from bt_mission.client.connection import Replied
from bt_mission.client.robot import SILENCE_SECONDS, Robot
from bt_mission.config.general import Qos
from bt_mission.protocol.jobs import HoldKind, JobList
from bt_mission.protocol.lease import WATCHDOG_TOPIC, WatchdogReport, alarm_id
from bt_mission.protocol.outline import Outline
from bt_mission.protocol.requests import Reply
from bt_mission.protocol.states import MissionState
from bt_mission.protocol.status import STARTING, MissionStatus
from bt_mission.protocol.values import NO_VALUES
from bt_mission.protocol.wire import from_json
from bt_mission.ros.transport.inbox import Inbox
from bt_mission.ui.web.operator_text import (
    Notice,
    alert_notice,
    doing_in_words,
    hold_notice,
    job_in_words,
    load_in_words,
)
from bt_mission.ui.web.order_card import order_card
from bt_mission.ui.web.picture import picture_of
from bt_mission.ui.web.scene import Scene
from bt_mission.ui.web.sensors import Sensors, Site

_NO_MISSION = MissionStatus("")
# No watchdog raises an alarm so soon after a status.
_HEARD_SECONDS = 0.2


class RobotView:
    """One robot's parts.

    What only a watching page needs is neither subscribed to nor worked out without one.
    """

    def __init__(self, robot: Robot, node: Node, shared: Site, has_served: bool) -> None:
        self.robot = robot
        self.breakpoints = Breakpoints(robot)
        self.is_simulated = False
        self._has_served = has_served
        # A node's queue arrives a moment after its status. Until then it counts as starting.
        self._queue_due = time.monotonic() + SILENCE_SECONDS if has_served else 0.0
        self._queue: tuple[JobList | None, dict[str, Any] | None] = None, None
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

    @property
    def title(self) -> str:
        """How a message names it."""
        name = self.robot.namespace
        return "the robot" if name == "/" else f"the robot '{name}'"

    def poll(self, is_watched: bool, is_alone: bool) -> None:
        """Read the sensors, and for a watched robot also its scene and its missions."""
        self.sensors.poll(is_alone, is_heard=not self.robot.silent)
        self._follow_watchdog()
        if is_watched:
            self._scene = self._scene or Scene(self._node, self.robot.namespace, self.sensors)
            self._scene.poll()
            self._follow_library()
            self.robot.watch_order()
        elif self._scene is not None:
            self._scene.close()
            self._scene = self._asked_for = None

    def parts(self) -> dict[str, Any]:
        """Each part's present value, by name."""
        self.breakpoints.adopt()
        parts: dict[str, Any] = {"robot": self.summary(), "pose": self.sensors.pose}
        if self._scene is not None:
            plan = self.sensors.plan
            parts |= {"map": plan and plan.info, "marks": self._scene.marks}
            parts |= {"route": self._scene.route, "queue": self._queue_in_words()}
            parts |= {"library": self._library, "tree": self._tree(), "nodes": self._nodes()}
            parts["master"] = order_card(self.robot.order, self.robot.master_control)
        if (values := self.robot.values) is not NO_VALUES:
            entries = [[entry.key, entry.value] for entry in values.entries]
            parts["values"] = {"run": values.run, "entries": entries, "omitted": values.omitted}
        return parts

    def summary(self) -> dict[str, Any]:
        """The part `robot`, which `/api/robots` gives too."""
        summary, status, queue = self.robot.summary, self.robot.status, self.robot.queue
        at_work = status if status and not status.finished and not summary.silence else _NO_MISSION
        state = self._state(at_work)
        facts = status.robot if status else _NO_MISSION.robot
        # The status of a robot that serves jobs is still that of its last one.
        is_between_jobs = queue is not None and not at_work.run
        return {
            "name": summary.name,
            "state": state,
            "activity": "" if is_between_jobs else summary.activity,
            "doing": doing_in_words(at_work, self.robot.outline) if at_work.run else "",
            "mission": at_work.tree,
            "job": at_work.job,
            "run": at_work.run,
            "questions": summary.questions,
            "alerts": summary.alerts,
            "serves": queue is not None,
            "held": queue.held if queue else "",
            "hold_kind": queue.hold_kind if queue else "",
            "notices": [notice._asdict() for notice in self._notices(state, at_work)],
            "situation": summary.situation,
            "place": facts.place,
            "load": facts.load,
            "carries": load_in_words(facts.load),
            "queued": queue.counts.get("queued", 0) if queue else 0,
            "battery": None if summary.silence else self.sensors.battery,
            "breakpoints": self.breakpoints.names,
            "simulated": self.is_simulated,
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

    def set_breakpoint(self, run: str, node: int, wanted: bool, replied: Replied) -> None:
        """Set or remove one breakpoint, if the tree is still that of this run."""
        outline = self.robot.outline
        if outline is None or outline.run != run or not 0 <= node < len(outline.nodes):
            replied(Reply(ok=False, error="the robot's present tree has no such node"))
            return
        names = self.breakpoints.names
        if wanted != (node in self.breakpoints.within(outline.nodes)):
            names = self.breakpoints.toggled(outline.nodes, node)
        self.breakpoints.replace(names, replied)

    def _state(self, at_work: MissionStatus) -> str:
        summary, queue, now = self.robot.summary, self.robot.queue, time.monotonic()
        self._has_served |= queue is not None or summary.state == STARTING
        if self._has_served and (queue is not None or summary.silence or summary.state == STARTING):
            self._queue_due = now + SILENCE_SECONDS
        if summary.silence:
            return "silent"
        if summary.state == STARTING:
            return STARTING
        if queue is None:
            is_awaited = summary.status and (now < self._queue_due or at_work.job)
            return STARTING if is_awaited else summary.state
        is_moving = any(at_work.letter(leaf.node) == "R" for leaf in at_work.running)
        if queue.held and at_work.state != MissionState.RUNNING and not is_moving:
            return "paused"
        if not at_work.run and summary.state != MissionState.SUSPENDED:
            return "idle"
        return summary.state

    def _notices(self, state: str, at_work: MissionStatus) -> list[Notice]:
        status, queue = self.robot.status, self.robot.queue
        if state == "silent":
            if status is not None and status.finished and not self._has_served:
                return []  # Its one mission is over.
            advice = "What it is doing is unknown. Check its power and its network."
            return [Notice("silent", "Has gone silent.", advice)]
        notices = list(filter(None, map(alert_notice, self.robot.summary.alerts)))
        if queue is not None and queue.held:
            notices.append(hold_notice(queue.hold_kind, queue.held, queue.robot.load))
        elif state == MissionState.PAUSED:
            notices.append(hold_notice(HoldKind.PAUSED, f"paused {at_work.message}".strip(), ""))
        return notices

    def _queue_in_words(self) -> dict[str, Any] | None:
        queue = self.robot.queue
        if queue is not self._queue[0]:
            shown = {**vars(queue), "jobs": [*map(job_in_words, queue.jobs)]} if queue else None
            self._queue = queue, shown
        return self._queue[1]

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
        return {
            "state": status.state,
            "job": status.job,
            "letters": letters,
            "notes": notes,
            "breakpoints": self.breakpoints.within(outline.nodes),
            "held_at": status.held_at,
        }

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
