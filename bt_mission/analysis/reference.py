"""The nodes described from their own code: a table, one node in full, and the manual's page."""

import inspect
from collections.abc import Iterator, Mapping
from enum import EnumMeta
from typing import Any

from bt_mission.engine.node import Node
from bt_mission.engine.ports import Port
from bt_mission.engine.store import EMPTY
from bt_mission.engine.values import type_name
from bt_mission.loading.models import default_text
from bt_mission.loading.rules import NodeClasses
from bt_mission.nodes.registry import BTCPP_NODES, EXTRA_NODES, FORMAT_3_NODES
from bt_mission.script import Program
from bt_mission.tables import table_lines

_KINDS = ("Control", "Decorator", "SubTree", "Condition", "Action")
_TYPE_NAMES = {object: "any", str: "text", Program: "script"}
_INTRODUCTION = """# Node reference

Generated from the code by `bt-mission nodes --format markdown`; edit the docstrings, not this page.

A port takes a literal or a `{key}`. Every node also takes `name`, and the conditions such as
`_skipIf` and `_guard`. See [tree files](trees.md), and
[writing leaves](../how-to/leaves.md) to add your own.
"""


def _sorted(nodes: NodeClasses) -> list[tuple[str, type[Node]]]:
    order = {kind: index for index, kind in enumerate(_KINDS)}
    return sorted(nodes.items(), key=lambda item: (order.get(item[1].bt_kind, 9), item[0]))


def _documentation(cls: type[Node]) -> str:
    return inspect.cleandoc(cls.__doc__ or "")


def _summary(cls: type[Node]) -> str:
    return " ".join(_documentation(cls).partition("\n\n")[0].split())


def port_type(port: Port[Any]) -> str:
    """A port's type as the manual names it. For an enum, its members."""
    if isinstance(port.type, EnumMeta):
        return ", ".join(name for name in port.type.__members__ if name != "IDLE")
    return _TYPE_NAMES.get(port.type) or type_name(port.type)


def _default(port: Port[Any]) -> str:
    if port.default is EMPTY and port.direction != "output":
        return "required"
    return f"`{text}`" if (text := default_text(port)) else "optional"


def _shape(cls: type[Node]) -> str:
    least, most = cls.bt_child_range
    if cls.bt_kind != "Control":
        return f"{cls.bt_kind}."
    if most is None:
        return f"Control with {least} or more children."
    if most > least:
        return f"Control with {least} to {most} children."
    return f"Control with {least} children."


def table(nodes: NodeClasses, width: int) -> str:
    """One line for each node, cut to `width` in its description."""
    rows = [("NODE", "KIND", "PORTS AND RULE")]
    for name, cls in _sorted(nodes):
        ports = f"({', '.join(cls.bt_ports)}) " if cls.bt_ports else ""
        rows.append((name, cls.bt_kind.lower(), ports + _summary(cls)))
    lines = table_lines(rows)
    return "".join(f"{x}\n" if len(x) <= width else f"{x[: width - 3]}...\n" for x in lines)


def entry(name: str, cls: type[Node]) -> str:
    """One node in full, as Markdown."""
    parts = [f"### {name}", f"{_shape(cls)} {_documentation(cls)}".rstrip()]
    if cls.bt_ports:
        rows = ["| Port | Direction | Type | Default | Meaning |", "|---|---|---|---|---|"]
        for port in cls.bt_ports.values():
            meaning = port.description.replace("|", "\\|")
            cells = (f"`{port.name}`", port.direction, port_type(port), _default(port), meaning)
            rows.append(f"| {' | '.join(cells)} |")
        parts.append("\n".join(rows))
    return "\n\n".join(parts) + "\n"


def markdown(nodes: NodeClasses) -> str:
    """The manual's page of all these nodes."""
    built_in = {**BTCPP_NODES, **EXTRA_NODES}
    groups = {
        "BehaviorTree.CPP's nodes": BTCPP_NODES,
        "Further nodes": {name: cls for name, cls in EXTRA_NODES.items() if nodes[name] is cls},
        "Robot skills and ROS leaves": {
            name: cls for name, cls in nodes.items() if built_in.get(name) is not cls
        },
        "Format 3 only": FORMAT_3_NODES,
    }
    return "\n".join([_INTRODUCTION, *_sections(groups)])


def _sections(groups: Mapping[str, NodeClasses]) -> Iterator[str]:
    first_names: dict[type[Node], str] = {}
    for title, nodes in groups.items():
        yield f"## {title}\n"
        for name, cls in nodes.items():
            first_names.setdefault(cls, name)
        for name, cls in _sorted(nodes):
            first = first_names[cls]
            alias = f"### {name}\n\nAnother name for [{first}](#{first.lower()}).\n"
            yield entry(name, cls) if first == name else alias
