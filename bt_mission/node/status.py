"""`mission/status` and `mission/tree`, for viewers and scripts."""

from __future__ import annotations

import time
from itertools import islice
from typing import Any

from rclpy.node import Node
from std_msgs.msg import String

from bt_mission.engine.failure import reason_of
from bt_mission.engine.node import Node as TreeNode
from bt_mission.engine.status import CURRENT, FAILURE, Mark
from bt_mission.engine.tree import Change
from bt_mission.mission.mission import Mission
from bt_mission.protocol.alerts import Alert
from bt_mission.protocol.outline import LETTERS, TreeOutline
from bt_mission.protocol.status import (
    MissionStatus,
    OpenQuestion,
    RobotStatus,
    RunningLeaf,
    StatusJson,
)
from bt_mission.protocol.wire import to_json
from bt_mission.ros.transport.qos import LATCHED, advertise

_MIN_INTERVAL = 0.03
_PROGRESS_INTERVAL = 0.25
_HEARTBEAT = 1.0
_MAX_RUNNING = 50
_MAX_REASONS = 200
_MAX_TEXT = 500


class StatusPublisher:
    """Publishes a mission's tree and status. Each message is complete, so a viewer may miss any."""

    def __init__(self, node: Node) -> None:
        self._status = advertise(node, String, "mission/status", LATCHED)
        self._outline = advertise(node, String, "mission/tree", LATCHED)
        self._mission: Mission | None = None
        self._summary: object = self
        self._outcomes = bytearray()
        self._reasons: dict[int, None] = {}
        self._marked: dict[Mark, set[int]] = {}
        self._said: list[tuple[TreeNode, object]] = []
        self._robot = self._missions_robot = RobotStatus()
        self._idle_message = ""
        self.alerts: tuple[Alert, ...] = ()
        self._json = StatusJson(self._report())
        self._message = String()
        self._changed = True
        self._published_at = self._looked_at = 0.0
        self._sequence = 0

    def follow(self, mission: Mission) -> None:
        self._mission = mission
        nodes = mission.tree.nodes
        self._outcomes = bytearray("".join(LETTERS[node.bt_outcome] for node in nodes), "ascii")
        self._reasons = {node.bt_index: None for node in nodes if node.bt_outcome is FAILURE}
        self._marked = {
            mark: {node.bt_index for node in nodes if node.bt_mark is mark}
            for mark in (Mark.SUSPENDED, Mark.EARLIER_ROUND)
        }
        mission.tree.observers.append(self._take_changes)
        self._outline.publish(String(data=to_json(TreeOutline.of(mission.tree, mission.id))))

    def show_between_missions(self, robot: RobotStatus, message: str = "") -> None:
        """Show what the node knows of the robot. `message` is for the state `idle`."""
        if (robot, message) != (self._robot, self._idle_message):
            self._robot, self._idle_message, self._changed = robot, message, True

    def show_alerts(self, alerts: tuple[Alert, ...]) -> None:
        if alerts != self.alerts:
            self.alerts, self._changed = alerts, True
            self.update()

    def touch(self) -> None:
        self._changed = True

    def update(self) -> bool:
        """Publish if that is due. True if a change is being held back, and needs another call."""
        now, mission = time.monotonic(), self._mission
        summary = mission and mission.summary
        if mission and mission.robot is not self._missions_robot:
            self._robot = self._missions_robot = mission.robot
            self._changed = True
        if mission and not self._changed and now - self._looked_at >= _PROGRESS_INTERVAL:
            self._looked_at = now
            self._changed = any(leaf.feedback_message != said for leaf, said in self._said)
        waited = now - self._published_at
        if summary is not self._summary or (self._changed and waited >= _MIN_INTERVAL):
            self._summary, self._changed = summary, False
            self._json = StatusJson(self._report())
            self._send(now)
        elif waited >= _HEARTBEAT:
            self._send(now)
        return self._changed

    def _send(self, now: float) -> None:
        self._sequence += 1
        self._published_at = now
        mission = self._mission
        clock = (mission.tree.now(), mission.ticks) if mission else (0.0, 0)
        self._message.data = self._json.with_counters(self._sequence, *clock)
        self._status.publish(self._message)

    def drain(self, timeout: Any) -> None:
        self._status.wait_for_all_acked(timeout)

    def _take_changes(self, changes: list[Change]) -> None:
        self._changed = True
        suspended, earlier = self._marked[Mark.SUSPENDED], self._marked[Mark.EARLIER_ROUND]
        for node, outcome, _, mark in changes:
            index = node.bt_index
            self._outcomes[index] = ord(LETTERS[outcome])
            suspended.discard(index)
            if mark is not CURRENT:
                self._marked[mark].add(index)
                continue
            earlier.discard(index)
            self._reasons.pop(index, None)
            if outcome is FAILURE:
                self._reasons[index] = None

    def _report(self) -> MissionStatus:
        mission = self._mission
        if mission is None:
            return MissionStatus("idle", self._idle_message, robot=self._robot, alerts=self.alerts)
        tree, debugger = mission.tree, mission.debugger
        leaves = islice((node for node in tree.running if not node.children), _MAX_RUNNING)
        self._said = [(leaf, leaf.feedback_message) for leaf in leaves]
        latest_failures = islice(reversed(self._reasons), _MAX_REASONS)
        # It is in its JSON form already, as it may have come from a journal.
        failure: Any = mission.failure
        return MissionStatus(
            state=mission.state,
            message=mission.message,
            run=mission.id,
            tree=tree.name,
            running=tuple(
                RunningLeaf(leaf.bt_index, leaf.name, str(said)[:_MAX_TEXT])
                for leaf, said in self._said
            ),
            failure=failure,
            outcomes=self._outcomes.decode(),
            suspended=frozenset(self._marked[Mark.SUSPENDED]),
            earlier_round=frozenset(self._marked[Mark.EARLIER_ROUND]),
            reasons={index: reason_of(tree.nodes[index])[:_MAX_TEXT] for index in latest_failures},
            breakpoints=frozenset(node.bt_index for node in debugger.breakpoints),
            job=mission.job,
            questions=open_questions(mission),
            robot=self._robot,
            alerts=self.alerts,
            held_at=debugger.held_at.bt_index if debugger.held_at else None,
        )


def open_questions(mission: Mission) -> tuple[OpenQuestion, ...]:
    """The questions that wait for an answer."""
    if mission.finished:
        return ()
    now, questions = mission.tree.now(), []
    for node, text, choices, left in mission.tree.bt_questions():
        deadline = None if left is None else round(now + left, 2)
        questions.append(OpenQuestion(node, text[:_MAX_TEXT], choices, deadline))
    return tuple(questions)
