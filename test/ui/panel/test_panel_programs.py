"""The panel as `bt-mission gui`, and inside the real rqt."""

import os
import sys
from importlib.util import find_spec
from xml.etree import ElementTree

import pytest
from std_msgs.msg import String

from bt_mission.ui.panel.qt import BINDING
from support.processes import CHECKOUT
from support.scripted import SpinningNode
from support.waiting import wait_until

needs_rqt = pytest.mark.skipif(find_spec("rqt_gui") is None, reason="rqt is not installed")
TREE = '<Wait name="drive" wait_duration="1000"/>'

# rqt's own main(), with an onlooker that presses two buttons and closes the window.
RQT = """
import sys
from rqt_gui.main import Main

class Watched(Main):
    def create_application(self, argv):
        from python_qt_binding.QtCore import QTimer
        self.application = super().create_application(argv)
        self.timer = QTimer(timeout=self.look)
        self.timer.start(50)
        return self.application

    def look(self):
        for panel in self.application.allWidgets():
            if panel.objectName() == "MissionPanel" and panel.isVisible():
                if panel.banner.title == "Running" and panel.scene.has_tree:
                    panel.controls.buttons["pause"].click()
                elif panel.banner.title == "Paused":
                    print("shown:", panel.banner.text, "dark:", panel.dark.isChecked())
                    self.timer.stop()
                    panel.dark.click()
                    panel.window().close()

sys.exit(Watched().main(["rqt", "--standalone", "bt_mission", "--force-discover"]))
"""


@pytest.fixture
def home(tmp_path):
    return {"HOME": tmp_path, "XDG_CONFIG_HOME": tmp_path}


@pytest.fixture
def until_watched(ros_domain):
    """A panel subscribes to the blackboard of the robot that it shows, and of no other."""
    spinning = SpinningNode()
    count = spinning.node.count_subscribers
    # Only a panel that has finished loading looks for other robots.
    spinning.publisher(String, "/another/mission/status")
    yield lambda robot: wait_until(
        lambda: count(f"/{robot}/mission/blackboard") and count("/another/mission/status"),
        what="a panel",
    )
    spinning.close()


def test_gui_opens_on_the_named_robot_and_ends_on_ctrl_c(spawn, home, until_watched):
    gui = spawn("bt-mission", "gui", "robot7", "--ros-args", "-r", "__ns:=/lab", env=home)
    until_watched("lab/robot7")
    gui.interrupt()
    assert gui.wait() == 130
    assert "Traceback" not in gui.output


def test_gui_without_a_display_says_so(spawn):
    hidden = dict.fromkeys(["DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"])
    gui = spawn("bt-mission", "gui", env=hidden)
    assert gui.wait() == 2
    assert "needs a display" in gui.stderr


def test_gui_on_a_platform_that_qt_cannot_start_says_so(spawn):
    gui = spawn("bt-mission", "gui", env={"QT_QPA_PLATFORM": "hologram"})
    assert gui.wait() == 2
    assert "Qt cannot open a window" in gui.stderr
    assert "hologram" in gui.stderr


def binding_after(spawn, prelude, wanted=None):
    program = f"import sys\n{prelude}\nfrom bt_mission.ui.panel import qt\nprint(qt.BINDING)"
    process = spawn(sys.executable, "-c", program, env={"QT_API": wanted})
    assert process.wait() == 0
    return process.stdout.strip()


def test_these_tests_run_on_the_binding_that_was_asked_for():
    wanted = os.environ.get("QT_API", "").lower()
    if wanted not in ("pyqt5", "pyqt6", "pyside6"):
        pytest.skip("QT_API names no binding")
    assert BINDING.lower() == wanted


def test_whichever_binding_is_there_is_taken(spawn):
    others = {"PyQt5", "PyQt6", "PySide6"} - {BINDING}
    hide_others = f"sys.modules.update(dict.fromkeys({others}))"
    assert binding_after(spawn, hide_others, wanted=min(others)) == BINDING


def test_the_binding_that_rqt_has_loaded_wins(spawn):
    if find_spec("python_qt_binding") is None:
        pytest.skip("python_qt_binding is not installed")
    assert binding_after(spawn, "import python_qt_binding", "pyside6") == "python_qt_binding"


def test_the_manifest_leads_to_the_plugins_class():
    export = ElementTree.parse(CHECKOUT / "package.xml").find("export/rqt_gui").get("plugin")
    declared = ElementTree.parse(export.replace("${prefix}", str(CHECKOUT))).find("class")
    module, _, name = declared.get("type").rpartition(".")
    assert f"class {name}(Plugin)" in find_spec(module).loader.get_source(module)


@needs_rqt
def test_rqt_loads_the_plugin_and_keeps_its_settings(
    spawn, workspace, home, write_tree, start_node
):
    write_tree(TREE)
    node = start_node()
    for dark in (False, True):
        rqt = spawn(*workspace.command(sys.executable, "-c", RQT), env=home)
        assert rqt.wait() == 0
        assert f"shown: drive dark: {dark}" in rqt.stdout
        assert "Traceback" not in rqt.output
    node.wait_for_line("Mission paused")


@needs_rqt
def test_the_launch_file_opens_it(spawn, workspace, home, until_watched, write_tree, tmp_path):
    pytest.importorskip("launch.actions", reason="ROS's launch package is not installed")
    write_tree(TREE)
    command = workspace.command("ros2", "launch", "bt_mission", "mission.launch.py")
    arguments = ["rqt:=true", "sim:=none", "namespace:=robot7", f"tree:={tmp_path / 'tree.xml'}"]
    launch = spawn(*command, *arguments, env=home)
    until_watched("robot7")
    launch.interrupt()
    assert launch.wait() == 0
    assert "Traceback" not in launch.output
    assert launch.output.count("process has finished cleanly") == 2
