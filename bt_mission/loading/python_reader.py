"""Trees that are put together in Python, as a description."""

from py_trees.behaviour import Behaviour

from bt_mission.engine.errors import TreeError
from bt_mission.engine.node import Node
from bt_mission.leaves.py_trees_behaviours import behaviour_class
from bt_mission.parsing.description import PYTHON, Description, Element


def describe(root: Behaviour) -> Description:
    seen: set[int] = set()
    top = _element(root, seen)
    name = top.name
    description = Description(main=name, trees={name: top})
    pending = [top]
    while pending:
        element = pending.pop()
        assert element.instance is not None
        children = [_element(child, seen) for child in element.instance.children]
        pending += children
        if element.instance.bt_kind != "SubTree":
            element.children = children
        elif len(children) == 1:
            element.calls = f"{element.name}#{len(description.trees)}"
            description.trees[element.calls] = children[0]
        else:
            raise TreeError(f"SubTree '{element.name}' takes exactly 1 child")
    return description


def _element(node: object, seen: set[int]) -> Element:
    if not isinstance(node, Behaviour):
        raise TreeError(f"{node!r} is not a node. Make one from its class, as in Sequence(...)")
    if id(node) in seen or (isinstance(node, Node) and hasattr(node, "tree")):
        raise TreeError(f"the node '{node.name}' is already in a tree. Make one for each place")
    seen.add(id(node))
    if not isinstance(node, Node):
        node = behaviour_class(type(node).__name__, node)(node.name)
    element = Element(node.bt_type, dict(node.bt_attributes), node.bt_source)
    element.name, element.dialect = node.name, PYTHON
    element.instance, element.node_class = node, type(node)
    return element
