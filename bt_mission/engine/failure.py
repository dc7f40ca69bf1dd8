"""Why a tree failed."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

from bt_mission.engine.node import Node
from bt_mission.engine.status import FAILURE


def reason_of(node: Node) -> str:
    """A failed node's own reason; empty if it only passed on a child's failure."""
    if node.bt_reason or node.bt_cause is not None:
        return node.bt_reason
    return "the condition is false" if node.bt_kind == "Condition" else "it returned FAILURE"


def _failure_before(path: list[Node]) -> str:
    """What made the nearest fallback turn to the branch that failed on purpose."""
    for child in reversed(path[1:]):
        if (parent := child.parent) is not None and getattr(parent, "proceeds_on", None) is FAILURE:
            earlier = parent.children[: parent.children.index(child)]
            if failed := [each for each in earlier if each.bt_outcome is FAILURE]:
                return str(Failure.below(failed[-1]))
    return ""


@dataclass(frozen=True)
class Failure:
    """Why a tree failed, as `Tree.failure` gives it. As text it says which leaf, where and why.

    It holds the nodes from the root down to that leaf, and the reason of each.
    """

    path: tuple[Node, ...]
    reasons: tuple[str, ...]
    bt_before: str = ""

    @classmethod
    def below(cls, root: Node) -> Failure:
        path = [root]
        while (cause := path[-1].bt_cause) is not None and cause.bt_outcome is FAILURE:
            path.append(cause)
        reasons = [reason_of(node) for node in path]
        reasons[-1] = reasons[-1] or "its child failed"
        before = _failure_before(path) if path[-1].bt_fails_on_purpose else ""
        return cls(tuple(path), tuple(reasons), before)

    @classmethod
    def raised_in(cls, node: Node) -> Failure:
        path = [node]
        while path[0].parent is not None:
            path.insert(0, path[0].parent)
        return cls(tuple(path), ("",) * (len(path) - 1) + (node.bt_reason,))

    def show(self, below: Node | None = None) -> None:
        """After an error and its halt, show the path as failed: all of it, or the part `below`."""
        path = self.path[0 if below is None else self.path.index(below) + 1 :]
        for node, cause in pairwise(path):
            node.bt_reason, node.bt_cause = "", cause
        self.node.bt_reason, self.node.bt_cause = self.reason, None
        for node in reversed(path):
            node.bt_show(FAILURE)

    @property
    def node(self) -> Node:
        """The node where the failure began."""
        return self.path[-1]

    @property
    def reason(self) -> str:
        """That node's own reason."""
        return self.reasons[-1]

    def __str__(self) -> str:
        source = self.node.bt_source
        text = f"{f'{source}: ' if source.file else ''}{self.node.bt_label}: {self.reason}"
        above = zip(self.path[-2::-1], self.reasons[-2::-1], strict=True)
        before = [f"before that, {self.bt_before}"] if self.bt_before else []
        outer = (f"{node.bt_label}: {why}" for node, why in above if why)
        return "; ".join([text, *before, *outer])
