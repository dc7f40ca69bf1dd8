"""Finds branches that can never run, from the results that each node says it can give."""

from bt_mission.engine.checking import Reachability
from bt_mission.engine.node import Node
from bt_mission.engine.status import FAILURE, SKIPPED, SUCCESS, Status
from bt_mission.loading.keys import program_in
from bt_mission.nodes.attachments import CONDITIONS
from bt_mission.treefile.problems import Problems

_VERBS = {SUCCESS: "succeeds", FAILURE: "fails"}


class BranchCheck(Reachability):
    """Goes down a tree once, asks each node for its `bt_results`, and reports dead branches.

    One is a slip, unless the file plainly turns it off.
    """

    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self._known: dict[Node, set[Status]] = {}
        # The nodes whose fixed result is written out, as AlwaysFailure's or a stub subtree's is.
        self._plain: set[Node] = set()

    def results(self, node: Node) -> set[Status]:
        if node in self._known:
            return self._known[node]
        found = self._known[node] = set()
        for attribute, (fires_at, forced) in CONDITIONS.items():
            if attribute not in node.bt_attributes:
                continue
            truth = self.truth(node, attribute)
            if truth is None or truth is fires_at:
                found.add(forced)
            if truth is fires_at:
                why = f"its {attribute} is always {str(truth).lower()}"
                self.never_runs(node, why, self.is_spelt_out(node, attribute))
                return found
        own = node.bt_results(self)
        if own is None:
            for child in node.children:
                self.results(child)
            own = {SUCCESS, FAILURE, SKIPPED} if node.children else {SUCCESS, FAILURE}
        elif not node.bt_ports and self._plain.issuperset(node.children):
            self._plain.add(node)
        found |= own
        return found

    def in_order(self, node: Node, proceeds_on: Status) -> set[Status] | None:
        if not node.children:
            return None
        found: set[Status] = set()
        skips_all = True
        for index, child in enumerate(node.children, 1):
            results = self.results(child)
            found |= results - {SKIPPED, proceeds_on}
            skips_all &= SKIPPED in results
            if results.isdisjoint((proceeds_on, SKIPPED)):
                self._cut_off(node.children[index:], child, proceeds_on)
                return found
        return found | ({proceeds_on, SKIPPED} if skips_all else {proceeds_on})

    def mapped(
        self, node: Node, on_success: Status | None, on_failure: Status | None
    ) -> set[Status] | None:
        if len(node.children) != 1:
            return None
        table = {SUCCESS: on_success, FAILURE: on_failure, SKIPPED: SKIPPED}
        below = self.results(node.children[0])
        return {mapped for result in below if (mapped := table[result]) is not None}

    def branches(self, node: Node) -> None:
        for branch, needed in zip(node.children[1:], (SUCCESS, FAILURE), strict=False):
            if self.results(node.children[0]).isdisjoint((needed, SKIPPED)):
                self._cut_off([branch], node.children[0], needed)

    def truth(self, node: Node, attribute: str) -> bool | None:
        program = program_in(node, attribute)
        # `=` in place of `==` is reported as that.
        if program is None or program.keys_assigned_as_a_test():
            return None
        if program.is_bare_value():
            self._plain.add(node)
        return program.constant_truth()

    def is_spelt_out(self, node: Node, attribute: str) -> bool:
        program = program_in(node, attribute)
        return program is not None and program.is_bare_value()

    def never_runs(self, node: Node, why: str, is_meant: bool = False) -> None:
        message = f"{node.bt_label} can never run, because {why}."
        if is_meant or self._is_turned_off(node):
            self._problems.warning(node.bt_source, f"{message} Change that, or remove it.")
        else:
            advice = 'Change that, or mark it with _skipIf="true".'
            self._problems.slip(node.bt_source, f"{message} {advice}")

    def _is_turned_off(self, node: Node) -> bool:
        return self.is_spelt_out(node, "_skipIf") and self.truth(node, "_skipIf") is True

    def _cut_off(self, branches: list[Node], cause: Node, needed: Status) -> None:
        """Report the first of the branches that is meant to run, or else the first."""
        if branches:
            first = next((each for each in branches if not self._is_turned_off(each)), branches[0])
            why = f"{cause.bt_label} on line {cause.bt_source.line} never {_VERBS[needed]}"
            self.never_runs(first, why, cause in self._plain)
