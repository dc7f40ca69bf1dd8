"""What users register: their plugins, and the node class of each leaf that they give."""

import functools
import importlib
import importlib.util
import inspect
import os
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from py_trees.behaviour import Behaviour

from bt_mission.engine.composites import Composite
from bt_mission.engine.coroutines import AsyncAction
from bt_mission.engine.errors import InputError, LocatedError, Source, TreeError
from bt_mission.engine.leaves import Action, Condition
from bt_mission.engine.node import Node
from bt_mission.engine.origins import ENGINE_CLASSES
from bt_mission.engine.ports import Port
from bt_mission.engine.robot import MOTIONS
from bt_mission.loading.function_leaves import function_class, is_port_name, return_type
from bt_mission.loading.py_trees_leaves import behaviour_class

_HOOKS = ((AsyncAction, "run"), (Action, "on_start"), (Condition, "check"), (Composite, "on_tick"))
_MEMBERS = frozenset([*dir(Node()), "tree", "blackboard"])


def node_class(
    name: str, leaf: Any, outputs: Sequence[str], behaviour: bool, **declared: str
) -> type[Node]:
    """The node class for whatever a user registers. Raises TreeError if there can be none.

    `declared` has its `motion`, and what it `takes` or `releases`.
    """
    made: Any = leaf.func if isinstance(leaf, functools.partial) else leaf
    is_class = isinstance(made, type) and issubclass(made, Behaviour)
    if isinstance(leaf, Node):
        raise TreeError(f"'{name}': register the class {type(leaf).__name__}, not an instance")
    is_other_class = isinstance(made, type) and not is_class
    if is_other_class or not (callable(leaf) or isinstance(leaf, Behaviour)):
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
    if members := {f"bt_{key}": value for key, value in declared.items() if value}:
        cls = _with_members(cls, members)
    _check_declarations(name, cls)
    return cls


def _with_members(cls: type[Node], members: dict[str, Any]) -> type[Node]:
    """A subclass, since one class may be registered under several names."""
    members = {"__doc__": cls.__doc__, **members}
    subclass: Any = type(cls.__name__, (cls,), members)
    if condition := getattr(cls, "bt_as_condition", None):
        subclass.bt_as_condition = type(cls.__name__, (condition,), members)
    return cast(type[Node], subclass)


def _check_declarations(name: str, cls: type[Node]) -> None:
    if cls.bt_motion and cls.bt_motion not in MOTIONS:
        problem = f"is {cls.bt_motion!r}, but must be one of: {', '.join(MOTIONS)}"
        raise TreeError(f"the motion of '{name}' {problem}")
    for verb, holder in (("takes", cls.bt_takes), ("releases", cls.bt_releases)):
        if not isinstance(holder, str):
            raise TreeError(f"'{name}' must name the holder: {verb}=\"lift\", not {holder!r}")
    if cls.bt_takes and cls.bt_releases:
        raise TreeError(f"'{name}' cannot both take a load and release one")
    if issubclass(cls, Composite) and (cls.bt_motion or cls.bt_takes or cls.bt_releases):
        raise TreeError(f"'{name}' has children, but only a leaf can move the robot or a load")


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
    args, keywords = ((), {}) if leaf is cls else (leaf.args, leaf.keywords)
    signature = inspect.signature(cls.__init__)
    takes_name = len(signature.parameters) > 1
    try:
        signature.bind(None, *([name] if takes_name else []), *args, **keywords)
    except TypeError as error:
        fix = f"Give the arguments after the name with functools.partial({cls.__name__}, ...)"
        raise TreeError(f"'{name}' cannot be made from a name alone: {error}. {fix}") from None
    if takes_name and not isinstance(leaf, functools.partial):
        return cls
    original: Callable[..., None] = cls.__init__

    def initialise(self: Node, name: str = "") -> None:
        if takes_name:
            original(self, name, *args, **keywords)
        else:
            original(self, *args, **keywords)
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


_PACKAGE = str(Path(__file__).parent.parent) + os.sep


def find_register(plugin: str) -> Callable[[Any], object]:
    """The `register` function of a module, given by its name or as a .py file."""
    with blamed_on(plugin):
        is_file = plugin.endswith(".py") or os.sep in plugin
        path = Path(os.path.expanduser(plugin))
        return register_of(_import_file(path) if is_file else _import_module(plugin))


def register_of(loaded: object) -> Callable[[Any], object]:
    """The `register` function of a module, or what an entry point names."""
    register: object = (
        getattr(loaded, "register", None) if isinstance(loaded, ModuleType) else loaded
    )
    if not callable(register):
        raise InputError("it has no function register(factory)")
    return register


def identity_of(register: Callable[[Any], object]) -> object:
    """What stays the same whether a plugin is imported by its name or as a file."""
    if not inspect.isfunction(register):
        return register
    return os.path.realpath(register.__code__.co_filename), register.__qualname__


@contextmanager
def blamed_on(plugin: str) -> Iterator[None]:
    """Turn whatever a plugin raises into an InputError with the cause and the line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        source = _line_in_users_code(error)
        if isinstance(error, LocatedError):
            cause = str(error)
        elif isinstance(error, SyntaxError):
            cause = f"SyntaxError: {error.msg}"
            source = Source(error.filename or plugin, error.lineno or 0)
        raise InputError(f"the plugin '{plugin}' cannot be loaded: {cause}", source) from error


def _line_in_users_code(error: BaseException) -> Source:
    library = os.path.dirname(os.__file__)
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        is_standard = frame.filename.startswith(library) and "-packages" not in frame.filename
        if not is_standard and not frame.filename.startswith((_PACKAGE, "<")):
            return Source(frame.filename, frame.lineno or 0)
    return Source("")


def _import_module(name: str) -> ModuleType:
    # As with `python -m`, the current folder counts; but last, so that it hides nothing.
    with _on_path(os.getcwd()):
        importlib.invalidate_caches()
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError as error:
            if not f"{name}.".startswith(f"{error.name}."):
                raise
            raise InputError(
                "there is no such module, neither installed nor in the current folder. "
                "Source its workspace, cd to the folder that holds it, or give a .py file"
            ) from None


def _import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise InputError("there is no such file")
    path = path.resolve()
    name = f"bt_mission_plugin_{sha256(os.fsencode(path)).hexdigest()[:12]}"
    if name in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise InputError("it is not a .py file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        with _on_path(str(path.parent)):
            spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


@contextmanager
def _on_path(folder: str) -> Iterator[None]:
    is_new = folder not in sys.path
    if is_new:
        sys.path.append(folder)
    try:
        yield
    finally:
        if is_new and folder in sys.path:
            sys.path.remove(folder)
