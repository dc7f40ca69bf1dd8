import sys
import traceback
from importlib.util import find_spec

import pytest

from support.missions import robot
from support.operating import tree_text
from support.serving import serving

__all__ = ["robot", "serving"]

if not any(map(find_spec, ("PyQt5", "PyQt6", "PySide6", "python_qt_binding"))):
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture(scope="session")
def application():
    from bt_mission.ui.panel.qt import QApplication

    return QApplication.instance() or QApplication(["test"])


@pytest.fixture
def show(application, monkeypatch):
    """Open a panel. An exception inside Qt's loop, which would end a real one, fails the test."""
    from bt_mission.ui.panel.qt import QEvent

    errors, panels = [], []
    monkeypatch.setattr(sys, "excepthook", lambda *e: errors.extend(traceback.format_exception(*e)))

    def opened(panel):
        panels.append(panel)
        panel.resize(1400, 820)
        panel.show()
        panel.activateWindow()
        application.processEvents()
        return panel

    yield opened
    for panel in panels:
        panel.deleteLater()
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not errors, "".join(errors)


@pytest.fixture
def open_panel(show, ros_domain, monkeypatch):
    from rclpy.context import Context

    from bt_mission.ui.panel.live import LivePanel

    # So that a stalled machine does not pass for a silent robot.
    monkeypatch.setattr("bt_mission.client.robot.SILENCE_SECONDS", 600)
    context, panels = Context(), []
    context.init(args=[], domain_id=ros_domain)

    def opened(namespace=None):
        panels.append(show(LivePanel(context, namespace)))
        return panels[-1]

    yield opened
    for panel in panels:
        panel.shut_down()
    context.shutdown()


@pytest.fixture
def panel(open_panel):
    return open_panel()


@pytest.fixture
def write_tree(tmp_path):
    return lambda body, extra="": (tmp_path / "tree.xml").write_text(tree_text(body, extra))


@pytest.fixture
def start_node(spawn, tmp_path):
    """Start the mission node on the tree that was written, with parameters."""

    def start(*arguments, **parameters):
        given = {"tree": "tree.xml", **parameters}
        words = [word for name in given for word in ("-p", f"{name}:={given[name]}")]
        return spawn("bt-mission", "node", *arguments, "--ros-args", *words, cwd=tmp_path)

    return start
