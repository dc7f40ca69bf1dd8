"""What may happen to a tree between two ticks: timers, inputs, events, answers and pauses."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any

from bt_mission.analysis.harness import DISTURBANCES, Harness
from bt_mission.analysis.verify.graph import Choice
from bt_mission.engine.errors import NOWHERE
from bt_mission.engine.listeners import Listener
from bt_mission.engine.store import EMPTY, Entry

_UNREAD = "\0a payload of"
_EXPIRES = Choice((False, True))

Step = dict[str, Any]
"""A step of a scenario."""


class _PayloadEntry(Entry):
    """Chooses a payload only as its event is handled, so a backlog is no more than its length."""

    __slots__ = ("_choose", "_real")

    def __init__(self, real: Entry, choose: Callable[[Any], Any]) -> None:
        super().__init__(real.store)
        self._real, self._choose = real, choose

    def write(self, value: Any) -> None:
        is_unread = type(value) is tuple and value[:1] == (_UNREAD,)
        self._real.write(self._choose(value) if is_unread else value)


class Outside:
    """Lets a search choose what happens to a tree before a tick."""

    def __init__(
        self,
        harness: Harness,
        events: Mapping[str, tuple[Any, ...]],
        inputs: Mapping[str, tuple[Any, ...]],
        disturbances: Sequence[str],
        choose: Callable[[Choice], Any],
    ) -> None:
        tree = self._tree = harness.tree
        self._harness, self._facts, self._choose = harness, harness.facts, choose
        # Seen for whatever a fair run has only so often.
        self.disturbed = self._facts.bit("disturbed")
        self._events = {event: Choice(payloads) for event, payloads in events.items()}
        self._inputs = {key: Choice((EMPTY, *values)) for key, values in inputs.items()}
        self._disturbances = Choice(("", *disturbances))
        # The steps that told of events, each of which gets its payload once that is chosen.
        self._told: list[Step] = []
        for node in tree.listeners:
            port = node.bt_ports.get("payload")
            if port is not None and node.bt_entries[port].key:
                node.bt_entries[port] = _PayloadEntry(node.bt_entries[port], self._payload)

    def act(self) -> bool:
        """Let whatever the search chooses happen. True if anything did."""
        return any([self._expire(), self._write(), self._fire(), self._answer(), self._disturb()])

    def _expire(self) -> bool:
        due = [timer for timer in self._harness.timers.pending() if self._choose(_EXPIRES)]
        for timer in due:
            timer.expire()
            if observer := self._facts.observer:
                observer.on_step({"expire": timer.name}, f"{timer.label} is up", timer.source)
        return bool(due)

    def _write(self) -> bool:
        chosen = {key: self._choose(choice) for key, choice in self._inputs.items()}
        written = {key: value for key, value in chosen.items() if value is not EMPTY}
        for key, value in written.items():
            if observer := self._facts.observer:
                observer.on_step({"set": {key: value}}, f"'{key}' is written from outside", NOWHERE)
            self._facts.seen |= self.disturbed
            self._harness.write({key: deepcopy(value)})
        return bool(written)

    def _fire(self) -> bool:
        """Each event comes once at most, in any order. One that no node takes changes nothing."""
        left, closed = list(self._events), set()
        behind = [node for node in self._tree.listeners if getattr(node, "waiting", ())]
        while takers := {e: n for e in left if (n := self._taker(e)) and n not in closed}:
            if (event := self._choose(Choice((None, *takers)))) is None:
                break
            left.remove(event)
            # Or a state machine, which handles one event a tick, would fall ever further behind.
            if takers[event] in behind:
                closed.add(takers[event])
            self._facts.seen |= self.disturbed
            self._tree.fire(event, (_UNREAD, event, len(self._told) if self._facts.observer else 0))
            if observer := self._facts.observer:
                self._told.append({"fire": event, "payload": self._events[event].options[0]})
                observer.on_step(self._told[-1], f"the event '{event}' comes", NOWHERE)
        return len(left) < len(self._events)

    def _taker(self, event: str) -> Listener | None:
        for node in reversed(self._tree.listeners):
            if node.bt_is_active() and event in node.bt_events() and not node.bt_refusal(event):
                return node
        return None

    def _payload(self, unread: tuple[str, str, int]) -> Any:
        payload = self._choose(self._events[unread[1]])
        if self._facts.observer:
            self._told[unread[2]]["payload"] = payload
        return deepcopy(payload)

    def _answer(self) -> bool:
        if not self._tree.askers:
            return False
        answered = False
        for question in self._tree.bt_questions():
            if answer := self._choose(Choice(("", *question.choices))):
                self._tree.bt_answer(answer, question.node)
                answered = True
                if observer := self._facts.observer:
                    step = {"answer": answer, "node": question.node}
                    source = self._tree.nodes[question.node].bt_source
                    observer.on_step(
                        step, f"{question.question!r} is answered with '{answer}'", source
                    )
        return answered

    def _disturb(self) -> bool:
        disturbance = self._choose(self._disturbances)
        if not disturbance:
            return False
        self._facts.seen |= self.disturbed
        if observer := self._facts.observer:
            text = f"the mission {DISTURBANCES[disturbance]}"
            observer.on_step({disturbance: True}, text, NOWHERE)
        self._harness.disturb(disturbance)
        self._tree.now.start()
        return True
