"""Leaves made from functions, bound methods and coroutine functions."""

import collections.abc
import inspect
import sys
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import Any, ClassVar, get_args, get_origin

from py_trees import common
from py_trees.behaviour import Behaviour

from bt_mission.engine.coroutines import AsyncAction
from bt_mission.engine.errors import TreeError
from bt_mission.engine.node import Node
from bt_mission.engine.ports import Input, Output, Port
from bt_mission.engine.status import FAILURE, SUCCESS, Status, status_of
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.tree import Tree

_SEQUENCES = (list, collections.abc.Sequence, collections.abc.Iterable)


class _OptionalInput(Input[Any]):
    """A parameter whose default is None, which is also what it gets from a key without a value."""

    def _converted(self, entry: Entry) -> Any:
        # A value that a restart has lost is not the same as none.
        return None if entry.value is EMPTY and not entry.lost else super()._converted(entry)


class _Call(Node):
    """A leaf that calls a function, and takes its status and outputs from the result."""

    bt_wraps_users_code = True
    bt_is_step = True
    bt_outputs: ClassVar[Sequence[Output[Any]]]

    def bt_call(self) -> Any:
        """Call the function with the values of its ports. Each class has its own."""

    def bt_result(self, returned: Any) -> Status:
        if type(returned) is Status:
            return returned
        if type(returned) is common.Status:
            return status_of(returned)
        outputs = self.bt_outputs
        if len(outputs) == 1:
            self.bt_entries[outputs[0]].write(returned)
            return SUCCESS
        if outputs:
            if not isinstance(returned, (tuple, list)) or len(returned) != len(outputs):
                raise TypeError(f"returned {returned!r}, not {len(outputs)} values")
            for port, value in zip(outputs, returned, strict=True):
                self.bt_entries[port].write(value)
            return SUCCESS
        if returned is None:
            return FAILURE if self.bt_kind == "Condition" else SUCCESS
        if returned is False:
            return FAILURE
        if isinstance(returned, Behaviour):
            raise TypeError("returned a py_trees behaviour; register it with behaviour=True")
        if inspect.iscoroutine(returned):
            returned.close()
            raise TypeError("returned a coroutine; register the `async def` function itself")
        return status_of(returned)


class FunctionLeaf(_Call):
    """Calls its function on every tick."""

    def bt_tick(self) -> Status:
        try:
            returned = self.bt_call()
            if returned is SUCCESS or (returned is True and not self.bt_outputs):
                status: Status = SUCCESS
            else:
                status = self.bt_result(returned)
        except Exception as error:
            status = self.bt_raised(error)
        if status is self.bt_steady:
            self.bt_state = status
            return status
        return self.bt_settle(status)


class CoroutineLeaf(_Call, AsyncAction):
    """Runs its coroutine function to the end, over as many ticks as that takes."""

    async def run(self) -> Status:
        return self.bt_result(await self.bt_call())


def function_class(name: str, function: Callable[..., Any], outputs: Sequence[str]) -> type[Node]:
    """A node class whose inputs are the function's parameters, and whose outputs its result."""
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TreeError(f"'{name}' is a generator, which cannot be a leaf; use `async def`")
    arguments = dict(_arguments(name, function))
    returns = return_type(function)
    kinds = get_args(returns) if len(outputs) > 1 else (returns,)
    kinds = kinds if len(kinds) == len(outputs) else (object,) * len(outputs)
    written = [
        Output(port_type(kind), alias=output) for output, kind in zip(outputs, kinds, strict=True)
    ]
    ports = [*filter(None, arguments.values()), *written]
    if len({port.name for port in ports}) < len(ports):
        raise TreeError(f"'{name}' has two ports of the same name")
    members = {
        "__doc__": getattr(function, "func", function).__doc__,
        "bt_call": _method_calling(function, arguments),
        "bt_outputs": written,
        **{f"port_{key}": port for key, port in arguments.items() if port is not None},
        **{f"output_{number}": port for number, port in enumerate(written)},
    }
    if any(map(inspect.iscoroutinefunction, (function, type(function).__call__))):
        return type(name, (CoroutineLeaf,), members)
    action: Any = type(name, (FunctionLeaf,), members)
    if outputs:
        return typing.cast(type[Node], action)
    # Where a file uses the function as a condition, None is false.
    condition = type(name, (action,), {"bt_kind": "Condition", "__doc__": action.__doc__})
    action.bt_as_condition = condition
    return condition if returns is bool else typing.cast(type[Node], action)


def _method_calling(
    function: Callable[..., Any], arguments: Mapping[str, Port[Any] | None]
) -> object:
    """The cheapest way to call the function that its signature allows. No port means the tree."""
    if not arguments:
        return staticmethod(function)
    read = attrgetter(*("tree" if p is None else f"port_{key}" for key, p in arguments.items()))
    parameters = list(_signature(function).parameters.values())[: len(arguments)]
    # A decorator's wrapper may show a signature that it honours only by keyword.
    in_order = not hasattr(function, "__wrapped__") and list(arguments) == [
        each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD
    ]
    if len(arguments) == 1:
        (name,) = arguments
        if in_order:
            return lambda node: function(read(node))
        return lambda node: function(**{name: read(node)})
    if in_order:
        return lambda node: function(*read(node))
    return lambda node: function(**dict(zip(arguments, read(node), strict=True)))


def return_type(function: Callable[..., Any]) -> Any:
    """The type that a function says it returns."""
    return _evaluated(_signature(function).return_annotation, function)


def port_type(annotation: Any) -> Any:
    """The type to which a port converts, for a value that is annotated so."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is typing.Annotated:
        return port_type(arguments[0])
    if origin in (typing.Union, types.UnionType):
        choices = [each for each in arguments if each is not type(None)]
        if set(choices) == {int, float}:
            return float
        return port_type(choices[0]) if len(choices) == 1 else object
    if origin is typing.Literal:
        return type(arguments[0])
    if origin in _SEQUENCES and arguments:
        return types.GenericAlias(list, port_type(arguments[0]))
    kind = origin or annotation
    is_plain = isinstance(kind, type) and not getattr(kind, "_is_protocol", False)
    return kind if is_plain and kind not in (Any, inspect.Parameter.empty, Status) else object


def _arguments(name: str, function: Callable[..., Any]) -> list[tuple[str, Port[Any] | None]]:
    found: list[tuple[str, Port[Any] | None]] = []
    for parameter in _signature(function).parameters.values():
        default = EMPTY if parameter.default is parameter.empty else parameter.default
        annotation = _evaluated(parameter.annotation, function)
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if parameter.kind is parameter.POSITIONAL_ONLY:
            if default is EMPTY:
                raise TreeError(f"'{name}' has the positional-only parameter '{parameter.name}'")
        elif isinstance(default, Input):
            port = _input_class(default.default)(
                default.type,
                default=default.default,
                alias=default.name or parameter.name,
                description=default.description,
            )
            found.append((parameter.name, port))
        elif isinstance(default, Port):
            raise TreeError(f"'{name}': a function returns its outputs; name them with outputs=")
        elif annotation is Tree:
            found.append((parameter.name, None))
        elif default is EMPTY or is_port_name(parameter.name):
            if annotation is parameter.empty and type(default) in (bool, int, float, str):
                annotation = type(default)
            port = _input_class(default)(
                port_type(annotation), default=default, alias=parameter.name
            )
            found.append((parameter.name, port))
    return found


def _input_class(default: Any) -> type[Input[Any]]:
    return _OptionalInput if default is None else Input


def is_port_name(name: str) -> bool:
    """Whether a tree file can give a port of this name."""
    return name not in ("name", "ID") and name[:1].isalpha()


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    try:
        return inspect.signature(function)
    except ValueError:
        # Some built-in functions have none.
        return inspect.Signature()


def _evaluated(annotation: Any, function: Callable[..., Any]) -> Any:
    """Resolve one annotation alone, so that a name imported only for typing spoils no other."""
    if not isinstance(annotation, str):
        return annotation
    inner = inspect.unwrap(getattr(function, "func", function))
    module = sys.modules.get(getattr(inner, "__module__", ""))
    names = getattr(inner, "__globals__", None) or getattr(module, "__dict__", {})
    holder = types.SimpleNamespace(__annotations__={"value": annotation})
    try:
        return typing.get_type_hints(holder, names)["value"]
    except (NameError, AttributeError, SyntaxError, TypeError):
        return object
