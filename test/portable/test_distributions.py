"""What each ROS distribution gets: from PyPI through `./run`, and from rosdep."""

import os
import re
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from catkin_pkg.package import parse_package

from bt_mission.cli.launch_arguments import require_rqt
from bt_mission.engine.errors import InputError
from bt_mission.portable.environment import Environment
from bt_mission.portable.gazebo import why_gazebo_cannot_be_had
from support.processes import CHECKOUT

pytestmark = pytest.mark.dds
DISTRIBUTIONS = ("humble", "jazzy", "kilted")
QT = {"python_qt_binding", "rqt_gui", "rqt_gui_py"}
GAZEBO = {"ros_gz_bridge", "ros_gz_sim"}
# Qt and Gazebo, and the packages that are known to depend on them.
GRAPHICAL = re.compile(
    r"(?<!m)qt|pyside|gz|gazebo|ignition|rviz|viewer|py_trees_js|tutorials|desktop|simulation"
    r"|^navigation2$|bringup|nav2_(?!msgs$)|^ros2_control"
)


def rosdep_keys(**variables):
    """Conditions are evaluated by the library that rosdep uses."""
    package = parse_package(str(CHECKOUT / "package.xml"))
    package.evaluate_conditions(variables)
    kinds = ("build", "buildtool", "build_export", "buildtool_export", "exec", "test", "doc")
    keys = (key for kind in kinds for key in getattr(package, f"{kind}_depends"))
    return {key.name for key in keys if key.evaluated_condition}


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_rosdep_brings_qt_and_gazebo_only_on_request(distribution):
    headless = rosdep_keys(ROS_DISTRO=distribution)
    assert "rclpy" in headless
    assert not list(filter(GRAPHICAL.search, headless))
    assert rosdep_keys(ROS_DISTRO=distribution, BT_MISSION_GUI="1") - headless == QT
    with_gazebo = rosdep_keys(ROS_DISTRO=distribution, BT_MISSION_GAZEBO="1")
    assert with_gazebo - headless == (set() if distribution == "humble" else GAZEBO)


def test_a_missing_rqt_is_named_with_its_packages(monkeypatch):
    monkeypatch.setitem(sys.modules, "rqt_gui_py", None)
    with pytest.raises(InputError, match=r"apt install .*-rqt-gui-py"):
        require_rqt()


def test_a_missing_qt_is_named_with_its_packages(spawn):
    hidden = ["PyQt5", "PyQt6", "PySide2", "PySide6"]
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({hidden}))\n"
        "from bt_mission.cli.main import main; sys.exit(main(['gui']))"
    )
    gui = spawn(sys.executable, "-c", program)
    assert gui.wait() == 2
    assert "apt install ros-$ROS_DISTRO-python-qt-binding" in gui.stderr


@pytest.mark.parametrize(
    ("distribution", "program", "cause", "package"),
    [
        ("humble", "ign", "is Gazebo Fortress", "ros-humble-ros-gzharmonic"),
        ("humble", "gz", "is too old", "ros-humble-ros-gzharmonic"),
        ("humble", "other", "was not found", "ros-humble-ros-gzharmonic"),
        ("jazzy", "other", "was not found", "ros-$ROS_DISTRO-ros-gz"),
    ],
)
def test_each_distribution_is_told_its_gazebo(
    monkeypatch, tmp_path, distribution, program, cause, package
):
    (tmp_path / program).write_text("#!/bin/sh\necho 6.16.0\n")
    (tmp_path / program).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("ROS_DISTRO", distribution)
    message = why_gazebo_cannot_be_had()
    assert cause in message and package in message


@pytest.mark.parametrize(("asked", "folder"), [("kilted", ".venv"), ("jazzy", ".venv-pypi-jazzy")])
def test_each_pypi_build_has_an_environment_of_its_own(monkeypatch, tmp_path, asked, folder):
    monkeypatch.delenv("AMENT_PREFIX_PATH", raising=False)
    monkeypatch.setenv("BT_MISSION_DISTRO", asked)
    assert Environment.of(tmp_path).prefix == tmp_path / folder


def test_these_tests_run_on_the_distribution_that_was_asked_for():
    if Path(sys.prefix).parent != CHECKOUT or Environment.of(CHECKOUT).on_sourced_ros:
        pytest.skip("ROS did not come from PyPI through ./run")
    major = {"jazzy": "7.", "kilted": "9."}[os.environ.get("BT_MISSION_DISTRO") or "kilted"]
    assert version("ros-rclpy").startswith(major)


def pinned(path):
    return dict(re.findall(r"^([\w.-]+)==(\S+)", path.read_text(), re.MULTILINE))


def test_jazzys_pins_agree_with_the_groups_that_both_builds_share():
    requirements = CHECKOUT / "requirements"
    shared = pinned(requirements / "runtime.txt") | pinned(requirements / "test.txt")
    jazzy = pinned(requirements / "jazzy/ros.txt") | pinned(requirements / "jazzy/ros-test.txt")
    both = shared.keys() & jazzy.keys()
    assert both and not {name for name in both if shared[name] != jazzy[name]}
