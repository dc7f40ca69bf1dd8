"""What several built-in nodes share."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.checking import Surroundings
from bt_mission.engine.node import Node
from bt_mission.engine.ports import Port, is_json
from bt_mission.engine.status import FAILURE, IDLE, SKIPPED, Status
from bt_mission.engine.store import EMPTY
from bt_mission.engine.values import Converter
from bt_mission.script import Program

Attributes = Mapping[str, Any]
Children = Sequence[tuple[str, str]]


def literal(attributes: Attributes, port: Port[Any]) -> Any:
    """A port's value as the file spells it. None if that is absent, a key or of the wrong type."""
    given = attributes.get(port.name)
    if given is None or port.key_in(given) is not None or port.keys_filled(given):
        return None
    try:
        return Converter()(given, port.type)
    except ValueError:
        return None


def below(attributes: Attributes, port: Port[Any], least: int) -> Iterator[str]:
    """The complaint about a literal that is less than `least`, if it is."""
    value = literal(attributes, port)
    if value is not None and not value >= least:
        yield f"port '{port.name}' must be {least} or more, not {value}"


def not_a_result(attributes: Attributes, port: Port[Any]) -> Iterator[str]:
    """The complaint about a literal status that no tick can give, if it is one."""
    if literal(attributes, port) is IDLE:
        yield f"port '{port.name}' must be SUCCESS, FAILURE, RUNNING or SKIPPED, not IDLE"


def report_commas(around: Surroundings, node: Node, port: Port[Any]) -> None:
    """Report a list that is written with commas, and so has one item."""
    entry = node.bt_entries[port]
    written: Any = node.bt_attributes.get(port.name)
    is_key = port.key_in(written) is not None
    for given in around.literals_in(node, entry) if is_key else [written]:
        has_only_commas = isinstance(given, str) and "," in given and not re.search("[;|]", given)
        if has_only_commas and not is_json(given):
            meant = ";".join(filter(None, map(str.strip, given.split(","))))
            as_one = "json:" + json.dumps([given], ensure_ascii=False)
            around.slip(
                node,
                f", port '{port.name}': {given!r:.80} is one item, as only ';' separates. "
                f"Did you mean {meant!r:.80}? For one item, write {as_one!r:.100}.",
            )


def report_assignments(around: Surroundings, node: Node, place: str, condition: Any) -> None:
    """Report `=` in a condition, where `==` is meant. What is no script is passed over."""
    if isinstance(condition, Program):
        for key in condition.keys_assigned_as_a_test():
            around.slip(
                node,
                f", {place}: \"{condition}\" assigns to '{key}', and tests the new value. "
                "Write '==' to compare, or ':=' if you mean to assign.",
            )


def known_text(node: Node, port: Port[Any]) -> str | None:
    """A port's literal, also one that a SubTree passes in. None if only a run can tell."""
    value = node.bt_entries[port].value
    return value if isinstance(value, str) and "{" not in value else None


def read_or(node: Node, port: Port[Any], fallback: Any) -> Any:
    """A port's value, or `fallback` while its key holds nothing. A lost value is an error."""
    entry = node.bt_entries[port]
    return fallback if entry.value is EMPTY and not entry.lost else port.__get__(node, type(node))


def chosen_result(node: Node, status: Status, why: str) -> Status:
    """A status that the tree's author chose for a case; `why` is its reason if it is FAILURE."""
    return node.fail(why) if status is FAILURE else status


def conclude(node: Node, status: Status, cause: Node | None) -> Status:
    """End a run with a child's result, leaving the children and the node's place as new."""
    node.bt_stop()
    node.bt_cause = cause
    if status is SKIPPED:
        node.bt_state = IDLE
    return status


def script_of(
    node: Node, port: Port[Program], bind: Callable[[Program, Blackboard], Callable[[], Any]]
) -> Callable[[], Any]:
    """A function that runs the script in a port, which a key may change from tick to tick."""
    if not node.bt_entries[port].key:
        return bind(port.__get__(node, type(node)), node.blackboard)
    bound: dict[Program, Callable[[], Any]] = {}

    def run() -> Any:
        program = port.__get__(node, type(node))
        if program not in bound:
            bound.clear()
            bound[program] = bind(program, node.blackboard)
        return bound[program]()

    return run
