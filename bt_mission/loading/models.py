"""Nodes that are known only by a TreeNodesModel, and our own nodes as such a model."""

import re
from collections.abc import Iterable, Mapping
from enum import Enum
from functools import lru_cache
from typing import Any, ClassVar, get_args, get_origin
from xml.etree import ElementTree

from bt_mission.engine.composites import ControlNode, DecoratorNode
from bt_mission.engine.errors import TreeError
from bt_mission.engine.node import Node
from bt_mission.engine.ports import InOut, Input, Output, Port
from bt_mission.engine.store import EMPTY
from bt_mission.engine.values import as_text, type_name
from bt_mission.loading.description import Element, NodeModel
from bt_mission.loading.factory import BaseFactory, FilePath
from bt_mission.nodes.registry import BTCPP_NODES
from bt_mission.treefile.problems import Problems

_PORTS: dict[str, type[Port[Any]]] = {"input": Input, "output": Output, "inout": InOut}
_BASES = {"Control": ControlNode, "Decorator": DecoratorNode}
_CPP_NAMES = {bool: "bool", int: "int", float: "double", str: "std::string"}
_CPP_INTEGER = re.compile(r"u?int\d*(_t)?|size_t|((un)?signed|short|long|int| )+")
_CPP_VECTOR = re.compile(r"vector<\s*([\w ]+?)\s*(?:,.*)?>")


class Modelled(Node):
    """Has a foreign node's ports and shape, but not its rule."""

    # Whether they are taken from one use of the node, for lack of a model.
    bt_is_guessed: ClassVar[bool] = False


def read_models(paths: Iterable[FilePath], factory: BaseFactory) -> dict[str, NodeModel]:
    """The node models in these files. Raises TreeError."""
    models: dict[str, NodeModel] = {}
    for path in paths:
        problems = Problems()
        description = factory.bt_file_reading(path)(problems)
        if problems.has_errors:
            raise problems.as_error()
        if not description.has_models_section:
            raise TreeError("there is no <TreeNodesModel> in this file", description.source)
        models.update(description.node_models)
    return models


def ports_of(model: NodeModel) -> list[Port[Any]]:
    """The ports that a model lists, all of them optional."""
    return [
        _PORTS[port.direction](
            python_type(port.type), default=None, alias=name, description=port.description
        )
        for name, port in model.ports.items()
    ]


def has_same_ports(model: NodeModel, cls: type[Node]) -> bool:
    """Whether a model lists just the class's ports, with their directions and types."""
    return {name: (port.direction, port.type) for name, port in model.ports.items()} == {
        name: (port.direction, _cpp_name(port.type)) for name, port in cls.bt_ports.items()
    }


def modelled_class(kind: str, ports: Iterable[Port[Any]], is_guessed: bool = False) -> type[Node]:
    """A node class with these ports, and the children that its kind takes."""
    members = {
        "bt_kind": kind,
        "bt_is_guessed": is_guessed,
        "bt_child_range": _BASES.get(kind, Node).bt_child_range,
        **{f"port_{port.name}": port for port in ports},
    }
    return type(kind, (Modelled,), members)


def guessed_kind(element: Element) -> str:
    """The kind of node that an element's children suggest."""
    if not element.children:
        return "Condition" if element.kind == "Condition" else "Action"
    return "Control" if element.children[1:] or element.kind == "Control" else "Decorator"


def guessed_ports(names: Iterable[str]) -> list[Port[Any]]:
    """Ports that take any value in either direction."""
    return [InOut(default=None, alias=name) for name in names if not name.startswith("_")]


def guessed_class(element: Element) -> type[Node]:
    """A class that fits this element, of which nothing else is known."""
    return _guessed_class(guessed_kind(element), tuple(element.attributes))


@lru_cache(maxsize=1024)
def _guessed_class(kind: str, attributes: tuple[str, ...]) -> type[Node]:
    return modelled_class(kind, guessed_ports(attributes), is_guessed=True)


def python_type(cpp_name: str) -> Any:
    """The type for a C++ type's name; `object` if there is none."""
    name = cpp_name.replace("std::", "").strip()
    if vector := _CPP_VECTOR.fullmatch(name):
        item = python_type(vector[1])
        return object if item is object else list[item]  # type: ignore[valid-type]
    if _CPP_INTEGER.fullmatch(name):
        return int
    return {"bool": bool, "double": float, "float": float, "string": str}.get(name, object)


def _cpp_name(kind: Any) -> str:
    if get_origin(kind) is list:
        return f"std::vector<{_cpp_name(get_args(kind)[0]) or 'BT::Any'}>"
    return "" if kind is object else _CPP_NAMES.get(kind, type_name(kind))


def default_text(port: Port[Any]) -> str:
    """The port's default as a tree file would spell it; empty if it has none that can be."""
    default = port.default
    if isinstance(default, (list, tuple)):
        return ";".join(map(as_text, default))
    is_plain = default is not EMPTY and isinstance(default, (str, int, float, Enum))
    return as_text(default) if is_plain else ""


def palette(nodes: Mapping[str, type[Node]]) -> str:
    """The models of the nodes that Groot2 does not know by itself."""
    root = ElementTree.Element("root", BTCPP_format="4")
    root.append(models_section({name: nodes[name] for name in nodes.keys() - BTCPP_NODES.keys()}))
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def models_section(nodes: Mapping[str, type[Node]]) -> ElementTree.Element:
    """The <TreeNodesModel> of these nodes."""
    section = ElementTree.Element("TreeNodesModel")
    for name in sorted(nodes):
        entry = ElementTree.SubElement(section, nodes[name].bt_kind, ID=name)
        for port in nodes[name].bt_ports.values():
            facts = {"name": port.name, "type": _cpp_name(port.type), "default": default_text(port)}
            given = {key: value for key, value in facts.items() if value}
            ElementTree.SubElement(entry, f"{port.direction}_port", given).text = port.description
    return section
