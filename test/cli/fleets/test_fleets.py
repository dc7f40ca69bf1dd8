"""Several robots' missions in one process."""

from contextlib import ExitStack

import pytest
from nav2_msgs.action import NavigateToPose

from bt_mission.cli.launch_arguments import robot_groups
from bt_mission.engine.errors import InputError
from bt_mission.history.recording import Recording
from support.simulated import sim_client
from support.waiting import wait_until

PLUGIN = """
import sys

from rcl_interfaces.srv import ListParameters
from rclpy.task import Future

from bt_mission import Action, Status


class Misbehave(Action):
    def setup(self, node, **_):
        self.node = node

    def on_start(self):
        robot = self.node.get_namespace()
        self.blackboard["robot"] = robot
        if robot == "/raises":
            raise RuntimeError("in a leaf")
        if robot == "/exits":
            sys.exit(3)
        if robot == "/future":
            future = Future(executor=self.node.executor)
            future.add_done_callback(lambda _: [][0])
            future.set_result(None)
            return Status.RUNNING
        if robot == "/reply":
            client = self.node.create_client(ListParameters, "mission/list_parameters")
            client.wait_for_service()
            client.call_async(ListParameters.Request()).add_done_callback(lambda _: {}["key"])
            return Status.RUNNING
        if robot == "/callback":
            self.node.create_timer(0.01, lambda: 1 / 0)
            return Status.RUNNING
        return Status.SUCCESS

    def on_running(self):
        return Status.RUNNING


def register(factory):
    factory.register("Misbehave", Misbehave)
"""


def test_three_robots_deliver_everything(spawn, tmp_path):
    with ExitStack() as stack:
        clients = [stack.enter_context(sim_client(f"robot{number}")) for number in (1, 2, 3)]
        arguments = ("--robots", 3, "--speed", 20, "--seed", 1, "--journal", tmp_path / "run.db")
        demo = spawn("bt-mission", "demo", *arguments)
        assert demo.wait(timeout=240) == 0
        states = [client.state(lambda state: state["delivered"] == 3) for client in clients]
    assert [state["wall_contacts"] for state in states] == [0, 0, 0]
    assert "3 of 3 missions succeeded" in demo.stdout and "9 of 9 objects" in demo.stdout
    for number in (1, 2, 3):
        ending = Recording(tmp_path / f"run-robot{number}.db").ending
        # The mission takes about 110 s, if it is on simulated time.
        assert ending.state == "succeeded" and ending.time > 90


def test_one_missions_fault_harms_no_other(mission, robot, tmp_path):
    (tmp_path / "faults.py").write_text(PLUGIN)
    servers = {
        name: robot.action(NavigateToPose, f"/{name}/navigate_to_pose")
        for name in ("sound", "slow")
    }
    process = mission(
        '<Sequence><Misbehave/><ApproachObject target="1;2;0"/></Sequence>',
        "--robots=raises,exits,callback,future,reply,sound,slow",
        stay=True,
        parameters={"plugins": "faults.py", "journal": "run.db"},
    )
    assert "in a leaf" in process.wait_for_line("[raises.mission]: Mission failed")
    assert "SystemExit" in process.wait_for_line("[exits.mission]: Mission failed")
    assert "ZeroDivisionError" in process.wait_for_line("[callback.mission]: Mission failed")
    assert "IndexError" in process.wait_for_line("[future.mission]: Mission failed")
    assert "KeyError" in process.wait_for_line("[reply.mission]: Mission failed")
    servers["sound"].saw("accepted", 1).end()
    process.wait_for_line("[sound.mission]: Mission succeeded")

    servers["slow"].saw("accepted", 1)
    process.interrupt()
    assert process.wait() == 0
    wait_until(lambda: servers["slow"].goal(1).ended == "canceled")
    for name in servers:
        recording = Recording(tmp_path / f"run-{name}.db")
        (entry,) = recording.values_at(recording.last).entries
        assert entry.value == f"'/{name}'"


def test_a_parameter_file_gives_each_robot_its_own_inputs(mission, tmp_path):
    (tmp_path / "fleet.yaml").write_text(
        "/**:\n  ros__parameters: {inputs: [number=1]}\n"
        "/bob/mission:\n  ros__parameters: {inputs: [number=2]}\n"
    )
    arguments = ("--robots=ada,bob", "--ros-args", "--params-file", "fleet.yaml")
    process = mission('<ScriptCondition code="number == 2"/>', *arguments, stay=True)
    assert "[bob.mission]" in process.wait_for_line("Mission succeeded")
    assert "[ada.mission]" in process.wait_for_line("Mission failed")


def test_robots_are_dealt_out_to_the_processes():
    values = {"robots": "a, b,c", "processes": "2", "sim": "none"}
    assert robot_groups(values) == [["a", "c"], ["b"]]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"robots": "0"}, "from 1 to 100"),
        ({"robots": "a,,b"}, "not a ROS name"),
        ({"robots": "a,/a"}, "named twice"),
        ({"robots": "a,b"}, "sim:=none"),
        ({"processes": "some"}, "processes:=some"),
    ],
)
def test_a_fleet_that_cannot_be_is_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        robot_groups({"robots": "3", "processes": "1", "sim": "builtin", **given})
