"""Loads the user's Python modules that register nodes."""

import importlib
import importlib.util
import inspect
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

from bt_mission.engine.errors import InputError, LocatedError, Source

_PACKAGE = str(Path(__file__).parent.parent) + os.sep


def find_register(plugin: str) -> Callable[[Any], object]:
    """The `register` function of a module, given by its name or as a .py file."""
    with blamed_on(plugin):
        is_file = plugin.endswith(".py") or os.sep in plugin
        path = Path(os.path.expanduser(plugin))
        return register_of(_import_file(path) if is_file else _import_module(plugin))


def register_of(loaded: object) -> Callable[[Any], object]:
    register: object = (
        getattr(loaded, "register", None) if isinstance(loaded, ModuleType) else loaded
    )
    if not callable(register):
        raise InputError("it has no function register(factory)")
    return register


def identity(register: Callable[[Any], object]) -> object:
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
