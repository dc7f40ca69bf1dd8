"""Makes the nodes that resolved elements describe, and binds their ports."""

from typing import Any

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.errors import LocatedError
from bt_mission.engine.node import Node
from bt_mission.engine.ports import Port, reference
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.values import Converter, as_text, read_float, read_int
from bt_mission.loading.description import FORMAT_3, FORMAT_4, Element
from bt_mission.loading.keys import keys_of
from bt_mission.nodes.attachments import attach
from bt_mission.treefile.problems import Problems

# A longer whole number may not fit a script's 64 bits, and is read as a real.
_MAX_DIGITS = 18


class Unusable(Node):
    """Holds the place of a node that was reported, so that the search for problems goes on."""


class Builder:
    """Makes the node of each resolved element, and binds its ports to a blackboard."""

    def __init__(self, problems: Problems) -> None:
        self._problems = problems

    def build(self, element: Element, blackboard: Blackboard) -> Node:
        node = element.instance or self._instantiate(element)
        node.bt_type = element.type
        node.bt_source = element.source
        node.bt_attributes = element.attributes
        node.blackboard = blackboard
        entries = node.bt_entries = {}
        for port in node.bt_ports.values():
            entries[port] = self._bind(element, port, blackboard)
        # A loop and not a comprehension, which would cost a frame for each level.
        children = node.children = []
        if element.first_child is not None:
            children.append(self.build(element.first_child, blackboard))
        for child in element.children:
            children.append(self.build(child, blackboard))
        if element.body is not None:
            inner = self._blackboard_for(element, blackboard)
            children.append(self.build(element.body, inner))
            if inner is not blackboard and element.dialect == FORMAT_4:
                _keep_spelling(element, inner, children[-1])
        if element.programs:
            try:
                attach(node, element.programs, blackboard)
            except ValueError as error:
                self._problems.error(element.source, f"{element.type}: {error}")
        return node

    def _instantiate(self, element: Element) -> Node:
        name = element.label
        if element.node_class is not None:
            try:
                node = element.node_class(name)
                if hasattr(node, "bt_state"):
                    return node
                cause = "its __init__ must call super().__init__(name)"
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
            self._problems.error(element.source, f"{element.type} cannot be made: {cause}")
        return Unusable(name)

    def _bind(self, element: Element, port: Port[Any], blackboard: Blackboard) -> Entry:
        given = element.attributes.get(port.name, EMPTY)
        # Groot2 writes an output that is not connected as empty text.
        if isinstance(given, str) and not given and port.direction == "output":
            given = EMPTY
        try:
            return port.bind(given, blackboard)
        except LocatedError as error:
            cause = error.message
        except ValueError as error:
            cause = str(error)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
        if isinstance(given, str) and (given.count("{") != given.count("}") or given[:2] == "${"):
            cause += f'. A key is written {port.name}="{{key}}"'
        message = f"{element.written_type}, port '{port.name}': {cause}"
        self._problems.error(element.source_of(port.name), message)
        return Entry(blackboard.store)

    def _blackboard_for(self, call: Element, outer: Blackboard) -> Blackboard:
        if call.dialect == FORMAT_3 and self._flag(call, "__shared_blackboard", outer):
            return outer
        remapping, literals = {}, {}
        for port, given in call.attributes.items():
            if port.startswith("_"):
                continue
            if (key := reference(given, port)) is not None:
                remapping[port] = key
            elif call.dialect == FORMAT_4:
                literals[port] = subtree_literal(given, outer.store.convert)
            else:
                literals[port] = given
        autoremap = self._flag(call, "_autoremap", outer)
        inner = Blackboard(None, outer, remapping, autoremap, call.label)
        for port, value in literals.items():
            inner.local_entry(port).write(value)
        return inner

    def _flag(self, call: Element, name: str, blackboard: Blackboard) -> bool:
        try:
            return bool(blackboard.store.convert(call.attributes.get(name, False), bool))
        except ValueError as error:
            self._problems.error(call.source_of(name), f"SubTree, {name}: {error}")
            return False


def subtree_literal(text: str, convert: Converter) -> int | float | str:
    """BehaviorTree.CPP leaves truth values, and numbers with a plus sign, as text."""
    number = read_int(text) if len(text.removeprefix("-")) <= _MAX_DIGITS else None
    real_or_whole = read_float(text) if number is None else number
    if real_or_whole is None or text.startswith("+"):
        return convert.kept_literal(text)
    return real_or_whole


def _keep_spelling(call: Element, inner: Blackboard, body: Node) -> None:
    """Leave "007" or "1.10" as text where a text port reads it, and no script."""
    for port, given in call.attributes.items():
        entry = inner.local.get(port)
        if entry is None or entry.type is not str or not isinstance(entry.value, (int, float)):
            continue
        if as_text(entry.value) != given and not _is_computed_with(entry, body):
            entry.value = given


def _is_computed_with(entry: Entry, body: Node) -> bool:
    pending = [body]
    while pending:
        node = pending.pop()
        pending += node.children
        if entry not in node.bt_entries.values() and any(
            node.blackboard.find(key) is entry for keys in keys_of(node) for key in keys
        ):
            return True
    return False
