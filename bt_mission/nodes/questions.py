"""A question to whoever is watching."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from bt_mission.engine.filled_text import FilledText
from bt_mission.engine.listeners import Asker, Question, plain
from bt_mission.engine.ports import Input, Output
from bt_mission.engine.status import IDLE, RUNNING, SUCCESS, Status
from bt_mission.nodes.support import Attributes, Children, below, literal
from bt_mission.nodes.timing import Timed


def _choice_problems(choices: Sequence[str]) -> Iterator[str]:
    distinct = set(map(plain, choices))
    if not choices or "" in distinct:
        yield "port 'choices' needs at least one choice, and none may be empty"
    elif len(distinct) < len(choices):
        yield "port 'choices' has two that differ at most in case or spaces"


class Ask(Asker, Timed):
    """Is RUNNING until someone picks one of `choices`, and then succeeds, whichever it was.

    It fails if `timeout` passes first. The question stays open during a pause.
    """

    question = FilledText(str, description="The text. Each {key} in it is filled in")
    choices = FilledText(list[str], default="yes;no", description="The answers, separated by ';'")
    answer = Output(str, default=None, description="Receives the choice")
    timeout = Input(
        float, default=None, description="Seconds of the tree's clock; by default, no limit"
    )

    bt_gives_way = True
    bt_progress = ("text", "offered", "chosen")
    text = ""
    offered: tuple[str, ...] = ()
    # An answer that was taken, until the next tick acts on it.
    chosen = ""

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        yield from below(attributes, cls.timeout, 0)
        if (choices := literal(attributes, cls.choices)) is not None:
            yield from _choice_problems(choices)

    def bt_step(self) -> Status:
        if self.bt_state is IDLE:
            self._open()
        elif self.bt_state is not RUNNING:
            return self.bt_state
        status = self.outcome()
        if status is not RUNNING:
            self._close()
        return status

    def outcome(self) -> Status:
        if self.chosen:
            self.answer = self.chosen
            return SUCCESS
        if self.time_is_up():
            return self.fail(f"nobody answered {self.text!r} in time")
        return RUNNING

    def _open(self) -> None:
        text = self.question
        offered = tuple(choice.strip() for choice in self.choices)
        for problem in _choice_problems(offered):
            raise ValueError(problem)
        if self.timeout is not None:
            self.start_timer(self.timeout)
        self.text, self.offered = text, offered

    def _close(self) -> None:
        self.text, self.offered, self.chosen, self.deadline = "", (), "", None

    def bt_question(self) -> Question | None:
        if not self.offered or self.chosen:
            return None
        left = None if self.deadline is None else max(self.deadline - self.tree.now(), 0.0)
        return Question(self.bt_index, self.text, self.offered, left)

    def bt_take_answer(self, choice: str) -> None:
        self.chosen = choice

    def bt_stop(self) -> None:
        if self.chosen:
            problem = f"the answer '{self.chosen}' to {self.text!r} was taken, but never used"
            self.tree.note_problem(self, f"{problem}: {self.bt_label} was halted")
        self._close()
