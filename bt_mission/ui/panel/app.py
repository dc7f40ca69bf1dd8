"""The panel in a window of its own, and starting Qt for it."""

from __future__ import annotations

import ctypes
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from bt_mission.engine.errors import InputError
from bt_mission.history.recording import Recording
from bt_mission.ui.panel.qt import (
    QApplication,
    QByteArray,
    QLibraryInfo,
    QSettings,
    QTimer,
    QtMsgType,
    qInstallMessageHandler,
)
from bt_mission.ui.panel.viewer import ReplayPanel, Viewer

_INTERRUPTED = 130
_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
_UNUSABLE_INPUT = 2
# Qt from PyPI does not bring these.
_X11_PACKAGES = (
    "libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 "
    "libxcb-render-util0 libxcb-shape0 libxcb-xinerama0 libxkbcommon-x11-0"
)


def watch(namespace: str | None, ros_args: Sequence[str]) -> int:
    """Show the missions on the ROS graph until the window is closed. Returns the exit code."""
    from rclpy.utilities import get_default_context

    from bt_mission.ros.context import ros_context
    from bt_mission.ui.panel.live import LivePanel

    application = start_qt()
    with ros_context(ros_args):
        panel = LivePanel(get_default_context(), namespace)
        try:
            return _run(application, panel, "gui")
        finally:
            panel.shut_down()


def replay(path: str | Path) -> int:
    """Show a journal until the window is closed. Needs no ROS. Returns the exit code."""
    recording = Recording(path)
    application = start_qt()
    return _run(application, ReplayPanel(recording), "replay")


def _run(application: QApplication, panel: Viewer, name: str) -> int:
    settings = QSettings("bt_mission", name)
    panel.make_room()
    if isinstance(geometry := settings.value("geometry"), QByteArray):
        panel.restoreGeometry(geometry)
    panel.restore(settings.value("panel"))
    panel.show()

    # Python handles a signal only when it runs, which a timer sees to.
    received: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: received.append(number))

    def exit_if_interrupted() -> None:
        if received:
            application.exit(_INTERRUPTED)

    QTimer(panel, timeout=exit_if_interrupted).start(100)
    code = int(application.exec())

    settings.setValue("geometry", panel.saveGeometry())
    settings.setValue("panel", panel.saved())
    settings.sync()
    return code


def start_qt() -> QApplication:
    """Make the application. On its own, Qt aborts the process if it cannot open a window."""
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
