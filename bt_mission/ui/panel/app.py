"""The panel in a window of its own."""

from __future__ import annotations

import signal
from collections.abc import Sequence
from pathlib import Path

from bt_mission.history.recording import Recording
from bt_mission.ui.panel.display import start_qt
from bt_mission.ui.panel.qt import QApplication, QByteArray, QSettings, QTimer
from bt_mission.ui.panel.replay import ReplayPanel
from bt_mission.ui.panel.viewer import Viewer

_INTERRUPTED = 130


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
    QTimer(panel, timeout=lambda: received and application.exit(_INTERRUPTED)).start(100)
    code = int(application.exec())

    settings.setValue("geometry", panel.saveGeometry())
    settings.setValue("panel", panel.saved())
    settings.sync()
    return code
