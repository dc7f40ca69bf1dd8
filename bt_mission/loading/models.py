"""Nodes that are known only by a TreeNodesModel, and our own nodes as such a model."""

import re
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any, get_args, get_origin
from xml.etree import ElementTree

from bt_mission.engine.blackboard import EMPTY, Blackboard
from bt_mission.engine.errors import TreeError
from bt_mission.engine.node import ControlNode, DecoratorNode, Node
from bt_mission.engine.ports import InOut, Input, Output, Port
from bt_mission.engine.values import as_text, type_name
from bt_mission.loading.factory import BaseFactory, FilePath
from bt_mission.nodes.registry import BTCPP_NODES, FORMAT_3_NODES
from bt_mission.parsing.description import Description, Element, NodeModel
from bt_mission.parsing.problems import Problems

_PORTS: dict[str, type[Port[Any]]] = {"input": Input, "output": Output, "inout": InOut}
_BASES = {"Control": ControlNode, "Decorator": DecoratorNode}
_CPP_NAMES = {bool: "bool", int: "int", float: "double", str: "std::string"}
_CPP_INTEGER = re.compile(r"u?int\d*(_t)?|size_t|((un)?signed|short|long|int| )+")
_CPP_VECTOR = re.compile(r"vector<\s*([\w ]+?)\s*(?:,.*)?>")


class Modelled(Node):
    """Has a foreign node's ports and shape, but not its rule."""


def read_models(paths: Iterable[FilePath], factory: BaseFactory) -> dict[str, NodeModel]:
    """The node models in these files. Raises TreeError."""
    models: dict[str, NodeModel] = {}
    for path in paths:
        problems = Problems()
        description = factory.bt_file_reading(path)(problems)
        if problems.has_errors:
            raise problems.as_error()
        if not description.node_models and not description.subtree_models:
            raise TreeError("there is no <TreeNodesModel> with nodes in it", description.source)
        models.update(description.node_models)
    return models


class ModelSubstitute:
    """Gives modelled classes for foreign nodes, and for shipped nodes that a model replaces."""

    def __init__(
        self, factory: BaseFactory, given: Mapping[str, NodeModel], description: Description
    ) -> None:
        self._factory = factory
        self._given = given
        self._own = description.node_models
        self._classes: dict[str, type[Node]] = {}

    def __call__(self, element: Element, cls: type[Node] | None) -> type[Node] | None:
        name = element.type
        model = self._given.get(name) or self._own.get(name)
        if model is None or name in BTCPP_NODES or self._factory.bt_is_registered(name):
            return cls
        if cls is not None and (name in FORMAT_3_NODES or self._only_describes(name, model, cls)):
            return cls
        if name not in self._classes:
            ports = [
                _PORTS[port.direction](
                    python_type(port.type),
                    default=None,
                    alias=port_name,
                    description=port.description,
                )
                for port_name, port in model.ports.items()
            ]
            self._classes[name] = modelled_class(model.kind, ports)
        return self._classes[name]

    def _only_describes(self, name: str, model: NodeModel, cls: type[Node]) -> bool:
        """Groot2 copies the models of our own nodes into every file that it saves."""
        if model.kind != cls.bt_kind or not model.ports.keys() <= cls.bt_ports.keys():
            return False
        if cls.bt_gives_way and model.ports.keys() != cls.bt_ports.keys():
            return False
        is_leaf = cls.bt_child_range == (0, 0)
        return name not in self._given or not is_leaf or _same_ports(model, cls)


def _same_ports(model: NodeModel, cls: type[Node]) -> bool:
    return {name: (port.direction, port.type) for name, port in model.ports.items()} == {
        name: (port.direction, _cpp_name(port.type)) for name, port in cls.bt_ports.items()
    }


def modelled_class(kind: str, ports: Iterable[Port[Any]]) -> type[Node]:
    members = {
        "bt_kind": kind,
        "bt_child_range": _BASES.get(kind, Node).bt_child_range,
        **{f"port_{port.name}": port for port in ports},
    }
    return type(kind, (Modelled,), members)


def is_a_namesake(element: Element, cls: type[Node]) -> bool:
    """Whether the element cannot be this shipped node, and so is a project's own of that name."""
    if not cls.bt_gives_way:
        return False
    given = {name: text for name, text in element.attributes.items() if not name.startswith("_")}
    if element.kind not in ("", cls.bt_kind) or not given.keys() <= cls.bt_ports.keys():
        return True
    is_leaf = cls.bt_child_range == (0, 0)
    return is_leaf == bool(element.children) or not all(
        _accepts(port, given.get(name, EMPTY)) for name, port in cls.bt_ports.items()
    )


def _accepts(port: Port[Any], given: Any) -> bool:
    if given is EMPTY or (given == "" and port.direction == "output"):
        return port.default is not EMPTY or port.direction == "output"
    try:
        port.bind(given, Blackboard())
    except ValueError:
        return False
    return True


def guessed_class(element: Element) -> type[Node]:
    """A class that fits this element, of which nothing else is known."""
    kind = (element.kind or "Action", "Decorator", "Control")[min(len(element.children), 2)]
    names = [name for name in element.attributes if not name.startswith("_")]
    ports: list[Port[Any]] = [InOut(default=None, alias=name) for name in names]
    return modelled_class(kind, ports)


def python_type(cpp_name: str) -> Any:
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
    section = ElementTree.Element("TreeNodesModel")
    for name in sorted(nodes):
        entry = ElementTree.SubElement(section, nodes[name].bt_kind, ID=name)
        for port in nodes[name].bt_ports.values():
            facts = {"name": port.name, "type": _cpp_name(port.type), "default": default_text(port)}
            given = {key: value for key, value in facts.items() if value}
            ElementTree.SubElement(entry, f"{port.direction}_port", given).text = port.description
    return section
