"""Navigation2's leaves on the built-in robot."""

import math
import re

import pytest
from nav2_msgs import action

from bt_mission.share import share_path
from support.operating import tree_text
from support.processes import CHECKOUT
from support.simulated import READY, mission_command, sim_client

pytestmark = pytest.mark.skipif(not hasattr(action, "DockRobot"), reason="Humble has no docking")


def fails(leaf, code):
    leaf = leaf.replace("/>", ' error_code_id="{code}" error_msg="{why}"/>')
    say = '<SaySomething message="{why}"/>'
    return f'<Inverter>{leaf}</Inverter>{say}<ScriptCondition code="code == {code}"/>'


@pytest.fixture
def run(spawn, tmp_path):
    def run(body, namespace="", more_config=""):
        (tmp_path / "tree.xml").write_text(tree_text(f"<Sequence>{body}</Sequence>"))
        shipped = share_path("config/mission.yaml")
        (tmp_path / "c.yaml").write_text(shipped.read_text() + more_config)
        command = mission_command(tmp_path / "tree.xml", namespace)
        process = spawn(*(tmp_path / "c.yaml" if word == shipped else word for word in command))
        assert process.wait() == 0, process
        with sim_client(namespace) as robot:
            return robot.state_after(0.0), process.output

    return run


def test_each_leaf_moves_the_robot_as_asked(spawn, run):
    spawn("bt-mission", "sim", "--speed", "20").wait_for_line(READY)
    state, _ = run(
        '<DriveOnHeading dist_to_travel="0.5" speed="0.3"/><Spin spin_dist="-4.7124"/>'
        '<BackUp backup_dist="0.3" backup_speed="0.2"/>'
        '<ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>'
    )
    assert state["pose"] == pytest.approx([0.5, -0.3, math.pi / 2], abs=0.02)

    state, output = run(
        '<NavigateThroughPoses goals="0;1;0, 0;0;0"/>'
        + fails('<DriveOnHeading dist_to_travel="3" speed="0.5"/>', 723)
        + fails('<BackUp backup_dist="1"/>', 711)
        + fails('<DriveOnHeading speed="-1"/>', 724)
        + fails('<NavigateThroughPoses goals="9;9"/>', 304)
        + fails('<DockRobot dock_id="garage"/>', 901)
        + fails('<DockRobot use_dock_id="false" dock_pose="0;0;0"/>', 904)
        + '<Inverter><FollowWaypoints goals="0;1;0, 9;9, dock" missed="{missed}"/></Inverter>'
        '<LoopInt queue="{missed}" value="{index}"><SaySomething message="{index}"/></LoopInt>'
        '<DockRobot dock_id="dock"/><DockRobot dock_id="dock"/><UndockRobot/><UndockRobot/>'
    )
    assert "Robot says: 1\n" in output
    assert state["pose"][:2] == pytest.approx([-0.5, 1.2], abs=0.02)
    assert state["wall_contacts"] == 0


def test_a_fleets_robot_docks_and_does_one_motion_at_a_time(spawn, run):
    spawn("bt-mission", "sim", "--speed", "10", "--robots", "2").wait_for_line(READY)
    state, output = run(
        '<Recharge until="0.9"/><Parallel success_count="2">'
        '<Sequence><Inverter><Spin spin_dist="29" time_allowance="0" error_msg="{why}"/>'
        '</Inverter><SaySomething message="{why}"/></Sequence>'
        '<Delay delay_msec="20000"><NavigateToPose goal="0;0;0"/></Delay></Parallel>',
        "robot2",
        "\ndocking: {dock_type: charger}\n",
    )
    assert "a newer goal took its place" in output
    assert state["recharges"] == 1
    assert state["pose"] == pytest.approx([0, 0, 0], abs=0.03)


def test_the_manuals_patrol(spawn, tmp_path):
    manual = (CHECKOUT / "docs/how-to/navigation2.md").read_text()
    tree, config = (re.search(f"```{kind}\n(.*?)```", manual, re.S)[1] for kind in ("xml", "yaml"))
    (tmp_path / "patrol.xml").write_text(tree_text(tree))
    (tmp_path / "robot.yaml").write_text(config + "battery: {max_age: 600}\n")
    spawn("bt-mission", "sim", "--speed", "10").wait_for_line(READY)
    command = "bt-mission run patrol.xml --config robot.yaml --ros-args -p use_sim_time:=true"
    assert spawn(*command.split(), cwd=tmp_path).wait(timeout=180) == 0
    with sim_client() as robot:
        state = robot.state_after(0.0)
    assert (state["recharges"], state["wall_contacts"]) == (1, 0)
    assert state["pose"] == pytest.approx([0, 0, 0], abs=0.03)
