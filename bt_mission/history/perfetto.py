"""A recording as a trace in the Trace Event Format, which Perfetto opens."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from bt_mission.engine.errors import InputError, Source
from bt_mission.history.recording import Event, Recording
from bt_mission.journal.reader import is_database
from bt_mission.protocol.outline import OUTCOME_NAMES, SUSPENDED, UNDER_WAY, NodeInfo

_TRACKS = ("mission", "blackboard", "outcomes within a tick")
_MISSION, _BLACKBOARD, _INSTANTS, _FIRST_LANE = range(1, 5)


class _Span(NamedTuple):
    """The time for which a node was RUNNING, or was suspended, in microseconds."""

    start: int
    end: int
    node: NodeInfo
    outcome: str
    reason: str
    suspended: bool = False

    @property
    def name(self) -> str:
        return f"{self.node.label} (suspended)" if self.suspended else self.node.label


def write_trace(recording: Recording, path: Path) -> None:
    """Write a recording to a file as a trace. Raises InputError."""
    trace = {"traceEvents": list(_trace_events(recording)), "displayTimeUnit": "ms"}
    try:
        if is_database(path):
            raise InputError("the trace would overwrite a journal", Source(str(path)))
        path.write_text(json.dumps(trace))
    except OSError as error:
        cause = f"the trace cannot be written: {error.strerror}"
        raise InputError(cause, Source(str(path))) from None


def _trace_events(recording: Recording) -> Iterator[dict[str, Any]]:
    events = list(_timed_events(recording))
    last = recording.time_at(recording.last) if recording.damaged else recording.ending.time
    end = _microseconds(last)
    yield _event("M", "process_name", 0, 0, {"name": recording.outline.name})
    for note in recording.notes:
        yield _event("i", note, _MISSION, end, {})
    states = [(at, event) for at, event in events if event.kind == "state"]
    for (at, state), until in zip(states, [*(at for at, _ in states[1:]), end], strict=False):
        yield _event(
            "X", state.value or "", _MISSION, at, {"message": state.reason}, dur=until - at
        )
    yield from (_write(at, event) for at, event in events if event.kind == "value")
    spans, instants = _spans(recording, events, end)
    for span in instants:
        name = f"{span.name}: {span.outcome}"
        yield _event("i", name, _INSTANTS, span.start, _details(span))
    lanes: list[list[_Span]] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end, span.node.depth)):
        track = _FIRST_LANE + _place(span, lanes)
        yield _event("X", span.name, track, span.start, _details(span), dur=span.end - span.start)
    names = [*_TRACKS, "tree", *(f"tree, parallel branch {n}" for n in range(1, len(lanes)))]
    for track, name in enumerate(names, _MISSION):
        yield _event("M", "thread_name", track, 0, {"name": name})


def _timed_events(recording: Recording) -> Iterator[tuple[int, Event]]:
    """The events of one tick get one time, or a child could seem to outlast its parent."""
    for start, end in pairwise(sorted({0, *recording.moments})):
        at = _microseconds(recording.time_at(end))
        yield from ((at, event) for event in recording.events[start:end])


def _spans(
    recording: Recording, events: list[tuple[int, Event]], end: int
) -> tuple[list[_Span], list[_Span]]:
    """The spans, and the outcomes of leaves that ended in the tick in which they began."""
    nodes = recording.outline.nodes
    # When each open span began, and its node's letter.
    begun: dict[int, tuple[int, str]] = {}
    spans = []
    for at, event in events:
        letter = event.value or "I"
        start, before = begun.get(event.node, (at, "I"))
        if event.kind != "node" or event.only_dims or letter == before:
            continue
        if before in UNDER_WAY or letter not in UNDER_WAY:
            outcome = {"I": "HALTED", "R": "RESUMED"}.get(letter) or OUTCOME_NAMES[letter]
            node = nodes[event.node]
            spans.append(_Span(start, at, node, outcome, event.reason, before == SUSPENDED))
        begun.pop(event.node, None)
        if letter in UNDER_WAY:
            begun[event.node] = at, letter
    spans += [
        _Span(start, end, nodes[index], OUTCOME_NAMES[letter], "", letter == SUSPENDED)
        for index, (start, letter) in begun.items()
    ]
    instants = [span for span in spans if span.start == span.end and not span.node.children]
    return [span for span in spans if span.start < span.end], instants


def _place(span: _Span, lanes: list[list[_Span]]) -> int:
    """Slices on one track must nest, so one that runs beside its sibling takes another."""
    for number, stack in enumerate(lanes):
        while stack and stack[-1].end <= span.start:
            stack.pop()
        if not stack or (stack[-1].node.index == span.node.parent and span.end <= stack[-1].end):
            stack.append(span)
            return number
    lanes.append([span])
    return len(lanes) - 1


def _write(at: int, event: Event) -> dict[str, Any]:
    try:
        number = float(event.value or "")
    except ValueError:
        number = math.nan
    if math.isfinite(number):
        return _event("C", event.key, _BLACKBOARD, at, {"value": number})
    return _event("i", event.key, _BLACKBOARD, at, {"value": event.value})


def _details(span: _Span) -> dict[str, Any]:
    return {"outcome": span.outcome, "reason": span.reason, "source": span.node.source}


def _event(
    phase: str, name: str, track: int, at: int, details: dict[str, Any], **more: int
) -> dict[str, Any]:
    return {"ph": phase, "name": name, "pid": 1, "tid": track, "ts": at, "args": details, **more}


def _microseconds(seconds: float) -> int:
    return round(seconds * 1e6)
