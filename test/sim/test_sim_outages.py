"""Servers that die or freeze, as a ROS client meets them, and the command `fault`."""

from action_msgs.msg import GoalStatus

from support.simulated import READY, sim_client


def test_a_frozen_server_is_silent_and_a_killed_one_is_gone(spawn):
    sim = spawn("bt-mission", "sim", "--speed", "2")
    sim.wait_for_line(READY)
    with sim_client() as client:
        feedback = []
        goal = client.navigate(3.0, 1.6, feedback_callback=feedback.append)
        client.state(lambda state: state["speed"] > 0.1)
        assert client.fault("freeze").state == "The navigation server has frozen."
        assert "down already" in client.fault("kill").error
        stopped = client.state(lambda state: state["speed"] == 0)["pose"]
        feedback.clear()
        cancel = goal.cancel_goal_async()
        assert client.state_after(2)["pose"] == stopped
        assert client.sees_navigation and not cancel.done() and not feedback
        assert client.grip(0.0).reached_goal
        client.fault("clear")
        assert client.outcome(goal).status == GoalStatus.STATUS_CANCELED

        result = client.navigate(3.0, 1.6).get_result_async()
        client.fault("kill")
        client.wait(lambda: not client.sees_navigation)
        assert client.state_after(5)["speed"] == 0 and not result.done()
        client.fault("clear")
        assert client.outcome(client.navigate(0.0, 0.0)).status == GoalStatus.STATUS_SUCCEEDED

        client.fault("kill", server="gripper", seconds=0.5)
        client.state(lambda state: state["event_counts"] == {"fault": 3, "passed": 3})
        assert client.grip(0.08).reached_goal
        client.fault("freeze")
    sim.interrupt()
    assert sim.wait() == 0


def test_the_command_reaches_only_the_simulated_robot_that_it_names(spawn):
    def fault(*arguments):
        command = spawn("bt-mission", "fault", *arguments)
        return command.wait(), command.output

    code, output = fault("sag")
    assert code == 2 and "no simulator was found" in output
    spawn("bt-mission", "sim", "--robots", "2").wait_for_line(READY)
    code, output = fault("sag")
    assert code == 2 and "name one: /robot1, /robot2" in output
    code, output = fault("sag", "--level", "0.1", "--robot", "robot2")
    assert code == 0 and "from 52% to 10%" in output
    with sim_client("robot1") as first, sim_client("robot2") as second:
        assert second.state(lambda state: state["faults"])["battery"] < 0.11
        assert first.state()["events"] == []
