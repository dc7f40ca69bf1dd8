"""The picked robot's queue, and the form for a new job."""

from __future__ import annotations

from bt_mission.client.robot import Robot
from bt_mission.protocol.jobs import Job, JobList
from bt_mission.ui.job_text import job_cells, tally
from bt_mission.ui.panel.banner import Verdict
from bt_mission.ui.panel.job_form import JobForm
from bt_mission.ui.panel.parts import OneClickButton, Row, Table, column, plain_label, row
from bt_mission.ui.panel.qt import QSignalBlocker, QSplitter, QStackedWidget, Signal
from bt_mission.ui.panel.theme import state_look

# The last column, with the questions and the reasons, must keep some room.
_MOST_LETTERS = 26


class JobsPane(QSplitter):
    """It appears once a robot is seen to serve jobs. Each such robot has a form of its own."""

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
        self.held, self.problems = Verdict(), Verdict()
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
        held = queue.held and f"The queue is held ({queue.held}). Resume lets it go on."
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
