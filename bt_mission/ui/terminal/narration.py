"""A mission as plain lines, for pipes and logs."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from bt_mission.client.summary import RobotSummary
from bt_mission.history.transcript import node_line, robot_lines, state_line, timed
from bt_mission.protocol.alerts import OF_THE_QUEUE
from bt_mission.protocol.outline import EARLIER_ROUND, UNDER_WAY, Outline
from bt_mission.protocol.status import MissionStatus
from bt_mission.ui.job_text import queue_length
from bt_mission.ui.terminal.jobs import job_facts
from bt_mission.ui.terminal.pictures import robot_line


class Narrator:
    """Says what is new about each robot that it is shown."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._essentials: dict[str, object] = {}
        self._told: dict[str, MissionStatus] = {}
        self._silent: set[str] = set()
        self._facts: dict[str, dict[object, str]] = {}

    def tell(self, robot: RobotSummary, in_fleet: bool) -> None:
        """Say what has changed: in full for a single robot, and in one line for one of several."""
        if robot.status is None:
            return
        if in_fleet:
            self._briefly(robot, robot.status)
        else:
            self._fully(robot, robot.status)

    def _briefly(self, robot: RobotSummary, status: MissionStatus) -> None:
        """The robot's line of the overview, if it is in another state or at another leaf."""
        if status.run and robot.outline is None and not robot.silence:
            return
        essentials = (
            robot.state,
            status.run,
            status.message,
            status.robot,
            robot.alerts_beside_queue,
            queue_length(robot.queue),
            [asked.question for asked in robot.questions],
            [(leaf.node, status.letter(leaf.node)) for leaf in status.running],
        )
        if essentials != self._essentials.get(robot.name):
            self._essentials[robot.name] = essentials
            self._say(str(robot_line(robot, 8)))

    def _fully(self, robot: RobotSummary, status: MissionStatus) -> None:
        """Each change of the mission's state, a leaf's outcome, the queue and the questions."""
        if robot.silence and robot.name not in self._silent:
            self._silent.add(robot.name)
            self._say(timed(status.time, "the mission node has gone silent"))
        elif not robot.silence and robot.name in self._silent:
            self._silent.remove(robot.name)
            self._say(timed(status.time, "the mission node is heard again"))
        if robot.outline is not None or not status.run:
            for line in _news(robot, status, self._told.get(robot.name)):
                self._say(line)
            self._told[robot.name] = status
            facts = dict(job_facts(robot))
            for fact, line in facts.items():
                if fact not in self._facts.get(robot.name, ()):
                    self._say(timed(status.time, line))
            self._facts[robot.name] = facts


def _news(robot: RobotSummary, now: MissionStatus, before: MissionStatus | None) -> Iterator[str]:
    if before is None or before.run != now.run:
        last = before or MissionStatus("")
        before = MissionStatus("", robot=last.robot, alerts=last.alerts)
        if now.run:
            where = "" if robot.name == "/" else f" on {robot.name}"
            yield timed(now.time, f"tree {now.tree}{where}")
    changed = (now.state, now.message) != (before.state, before.message)
    starts = now.state in ("waiting", "running")
    if changed and starts:
        yield state_line(now.time, now.state, now.message)
    if robot.outline is not None and _letters(now) != _letters(before):
        yield from _leaf_news(robot.outline, now, before)
    yield from robot_lines(now.time, before.robot, now.robot)
    for alert in now.alerts:
        if alert not in before.alerts and alert.message in robot.alerts_beside_queue:
            yield timed(now.time, f"alert: {alert.message}")
    for alert in before.alerts:
        if alert not in now.alerts and alert.kind not in OF_THE_QUEUE:
            yield timed(now.time, f"the alert has cleared: {alert.message}")
    if changed and not starts:
        yield state_line(now.time, now.state, now.message)


def _is_news(before: str, now: str) -> bool:
    """Whether a change of letter means that something has happened to the node."""
    if now == "I":
        return before in UNDER_WAY
    # A loop may start its next round in the tick of a result, which is then first seen as old.
    is_only_dimmed = now in EARLIER_ROUND and now == before.lower()
    return now != before and not is_only_dimmed


def _letters(status: MissionStatus) -> object:
    return status.state, status.outcomes, status.suspended, status.earlier_round


def _leaf_news(outline: Outline, now: MissionStatus, before: MissionStatus) -> Iterator[str]:
    leaves = [node for node in outline.nodes if not node.children]
    # What has ended comes before what has begun.
    for leaf in sorted(leaves, key=lambda leaf: now.letter(leaf.index) == "R"):
        was, letter = before.letter(leaf.index), now.letter(leaf.index)
        before_watching = letter in EARLIER_ROUND and not before.state
        if _is_news(was, letter) and not before_watching:
            yield node_line(now.time, leaf, was, letter, now.reasons.get(leaf.index, ""))
