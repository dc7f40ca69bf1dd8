"""The picked robot's queue, and the form for a new job."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import uuid4

from bt_mission.client.connection import NoReply
from bt_mission.client.robot import Robot
from bt_mission.engine.values import SpeltFloat
from bt_mission.loading.inputs import parse_inputs
from bt_mission.protocol.jobs import Job, JobList
from bt_mission.protocol.requests import MissionInfo, MissionInput, Reply
from bt_mission.ui.job_text import job_cells, tally
from bt_mission.ui.panel.qt import (
    QCheckBox,
    QComboBox,
    QEvent,
    QFormLayout,
    QFrame,
    QLineEdit,
    QScrollArea,
    QSignalBlocker,
    QSpinBox,
    QSplitter,
    QStackedWidget,
    Qt,
    QWidget,
    Signal,
)
from bt_mission.ui.panel.theme import state_look
from bt_mission.ui.panel.widgets import (
    OneClickButton,
    Row,
    StatusText,
    Table,
    column,
    plain_label,
    row,
    text_field,
)

# The last column, with the questions and the reasons, must keep some room.
_MOST_LETTERS = 26
_MAX_PRIORITY = 10**6
_UNTYPED = ("", "any")


class JobsPane(QSplitter):
    """The picked robot's queue, beside its form for a new job.

    It appears once a robot is seen to serve jobs. Each such robot has a form of its own.
    """

    cancelled = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.form: JobForm | None = None
        self._forms: dict[str, JobForm] = {}
        self._queue: JobList | None = None
        # Rows move as the queue does, so the selection is kept by the job's id.
        self._selected = ""
        self.tally = plain_label()
        self.tally.setMinimumWidth(1)
        self.held, self.problems = StatusText(), StatusText()
        self.cancel = OneClickButton("Cancel job", lambda: self.cancelled.emit(self._selected))
        self.table = Table("Job", "State", "Priority", "Mission", "Inputs", "Note")
        self.table.setAccessibleName("Jobs")
        for place, letters in enumerate((14, 10, 12, 11, 14)):
            self.table.setColumnWidth(place, letters * self.fontMetrics().horizontalAdvance("0"))
        self.table.itemSelectionChanged.connect(self._select)
        self._stack = QStackedWidget()
        heading = row(plain_label("Jobs", bold=True), self.tally, None, self.cancel)
        self.addWidget(column(heading, self.held, self.problems, self.table))
        self.addWidget(self._stack)
        self.setSizes([1040, 340])
        self.hide()

    def show_robot(self, robot: Robot) -> None:
        queue = robot.queue
        if queue is not None and robot.namespace not in self._forms:
            self._forms[robot.namespace] = JobForm(robot)
            self._stack.addWidget(self._forms[robot.namespace])
        if (form := self._forms.get(robot.namespace)) is not self.form:
            self.form, self._selected = form, ""
        self.setVisible(form is not None and (queue is not None or robot.silent))
        if form is not None:
            self._stack.setCurrentWidget(form)
            form.refresh()
        if queue is not self._queue:
            self._queue = queue
            self._show_queue(queue or JobList({}))
            self.tally.setText(tally(queue) if queue else "unknown, while the robot is silent")

    def _show_queue(self, queue: JobList) -> None:
        held = f"The queue is held ({queue.held}). Resume lets it go on." if queue.held else ""
        self.held.say("paused", held)
        self.problems.say("failure", "\n".join(queue.problems))
        with QSignalBlocker(self.table):
            self.table.set_rows([_row(job) for job in queue.jobs])
            for position, job in enumerate(queue.jobs):
                self.table.topLevelItem(position).setSelected(job.id == self._selected)
        self._widen_columns()
        self._offer_cancel()

    def _widen_columns(self) -> None:
        table, most = self.table, _MOST_LETTERS * self.fontMetrics().horizontalAdvance("0")
        for place in range(table.columnCount() - 1):
            needed = min(table.sizeHintForColumn(place), most)
            table.setColumnWidth(place, max(table.columnWidth(place), needed))

    def _select(self) -> None:
        self._selected = "".join(item.text(0) for item in self.table.selectedItems()[:1])
        self._offer_cancel()

    def _offer_cancel(self) -> None:
        jobs = self._queue.jobs if self._queue else ()
        self.cancel.setEnabled(any(job.id == self._selected and not job.finished for job in jobs))


def _row(job: Job) -> Row:
    return Row(job_cells(job), "asking" if job.questions else state_look(job.state))


class JobForm(QWidget):
    """The form that gives one robot a job."""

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
        self._unconfirmed: tuple[dict[str, Any], str] | None = None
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
        self.verdict = StatusText()
        self._area = QScrollArea(widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        heading = row(plain_label("New job", bold=True), self.mission)
        heading.layout().setStretchFactor(self.mission, 1)
        options = row(plain_label("Priority"), self.priority, self.preempt, None, self.submit)
        column(heading, self._area, self.verdict, options, into=self)
        self.mission.currentTextChanged.connect(self._show_inputs)
        self.mission.currentTextChanged.connect(self.verdict.hide)

    def refresh(self) -> None:
        """Ask for the missions if they have changed, and enable Submit if it can work."""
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
        if self._unconfirmed is None or self._unconfirmed[0] != request:
            self._unconfirmed = request, uuid4().hex[:10]
        self._is_sending = True
        self.verdict.say("idle", "Submitting ...")
        self._robot.ask("submit", {**request, "id": self._unconfirmed[1]}, self._take_reply)
        self.refresh()

    def _take_reply(self, reply: Reply) -> None:
        self._is_sending = False
        if isinstance(reply, NoReply):
            advice = "It is safe to submit it again unchanged: it will not run twice."
            self.verdict.say("paused", f"Not confirmed: {reply.error}. {advice}")
        else:
            self._unconfirmed = None
            if reply.ok and reply.job is not None:
                self.verdict.say("success", f"Accepted as the job {reply.job.id}")
            else:
                self.verdict.say("failure", f"Refused: {reply.error}")
        self.refresh()


class InputFields(QWidget):
    """A field for each input of a mission."""

    def __init__(
        self, inputs: Sequence[MissionInput], places: Sequence[str], texts: Mapping[str, str]
    ) -> None:
        super().__init__()
        self._inputs = inputs
        self.fields: dict[str, QLineEdit] = {}
        layout = QFormLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setVerticalSpacing(2)
        for each in inputs:
            holder, field = _field(_suggestions(each, places))
            holder.setAccessibleName(each.name)
            field.setPlaceholderText(_if_left_empty(each))
            field.setText(texts.get(each.name, ""))
            self.fields[each.name] = field
            layout.addRow(plain_label(each.name, bold=each.required), holder)
            kind = "" if each.type in _UNTYPED else each.type
            if hint := ": ".join(filter(None, [kind, each.description])):
                label = plain_label(hint)
                label.setWordWrap(True)
                label.setAlignment(Qt.AlignmentFlag.AlignTop)
                layout.addRow("", label)

    @property
    def texts(self) -> dict[str, str]:
        return {name: field.text() for name, field in self.fields.items()}

    @property
    def values(self) -> dict[str, Any]:
        """The inputs. An empty field is left out, so that the robot applies its default."""
        texts = self.texts
        return {i.name: _value(i, texts[i.name]) for i in self._inputs if texts[i.name].strip()}


class _Suggestions(QComboBox):
    """A text field with a list of values to pick from."""

    def wheelEvent(self, event: QEvent) -> None:
        """Scrolling the form must not send the robot elsewhere."""
        event.ignore()


def _value(given: MissionInput, text: str) -> Any:
    """The robot reads a typed input from its text. Any other is read as `submit` reads it."""
    value = parse_inputs([f"key={text}"])["key"] if given.type in _UNTYPED else text
    return text if isinstance(value, SpeltFloat) else value


def _suggestions(given: MissionInput, places: Sequence[str]) -> Sequence[str]:
    if given.choices or given.places:
        return given.choices or given.places
    if given.type == "bool":
        return "true", "false"
    return places if given.type in (*_UNTYPED, "str") or given.type.startswith("Pose") else ()


def _if_left_empty(given: MissionInput) -> str:
    if given.default is not None:
        return f"default: {given.default}"
    return "required" if given.required else "optional"


def _field(suggestions: Sequence[str]) -> tuple[QWidget, QLineEdit]:
    if not suggestions:
        field = text_field("")
        return field, field
    box = _Suggestions(editable=True)
    # Completing would turn the "lab" that was typed into the place "lab_2".
    box.setCompleter(None)
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.addItems(list(suggestions))
    box.setCurrentIndex(-1)
    return box, box.lineEdit()
