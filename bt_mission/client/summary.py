"""One robot in a few words, which every overview gives alike. Needs no ROS."""

from __future__ import annotations

from typing import NamedTuple

from bt_mission.history.transcript import state_message
from bt_mission.protocol.alerts import OF_THE_QUEUE, Alert
from bt_mission.protocol.jobs import JobList
from bt_mission.protocol.outline import Outline
from bt_mission.protocol.status import STARTING, MissionStatus, OpenQuestion


class RobotSummary(NamedTuple):
    """What is known of one robot. `silence` is in seconds, and zero while it is heard.

    `malformed` counts its messages that could not be understood. `queue` is None unless it
    serves jobs and is being heard.
    """

    name: str
    outline: Outline | None
    status: MissionStatus | None
    silence: float = 0.0
    malformed: int = 0
    queue: JobList | None = None

    @property
    def questions(self) -> tuple[OpenQuestion, ...]:
        """The questions that can be answered, which a silent robot's cannot."""
        return () if self.status is None or self.silence else self.status.questions

    @property
    def alerts(self) -> tuple[Alert, ...]:
        """What is wrong now, the gravest first. Of a silent robot that is unknown."""
        return () if self.status is None or self.silence else self.status.alerts

    @property
    def alerts_beside_queue(self) -> list[str]:
        """The alerts' sentences, less those that a view of the queue gives anyway."""
        shown = () if self.queue is None else OF_THE_QUEUE
        return [alert.message for alert in self.alerts if alert.kind not in shown]

    @property
    def headline(self) -> str:
        """For an overview: the gravest alert that the queue's column lacks, or the activity."""
        return next(iter(self.alerts_beside_queue), self.activity)

    @property
    def state(self) -> str:
        """The mission's state, or `starting`, `silent` or `unknown`. A result outlasts its node."""
        status = self.status
        if status is None or (self.silence and not status.finished):
            return "silent" if self.silence else "unknown"
        return STARTING if status.run is None and status.message == STARTING else status.state

    @property
    def situation(self) -> str:
        """Where the robot is and what it holds, or was last known to. Empty if nothing is known."""
        return self.status.robot.text if self.status else ""

    @property
    def activity(self) -> str:
        """What the robot is doing, or why it is not."""
        status = self.status
        if status is None:
            return "its status cannot be understood" if self.malformed else "no status has arrived"
        unheard = f"nothing heard for {self.silence:.0f} s"
        if self.state == "silent":
            return f"{unheard}; it was {status.state}"
        return "; ".join(filter(None, [unheard if self.silence else "", self._doing(status)]))

    def _doing(self, status: MissionStatus) -> str:
        if status.failure is not None:
            return f"{self._label(status.failure.node, '')}: {status.failure.reason}"
        if self.questions:
            return "; ".join(f"asks: {asked.question}" for asked in self.questions)
        leaves = (
            f"{self._label(leaf.node, leaf.name)}{': ' if leaf.message else ''}{leaf.message}"
            for leaf in status.leaves
        )
        return state_message(status.state, status.message) or ", ".join(leaves)

    def _label(self, index: int | None, name: str) -> str:
        path = self.outline.path_to(index) if self.outline and index is not None else []
        return path[-1].label if path else name or "a node"
