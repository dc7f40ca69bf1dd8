"""The pictures that `watch`, `replay` and `demo` are made of."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from bt_mission.client.summary import RobotSummary
from bt_mission.history.transcript import STATE_STYLES, state_message
from bt_mission.protocol.values import Value
from bt_mission.ui.job_text import queue_length
from bt_mission.ui.terminal.jobs import job_lines
from bt_mission.ui.terminal.screen import Screen
from bt_mission.ui.terminal.tree import tree_lines

# Where not every robot fits, these come first.
_URGENCY = (
    "silent",
    "failed",
    "asking",
    "aborted",
    "stopping",
    "suspended",
    "paused",
    "waiting",
    "running",
)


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
    cells = [
        Text(robot.name.ljust(name_width), "bold"),
        Text(robot.state.ljust(9), STATE_STYLES.get(robot.state, "")),
        Text(f"{robot.status.time if robot.status else 0:7.1f} s", "dim"),
        *([detail] if detail else []),
        *([Text(queue_length(robot.queue).rjust(9))] if robot.queue else []),
        Text(robot.activity, "bold magenta" if robot.questions else ""),
    ]
    return Text("  ").join(cells)


def bar(fraction: float, width: int, style: str) -> Text:
    filled = round(width * min(max(fraction, 0), 1))
    return Text.assemble(("━" * filled, style), ("─" * (width - filled), "dim"))


def _urgency(robot: RobotSummary) -> int:
    state = "asking" if robot.questions else robot.state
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
