"""Missions on the robot in Gazebo, judged by Gazebo's own poses."""

import math
import time

import pytest
from action_msgs.msg import GoalStatus

from bt_mission.sim.body import CUBE_SIZE
from bt_mission.sim.gazebo.rooms import lay_out
from bt_mission.sim.world_file import load_worlds
from support.gazebo import GazeboTools
from support.maps import office, write_map
from support.simulated import mission_command, sim_client

pytestmark = pytest.mark.timeout(600)


def tree_file(folder, body):
    path = folder / "tree.xml"
    path.write_text(f'<root BTCPP_format="4"><BehaviorTree ID="Main">{body}</BehaviorTree></root>')
    return path


def test_two_robots_finish_the_default_mission_on_seeded_layouts(start, spawn):
    _, tools = start("--robots", "2", "--seed", "1", "--speed", "10")
    names = ["robot1", "robot2"]
    missions = [spawn(*mission_command(namespace=name)) for name in names]
    assert [mission.wait(timeout=400) for mission in missions] == [0, 0]
    for name, room in zip(names, lay_out(load_worlds(2, seed=1), names), strict=True):
        assert tools.undelivered(room) == {}
        with sim_client(name) as client:
            state = client.state()
        assert (state["delivered"], state["recharges"], state["wall_contacts"]) == (3, 1, 0)


def test_the_demo(spawn, gazebo):
    demo = spawn("bt-mission", "demo", "--gazebo")
    assert demo.wait(timeout=400) == 0
    assert "GZ_PARTITION" in demo.output
    assert "3 of 3" in demo.stdout


def test_launch_runs_a_mission_and_leaves_nothing_behind(request, spawn, gazebo, tmp_path):
    pytest.importorskip("launch.actions", reason="ROS's launch package is not installed")
    tree = tree_file(tmp_path, '<ApproachObject target="0.5;0;0"/>')
    words = ("ros2", "launch", "bt_mission", "mission.launch.py", "sim:=gazebo", f"tree:={tree}")
    launch = spawn(*request.getfixturevalue("workspace").command(*words))
    tools = GazeboTools(gazebo, launch.wait_for_line("GZ_PARTITION"))
    launch.wait_for_line("Mission succeeded", timeout=240)
    assert tools.positions()["rover"][0] > 0.3
    launch.interrupt()
    assert launch.wait() == 0
    assert not tools.processes()


def test_a_low_battery_stops_the_robot(start, spawn, tmp_path):
    tree = tree_file(
        tmp_path,
        '<ReactiveSequence><CheckBattery min="0.505"/>'
        '<ApproachObject target="2.6;1.6;0" stand_off="0"/></ReactiveSequence>',
    )
    _, tools = start()
    with sim_client() as client:
        goals = client.goal_statuses("navigate_to_pose")
        mission = spawn(*mission_command(tree))
        client.wait(lambda: list(goals.values()) == [GoalStatus.STATUS_CANCELED])
        stopped = tools.positions()["rover"]
        client.state_after(1.0)
        assert math.dist(tools.positions()["rover"], stopped) < 0.001
    assert math.hypot(*stopped) > 0.3
    assert math.dist(stopped[:2], (2.6, 1.6)) > 0.3
    assert mission.wait() == 1
    assert "the battery is at" in mission.output


def test_a_cube_that_was_moved_away_is_missed_and_then_grasped(start, spawn, tmp_path):
    tree = tree_file(
        tmp_path,
        """<RetryUntilSuccessful num_attempts="2"><Sequence>
             <OpenGripper/>
             <ApproachObject target="red"/>
             <Fallback>
               <CloseGripper/>
               <ForceFailure><SaySomething message="CloseGripper failed"/></ForceFailure>
             </Fallback>
           </Sequence></RetryUntilSuccessful>""",
    )
    _, tools = start("--speed", "3")
    with sim_client() as client:
        drives = client.goal_statuses("navigate_to_pose")
        mission = spawn(*mission_command(tree))
        client.wait(lambda: drives)
        client.move_object("red", 0.6, 1.4, math.pi)
        assert mission.wait(timeout=240) == 0
    assert mission.stdout.count("CloseGripper failed") == 1
    x, y, z = tools.positions()["red"]
    assert math.dist((x, y), (0.6, 1.4)) < 0.03
    assert z > CUBE_SIZE


def test_faults_happen_in_gazebos_own_physics(start):
    _, tools = start("--speed", "5")
    with sim_client() as client:
        client.outcome(client.navigate(2.75, 0.0))
        assert client.grip(0.0).stalled
        assert client.fault("shove", to="0;1;3.14").ok
        assert client.state_after(1)["holding"] == "green"
        x, y, z = tools.positions()["green"]
        assert math.dist((x, y), (-0.15, 1.0)) < 0.03 and z > CUBE_SIZE
        assert client.fault("drop").ok and client.fault("sag").ok
        assert client.fault("block", at="-1;1", size=0.4).ok
        assert client.state_after(1)["battery"] == pytest.approx(0.2, abs=0.01)
        assert tools.positions()["green"][2] < 0.6 * CUBE_SIZE
        client.push(0.3, seconds=4)
        assert tools.positions()["rover"][0] > -0.7
        client.fault("clear")
        client.push(0.3, seconds=1.5)
        state = client.state_after(1)
    assert state["pose"][0] < -0.8 and state["battery"] > 0.35
    assert math.dist(tools.positions()["green"][:2], (2.9, 0.0)) < 0.03
    assert state["event_counts"] == {"taken": 1, "fault": 4, "dropped": 1, "moved": 1, "passed": 3}


def test_a_maps_walls_are_solid_and_its_door_is_open(start, tmp_path):
    _, tools = start("--speed", "5", "--world", write_map(tmp_path, office()))
    with sim_client() as client:
        client.push(0.3, seconds=4)
        assert 0.75 < tools.positions()["rover"][0] < 0.85
        assert client.outcome(client.navigate(2.0, 0.0)).status == GoalStatus.STATUS_SUCCEEDED
        assert client.state_after(0)["wall_contacts"] == 1
    assert math.dist(tools.positions()["rover"][:2], (2.0, 0.0)) < 0.03


def test_pausing_gazebo_expires_no_timeout(start, spawn, tmp_path):
    timeout = 12
    tree = tree_file(
        tmp_path,
        f'<Timeout msec="{timeout * 1000}"><ApproachObject target="0;1.5;3.14"/></Timeout>',
    )
    _, tools = start()
    with sim_client() as client:
        mission = spawn(*mission_command(tree))
        client.state(lambda state: abs(state["pose"][2]) > 0.05)
    tools.pause(True)
    time.sleep(timeout + 1)  # the fault itself: a pause that outlasts the Timeout
    assert mission.returncode is None
    tools.pause(False)
    assert mission.wait() == 0
