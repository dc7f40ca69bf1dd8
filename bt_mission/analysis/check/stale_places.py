"""Finds a remembered place that one piece of work can leave behind for the next."""

from itertools import pairwise

from bt_mission import nodes
from bt_mission.analysis.check.literals import items_of
from bt_mission.engine.node import Node
from bt_mission.nodes.loops import QueueLoop
from bt_mission.parsing.problems import Problems, quoted

_FORGETS = (nodes.Attempt, nodes.SuspendingSequence)
_HIDES_FAILURE = (nodes.ForceSuccess, nodes.Inverter, nodes.Loop)
_TRIES_THE_NEXT = (nodes.Fallback, nodes.AsyncFallback, nodes.ReactiveFallback)


def warn_of_stale_places(root: Node, problems: Problems) -> None:
    pending = [(root, tuple[Node, ...]())]
    while pending:
        node, above = pending.pop()
        path = () if isinstance(node, _FORGETS) else (node, *above)
        pending += [(child, path) for child in node.children]
        has_a_place = isinstance(node, nodes.SequenceWithMemory) and len(node.children) > 1
        if has_a_place and (work := _work_after_a_failure(path)):
            problems.warning(
                node.bt_source,
                f"{node.bt_label} keeps its place after a failure, so {work} can start at "
                f"{node.children[1].bt_label} and skip {node.children[0].bt_label}. "
                "Put it in an Attempt, or use a Sequence in a SuspendingSequence.",
            )


def _later_item(loop: Node) -> str:
    items = items_of(loop)
    example = f", such as {quoted(items[1])}," if items[1:] else ""
    return f"another item of {loop.bt_label}{example}"


def _work_after_a_failure(path: tuple[Node, ...]) -> str:
    """What may run the first node again, once that has failed. `path` leads up from it."""
    work, goes_on = "", False
    for child, parent in pairwise(path):
        if isinstance(parent, (nodes.ForEach, QueueLoop)):
            work = work or _later_item(parent)
        elif isinstance(parent, nodes.OnEvent) and child is not parent.children[0]:
            work = work or f"the next event of {parent.bt_label}"
        goes_on |= isinstance(parent, _HIDES_FAILURE)
        goes_on |= isinstance(parent, _TRIES_THE_NEXT) and child is not parent.children[-1]
        goes_on |= isinstance(parent, nodes.RetryUntilSuccessful) and bool(work)
    return work if goes_on else ""
