"""The form that gives one robot a job."""

from __future__ import annotations

from typing import Any
from uuid import uuid4

from bt_mission.client.connection import NoReply
from bt_mission.client.robot import Robot
from bt_mission.protocol.requests import MissionInfo, Reply
from bt_mission.ui.panel.banner import Verdict
from bt_mission.ui.panel.job_inputs import InputFields
from bt_mission.ui.panel.parts import OneClickButton, column, plain_label, row
from bt_mission.ui.panel.qt import (
    QCheckBox,
    QComboBox,
    QFrame,
    QScrollArea,
    QSignalBlocker,
    QSpinBox,
    QWidget,
)

_MAX_PRIORITY = 10**6


class JobForm(QWidget):
    def __init__(self, robot: Robot) -> None:
        super().__init__()
        self._robot = robot
        self._missions: dict[str, MissionInfo] = {}
        self._places: tuple[str, ...] = ()
        # The number of the library that was last asked for.
        self._library: int | None = None
        # What was typed for each mission, and the one whose fields are on show.
        self._texts: dict[str, dict[str, str]] = {}
        self._showing = ""
        # The last request and its job's id, until the robot has answered it.
        self._in_doubt: tuple[dict[str, Any], str] | None = None
        self._is_sending = False
        self.mission = QComboBox(accessibleName="Mission")
        self.mission.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.inputs = InputFields((), (), {})
        self.priority = QSpinBox(
            minimum=-_MAX_PRIORITY,
            maximum=_MAX_PRIORITY,
            accessibleName="Priority",
            toolTip="Higher goes first",
        )
        self.preempt = QCheckBox("Pre-empt", toolTip="Suspend a running job of lower priority")
        self.submit = OneClickButton("Submit", self._submit)
        self.verdict = Verdict()
        self._area = QScrollArea(widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        heading = row(plain_label("New job", bold=True), self.mission)
        heading.layout().setStretchFactor(self.mission, 1)
        options = row(plain_label("Priority"), self.priority, self.preempt, None, self.submit)
        column(heading, self._area, self.verdict, options, into=self)
        self.mission.currentTextChanged.connect(self._show_inputs)
        self.mission.currentTextChanged.connect(self.verdict.hide)

    def refresh(self) -> None:
        queue = self._robot.queue
        if queue is None:
            # A restarted node numbers its libraries anew.
            self._library = None
        elif queue.library != self._library:
            self._library = queue.library
            self._robot.ask("missions", {}, self._take_missions)
        self.submit.setEnabled(bool(queue and self._missions) and not self._is_sending)

    def _take_missions(self, reply: Reply) -> None:
        missions = {each.name: each for each in reply.missions}
        if isinstance(reply, NoReply):
            self._library = None
        elif not reply.ok:
            self.verdict.say("failure", f"Cannot list the missions: {reply.error}")
        elif (missions, reply.places) != (self._missions, self._places):
            self._missions, self._places = missions, reply.places
            with QSignalBlocker(self.mission):
                self.mission.clear()
                self.mission.addItems(list(missions))
                self.mission.setCurrentText(self._showing)
            self._show_inputs(self.mission.currentText())

    def _show_inputs(self, name: str) -> None:
        self._texts[self._showing], self._showing = self.inputs.texts, name
        inputs = self._missions.get(name, MissionInfo(name)).inputs
        self.inputs = InputFields(inputs, self._places, self._texts.get(name, {}))
        self._area.setWidget(self.inputs)

    def _submit(self) -> None:
        request = {
            "mission": self._showing,
            "inputs": self.inputs.values,
            "priority": self.priority.value(),
            "preempt": self.preempt.isChecked(),
        }
        if self._in_doubt is None or self._in_doubt[0] != request:
            self._in_doubt = request, uuid4().hex[:10]
        self._is_sending = True
        self.verdict.say("idle", "Submitting ...")
        self._robot.ask("submit", {**request, "id": self._in_doubt[1]}, self._take_verdict)
        self.refresh()

    def _take_verdict(self, reply: Reply) -> None:
        self._is_sending = False
        if isinstance(reply, NoReply):
            advice = "It is safe to submit it again unchanged: it will not run twice."
            self.verdict.say("paused", f"Not confirmed: {reply.error}. {advice}")
        else:
            self._in_doubt = None
            if reply.ok and reply.job is not None:
                self.verdict.say("success", f"Accepted as the job {reply.job.id}")
            else:
                self.verdict.say("failure", f"Refused: {reply.error}")
        self.refresh()
