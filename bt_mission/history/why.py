"""`bt-mission why`: how a recorded run ended, and what led to that."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterator, Mapping
from datetime import datetime

from rich.text import Text

from bt_mission.history.recording import Event, Recording
from bt_mission.history.runs import steps_of
from bt_mission.history.transcript import STATE_STYLES, history_lines
from bt_mission.protocol.failure import FailureReport, PortValue
from bt_mission.protocol.outline import SUSPENDED, NodeInfo

_LAST_LINES, _EVENTS_SEARCHED = 10, 2000
_MOST_LISTED = 10
_MAX_INDENT = 12


def explanation(recording: Recording) -> Iterator[Text]:
    """The lines that `bt-mission why` prints."""
    ending = recording.ending
    yield _verdict(recording)
    for note in recording.notes:
        yield Text(note, "yellow")
    if recording.failure is not None:
        yield from _failure(recording, recording.failure)
    else:
        if ending.message:
            yield Text(f"{'Cause' if ending.finished else 'Last message'}: {ending.message}")
        if ending.state != "succeeded" and not recording.damaged:
            yield from _interrupted_leaves(recording)
    cleanups = [Text(problem, "red") for problem in recording.failed_cleanups]
    yield from _section("Clean-ups that did not succeed", _shortened(cleanups))
    yield from _section("The robot", list(_robot(recording)))
    yield from _section("Goals that may still be running", list(map(Text, recording.open_goals)))
    yield from _section("Failures on the way", _earlier_failures(recording))
    if ending.state != "succeeded":
        end = recording.stopped
        start = max(recording.first, end - _EVENTS_SEARCHED)
        last = deque(history_lines(recording, start, end), _LAST_LINES)
        yield from _section("Last changes", [Text(line, "dim") for line in last])


def _verdict(recording: Recording) -> Text:
    ending = recording.ending
    verb = {
        "succeeded": "succeeded after",
        "failed": "failed after",
        "aborted": "was aborted after",
        "suspended": "was suspended after",
    }
    line = Text(
        f"{ending.tree} {verb.get(ending.state, f'was {ending.state} at')} {ending.time:.1f} s",
        f"bold {STATE_STYLES.get(ending.state, '')}",
    )
    if recording.events and not recording.first and recording.events[0].wall > 0:
        began = datetime.fromtimestamp(recording.events[0].wall).astimezone()
        line.append(f" (the run began {began:%Y-%m-%d %H:%M:%S %Z})", "not bold default")
    return line


def _failure(recording: Recording, failure: FailureReport) -> Iterator[Text]:
    path = [] if failure.node is None else recording.outline.path_to(failure.node)
    if not path:
        yield Text(failure.text)
        return
    where = f"{path[-1].source}: " if path[-1].source else ""
    yield Text.assemble(where, (path[-1].label, "bold"), f": {failure.reason}")
    yield from _section("Path", _path(path, {step.node: step.reason for step in failure.path[:-1]}))
    yield from _section("It read", [_input(value) for value in failure.inputs])


def _interrupted_leaves(recording: Recording) -> Iterator[Text]:
    """Those that ran before the halts with which the run was stopped or paused."""
    events, position = recording.events, recording.stopped
    if not recording.status_at(position).running:
        while position > recording.first and _is_aftermath(events[position - 1]):
            position -= 1
    status = recording.status_at(position)
    for leaf in status.leaves[:_MOST_LISTED]:
        path = _path(recording.outline.path_to(leaf.node), {})
        if status.letter(leaf.node) == SUSPENDED:
            path[-1].append("  suspended", "yellow")
        yield from _section("It was at", path)
    latest = sorted(recording.values_at(recording.last).entries, key=lambda value: value.age or 0)
    values = [Text.assemble((value.key, "magenta"), f" = {value.value}") for value in latest]
    yield from _section("Blackboard", _shortened(values))


def _robot(recording: Recording) -> Iterator[Text]:
    """Where it was and what it held when the run stopped, and after the clean-ups."""
    stopped, last = recording.status_at(recording.stopped).robot.text, recording.ending.robot.text
    if stopped and stopped != last:
        yield Text(f"When the run stopped: {stopped}")
    if last:
        yield Text(f"In the end: {last}" if recording.ending.finished else f"Last: {last}")


def _is_aftermath(event: Event) -> bool:
    return event.kind != "node" or event.value == "I" or event.only_dims


def _earlier_failures(recording: Recording) -> list[Text]:
    """A line for each node that failed for a reason of its own, but for the final failure.

    A guard that says no, as a battery's check does before each recharge, is no failure.
    """
    failed = [step for step in steps_of(recording) if step.result == "F"]
    guards = {step.node.index for step in failed if step.is_guard}
    guards -= {step.node.index for step in failed if not step.is_guard}
    failures = [
        event
        for event in recording.events[recording.first :]
        if event.kind == "node" and event.value == "F" and event.reason and event.node not in guards
    ]
    final = recording.failure.reasons if recording.failure else {}
    counts = Counter(event.node for event in failures)
    lines = []
    for index, last in {event.node: event for event in failures}.items():
        is_only_the_final = counts[index] == 1 and index in final
        if not is_only_the_final:
            node = recording.outline.nodes[index]
            # A failure that directly follows another is no change, so is not in the journal.
            times = "" if counts[index] == 1 else f" at least {counts[index]} times, last"
            told = f" failed{times} at {last.time:.1f} s: {last.reason}"
            lines.append(Text.assemble((node.label, "bold"), told, (f"  {node.source}", "dim")))
    return _shortened(lines)


def _path(path: list[NodeInfo], reasons: Mapping[int, str]) -> list[Text]:
    lines = []
    for depth, node in enumerate(path):
        guide = "  " * min(depth - 1, _MAX_INDENT) + "└ " if depth else ""
        line = Text.assemble((guide, "dim"), node.label, (f"  {node.source}", "dim"))
        reason = reasons.get(node.index)
        lines.append(line.append(f"  {reason}", "red") if reason else line)
    return lines


def _input(read: PortValue) -> Text:
    key = f" {{{read.key}}}" if read.key else ""
    value = " has no value" if read.value is None else f" = {read.value}"
    return Text.assemble(read.port, (key, "magenta"), value)


def _shortened(lines: list[Text]) -> list[Text]:
    more = len(lines) - _MOST_LISTED
    return [*lines[:_MOST_LISTED], Text(f"… and {more} more", "dim")] if more > 0 else lines


def _section(title: str, lines: list[Text]) -> Iterator[Text]:
    if lines:
        yield Text()
        yield Text(title, "bold")
        yield from (Text("  ").append_text(line) for line in lines)
