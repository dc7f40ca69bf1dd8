"""`bt-mission new`: the package that it makes, and what it refuses."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from catkin_pkg.package import parse_package

from bt_mission.cli.main import main


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def package(tmp_path):
    assert main(["new", "courier"]) == 0
    return tmp_path / "courier"


def refusal(capsys, name):
    assert main(["new", "--", name]) == 2
    return capsys.readouterr().err


def test_its_own_tests_pass(package, spawn):
    tests = spawn(sys.executable, "-m", "pytest", cwd=package)
    assert tests.wait(200) == 0
    assert "4 passed" in tests.stdout


def test_it_is_a_ros_package_with_its_name_filled_in(package):
    manifest = parse_package(str(package))
    assert (manifest.name, manifest.get_build_type()) == ("courier", "ament_python")
    files = {str(p.relative_to(package)): p.read_text() for p in package.rglob("*") if p.is_file()}
    assert {".gitignore", "resource/courier", "launch/courier.launch.py"} <= set(files)
    assert not [name for name, text in files.items() if "NAME" in name + text]
    for name in (name for name in files if name.endswith(".py")):
        compile(files[name], name, "exec")


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_its_unit(package):
    command = ["systemd-analyze", "verify", package / "systemd" / "courier.service"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert "courier.service" not in result.stderr and result.returncode == 0


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("MyRobot", "Did you mean 'my_robot'?"),
        ("my-robot", "Did you mean 'my_robot'?"),
        ("my__robot_", "Did you mean 'my_robot'?"),
        ("robot\n", "Did you mean 'robot'?"),
        ("2fast", "with a letter first"),
        ("büro", "cannot name a ROS package"),
        ("", "cannot name a ROS package"),
        ("x", "2 to 100"),
        ("x" * 300, "2 to 100"),
        ("..", "cannot name a ROS package"),
        ("src/courier", "cd to where it belongs"),
        ("class", "taken by Python itself"),
        ("json", "taken by Python itself"),
        ("missions", "folder that the package needs"),
        ("setup", "folder that the package needs"),
        ("install", "folder that the package needs"),
        ("bt_mission", "a package that missions need"),
        ("launch_ros", "a package that missions need"),
        ("yaml", "taken by the Python module /"),
    ],
)
def test_a_bad_name_is_refused_with_the_cause(capsys, tmp_path, name, cause):
    assert cause in refusal(capsys, name)
    assert not list(tmp_path.iterdir())


def test_an_existing_package_keeps_its_edits(package, capsys):
    (package / "README.md").write_text("mine")
    assert f"{package} already exists" in refusal(capsys, "courier")
    assert (package / "README.md").read_text() == "mine"


@pytest.mark.parametrize("make", [Path.mkdir, Path.touch, lambda path: path.symlink_to("gone")])
def test_nothing_that_has_the_name_is_touched(capsys, tmp_path, make):
    make(tmp_path / "courier")
    assert "already exists" in refusal(capsys, "courier")
    assert [path.name for path in tmp_path.rglob("*")] == ["courier"]


def test_a_full_disk_leaves_no_half_of_a_package(capsys, tmp_path, monkeypatch):
    def write_text(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_text", write_text)
    assert "cannot be written: No space left on device" in refusal(capsys, "courier")
    assert not list(tmp_path.iterdir())


def test_from_another_folder_the_error_says_where_its_leaves_are_looked_for(package, spawn):
    files = (package / "missions/patrol.xml", "--config", package / "config/robot.yaml")
    check = spawn("bt-mission", "check", *files)
    assert check.wait() == 2
    assert "neither installed nor in the current folder" in check.stderr
