"""The launch files, included in a user's group, under the real `ros2 launch`."""

import os
import re
from pathlib import Path

import pytest
from rcl_interfaces.srv import GetParameters

from support.operating import tree_text
from support.simulated import sim_client

# The repository's own launch/ folder imports as an empty package.
pytest.importorskip("launch.actions", reason="ROS's launch package is not installed")

# What stands before the group reaches it, and what follows it must not.
SITE = """<launch>
  <set_remap from="before" to="inherited"/>
  <group>
    <push_ros_namespace namespace="site"/>
    <set_remap from="navigate_to_pose" to="drive"/>
    <set_parameter name="use_sim_time" value="true"/>
    <set_parameter name="inputs" value="room=kitchen"/>
    <set_env name="OF_THE_GROUP" value="yes"/>
    <include file="$(find-pkg-share bt_mission)/launch/{file}"/>
  </group>
  <push_ros_namespace namespace="elsewhere"/>
  <set_parameter name="autostart" value="false"/>
  <set_env name="ROS_STATIC_PEERS" value="localhost"/>
</launch>"""
ERRAND = '<Sequence><ApproachObject target="0.6;0;0"/><SaySomething message="{room}"/></Sequence>'


@pytest.fixture
def launch(spawn, workspace, tmp_path, monkeypatch):
    monkeypatch.delenv("BT_MISSION_WATCHDOG", raising=False)

    def start(file, body, *arguments):
        site, tree = tmp_path / "site.launch.xml", tmp_path / "tree.xml"
        site.write_text(SITE.format(file=file))
        tree.write_text(tree_text(body))
        return spawn(*workspace.command("ros2", "launch", site, f"tree:={tree}", *arguments))

    return start


def proc_words(pid, name):
    return os.fsdecode(Path(f"/proc/{pid}/{name}").read_bytes()).split("\0")


@pytest.mark.parametrize(
    ("file", "arguments", "robots"),
    [
        ("mission.launch.py", [], ["site"]),
        ("fleet.launch.py", ["robots:=1"], ["site/robot1"]),
        ("fleet.launch.py", ["robots:=2", "processes:=2"], ["site/robot1", "site/robot2"]),
    ],
)
def test_every_process_is_in_the_group(launch, file, arguments, robots):
    process = launch(file, ERRAND, "speed:=5", "web_port:=0", *arguments)
    process.wait_for_line("Robot says: kitchen", count=len(robots))
    for robot in robots:
        process.wait_for_line(f"[{robot.replace('/', '.')}.mission]: A watchdog guards this node")
        with sim_client(robot) as client:
            assert client.state()["pose"][0] > 0.3
            assert client.node.count_publishers("drive/_action/status") == 1
            assert client.node.count_publishers("navigate_to_pose/_action/status") == 0

    pids = re.findall(r"process started with pid \[(\d+)\]", process.output)
    assert len(pids) == 2 + len(robots)
    for pid in pids:
        command, environment = proc_words(pid, "cmdline"), proc_words(pid, "environ")
        assert any(word.startswith("__ns:=/site") for word in command)
        assert {"before:=inherited", "navigate_to_pose:=drive"} <= set(command)
        assert {"OF_THE_GROUP=yes", "SKIP_DEFAULT_XML_FILE=1"} <= set(environment)
        assert "ROS_STATIC_PEERS=localhost" not in environment
    process.interrupt()
    assert process.wait() == 0


@pytest.mark.parametrize(("argument", "expected"), [("auto", True), ("false", False)])
def test_a_groups_parameter_beats_a_default_but_not_an_argument(launch, argument, expected):
    launch("mission.launch.py", "<AlwaysSuccess/>", "sim:=none", f"use_sim_time:={argument}")
    with sim_client("site") as client:
        service = client.node.create_client(GetParameters, "mission/get_parameters")
        request, replies = GetParameters.Request(names=["use_sim_time"]), []

        def answered():  # a server can be visible before it is able to answer
            replies.append(service.call_async(request))
            return next((reply.result() for reply in replies if reply.done()), None)

        assert client.wait(answered).values[0].bool_value is expected
