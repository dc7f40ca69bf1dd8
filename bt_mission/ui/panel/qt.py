"""The classes of QtCore, QtGui and QtWidgets, from whichever binding suits this process.

Import Qt from here only, and write enums with their scope, as in `Qt.Key.Key_Up`. That is the
form which Qt 5 and Qt 6 share.
"""

import os
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

from bt_mission.engine.errors import InputError

_BINDINGS = ("PyQt5", "PyQt6", "PySide6")
_RQT_BINDING = "python_qt_binding"


def _candidates() -> list[str]:
    """Two bindings cannot share a process, so one that is loaded wins, and rqt's above all."""
    loaded = [name for name in (_RQT_BINDING, *_BINDINGS) if f"{name}.QtCore" in sys.modules]
    wanted = os.environ.get("QT_API", "").lower()
    return loaded[:1] or [*sorted(_BINDINGS, key=lambda name: name.lower() != wanted), _RQT_BINDING]


def _load() -> tuple[str, list[ModuleType]]:
    for name in _candidates():
        try:
            return name, [import_module(f"{name}.Qt{part}") for part in ("Core", "Gui", "Widgets")]
        except ModuleNotFoundError:
            continue
        except ImportError as error:
            if name != _RQT_BINDING:  # which raises this when it finds no Qt either
                raise InputError(f"{name} is installed, but cannot be loaded: {error}") from error
    raise ModuleNotFoundError("No Qt binding is installed.", name=_RQT_BINDING)


BINDING, _modules = _load()
Signal: Any = getattr(_modules[0], "pyqtSignal", None) or _modules[0].Signal


def __getattr__(name: str) -> Any:
    """Searches all three modules, since Qt 6 moved some classes between them."""
    for module in _modules:
        if name.lower().startswith("q") and hasattr(module, name):
            return getattr(module, name)
    raise AttributeError(f"{BINDING} has no {name}")


def position_of(event: Any) -> Any:
    """Give the QPointF of a mouse event, in its widget."""
    return event.position() if hasattr(event, "position") else event.localPos()


def text_flags(*flags: Any) -> int:
    """Combine alignments and text flags for `drawText`. Qt 6 gives them different types."""
    return sum(int(getattr(flag, "value", flag)) for flag in flags)
