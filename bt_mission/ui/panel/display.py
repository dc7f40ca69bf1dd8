"""Starting Qt, which on its own aborts the process wherever it cannot open a window."""

from __future__ import annotations

import ctypes
import os
import sys
from pathlib import Path

from bt_mission.engine.errors import InputError
from bt_mission.ui.panel.qt import (
    QApplication,
    QLibraryInfo,
    QtMsgType,
    qInstallMessageHandler,
)

_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
_UNUSABLE_INPUT = 2
# Qt from PyPI does not bring these.
_X11_PACKAGES = (
    "libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 "
    "libxcb-render-util0 libxcb-shape0 libxcb-xinerama0 libxkbcommon-x11-0"
)


def start_qt() -> QApplication:
    if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAY_VARIABLES)):
        raise InputError(
            "The panel needs a display, and DISPLAY is not set. In a terminal, use "
            "'bt-mission watch', or 'bt-mission replay' without --gui."
        )
    said: list[str] = []

    def take(kind: QtMsgType, _: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            # No exception can get out through Qt, which aborts once this returns.
            cause = _missing_library() or (said or [message])[0]
            print(f"bt-mission: error: Qt cannot open a window: {cause}", file=sys.stderr)
            os._exit(_UNUSABLE_INPUT)
        said.append(message)

    qInstallMessageHandler(take)
    try:
        return QApplication.instance() or QApplication(["bt-mission"])
    finally:
        qInstallMessageHandler(None)


def _missing_library() -> str:
    plugin = Path(_plugins_folder(), "platforms", "libqxcb.so")
    try:
        if plugin.exists() and os.environ.get("QT_QPA_PLATFORM", "xcb") == "xcb":
            ctypes.CDLL(str(plugin))
    except OSError as error:
        return f"{error}.\nOn Debian and Ubuntu: sudo apt install {_X11_PACKAGES}"
    return ""


def _plugins_folder() -> str:
    if hasattr(QLibraryInfo, "path"):
        return str(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
    return str(QLibraryInfo.location(QLibraryInfo.LibraryLocation.PluginsPath))
