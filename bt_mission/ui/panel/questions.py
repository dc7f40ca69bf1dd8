"""The open questions, each with a button for every choice."""

from __future__ import annotations

from functools import partial

from bt_mission.protocol.status import MissionStatus, OpenQuestion
from bt_mission.ui.job_text import time_left
from bt_mission.ui.panel.banner import Banner
from bt_mission.ui.panel.parts import OneClickButton, column, row
from bt_mission.ui.panel.qt import QWidget, Signal

_CHOICES_BESIDE, _CHOICES_A_ROW = 3, 6


class Question(QWidget):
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
    # The fields of an `answer` request.
    answered = Signal(dict)

    def __init__(self) -> None:
        super().__init__()
        self.shown: dict[object, Question] = {}
        column(into=self)
        self.hide()

    def show_questions(self, status: MissionStatus, questions: tuple[OpenQuestion, ...]) -> None:
        """A question keeps its widgets while it is open, so that no click is lost."""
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
