"""A simulation stays on its machine, whatever either machine's DDS is told."""

import json
import os
import sys

import pytest

from bt_mission.sim import discovery
from bt_mission.sim.discovery import keep_discovery_local
from support.hosts import ADDRESSES, OVER_THE_LINK, hosts, on
from support.operating import tree_text
from support.simulated import READY

__all__ = ["hosts"]

PROFILES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")

PROFILE_WITH_PEER = """<dds xmlns="http://www.eprosima.com"><profiles>
<participant profile_name="site" is_default_profile="true"><rtps><builtin><initialPeersList>
<locator><udpv4><address>{}</address></udpv4></locator>
</initialPeersList></builtin></rtps></participant></profiles></dds>"""

# Prints each node and topic that it discovers.
LOOKOUT = """
import sys, time, rclpy
rclpy.init()
node, seen = rclpy.create_node(sys.argv[1]), set()
while True:
    now = {*node.get_node_names(), *dict(node.get_topic_names_and_types())}
    for name in now - seen:
        print("sees", name)
    seen |= now
    time.sleep(0.1)
"""


@pytest.fixture
def site(hosts, spawn, tmp_path):
    """Starts a program on a laptop whose every setting leads to a robot, which names it in turn."""
    laptop, robot = hosts
    profile = PROFILE_WITH_PEER.format(ADDRESSES[1])
    # The last two are found in the working directory.
    for name in ("site.xml", "DEFAULT_FASTDDS_PROFILES.xml", "DEFAULT_FASTRTPS_PROFILES.xml"):
        (tmp_path / name).write_text(profile)
    to_robot = {
        **OVER_THE_LINK,
        **dict.fromkeys(PROFILES, tmp_path / "site.xml"),
        "ROS_STATIC_PEERS": ADDRESSES[1],
    }
    to_laptop = {**OVER_THE_LINK, "ROS_STATIC_PEERS": ADDRESSES[0]}
    lookout = spawn(*on(robot), sys.executable, "-c", LOOKOUT, "robot", env=to_laptop)

    def start(*arguments, **env):
        return spawn(*on(laptop), sys.executable, *arguments, cwd=tmp_path, env=to_robot | env)

    return start, lookout


def assert_saw_only_a_later_node(start, lookout):
    """A node that is not confined shows that the link works, and that discovery had its time."""
    start("-c", LOOKOUT, "later")
    lookout.wait_for_line("sees later")
    seen = {line.removeprefix("sees ") for line in lookout.stdout.splitlines()}
    assert seen <= {"robot", "later", "/rosout", "/parameter_events"}


def test_no_other_machine_sees_the_simulator_and_its_own_machine_does(site, tmp_path):
    start, lookout = site
    servers = {"ROS_DISCOVERY_SERVER": f"{ADDRESSES[1]}:11811"}
    (tmp_path / "servers.json").write_text(json.dumps(servers))
    file = tmp_path / "servers.json"
    sim = start("-m", "bt_mission", "sim", **servers, FASTDDS_ENVIRONMENT_FILE=file)
    sim.wait_for_line(READY)
    assert "ignores ROS_STATIC_PEERS, ROS_DISCOVERY_SERVER" in sim.stderr
    defaults = {**dict.fromkeys((*PROFILES, "ROS_STATIC_PEERS")), "SKIP_DEFAULT_XML_FILE": "1"}
    start("-c", LOOKOUT, "later", **defaults).wait_for_line("sees /clock")
    assert_saw_only_a_later_node(start, lookout)


def test_no_other_machine_sees_the_demos_mission(site, tmp_path):
    start, lookout = site
    (tmp_path / "wait.xml").write_text(tree_text('<Sleep msec="10000000"/>'))
    start("-m", "bt_mission", "demo", "wait.xml").wait_for_line("RUNNING")
    assert_saw_only_a_later_node(start, lookout)


@pytest.mark.parametrize("command", [["sim"], ["demo"], ["demo", "--web", "0"]])
def test_a_middleware_that_cannot_be_confined_is_refused(spawn, command):
    process = spawn("bt-mission", *command, env={"RMW_IMPLEMENTATION": "rmw_zenoh_cpp"})
    assert process.wait() == 2
    assert "with rmw_zenoh_cpp" in process.stderr
    assert "export RMW_IMPLEMENTATION=rmw_fastrtps_cpp" in process.stderr


@pytest.fixture
def cyclone(monkeypatch, tmp_path):
    (tmp_path / "route").write_text("Iface\tDestination\nwire\t00004D0A\n")
    monkeypatch.setattr(discovery, "_ROUTES", tmp_path / "route")
    variables = {"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp", "CYCLONEDDS_URI": "file:///site.xml"}
    monkeypatch.setattr(os, "environ", variables)
    return variables


def test_cyclone_dds_announces_only_the_loopback_address(cyclone, capsys):
    keep_discovery_local()
    assert "<ExternalNetworkAddress>127.0.0.1<" in cyclone["CYCLONEDDS_URI"]
    assert "site.xml" not in cyclone["CYCLONEDDS_URI"]
    assert cyclone["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    # As the simulator does under a launch or a demo.
    keep_discovery_local()
    assert capsys.readouterr().err.count("ignores CYCLONEDDS_URI") == 1


def test_cyclone_dds_gets_no_external_address_without_a_network(cyclone, tmp_path):
    (tmp_path / "route").write_text("Iface\tDestination\n")
    keep_discovery_local()
    assert "CYCLONEDDS_URI" not in cyclone


def test_humble_gets_its_own_switch(cyclone):
    cyclone["ROS_DISTRO"] = "humble"
    keep_discovery_local()
    assert cyclone["ROS_LOCALHOST_ONLY"] == "1" and "CYCLONEDDS_URI" not in cyclone
