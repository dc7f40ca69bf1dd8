"""The package outside its checkout: from colcon, from a wheel, and with the `ros` extra."""

import ast
import os
import sys
from xml.etree import ElementTree

import pytest

from support.processes import CHECKOUT, outside_environment
from support.workspace import colcon_workspace, copy_sources

_WHERE = "from bt_mission.share import share_path; print(share_path('config/mission.xml'))"


def files_under(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in found if "__pycache__" not in path.parts}


def output_of(process, timeout=120):
    assert process.wait(timeout) == 0
    return process.stdout.strip()


def test_colcon_installs_every_file_and_the_command(spawn, workspace):
    sources = workspace.root / "src" / "bt_mission"
    share = workspace.prefix / "share" / "bt_mission"
    modules = next(workspace.prefix.glob("lib/python3*/*-packages/bt_mission"))
    assert files_under(modules) == files_under(sources / "bt_mission")
    for folder in ("config", "launch"):
        assert files_under(share / folder) == files_under(sources / folder)
    assert (share / "plugin.xml").exists() == (sources / "plugin.xml").exists()

    found = output_of(spawn(*workspace.command(sys.executable, "-c", _WHERE)))
    assert found == str(share / "config" / "mission.xml")
    command = workspace.prefix / "lib" / "bt_mission" / "bt-mission"
    assert output_of(spawn(*workspace.command(command, "--version"))).startswith("bt-mission ")


def test_a_symlink_install_reads_the_sources(spawn, tmp_path):
    workspace = colcon_workspace(tmp_path, "--symlink-install")
    found = output_of(spawn(*workspace.command(sys.executable, "-c", _WHERE)))
    assert found == str(tmp_path / "src" / "bt_mission" / "config" / "mission.xml")


@pytest.mark.timeout(900)
@pytest.mark.skipif(
    not os.environ.get("CI"), reason="it downloads ROS again; set CI=true to run it"
)
def test_pip_with_the_ros_extra_gives_a_working_demo(spawn, tmp_path):
    env = {**outside_environment(), "XDG_CACHE_HOME": tmp_path / "cache"}
    sources = copy_sources(tmp_path / "sources")
    programs = tmp_path / "venv" / "bin"
    output_of(spawn(sys.executable, "-m", "venv", programs.parent, env=env))
    output_of(spawn(programs / "pip", "install", f"{sources}[ros]", env=env), timeout=400)
    sources.rename(tmp_path / "gone")

    demo = spawn(programs / "bt-mission", "demo", env=env, cwd=tmp_path)
    assert demo.wait(400) == 0
    assert "Mission succeeded" in demo.output
    assert demo.stderr.count("generating the action types") == 3

    again = spawn(programs / "bt-mission", "sim", env=env, cwd=tmp_path)
    again.wait_for_line("Simulated robot ready")
    assert "generating" not in again.stderr


def test_the_manifest_declares_whatever_is_imported():
    keys = {key.text for key in ElementTree.parse(CHECKOUT / "package.xml").iter("exec_depend")}
    key_of = {"gz": "ros_gz_sim", "PIL": "python3-pil", "paho": "python3-paho-mqtt"}
    key_of["yarl"] = "python3-aiohttp"  # its type for URLs
    imported = set()
    for path in [*CHECKOUT.glob("bt_mission/**/*.py"), *CHECKOUT.glob("launch/*.py")]:
        for statement in ast.walk(ast.parse(path.read_text())):
            if isinstance(statement, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in statement.names}
            elif isinstance(statement, ast.ImportFrom) and not statement.level:
                imported.add(statement.module.partition(".")[0])
    assert "rclpy" in imported
    undeclared = {
        name
        for name in imported - sys.stdlib_module_names - {"bt_mission"}
        if not keys & {key_of.get(name, name), f"python3-{name.replace('_', '-')}"}
    }
    assert not undeclared
