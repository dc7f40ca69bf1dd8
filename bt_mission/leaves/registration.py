"""Turns whatever a user registers into a node class, or says why it cannot be one."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from py_trees.behaviour import Behaviour

from bt_mission.engine.composites import Composite
from bt_mission.engine.coroutines import AsyncAction
from bt_mission.engine.errors import TreeError
from bt_mission.engine.leaves import Action, Condition
from bt_mission.engine.node import Node
from bt_mission.engine.origins import ENGINE_CLASSES
from bt_mission.engine.ports import Port
from bt_mission.leaves.functions import function_class, is_port_name, return_type
from bt_mission.leaves.py_trees_behaviours import behaviour_class

_HOOKS = ((AsyncAction, "run"), (Action, "on_start"), (Condition, "check"), (Composite, "on_tick"))
_MEMBERS = frozenset([*dir(Node()), "tree", "blackboard"])


def node_class(name: str, leaf: Any, outputs: Sequence[str], behaviour: bool) -> type[Node]:
    made: Any = leaf.func if isinstance(leaf, functools.partial) else leaf
    is_class = isinstance(made, type) and issubclass(made, Behaviour)
    if isinstance(leaf, Node):
        raise TreeError(f"'{name}': register the class {type(leaf).__name__}, not an instance")
    if not (callable(leaf) or isinstance(leaf, Behaviour)) or (
        isinstance(made, type) and not is_class
    ):
        classes = "Action, Condition, Control or Decorator"
        kinds = f"a subclass of {classes}, a function, or a py_trees behaviour"
        raise TreeError(f"'{name}' must be {kinds}, not {leaf!r}")
    if is_class and issubclass(made, Node):
        cls = _constructible(name, made, leaf)
    elif behaviour or is_class or isinstance(leaf, Behaviour) or _makes_behaviour(leaf):
        cls = behaviour_class(name, leaf)
    else:
        cls, outputs = function_class(name, leaf, outputs), ()
    if outputs:
        raise TreeError(f"'{name}': outputs= is for functions; a class declares Output ports")
    _check_ports(name, cls)
    return cls


def _makes_behaviour(function: Any) -> bool:
    returns = return_type(function)
    return type(returns) is type(Behaviour) and issubclass(returns, Behaviour)


def _constructible(name: str, cls: type[Node], leaf: Any) -> type[Node]:
    """The class, or a subclass of it that needs only a name to be made."""
    base, hook = next(((b, h) for b, h in _HOOKS if issubclass(cls, b)), (None, ""))
    overrides = [h for h in (hook, "on_start", "bt_tick") if hasattr(base, h)]
    if base and all(getattr(cls, each) is getattr(base, each) for each in overrides):
        raise TreeError(f"'{name}' must define {hook}()")
    if issubclass(cls, Composite):
        _check_fields(name, cls)
    args, keywords = getattr(leaf, "args", ()), getattr(leaf, "keywords", {})
    args, keywords = ((), {}) if leaf is cls else (args, keywords)
    signature = inspect.signature(cls.__init__)
    takes_name = len(signature.parameters) > 1
    try:
        signature.bind(None, *[name][:takes_name], *args, **keywords)
    except TypeError as error:
        fix = f"Give the arguments after the name with functools.partial({cls.__name__}, ...)"
        raise TreeError(f"'{name}' cannot be made from a name alone: {error}. {fix}") from None
    if takes_name and not isinstance(leaf, functools.partial):
        return cls
    original: Callable[..., None] = cls.__init__

    def initialise(self: Node, name: str = "") -> None:
        original(self, *[name][:takes_name], *args, **keywords)
        self.name = name or self.name

    return type(cls.__name__, (cls,), {"__init__": initialise, "__doc__": cls.__doc__})


def _check_fields(name: str, cls: type[Composite]) -> None:
    for fields in (cls.progress_fields, cls.deadline_fields):
        if isinstance(fields, str):
            raise TreeError(f"'{name}' must give its fields as a tuple of names: ({fields!r},)")
        for field in fields:
            if not hasattr(cls, field) or isinstance(getattr(cls, field), Port):
                fix = "give the class a plain attribute of that name, with its first value"
                raise TreeError(f"'{name}' keeps its place in '{field}': {fix}")
            if field in cls.deadline_fields and getattr(cls, field) is not None:
                raise TreeError(f"the deadline '{field}' of '{name}' must start as None")


def _check_ports(name: str, cls: type[Node]) -> None:
    inherited = {
        member
        for base in cls.__mro__
        if base in ENGINE_CLASSES
        for member, value in vars(base).items()
        if not isinstance(value, Port)
    }
    for port in cls.bt_ports.values():
        if not is_port_name(port.name):
            why = "tree files use it for the node itself, or it does not start with a letter"
            fix = 'Rename it, or declare it as Input(..., alias="other")'
            if port.name == "name" and not issubclass(cls, (Action, Condition, Composite)):
                fix += ". If the function makes a py_trees behaviour, give behaviour=True"
            raise TreeError(f"'{name}' cannot have a port named '{port.name}': {why}. {fix}")
        member = port.attribute
        if member in _MEMBERS or member in inherited or member.startswith("bt_"):
            fix = f'{member}_ = {type(port).__name__}(..., alias="{port.name}")'
            raise TreeError(
                f"the port '{member}' of '{name}' collides with an attribute that every "
                f"node has. Give it an alias: {fix}"
            )
