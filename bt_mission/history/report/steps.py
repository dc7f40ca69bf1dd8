"""A run's history as steps: each time that a leaf ran, and what became of its failure."""

from __future__ import annotations

from dataclasses import dataclass

from bt_mission.history.events import Event
from bt_mission.history.recording import Recording
from bt_mission.ui.model import NodeInfo

# A journal knows a node only by its type's name, which may be that of a user's own control.
_CHOOSING = ("Fallback", "Selector", "Reactive", "SuspendingSequence")
_TESTING_FIRST = ("IfThenElse", "WhileDoElse", "Inverter")


@dataclass
class Step:
    """`result` is S or F, and empty for a step that was halted or is still under way."""

    node: NodeInfo
    seconds: float = 0.0
    result: str = ""
    reason: str = ""
    is_routine: bool = False
    is_recovered: bool = False
    ended_run: bool = False


def steps_of(recording: Recording) -> list[Step]:
    """Of every node. One that only passes a failure on has no `reason`."""
    reader = _StepReader(recording)
    for event in recording.events:
        if event.kind == "node" and not event.only_dims:
            reader.take(event)
    reader.finish()
    return reader.steps


class _StepReader:
    def __init__(self, recording: Recording) -> None:
        self.steps: list[Step] = []
        self._recording, self._outline = recording, recording.outline
        self._under_way: dict[int, Step] = {}
        self._running_since: dict[int, float] = {}
        self._letters: dict[int, str | None] = {}
        # Faults that nothing has made good yet, under their node and each node above it.
        self._faults_below: dict[int, list[Step]] = {}

    def take(self, event: Event) -> None:
        node, was_under_way = self._outline.nodes[event.node], event.node in self._under_way
        self._letters[node.index] = event.value
        if not was_under_way and event.value not in ("R", "S", "F"):
            return
        if not was_under_way:
            self._under_way[node.index] = Step(node)
            self.steps.append(self._under_way[node.index])
        self._count_time(node.index, event.time)
        if event.value == "R":
            self._running_since[node.index] = event.time
        elif event.value != "r":
            step = self._under_way.pop(node.index)
            if event.value == "S":
                self._succeed(step)
            elif event.value == "F":
                self._fail(step, event.reason, was_under_way)

    def finish(self) -> None:
        for index in list(self._running_since):
            self._count_time(index, self._recording.ending.time)
        failure, nodes = self._recording.failure, self._outline.nodes
        if failure and failure.node is not None and failure.node < len(nodes):
            node = nodes[failure.node]
            own = (s for s in reversed(self.steps) if s.node is node and s.result == "F")
            if (step := next(own, None)) is None:
                self.steps.append(step := Step(node, result="F"))
            step.reason, step.ended_run = failure.reason, True
            step.is_routine = step.is_recovered = False

    def _count_time(self, index: int, now: float) -> None:
        self._under_way[index].seconds += max(0.0, now - self._running_since.pop(index, now))

    def _succeed(self, step: Step) -> None:
        step.result = "S"
        for fault in self._faults_below.pop(step.node.index, ()):
            fault.is_recovered = True

    def _fail(self, step: Step, reason: str, was_under_way: bool) -> None:
        node, step.result = step.node, "F"
        # As a Timeout does. Any other node above a leaf only passes a failure on.
        halted_child = was_under_way and [*map(self._letters.get, node.children)] == ["I"]
        if node.children and not (halted_child and reason):
            return
        step.reason = reason or "it returned FAILURE"
        step.is_routine = node.kind == "Condition" or (not was_under_way and self._guards(node))
        for above in () if step.is_routine else self._outline.path_to(node.index):
            self._faults_below.setdefault(above.index, []).append(step)

    def _guards(self, node: NodeInfo) -> bool:
        """Whether the node, or a branch around it that has not been RUNNING, stands as a test."""
        while node.parent is not None and node.index not in self._under_way:
            parent = self._outline.nodes[node.parent]
            if parent.type in _TESTING_FIRST and node.index == parent.children[0]:
                return True
            if any(word in parent.type for word in _CHOOSING) and node.index != parent.children[-1]:
                return True
            node = parent
        return False
