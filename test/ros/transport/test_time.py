"""Deadlines under a simulator's clock, which stops, starts late and steps back."""

import pytest
from builtin_interfaces.msg import Time
from rosgraph_msgs.msg import Clock

LIMITED_DRIVE = '<Timeout msec="1000"><ApproachObject name="drive" target="1;0;0"/></Timeout>'
SIM_TIME = {"use_sim_time": "true"}


@pytest.fixture
def start_clock(robot):
    def start(seconds):
        clock = Clock(clock=Time(sec=seconds))
        robot.stream("/clock", clock, period=0.02)
        return clock

    return start


def test_timeout_does_not_expire_while_the_simulator_is_paused(
    mission, navigation, operator, start_clock
):
    clock = start_clock(5)
    process = mission(LIMITED_DRIVE, parameters=SIM_TIME)
    navigation.saw("accepted", 1)
    assert operator.after_ticks(20)["state"] == "running"
    clock.clock = Time(sec=7)
    assert process.wait() == 1
    assert "timed out after 1000 ms" in process.output
    assert navigation.goal(1).ended == "canceled"


def test_late_first_clock_and_a_step_back_leave_deadlines_what_they_had(
    mission, navigation, operator, start_clock
):
    process = mission(LIMITED_DRIVE, parameters=SIM_TIME)
    navigation.saw("accepted", 1)
    clock = start_clock(1200)
    assert operator.after_ticks(15)["time"] == 0

    clock.clock = Time(sec=1200, nanosec=600_000_000)
    operator.status(lambda status: status["time"] == 0.6)
    clock.clock = Time(sec=1140)
    assert operator.after_ticks(5)["time"] == 0.6

    clock.clock = Time(sec=1140, nanosec=300_000_000)
    assert operator.status(lambda status: status["time"] == 0.9)["state"] == "running"
    clock.clock = Time(sec=1140, nanosec=500_000_000)
    assert process.wait() == 1
    assert "timed out" in process.output


def test_transport_deadlines_run_while_the_simulator_is_paused(mission, start_clock):
    start_clock(5)
    process = mission(LIMITED_DRIVE, parameters=SIM_TIME, timeouts={"server": 0.5})
    assert process.wait() == 1
    assert "did not appear in 0.5 s" in process.output


def test_timers_stand_still_during_a_pause(mission, navigation, operator, start_clock):
    clock = start_clock(5)
    process = mission(LIMITED_DRIVE, parameters=SIM_TIME)
    navigation.saw("accepted", 1)
    operator.do("pause")
    clock.clock = Time(sec=500)
    operator.after_heartbeats(3)
    operator.do("resume")
    navigation.saw("accepted", 2).end()
    assert process.wait() == 0


def test_sim_time_can_be_switched_on_during_a_mission(mission, operator, start_clock):
    clock = start_clock(1200)
    process = mission('<Wait name="wait" wait_duration="500"/>')
    operator.running("wait")
    operator.set(use_sim_time=True)
    assert operator.after_ticks(15)["time"] == operator.after_ticks(2)["time"] < 500
    clock.clock = Time(sec=1700)
    assert process.wait() == 0
