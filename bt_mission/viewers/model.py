"""What a viewer knows of a mission. Needs no ROS.

The parsers never raise: what is no message at all gives None, an unknown field is ignored, and
a field of the wrong type takes its default. Every text has been through `printable`.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bt_mission.protocol.outline import LETTERS
from bt_mission.protocol.states import FINISHED

OUTCOME_NAMES = {letter: status.name for status, letter in LETTERS.items()}
_MAX_TEXT = 4000
_BREAKS = re.compile(r"[\t\n\r\u2028\u2029]+")
# Control characters, those that reorder text, and halves of surrogate pairs.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_UNKNOWN_OUTCOME = re.compile(f"[^{''.join(OUTCOME_NAMES)}]")


def printable(text: str) -> str:
    """One line that no terminal takes for a command. It may still look like markup."""
    line = _BREAKS.sub(" ", text[:_MAX_TEXT])
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], line)


@dataclass(frozen=True)
class NodeInfo:
    """`index` is the node's position in document order, so a parent's is below its children's."""

    index: int
    type: str = ""
    name: str = ""
    kind: str = ""
    parent: int | None = None
    children: tuple[int, ...] = ()
    depth: int = 0
    file: str = ""
    line: int = 0
    attributes: Mapping[str, str] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return self.type if self.name in ("", self.type) else f"{self.type} '{self.name}'"

    @property
    def source(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file


@dataclass(frozen=True)
class Outline:
    """A tree's shape. It has at least one node, and the first is the root."""

    run: str | None
    name: str
    nodes: tuple[NodeInfo, ...]

    def path_to(self, index: int) -> list[NodeInfo]:
        """From the root down; empty for an index that the tree does not have."""
        path = [self.nodes[index]] if 0 <= index < len(self.nodes) else []
        while path and (parent := path[-1].parent) is not None:
            path.append(self.nodes[parent])
        return path[::-1]


@dataclass(frozen=True)
class RunningLeaf:
    node: int
    name: str
    message: str = ""


@dataclass(frozen=True)
class PortValue:
    """`key` is empty for a literal, and `value` is None for a key that held nothing."""

    port: str
    key: str
    value: str | None


@dataclass(frozen=True)
class FailureInfo:
    """`path` holds each node's index and own reason, from the root to the node that failed."""

    text: str
    node: int | None
    reason: str
    path: tuple[tuple[int, str], ...] = ()
    inputs: tuple[PortValue, ...] = ()


@dataclass(frozen=True)
class Snapshot:
    """A mission at one moment. Its indices come from outside, so may not be in an outline."""

    state: str
    message: str = ""
    run: str | None = None
    tree: str = ""
    time: float = 0.0
    ticks: int = 0
    sequence: int = 0
    outcomes: str = ""
    reasons: Mapping[int, str] = field(default_factory=dict)
    running: tuple[RunningLeaf, ...] = ()
    failure: FailureInfo | None = None
    breakpoints: frozenset[int] = frozenset()
    held_at: int | None = None

    @property
    def finished(self) -> bool:
        return self.state in FINISHED

    def outcome(self, index: int) -> str:
        """A key of OUTCOME_NAMES: I, R, S, F, or K for skipped."""
        return self.outcomes[index] if 0 <= index < len(self.outcomes) else "I"


@dataclass(frozen=True)
class Value:
    """A blackboard entry's preview. `age` is in seconds of the tree's clock."""

    key: str
    value: str
    type: str = ""
    age: float | None = None


@dataclass(frozen=True)
class Values:
    run: str | None = None
    entries: tuple[Value, ...] = ()
    omitted: int = 0


def parse_outline(text: str) -> Outline | None:
    """From a message of `mission/tree`."""
    return outline_from(_decoded(text))


def parse_snapshot(text: str) -> Snapshot | None:
    """From a message of `mission/status`."""
    content = _decoded(text)
    if not _text(content, "state"):
        return None
    reasons = _get(content, "reasons", {})
    return Snapshot(
        state=_text(content, "state"),
        message=_text(content, "message"),
        run=_text(content, "run") or None,
        tree=_text(content, "tree"),
        time=_seconds(content, "time") or 0.0,
        ticks=_whole(content, "ticks") or 0,
        sequence=_whole(content, "sequence") or 0,
        outcomes=_UNKNOWN_OUTCOME.sub("I", _get(content, "outcomes", "")),
        reasons={int(k): _text(reasons, k) for k in reasons if k.isdecimal() and len(k) < 10},
        running=tuple(
            RunningLeaf(index, _text(leaf, "name"), _text(leaf, "message"))
            for leaf in _get(content, "running", [])
            if (index := _whole(leaf, "node")) is not None
        ),
        failure=failure_from(content.get("failure")),
        breakpoints=frozenset(filter(_is_whole, _get(content, "breakpoints", []))),
        held_at=_whole(content, "held_at"),
    )


def parse_values(text: str) -> Values | None:
    """From a message of `mission/blackboard`."""
    content = _decoded(text)
    if not isinstance(content.get("entries"), list):
        return None
    entries = tuple(
        Value(_text(each, "key"), _text(each, "value"), _text(each, "type"), _seconds(each, "age"))
        for each in content["entries"]
        if _text(each, "key")
    )
    return Values(_text(content, "run") or None, entries, _whole(content, "omitted") or 0)


def outline_from(content: Any) -> Outline | None:
    """None unless the nodes form one tree, with each parent before its children."""
    given = _get(content, "nodes", [])
    if not given or not isinstance(given[0], dict):
        return None
    parents = [None, *(_whole(node, "parent") for node in given[1:])]
    children: list[list[int]] = [[] for _ in given]
    depths = [0]
    for index, parent in enumerate(parents[1:], 1):
        if parent is None or parent >= index:
            return None
        children[parent].append(index)
        depths.append(depths[parent] + 1)
    nodes = tuple(
        NodeInfo(
            index=index,
            type=_text(node, "type"),
            name=_text(node, "name"),
            kind=_text(node, "kind"),
            parent=parents[index],
            children=tuple(children[index]),
            depth=depths[index],
            file=_text(node, "file"),
            line=_whole(node, "line") or 0,
            attributes=_texts(_get(node, "attributes", {})),
        )
        for index, node in enumerate(given)
    )
    return Outline(_text(content, "run") or None, _text(content, "name"), nodes)


def failure_from(content: Any) -> FailureInfo | None:
    if not isinstance(content, dict):
        return None
    return FailureInfo(
        text=_text(content, "text"),
        node=_whole(content, "node"),
        reason=_text(content, "reason"),
        path=tuple(
            (index, _text(step, "reason"))
            for step in _get(content, "path", [])
            if (index := _whole(step, "node")) is not None
        ),
        inputs=tuple(
            PortValue(_text(each, "port"), _text(each, "key"), _text(each, "value") or None)
            for each in _get(content, "inputs", [])
            if isinstance(each, dict)
        ),
    )


def _decoded(text: str) -> dict[str, Any]:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return content if isinstance(content, dict) else {}


def _get(content: Any, key: str, default: object) -> Any:
    value = content.get(key) if isinstance(content, dict) else None
    return value if isinstance(value, type(default)) else default


def _text(content: Any, key: str) -> str:
    return printable(_get(content, key, ""))


def _texts(content: dict[str, Any]) -> dict[str, str]:
    return {printable(key): _text(content, key) for key in content}


def _is_whole(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**63


def _whole(content: Any, key: str) -> int | None:
    value = _get(content, key, -1)
    return int(value) if _is_whole(value) else None


def _seconds(content: Any, key: str) -> float | None:
    whole = _whole(content, key)
    value = float(_get(content, key, math.nan) if whole is None else whole)
    return value if 0 <= value < 2**63 else None
