"""What an operator acts with: the buttons, breakpoints, questions and the list of robots."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import partial

from bt_mission.client.summary import RobotSummary
from bt_mission.protocol.jobs import JobList
from bt_mission.protocol.status import MissionStatus, OpenQuestion
from bt_mission.ui.job_text import queue_length, time_left
from bt_mission.ui.panel.qt import (
    QMenu,
    QSignalBlocker,
    QToolButton,
    QTreeWidgetItem,
    QWidget,
    QWidgetAction,
    Signal,
)
from bt_mission.ui.panel.theme import state_look
from bt_mission.ui.panel.widgets import (
    Banner,
    Button,
    OneClickButton,
    Row,
    Table,
    column,
    duration,
    row,
    text_field,
)

# Each command's symbol, colour and hint, and the states in which the mission node takes it.
_COMMANDS = {
    "start": ("running", "success", "Start the mission", "idle succeeded failed aborted suspended"),
    "pause": ("paused", "paused", "Stop the robot, and keep the place", "waiting running"),
    "step": ("step", "running", "Run until one more action has ended", "paused"),
    "resume": ("resume", "running", "Go on from the pause", "paused"),
    "abort": ("aborted", "failure", "End the mission", "waiting running paused stopping"),
}
_CHOICES_BESIDE, _CHOICES_A_ROW = 3, 6


class Controls(QWidget):
    """The operator's buttons, the breakpoints' menu and the fields for an event."""

    commanded = Signal(str)
    fired = Signal(str, object)
    breakpoints_edited = Signal(list)

    def __init__(self) -> None:
        super().__init__()
        self.buttons = {
            name: Button(symbol, hint, partial(self.commanded.emit, name), name.capitalize(), look)
            for name, (symbol, look, hint, _) in _COMMANDS.items()
        }
        self._names: list[str] = []
        self.breakpoints = Button(
            "breakpoint", "Nodes to pause before", None, "Breakpoints", "failure"
        )
        self.breakpoints.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.breakpoints.setMenu(self._breakpoint_menu())
        self.event_name, self.payload = text_field("Event"), text_field("Payload")
        self.payload.setToolTip("Optional: JSON, or else plain text")
        self.fire = Button("event", "Fire the event in the tree", self._fire, "Fire", "paused")
        for field in (self.event_name, self.payload):
            field.setMaximumWidth(130)
            field.returnPressed.connect(self.fire.click)
        events = (self.event_name, self.payload, self.fire)
        row(*self.buttons.values(), self.breakpoints, None, *events, into=self)
        self.offer(None, silent=False, breakpoints=[])

    def offer(
        self, state: str | None, silent: bool, breakpoints: list[str], queue: JobList | None = None
    ) -> None:
        """Enable what fits the robot's state.

        Abort stays on offer in silence: the robot may still hear, and may still be moving.
        """
        fitting = {name for name, command in _COMMANDS.items() if state in command[3].split()}
        if queue is not None:
            fitting.discard("start")
            fitting.add("resume" if queue.held else "pause")
        if silent:
            fitting &= {"abort"}
        for name, button in self.buttons.items():
            button.setEnabled(name in fitting)
        self.fire.setEnabled(state in ("running", "paused") and not silent)
        self.breakpoints.setEnabled(state is not None)
        self._names = breakpoints
        self.breakpoints.setText(
            f"Breakpoints ({len(breakpoints)})" if breakpoints else "Breakpoints"
        )

    def _fire(self) -> None:
        name, text = self.event_name.text().strip(), self.payload.text().strip()
        if not name:
            self.event_name.setFocus()
            return
        try:
            payload = json.loads(text) if text else None
        except (ValueError, RecursionError):
            payload = text
        self.fired.emit(name, payload)

    def _breakpoint_menu(self) -> QMenu:
        menu = QMenu(self)
        self.breakpoint_name = text_field("Add by node name")
        self.breakpoint_name.returnPressed.connect(self._add_breakpoint)
        field = QWidgetAction(menu)
        field.setDefaultWidget(row(self.breakpoint_name, margin=4))
        menu.addAction(field)
        menu.aboutToShow.connect(self._list_breakpoints)
        return menu

    def _add_breakpoint(self) -> None:
        if name := self.breakpoint_name.text().strip():
            self.breakpoints_edited.emit([*self._names, name])
        self.breakpoint_name.clear()
        self.breakpoints.menu().close()

    def _list_breakpoints(self) -> None:
        menu = self.breakpoints.menu()
        menu.setPalette(self.palette())
        for action in menu.actions()[1:]:
            menu.removeAction(action)
            action.deleteLater()
        for name in self._names[:30]:
            others = [other for other in self._names if other != name]
            text = f"Remove {name[:60].replace('&', '&&')}"
            menu.addAction(text, partial(self.breakpoints_edited.emit, others))
        if len(self._names) > 1:
            menu.addAction("Remove all", partial(self.breakpoints_edited.emit, []))
        self.breakpoint_name.setFocus()


class Question(QWidget):
    """One open question, with a button for every choice."""

    chosen = Signal(str)

    def __init__(self, asked: OpenQuestion) -> None:
        super().__init__()
        self.banner = Banner()
        self.buttons = {
            choice: OneClickButton(choice, partial(self.chosen.emit, choice))
            for choice in asked.choices
        }
        buttons = list(self.buttons.values())
        if len(buttons) <= _CHOICES_BESIDE:
            row(self.banner, *buttons, into=self)
        else:
            starts = range(0, len(buttons), _CHOICES_A_ROW)
            rows = (row(None, *buttons[start : start + _CHOICES_A_ROW]) for start in starts)
            column(self.banner, *rows, into=self)


class Questions(QWidget):
    """A robot's open questions."""

    # The fields of an `answer` request.
    answered = Signal(dict)

    def __init__(self) -> None:
        super().__init__()
        self.shown: dict[object, Question] = {}
        column(into=self)
        self.hide()

    def show_questions(self, status: MissionStatus, questions: tuple[OpenQuestion, ...]) -> None:
        """Show these. One that stays open keeps its widgets, so that no click is lost."""
        wanted = {(status.run, q.node, q.question, q.choices): q for q in questions}
        for gone in self.shown.keys() - wanted.keys():
            self.shown[gone].hide()
            self.shown.pop(gone).deleteLater()
        for key, asked in wanted.items():
            if key not in self.shown:
                self.shown[key] = Question(asked)
                self.shown[key].chosen.connect(partial(self._answer, status.run, asked.node))
                self.layout().addWidget(self.shown[key])
            left = time_left(asked, status)
            self.shown[key].banner.say("asking", "Question", asked.question, left)
        self.setVisible(bool(wanted))

    def _answer(self, run: str | None, node: int, choice: str) -> None:
        """With the run's id, a late answer cannot reach the next job."""
        self.answered.emit({"id": run or "", "node": node, "choice": choice})


class Overview(Table):
    """A table with one line for each robot."""

    picked = Signal(str)

    def __init__(self) -> None:
        super().__init__("Robot", "State", "Tree", "Time", "Doing", "Jobs")
        self.setAccessibleName("Robots")
        for place, letters in enumerate((18, 12, 20, 11)):
            self.setColumnWidth(place, letters * self.fontMetrics().horizontalAdvance("0"))
        self.header().moveSection(5, 4)
        self.setColumnWidth(5, 22 * self.fontMetrics().horizontalAdvance("0"))
        self.currentItemChanged.connect(self._pick)

    def show_robots(self, robots: Iterable[RobotSummary], current: str) -> None:
        with QSignalBlocker(self):
            self.set_rows([_robot_row(robot) for robot in robots])
            for position, line in enumerate(self.rows):
                item = self.topLevelItem(position)
                if line.cells[0] == current and item is not self.currentItem():
                    self.setCurrentItem(item)

    def _pick(self, item: QTreeWidgetItem | None) -> None:
        if item is not None:
            self.picked.emit(item.text(0))


def _robot_row(robot: RobotSummary) -> Row:
    status = robot.status or MissionStatus("")
    clock = duration(status.time) if status.run else ""
    doing = f"{robot.headline} ({robot.situation})".strip() if robot.situation else robot.headline
    cells = robot.name, robot.state, status.tree, clock, doing, queue_length(robot.queue)
    if robot.alerts_beside_queue:
        return Row(cells, "failure")
    return Row(cells, "asking" if robot.questions else state_look(robot.state))
