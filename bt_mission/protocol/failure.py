"""Why a tree failed, as `mission/status` and a journal give it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from bt_mission.engine.failure import Failure
from bt_mission.engine.node import Node
from bt_mission.engine.store import EMPTY
from bt_mission.protocol.values import preview
from bt_mission.protocol.wire import to_plain


@dataclass(frozen=True)
class PathStep:
    """A node on the way from the root to a failure, with its own reason."""

    node: int
    reason: str = ""


@dataclass(frozen=True)
class PortValue:
    """What a port held. `key` is empty for a literal; `value` is None for an empty key."""

    port: str = ""
    key: str = ""
    value: str | None = None


@dataclass(frozen=True)
class FailureReport:
    """The node that failed first, and why. `path` leads from the root to it."""

    text: str = ""
    node: int | None = None
    name: str = ""
    type: str = ""
    file: str = ""
    line: int = 0
    reason: str = ""
    path: tuple[PathStep, ...] = ()
    inputs: tuple[PortValue, ...] = ()

    @property
    def reasons(self) -> dict[int, str]:
        """The own reason of each node on the path."""
        return {step.node: step.reason for step in self.path}


def failure_report(failure: Failure) -> dict[str, Any]:
    """A `FailureReport` as JSON. Take it at once, while the values are those the node saw."""
    node, steps = failure.node, zip(failure.path, failure.reasons, strict=True)
    report = FailureReport(
        text=str(failure),
        node=node.bt_index,
        name=node.name,
        type=node.bt_type,
        file=node.bt_source.file,
        line=node.bt_source.line,
        reason=failure.reason,
        path=tuple(PathStep(step.bt_index, reason) for step, reason in steps),
        inputs=tuple(inputs_of(node)),
    )
    return to_plain(report)


def inputs_of(node: Node) -> list[PortValue]:
    """What a node's input ports hold now, and the keys that its scripts and literals name."""
    inputs = []
    for port, entry in node.bt_entries.items():
        if port.direction == "output" or (not entry.key and entry.value in (None, EMPTY, "")):
            continue
        named = _keys_named(entry.value, node)
        if isinstance(entry.value, dict) and not entry.key:
            named = sorted({*port.keys_filled(node.bt_attributes.get(port.name))})
        if entry.key or not named or isinstance(entry.value, str):
            inputs.append(PortValue(port.name, entry.path, _shown(entry.value)))
        for key in named:
            value = node.blackboard.get(key, EMPTY)
            inputs.append(PortValue(port.name, key, _shown(value)))
    return inputs


def _keys_named(value: Any, node: Node) -> list[str]:
    if isinstance(value, str):  # A target's name, for example.
        return [key for key in (value, f"@{value}") if key in node.blackboard][:1]
    return sorted(getattr(value, "reads", ()))


def _shown(value: Any) -> str | None:
    return None if value is EMPTY else preview(value)
