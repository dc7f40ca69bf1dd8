"""The pictures that `watch`, `replay` and `demo` are made of: a mission, its tree, an overview."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from rich.text import Text

from bt_mission.client.summary import RobotSummary
from bt_mission.history.transcript import STATE_STYLES, state_message
from bt_mission.protocol.outline import NodeInfo, Outline
from bt_mission.protocol.status import MissionStatus
from bt_mission.protocol.values import Value
from bt_mission.ui.job_text import queue_length
from bt_mission.ui.terminal.jobs import job_lines
from bt_mission.ui.terminal.screen import Screen

# Where not every robot fits, these come first.
_URGENCY = (
    "silent",
    "alert",
    "failed",
    "asking",
    "aborted",
    "stopping",
    "suspended",
    "paused",
    "waiting",
    "running",
)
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


def mission_picture(
    screen: Screen,
    robot: RobotSummary,
    above: Sequence[Text] = (),
    values: Sequence[Value] = (),
    below: Sequence[Text] = (),
) -> list[Text]:
    """A heading, the questions, the queue, the tree, and the blackboard if there is room."""
    lines = [_heading(robot), *above]
    status = robot.status
    if robot.state == "silent" or status is None:
        lines.append(Text(robot.activity, "bold red" if robot.silence else "dim"))
    elif message := state_message(status.state, status.message):
        lines += screen.wrapped(Text(message, STATE_STYLES.get(status.state, "")))
    for alert in robot.alerts_beside_queue:
        lines += screen.wrapped(Text(f"Alert: {alert}", "bold red"), 2)
    if robot.situation:
        lines += screen.wrapped(Text.assemble(("Robot", "bold"), f"  {robot.situation}"), 2)
    lines += job_lines(screen, robot)
    if status is not None and robot.outline is not None:
        room = screen.height - len(lines) - len(below) - 1
        kept_for_values = min(len(values) + 1, room // 4) if values else 0
        lines += [Text(), *tree_lines(robot.outline, status, room - kept_for_values)]
        lines += _value_lines(values, screen.height - len(lines) - len(below))
    return [*lines, *below]


def overview(
    robots: Sequence[RobotSummary], height: int, details: Sequence[Text] = ()
) -> list[Text]:
    """One line a robot. `details` is one more column, with a cell for each robot."""
    counts = Counter(robot.state for robot in robots)
    tally = (Text(f"{n} {state}", STATE_STYLES.get(state, "")) for state, n in counts.items())
    lines = [Text.assemble((f"{len(robots)} robots", "bold"), "  ", Text(", ").join(tally))]
    shown = list(range(len(robots)))
    if len(shown) >= height:
        urgent_first = sorted(shown, key=lambda number: _urgency(robots[number]))
        shown = sorted(urgent_first[: max(height - 2, 0)])
    width = max(len(robot.name) for robot in robots)
    for number in shown:
        lines.append(robot_line(robots[number], width, details[number] if details else None))
    if len(shown) < len(robots):
        lines.append(Text(f"… and {len(robots) - len(shown)} more", "dim"))
    return lines


def robot_line(robot: RobotSummary, name_width: int = 0, detail: Text | None = None) -> Text:
    """One robot's line of the overview."""
    cells = [
        Text(robot.name.ljust(name_width), "bold"),
        Text(robot.state.ljust(9), STATE_STYLES.get(robot.state, "")),
        Text(f"{robot.status.time if robot.status else 0:7.1f} s", "dim"),
    ]
    if detail:
        cells.append(detail)
    if robot.queue:
        cells.append(Text(queue_length(robot.queue).rjust(9)))
    style = "bold magenta" if robot.questions else ""
    cells.append(Text(robot.headline, "bold red" if robot.alerts_beside_queue else style))
    if robot.situation:
        cells.append(Text(f"({robot.situation})", "dim"))
    return Text("  ").join(cells)


def bar(fraction: float, width: int, style: str) -> Text:
    """A progress bar, `width` characters long."""
    filled = round(width * min(max(fraction, 0), 1))
    return Text.assemble(("━" * filled, style), ("─" * (width - filled), "dim"))


def _urgency(robot: RobotSummary) -> int:
    state = "asking" if robot.questions else robot.state
    if robot.alerts:
        state = "alert"
    return _URGENCY.index(state) if state in _URGENCY else len(_URGENCY)


def _heading(robot: RobotSummary) -> Text:
    badge = f"bold reverse {STATE_STYLES.get(robot.state, '')}"
    line = Text.assemble((f" {robot.state.upper()} ", badge))
    if robot.status is not None and robot.status.run:
        line.append(f" {robot.status.tree}", "bold").append(f"  {robot.status.time:.1f} s")
        if robot.status.job:
            line.append(f"  job {robot.status.job}")
    if robot.name != "/":
        line.append(f"  {robot.name}", "dim")
    if robot.silence and robot.state != "silent":
        line.append("  its node has gone silent", "yellow")
    return line


def _value_lines(values: Sequence[Value], height: int) -> list[Text]:
    if not values or height < 2:
        return []
    shown = values if len(values) < height else values[: height - 2]
    width = min(30, max((len(value.key) for value in shown), default=0))
    lines = [Text.assemble((v.key.ljust(width), "magenta"), (" = ", "dim"), v.value) for v in shown]
    if len(shown) < len(values):
        lines.append(Text(f"… {len(values) - len(shown)} more on the blackboard", "dim"))
    return [Text(), *lines]


def tree_lines(outline: Outline, status: MissionStatus, height: int) -> list[Text]:
    """A tree in at most `height` lines. What runs or has failed stays in view."""
    focus = _focus(outline, status)
    unfolded = _unfolded(outline, focus, height)
    rows = list(_rows(outline, unfolded))
    start = 0
    if len(rows) > height:
        target = next((n for n, (node, _) in enumerate(rows) if node.index in focus[:1]), 0)
        start = max(0, min(target - height // 2, len(rows) - height))
    lines = [
        _tree_line(node, guide, status, folded=node.index not in unfolded)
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


def _tree_line(node: NodeInfo, guide: str, status: MissionStatus, folded: bool) -> Text:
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
