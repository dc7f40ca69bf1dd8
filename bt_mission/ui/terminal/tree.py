"""A tree with its outcomes, folded to fit the screen."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from rich.text import Text

from bt_mission.protocol.outline import NodeInfo, Outline
from bt_mission.protocol.status import MissionStatus

# A symbol as well as a colour, for screens and eyes that do not tell colours apart.
MARKS = {
    "I": ("·", "dim"),
    "R": ("▶", "bold cyan"),
    "S": ("✓", "green"),
    "F": ("✗", "red"),
    "K": ("»", "yellow"),
    "r": ("‖", "yellow"),
    "s": ("(✓)", "dim"),
    "f": ("(✗)", "dim"),
    "k": ("(»)", "dim"),
}
_MAX_INDENT = 16
_MAX_ATTRIBUTE = 40


def tree_lines(outline: Outline, status: MissionStatus, height: int) -> list[Text]:
    """At most `height` lines. Where the tree is taller, what runs or has failed stays in view."""
    focus = _focus(outline, status)
    unfolded = _unfolded(outline, focus, height)
    rows = list(_rows(outline, unfolded))
    start = 0
    if len(rows) > height:
        target = next((n for n, (node, _) in enumerate(rows) if node.index in focus[:1]), 0)
        start = max(0, min(target - height // 2, len(rows) - height))
    lines = [
        _line(node, guide, status, folded=node.index not in unfolded)
        for node, guide in islice(rows, start, start + max(height, 0))
    ]
    if height >= 5 and start:
        lines[0] = Text(f"  … {start + 1} lines above", "dim")
    if height >= 5 and (below := len(rows) - start - height) > 0:
        lines[-1] = Text(f"  … {below + 1} lines below", "dim")
    return lines


def _focus(outline: Outline, status: MissionStatus) -> list[int]:
    failed = status.failure.node if status.failure else None
    wanted = [status.held_at, failed, *(leaf.node for leaf in status.leaves)]
    return [index for index in wanted if index is not None and index < len(outline.nodes)]


def _unfolded(outline: Outline, focus: list[int], height: int) -> set[int]:
    """The paths to the focus, and then as many other nodes as fit, the highest first."""
    nodes = outline.nodes
    unfolded = {0, *(node.index for index in focus for node in outline.path_to(index))}
    lines = 1 + sum(len(nodes[index].children) for index in unfolded)
    queue = [0]
    for index in queue:
        children = nodes[index].children
        if index not in unfolded and children and lines + len(children) <= height:
            unfolded.add(index)
            lines += len(children)
        if index in unfolded:
            queue.extend(children)
    return unfolded


def _rows(outline: Outline, unfolded: set[int]) -> Iterator[tuple[NodeInfo, str]]:
    stack = [(0, "", "")]
    while stack:
        index, guide, stem = stack.pop()
        node = outline.nodes[index]
        yield node, guide
        if index in unfolded:
            stem = stem[-3 * _MAX_INDENT :]
            stack += [(last, stem + "└─ ", stem + "   ") for last in node.children[-1:]]
            stack += [(child, stem + "├─ ", stem + "│  ") for child in node.children[-2::-1]]


def _line(node: NodeInfo, guide: str, status: MissionStatus, folded: bool) -> Text:
    outcome = status.letter(node.index)
    symbol, style = MARKS[outcome]
    line = Text.assemble((guide, "dim"), (f"{symbol} ", style))
    # Only the leaves of the running path stand out.
    line.append(node.label, "cyan" if outcome == "R" and node.children else style)
    if node.index == status.held_at:
        line.append("  ◀ paused here", "bold yellow")
    elif node.index in status.breakpoints:
        line.append("  ● breakpoint", "magenta")
    if folded and node.children:
        line.append(" […]", "dim")
    message = next((leaf.message for leaf in status.leaves if leaf.node == node.index), "")
    if remark := status.reasons.get(node.index) or message:
        return line.append(f"  {remark}", "" if outcome == "R" else style)
    for name, value in node.attributes.items():
        if name != "name":
            shown = value if len(value) <= _MAX_ATTRIBUTE else f"{value[:_MAX_ATTRIBUTE]}…"
            line.append(f" {name}={shown}", "dim")
    return line
