"""Finds branches that can never run, from the results that each node says it can give."""

from bt_mission.engine.node import Node, Reachability
from bt_mission.engine.status import FAILURE, SKIPPED, SUCCESS, Status
from bt_mission.loading.keys import program_in
from bt_mission.nodes.attachments import CONDITIONS
from bt_mission.treefile.problems import Problems

_VERBS = {SUCCESS: "succeeds", FAILURE: "fails"}


def warn_of_dead_branches(root: Node, problems: Problems) -> None:
    """Warn of each node that can never run, and say why."""
    _Reachability(problems).results(root)


class _Reachability(Reachability):
    """Goes down a tree once, and asks each node for its `bt_results`."""

    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self._known: dict[Node, set[Status]] = {}

    def results(self, node: Node) -> set[Status]:
        """Every result with which the node might end. In doubt, all of them."""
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
                self.never_runs(node, f"its {attribute} is always {str(truth).lower()}")
                return found
        own = node.bt_results(self)
        if own is None:
            for child in node.children:
                self.results(child)
            own = {SUCCESS, FAILURE, SKIPPED} if node.children else {SUCCESS, FAILURE}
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
                if index < len(node.children):
                    self.never_runs(node.children[index], _never(child, proceeds_on))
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
                self.never_runs(branch, _never(node.children[0], needed))

    def truth(self, node: Node, attribute: str) -> bool | None:
        program = program_in(node, attribute)
        return None if program is None else program.constant_truth()

    def never_runs(self, node: Node, why: str) -> None:
        message = f"{node.bt_label} can never run, because {why}. Change that, or remove it."
        self._problems.warning(node.bt_source, message)


def _never(node: Node, result: Status) -> str:
    return f"{node.bt_label} on line {node.bt_source.line} never {_VERBS[result]}"
