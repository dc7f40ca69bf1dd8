"""The nodes that take events and answers from outside, and why one was not taken."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from bt_mission.engine.errors import suggest
from bt_mission.engine.node import Node
from bt_mission.engine.user_types import stored_as


class Listener(Node):
    """A node that takes events."""

    def bt_prepare(self) -> None:
        super().bt_prepare()
        self.tree.listeners.append(self)

    def bt_events(self) -> Collection[str]:
        """The names of the events that it handles, at one time or another."""
        raise NotImplementedError

    def bt_refusal(self, event: str) -> str:
        """Why the active node cannot take one of its events; empty if it can."""
        raise NotImplementedError

    def bt_take(self, event: str, payload: Any) -> None:
        """Keep the event for the next tick."""
        raise NotImplementedError

    def bt_offer(self, event: str, payload: Any) -> bool:
        if not self.bt_is_active() or event not in self.bt_events() or self.bt_refusal(event):
            return False
        self.bt_take(event, payload)
        return True

    def bt_note_dropped(self, event: str, payload: Any, why: str) -> None:
        carrying = "" if payload is None else f" with the payload {payload!r:.80}"
        problem = f"the event '{event}'{carrying} was taken, but never handled"
        self.tree.note_problem(self, f"{problem}: {self.bt_label} {why}")


def why_not_taken(listeners: Sequence[Listener], event: str) -> str:
    """The reason that no node took an event, for its sender."""
    handlers = [node for node in listeners if event in node.bt_events()]
    if not handlers:
        names = sorted({name for node in listeners for name in node.bt_events()})
        listing = f" The events are: {', '.join(names[:20])}." if names else ""
        return f"no node handles the event {event!r:.80}.{suggest(event, names) or listing}"
    active = [node for node in handlers if node.bt_is_active()]
    running = [node for node in handlers if node in node.tree.running]
    node = (active or running or handlers)[-1]
    if active:
        why = node.bt_refusal(event)
    elif running:
        why = "is suspended"
    else:
        why = "is not running"
    return f"{node.bt_label} handles the event '{event}', but {why}"


@stored_as("Question")
class Question(NamedTuple):
    """An open question. `node` is the asking node's position in document order."""

    node: int
    question: str
    choices: tuple[str, ...]
    seconds_left: float | None


class Asker(Node):
    """A node that takes answers."""

    def bt_prepare(self) -> None:
        super().bt_prepare()
        self.tree.askers.append(self)

    def bt_question(self) -> Question | None:
        """What the running node waits to be told, if anything."""
        raise NotImplementedError

    def bt_take_answer(self, choice: str) -> None:
        """Keep one of the question's choices for the next tick."""
        raise NotImplementedError


def question_meant(askers: Sequence[Asker], index: int | None) -> Question:
    """The open question of the node at `index`, or else the only one. Raises ValueError."""
    meant = [node for node in askers if index in (None, node.bt_index)]
    asked = [(node, question) for node in meant if (question := node.bt_question())]
    open_ones = [question for node, question in asked if node.bt_is_active()]
    if len(open_ones) > 1:
        listing = ", ".join(f"{each.node} ({each.question!r})" for each in open_ones)
        raise ValueError(f"several questions are open, so name one by its node: {listing}")
    if open_ones:
        return open_ones[0]
    if asked:
        raise ValueError(f"the question {asked[0][1].question!r} is suspended; answer it later")
    raise ValueError(f"no question is open{'' if index is None else f' at node {index}'}")


def plain(choice: str) -> str:
    """A choice without what people type differently: case and spaces."""
    return "".join(choice.split()).casefold()


def choice_meant(question: Question, given: str) -> str:
    """The question's choice that someone meant. Raises ValueError."""
    for choice in question.choices:
        if plain(choice) == plain(given):
            return choice
    hint = suggest(given, question.choices) or f" The choices are: {', '.join(question.choices)}."
    raise ValueError(f"{given!r:.80} is not an answer to {question.question!r}.{hint}")
