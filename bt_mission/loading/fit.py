"""Whether an element fits a class, or must mean another node of that name."""

from typing import Any

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.errors import LocatedError
from bt_mission.engine.node import Node
from bt_mission.engine.ports import Port
from bt_mission.engine.store import EMPTY
from bt_mission.loading.hints import misspelling
from bt_mission.nodes.registry import BTCPP_NODES, FORMAT_3_NODES
from bt_mission.parsing.description import FORMAT_3, Element
from bt_mission.parsing.format3 import NEW_IN_FORMAT_4
from bt_mission.parsing.problems import quoted


def names_a_port(attribute: str) -> bool:
    """The others are scripts, or an editor's own."""
    return not (attribute.startswith("_") or ":" in attribute or "." in attribute)


def is_reserved(element: Element) -> bool:
    """Whether BehaviorTree.CPP has that name, in the file's format, so that no project can."""
    if element.type in NEW_IN_FORMAT_4:
        return not element.may_be_format_3
    is_format_3 = element.dialect == FORMAT_3
    return element.type in BTCPP_NODES or (is_format_3 and element.type in FORMAT_3_NODES)


def refusal(port: Port[Any], given: Any, scratch: Blackboard) -> str:
    """Why the port does not take this; empty if it does."""
    try:
        port.bind(given, scratch)
    # A plugin's own type may raise anything at a text that it did not expect.
    except Exception as error:
        return error.message if isinstance(error, LocatedError) else str(error) or repr(error)
    return ""


def is_unfilled(port: Port[Any], scratch: Blackboard) -> bool:
    """Whether empty text is no value for this input."""
    return port.direction != "output" and bool(refusal(port, "", scratch))


def unknown_ports(element: Element, cls: type[Node]) -> list[str]:
    return [name for name in element.attributes if name not in cls.bt_ports and names_a_port(name)]


def bad_literals(element: Element, cls: type[Node], scratch: Blackboard) -> dict[str, str]:
    """The ports that refuse what they are given, each with the cause."""
    causes = {
        name: refusal(port, element.attributes[name], scratch)
        for name, port in cls.bt_ports.items()
        if element.attributes.get(name, "") != ""
        # In format 3 a bare word names an output's key.
        and not (port.direction == "output" and element.dialect == FORMAT_3)
    }
    return {name: cause for name, cause in causes.items() if cause}


def takes_its_children(element: Element, cls: type[Node]) -> bool:
    count, (least, most) = len(element.children), cls.bt_child_range
    return count >= least and (most is None or count <= most)


def is_a_namesake(element: Element, cls: type[Node]) -> bool:
    """Whether a node that gives way cannot be meant, so that this is a project's own."""
    return cls.bt_gives_way and bool(difference(element, cls))


def difference(element: Element, cls: type[Node]) -> str:
    """What shows that the element means another node than this shipped one; empty if nothing.

    A slip, such as a misspelt port, shows nothing, unless the node gives way.
    """
    is_of_its_kind = element.kind in ("", cls.bt_kind)
    if (cls.bt_child_range == (0, 0)) == bool(element.children):
        return "that takes no children" if element.children else "that needs a child"
    if not is_of_its_kind and (cls.bt_gives_way or not takes_its_children(element, cls)):
        return f"that is no {element.kind}"
    unknown, missing = unknown_ports(element, cls), _missing_ports(element, cls)
    if not cls.bt_gives_way:
        unused = cls.bt_ports.keys() - element.attributes.keys()
        if any(misspelling(name, unused) for name in unknown):
            return ""
        if not missing and _is_a_later_release(element, cls):
            return ""
    if unknown:
        return f"that has no port {quoted(unknown[0])}"
    if missing and (cls.bt_gives_way or not getattr(cls, "bt_needs_ros", False)):
        return f"that needs the port '{missing[0]}'"
    refused = bad_literals(element, cls, Blackboard()) if cls.bt_gives_way else {}
    return next((f"in its port '{name}', {cause}" for name, cause in refused.items()), "")


def _missing_ports(element: Element, cls: type[Node]) -> list[str]:
    given = {*element.attributes, *element.spare}
    ports = (port for port in cls.bt_ports.values() if port.direction != "output")
    return [port.name for port in ports if port.default is EMPTY and port.name not in given]


def _is_a_later_release(element: Element, cls: type[Node]) -> bool:
    """A parent that only gained a port keeps its rule, which is better than a guess."""
    shares_a_port = not cls.bt_ports.keys().isdisjoint(element.attributes)
    return cls.bt_kind == "Control" or (cls.bt_kind == "Decorator" and shares_a_port)
