"""What may happen to a tree between two ticks: timers, inputs, events, answers and disturbances."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any

from bt_mission.analysis.harness import Harness
from bt_mission.analysis.rules import DISTURBANCES
from bt_mission.analysis.unlisted import Unlisted, concrete
from bt_mission.analysis.verify.graph import Choice
from bt_mission.engine.errors import NOWHERE
from bt_mission.engine.listeners import Listener
from bt_mission.engine.store import EMPTY, Entry

_UNREAD = "\0a payload of"
_WHETHER = Choice((False, True))

Step = dict[str, Any]
"""A step of a scenario."""


def own_copy(value: Any) -> Any:
    """The tree may change a value in place."""
    return value if type(value) is Unlisted else deepcopy(value)


class _PayloadEntry(Entry):
    """Chooses a payload only as its event is handled, so a backlog is no more than its length."""

    __slots__ = ("_choose", "_real")

    def __init__(self, real: Entry, choose: Callable[[Entry, Any], Any]) -> None:
        super().__init__(real.store)
        self._real, self._choose = real, choose

    def write(self, value: Any) -> None:
        is_unread = type(value) is tuple and value[:1] == (_UNREAD,)
        self._real.write(self._choose(self._real, value) if is_unread else value)


class Outside:
    """Lets a search choose what happens to a tree before a tick."""

    def __init__(
        self,
        harness: Harness,
        events: Mapping[str, tuple[Any, ...]],
        inputs: Mapping[str, tuple[Any, ...]],
        disturbances: Sequence[str],
        choose: Callable[..., Any],
    ) -> None:
        tree = self._tree = harness.tree
        self._harness, self._facts, self._choose = harness, harness.facts, choose
        self._came = self._facts.bit("from outside")
        self.disturbed = sum(map(self._facts.bit, DISTURBANCES))
        # The facts that a fair run has only so often.
        self.unquiet = self._came | self.disturbed
        self._events = {event: Choice(payloads) for event, payloads in events.items()}
        self._inputs = {key: Choice((EMPTY, *values)) for key, values in inputs.items()}
        self._disturbances = disturbances
        self._stops = Choice(("", *(each for each in ("pause", "restart") if each in disturbances)))
        # The steps that told of events, each of which gets its payload once that is chosen.
        self._told: list[Step] = []
        for node in tree.listeners:
            port = node.bt_ports.get("payload")
            if port is not None and node.bt_entries[port].key:
                node.bt_entries[port] = _PayloadEntry(node.bt_entries[port], self._payload)

    def act(self) -> None:
        """Let timers expire, and values, events and answers come, as the search chooses."""
        self._expire()
        self._write()
        self._fire()
        self._answer()

    def _expire(self) -> None:
        due = [timer for timer in self._harness.timers.pending() if self._choose(_WHETHER)]
        for timer in due:
            timer.expire()
            if observer := self._facts.observer:
                observer.on_step({"expire": timer.name}, f"{timer.label} is up", timer.source)

    def _write(self) -> None:
        chosen = {key: self._choose(choice) for key, choice in self._inputs.items()}
        written = {key: value for key, value in chosen.items() if value is not EMPTY}
        for key, value in written.items():
            if observer := self._facts.observer:
                step = {"set": {key: concrete(value)}}
                observer.on_step(step, f"'{key}' is written from outside", NOWHERE)
            self._facts.seen |= self._came
            self._harness.write({key: own_copy(value)})

    def _fire(self) -> None:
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
            self._facts.seen |= self._came
            self._tree.fire(event, (_UNREAD, event, len(self._told) if self._facts.observer else 0))
            if observer := self._facts.observer:
                payload = concrete(self._events[event].options[0])
                self._told.append({"fire": event, "payload": payload})
                observer.on_step(self._told[-1], f"the event '{event}' comes", NOWHERE)

    def _taker(self, event: str) -> Listener | None:
        for node in reversed(self._tree.listeners):
            if node.bt_is_active() and event in node.bt_events() and not node.bt_refusal(event):
                return node
        return None

    def _payload(self, entry: Entry, unread: tuple[str, str, int]) -> Any:
        payload = self._choose(self._events[unread[1]], (entry, unread))
        if self._facts.observer:
            self._told[unread[2]]["payload"] = concrete(payload)
        return own_copy(payload)

    def _answer(self) -> None:
        if not self._tree.askers:
            return
        for question in self._tree.bt_questions():
            if answer := self._choose(Choice(("", *question.choices))):
                self._tree.bt_answer(answer, question.node)
                if observer := self._facts.observer:
                    step = {"answer": answer, "node": question.node}
                    text = f"{question.question!r} is answered with '{answer}'"
                    observer.on_step(step, text, self._tree.nodes[question.node].bt_source)

    def disturb(self) -> None:
        """Let a pause or a restart come, then an urgent job, and then a cancel."""
        if not self._harness.can_disturb("pause"):
            return
        if stop := self._choose(self._stops):
            self._let_happen(stop)
        for disturbance in ("preempt", "cancel"):
            may_come = disturbance in self._disturbances and self._harness.can_disturb(disturbance)
            if may_come and self._choose(_WHETHER):
                self._let_happen(disturbance)

    def keep_job_waiting(self) -> None:
        """An urgent job that has to wait holds back each Uninterruptible that has not begun."""
        harness = self._harness
        if harness.ending or not harness.can_disturb("pause") or harness.can_disturb("preempt"):
            return
        if self._choose(_WHETHER):
            self._facts.seen |= self._facts.bit("preempt")
            self._tree.bt_wants_interruption = True
            if observer := self._facts.observer:
                observer.on_step({"job_waits": True}, "an urgent job waits", NOWHERE)

    def _let_happen(self, disturbance: str) -> None:
        if observer := self._facts.observer:
            observer.on_step({disturbance: True}, DISTURBANCES[disturbance][1], NOWHERE)
        self._harness.disturb(disturbance)
