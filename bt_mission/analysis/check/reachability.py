"""Finds branches that can never run, from the results that each node can give."""

from typing import Any

from bt_mission.engine.node import Node
from bt_mission.engine.status import FAILURE, SKIPPED, SUCCESS, Status
from bt_mission.engine.store import EMPTY
from bt_mission.loading.keys import program_in
from bt_mission.nodes.registry import BTCPP_NODES, EXTRA_NODES, FORMAT_3_NODES
from bt_mission.treefile.problems import Problems

Results = set[Status]

_ANY = frozenset((SUCCESS, FAILURE, SKIPPED))
_SEQUENCES = (
    *("Sequence", "AsyncSequence", "SequenceWithMemory", "SequenceStar"),
    *("ReactiveSequence", "SuspendingSequence"),
)
_FALLBACKS = ("Fallback", "AsyncFallback", "ReactiveFallback", "Selector")
_GOES_ON_AFTER = {**dict.fromkeys(_SEQUENCES, SUCCESS), **dict.fromkeys(_FALLBACKS, FAILURE)}
_CONSTANT = {
    **dict.fromkeys(("AlwaysSuccess", "Script", "Sleep", "Wait"), SUCCESS),
    "AlwaysFailure": FAILURE,
}
# What a decorator makes of its child's SUCCESS and FAILURE. None: it goes on running.
_MAPS = {
    **dict.fromkeys(("SubTree", "Uninterruptible"), (SUCCESS, FAILURE)),
    "Inverter": (FAILURE, SUCCESS),
    "ForceFailure": (FAILURE, FAILURE),
    **dict.fromkeys(("ForceSuccess", "Succeeder"), (SUCCESS, SUCCESS)),
    **dict.fromkeys(("KeepRunningUntilFailure", "RepeatUntilFail"), (None, FAILURE)),
}
# The port that counts rounds, and the map when it says "for ever".
_COUNTED = {
    **dict.fromkeys(("Repeat", "Repeater"), ("num_cycles", (None, FAILURE))),
    "RetryUntilSuccessful": ("num_attempts", (SUCCESS, None)),
    "Loop": ("count", (None, None)),
}
# In the order of their tests: the attribute, the truth that stops the node, and the result.
_GATES = (
    ("_guard", False, FAILURE),
    ("_failureIf", True, FAILURE),
    ("_successIf", True, SUCCESS),
    ("_skipIf", True, SKIPPED),
    ("_while", False, SKIPPED),
)
_VERBS = {SUCCESS: "succeeds", FAILURE: "fails"}


def warn_of_dead_branches(root: Node, problems: Problems) -> None:
    _Analysis(problems).results(root)


def _literal(node: Node, port: str) -> Any:
    entry = node.bt_entries[node.bt_ports[port]] if port in node.bt_ports else None
    return None if entry is None or entry.key or entry.value is EMPTY else entry.value


def _truth(node: Node, attribute: str) -> bool | None:
    program = program_in(node, attribute)
    return None if program is None else program.constant_truth()


def _mapped(results: Results, to: tuple[Status | None, Status | None]) -> Results:
    table = {SUCCESS: to[0], FAILURE: to[1], SKIPPED: SKIPPED}
    return {mapped for result in results if (mapped := table[result]) is not None}


class _Analysis:
    def __init__(self, problems: Problems) -> None:
        self._problems = problems

    def results(self, node: Node) -> Results:
        """Every result with which the node might end. In doubt, all of them."""
        gated: Results = set()
        for attribute, closes_on, result in _GATES if node.bt_attributes else ():
            if attribute not in node.bt_attributes:
                continue
            truth = _truth(node, attribute)
            if truth is closes_on:
                self._dead(node, f"its {attribute} is always {str(truth).lower()}")
                return {*gated, result}
            if truth is None:
                gated.add(result)
        return gated | self._own_results(node)

    def _own_results(self, node: Node) -> Results:
        kind = node.bt_type
        is_ours = any(
            type(node).__mro__.count(table.get(kind, int))
            for table in (BTCPP_NODES, EXTRA_NODES, FORMAT_3_NODES)
        )
        kind = kind if is_ours else ""
        if kind in _GOES_ON_AFTER and node.children:
            return self._chain(node, _GOES_ON_AFTER[kind])
        if kind in _CONSTANT:
            return {_CONSTANT[kind]}
        if kind == "ScriptCondition" and (truth := _truth(node, "code")) is not None:
            return {SUCCESS if truth else FAILURE}
        if not node.children:
            return {SUCCESS, FAILURE}
        below = list(map(self.results, node.children))
        if len(below) == 1:
            return self._decorator(node, kind, below[0])
        if kind in ("IfThenElse", "WhileDoElse", "WithPrecondition") and below:
            for branch, needed in zip(node.children[1:], (SUCCESS, FAILURE), strict=False):
                if below[0].isdisjoint((needed, SKIPPED)):
                    self._dead(branch, f"{_place(node.children[0])} never {_VERBS[needed]}")
        elif kind.startswith("Switch"):
            self._switch(node)
        return set(_ANY)

    def _chain(self, node: Node, goes_on: Status) -> Results:
        found: Results = set()
        skips_all = True
        for index, child in enumerate(node.children):
            results = self.results(child)
            found |= results - {SKIPPED, goes_on}
            skips_all &= SKIPPED in results
            if goes_on not in results and SKIPPED not in results:
                for follower in node.children[index + 1 : index + 2]:
                    self._dead(follower, f"{_place(child)} never {_VERBS[goes_on]}")
                return found
        return found | ({goes_on, SKIPPED} if skips_all else {goes_on})

    def _decorator(self, node: Node, kind: str, below: Results) -> Results:
        if kind in _MAPS:
            results = _mapped(below, _MAPS[kind])
            return results - {SKIPPED} if _MAPS[kind][0] is None else results
        if kind in _COUNTED:
            port, for_ever = _COUNTED[kind]
            if _literal(node, port) == -1:
                return _mapped(below, for_ever)
            if _literal(node, port) == 0:
                self._dead(node.children[0], f"{port} is 0")
        if kind == "Precondition" and _truth(node, "if") is False:
            self._dead(node.children[0], "the Precondition is always false")
        return set(_ANY)

    def _switch(self, node: Node) -> None:
        seen: set[str] = set()
        for number, branch in enumerate(node.children[:-1], 1):
            case = node.bt_attributes.get(f"case_{number}")
            if case is None:
                self._dead(branch, f"case_{number} is not given")
            elif case in seen:
                self._dead(branch, f"an earlier case is '{case}' too")
            else:
                seen.add(case)

    def _dead(self, node: Node, why: str) -> None:
        message = f"{node.bt_label} can never run, because {why}. Change that, or remove it."
        self._problems.warning(node.bt_source, message)


def _place(node: Node) -> str:
    return f"{node.bt_label} on line {node.bt_source.line}"
