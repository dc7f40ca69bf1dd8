"""Declared leaves that say which results count as success."""

import pytest
import yaml
from control_msgs.action import FollowJointTrajectory, GripperCommand
from std_srvs.srv import Trigger

from bt_mission import Factory
from bt_mission.engine.errors import ConfigError
from bt_mission.factory import read_config

MOVE = {"action": "move", "type": "control_msgs/action/FollowJointTrajectory"}


def test_fields_decide(mission, robot):
    move = robot.action(FollowJointTrajectory, "move")
    grip = robot.action(GripperCommand, "grip")
    robot.service(Trigger, "open", success=False, message="already open")
    leaves = {
        "Move": {**MOVE, "succeeds_if": {"error_code": [0, "GOAL_TOLERANCE_VIOLATED"]}},
        "Grip": {
            "action": "grip",
            "type": "control_msgs/action/GripperCommand",
            "succeeds_if_aborted": {"stalled": True},
        },
        "Open": {
            "service": "open",
            "type": "std_srvs/srv/Trigger",
            "succeeds_if": {"success": [True, False]},
        },
    }
    steps = "<Open/><Grip/><Inverter><Grip/></Inverter><Move/><Move/>"
    process = mission(f"<Sequence>{steps}</Sequence>", leaves=leaves)
    grip.goal(1).end("abort", stalled=True)
    grip.goal(2).end("abort", stalled=False)
    move.goal(1).end(error_code=-5)
    move.goal(2).end(error_code=-4)
    assert process.wait() == 1
    assert "'error_code' is -4, not 0 or GOAL_TOLERANCE_VIOLATED" in process.output
    assert "PATH_TOLERANCE_VIOLATED" in process.output


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"error_cod": 0}, "Did you mean 'error_code'?"),
        ({"error_code": "SUCCESFUL"}, "Did you mean 'SUCCESSFUL'?"),
        ({"error_code": []}, "needs a value"),
        ({"error_code": {"a": 1}}, "'error_code' in 'succeeds_if'"),
        ({}, "needs at least one"),
    ],
)
def test_a_rule_is_checked_at_load(tmp_path, rule, message):
    path = tmp_path / "c.yaml"
    path.write_text(yaml.safe_dump({"leaves": {"Move": {**MOVE, "succeeds_if": rule}}}))
    with pytest.raises(ConfigError) as refused:
        read_config(path, Factory())
    assert message in str(refused.value)
