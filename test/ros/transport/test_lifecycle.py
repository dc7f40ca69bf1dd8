"""Servers of lifecycle nodes, which reject goals until they are active."""

import pytest
from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import ChangeState, GetState
from nav2_msgs.action import FollowWaypoints, Spin
from std_srvs.srv import Trigger

from support.scripted import SpinningNode

FOLLOW = '<FollowWaypoints goals="1;0"/>'
INACTIVE = "the lifecycle node '/waypoint_follower' to be active (it is inactive)"
DECLARED = {"Follow": {"action": "follow_waypoints", "type": "nav2_msgs/FollowWaypoints"}}


class Managed(SpinningNode):
    def __init__(self, name):
        super().__init__(name)
        self.state = State(id=State.PRIMARY_STATE_INACTIVE, label="inactive")
        self.service(GetState, f"{name}/get_state", current_state=self.state)

    def serve(self, kind=FollowWaypoints, name="follow_waypoints"):
        def reject_unless_active(goal):
            goal.reject = self.state.id != State.PRIMARY_STATE_ACTIVE

        return self.action(kind, name, script=reject_unless_active, runs_for=0)

    def activate(self):
        self.state.id = State.PRIMARY_STATE_ACTIVE


@pytest.fixture
def follower(ros_domain):
    node = Managed("waypoint_follower")
    yield node
    node.close()


def shown(operator, text):
    return operator.status(lambda status: text in str(status))


@pytest.mark.parametrize(
    "leaf",
    [
        FOLLOW,
        "<Follow/>",
        '<SendGoal action="follow_waypoints" type="nav2_msgs/FollowWaypoints"/>',
        '<CallService service="skip" type="std_srvs/Trigger"/>',
    ],
)
def test_a_mission_waits_for_the_nodes_of_its_leaves(mission, operator, follower, leaf):
    server = follower.serve()
    follower.service(Trigger, "skip", success=True)
    body = (
        f'<Sequence><SaySomething message="off"/><Repeat num_cycles="1">{leaf}</Repeat></Sequence>'
    )
    process = mission(body, leaves=DECLARED)
    assert shown(operator, INACTIVE)["state"] == "waiting"
    follower.activate()
    assert process.wait() == 0
    assert not any(goal.reject for goal in server.goals)


def test_a_node_is_waited_for_before_it_has_its_server(mission, operator, follower):
    process = mission(FOLLOW)
    shown(operator, INACTIVE)
    follower.serve()
    follower.activate()
    assert process.wait() == 0


@pytest.mark.parametrize(
    "seldom",
    [
        f"<ForceSuccess>{FOLLOW}</ForceSuccess>",
        '<FollowWaypoints goals="1;0" _skipIf="false"/>',
        f'<CallService service="change" type="lifecycle_msgs/ChangeState"/>{FOLLOW}',
    ],
)
def test_a_node_that_may_not_be_needed_delays_only_its_leaf(mission, operator, follower, seldom):
    server = follower.serve()
    follower.service(ChangeState, "change", success=True)
    process = mission(f"<Sequence>{seldom}</Sequence>")
    assert shown(operator, INACTIVE)["state"] == "running"
    follower.activate()
    assert process.wait() == 0
    assert [goal.ended for goal in server.goals if not goal.reject] == ["succeed"]


def test_a_leaf_gives_up_and_names_the_node(mission, follower):
    follower.serve()
    process = mission(f"<Fallback><AlwaysFailure/>{FOLLOW}</Fallback>", timeouts={"startup": 2})
    assert process.wait() == 1
    assert f"gave up waiting for {INACTIVE}, which serves '/follow_waypoints'" in process.output


def test_a_goal_waits_for_a_node_that_was_deactivated_in_mid_mission(mission, operator, follower):
    follower.activate()
    server = follower.serve(Spin, "turn")
    process = mission(
        '<Sequence><Spin server_name="turn"/><WaitForEvent event="go"/>'
        '<Spin server_name="turn"/></Sequence>'
    )
    operator.running("WaitForEvent")
    follower.state.id = State.PRIMARY_STATE_INACTIVE
    operator.fire("go")
    shown(operator, INACTIVE)
    follower.activate()
    assert process.wait() == 0
    assert [goal.reject for goal in server.goals] == [False, True, False]


def test_a_goal_that_an_active_node_rejects_is_not(mission, follower):
    follower.activate()
    server = follower.action(FollowWaypoints, "follow_waypoints", reject=True)
    process = mission(FOLLOW)
    assert process.wait() == 1
    assert "rejected the goal" in process.output and len(server.goals) == 1
