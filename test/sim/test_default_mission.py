"""The shipped missions on the built-in robot, judged by the simulator's own state."""

from support.processes import CHECKOUT
from support.simulated import READY, mission_command, sim_client


def test_retries_a_missed_grasp(spawn):
    spawn("bt-mission", "sim", "--speed", "4").wait_for_line(READY)
    with sim_client() as client:
        drives = client.goal_statuses("navigate_to_pose")
        grips = client.goal_statuses("gripper_controller/gripper_cmd")
        spawn(*mission_command())
        client.wait(lambda: drives)
        client.move_object("red", 2.9, 0.6)
        client.state(lambda state: state["holding"] == "red")
        assert len(grips) >= 4  # open, close on nothing, open, close


def test_a_cubes_own_pose_is_grasped_without_a_configuration(spawn):
    spawn("bt-mission", "sim", "--speed", "20").wait_for_line(READY)
    grasp = CHECKOUT / "examples" / "03_grasp" / "grasp.xml"
    with sim_client() as client:
        assert spawn("bt-mission", "run", grasp, "--set", "object=2.7;1.1;0.4").wait() == 0
        client.state(lambda state: state["holding"] == "red")
