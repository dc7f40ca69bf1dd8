"""The mission's side: what it does when it wakes, and what is no alarm."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from std_msgs.msg import String
from std_srvs.srv import Trigger

from support.operating import LATCHED
from support.waiting import wait_until

DRIVE = '<ApproachObject target="1;0;0"/>'
GUARDED = "A watchdog guards this node"
PLUGIN = """
import pathlib, time
from bt_mission import Condition

def block():
    pathlib.Path("blocked").touch()
    while not pathlib.Path("go").exists():
        time.sleep(0.01)

def register(factory):
    def stuck() -> bool:
        block()
        return True

    class SlowToLoad(Condition):
        def setup(self, **resources):
            block()

        def check(self):
            return True

    factory.register("Stuck", stuck)
    factory.register("SlowToLoad", SlowToLoad)
"""


@pytest.fixture
def blocking(mission, operator, tmp_path):
    """Start a tree with leaves that block until the file `go` exists, once a watchdog guards it."""
    (tmp_path / "blocking.py").write_text(PLUGIN)

    def start(body):
        process = mission(body, stay=True, parameters={"autostart": False}, plugins="blocking.py")
        process.wait_for_line(GUARDED)
        return process

    yield start
    (tmp_path / "go").touch()


def test_a_frozen_mission_wakes_paused_and_resume_releases_the_lock(
    mission, watchdog, navigation, operator, lock
):
    watchdog()
    process = mission(DRIVE)
    process.wait_for_line(GUARDED)
    for number in (1, 2):
        navigation.saw("accepted", number)
        lock.becomes(False)
        process.send_signal(signal.SIGSTOP)
        navigation.saw("end", number)
        process.send_signal(signal.SIGCONT)
        assert "by the watchdog: the mission node was silent" in operator.state("paused")["message"]
        operator.after_heartbeats(1)
        lock.becomes(True)
        assert len(navigation.goals) == number
        operator.do("resume")
    navigation.goal(3).end()
    assert process.wait() == 0


def test_nothing_that_follows_a_stuck_leaf_in_its_tick_is_sent(
    blocking, watchdog, navigation, robot, operator, tmp_path
):
    said, bell = robot.collect(String, "said"), robot.service(Trigger, "bell", success=True)
    guard = watchdog()
    process = blocking(
        f"""<Sequence><Sleep msec="1500"/><Stuck/><Parallel>{DRIVE}
          <CallService service="bell" type="std_srvs/srv/Trigger"/>
          <Publish topic="said" type="std_msgs/msg/String" message="data: hello"/>
        </Parallel></Sequence>"""
    )
    operator.do("start")
    guard.wait_for_line("Stopping the robot")
    (tmp_path / "go").touch()
    process.wait_for_line("Mission paused by the watchdog")
    operator.after_heartbeats(1)
    assert (navigation.goals, bell.requests, said) == ([], [], [])
    operator.do("resume")
    navigation.goal(1).end()
    operator.state("succeeded")
    assert (len(bell.requests), len(wait_until(lambda: said))) == (1, 1)


def test_a_watchdog_that_starts_while_a_leaf_is_stuck_learns_the_goal(
    mission, watchdog, navigation, operator, robot, tmp_path
):
    (tmp_path / "blocking.py").write_text(PLUGIN)
    stuck = '<Sequence><WaitForMessage topic="now" type="std_msgs/msg/String"/><Stuck/></Sequence>'
    mission(f"<Parallel>{DRIVE}{stuck}</Parallel>", plugins="blocking.py")
    navigation.saw("accepted", 1)
    robot.stream("now", String())
    wait_until((tmp_path / "blocked").exists)
    watchdog()
    navigation.saw("end", 1)
    (tmp_path / "go").touch()
    assert "by the watchdog" in operator.state("paused")["message"]


def test_a_long_load_and_a_pause_are_no_alarm(
    blocking, watchdog, navigation, operator, lock, tmp_path
):
    guard = watchdog()
    blocking(f"<Sequence><SlowToLoad/>{DRIVE}</Sequence>")
    with ThreadPoolExecutor() as thread:
        thread.submit(operator.do, "start")
        guard.wait_for_line("The mission node is silent, with no mission under way")
        (tmp_path / "go").touch()
    navigation.saw("accepted", 1)
    operator.do("pause")
    operator.after_heartbeats(3)
    lock.becomes(False)
    assert operator.status()["message"] == ""
    assert "Stopping the robot" not in guard.output


def test_clean_ups_are_given_up_when_the_lease_is_lost(mission, watchdog, navigation, operator):
    watchdog()
    process = mission(f"<Finally>{DRIVE}<Sequence>{DRIVE}{DRIVE}</Sequence></Finally>")
    process.wait_for_line(GUARDED)
    navigation.saw("accepted", 1)
    operator.do("abort")
    navigation.saw("accepted", 2)
    process.send_signal(signal.SIGSTOP)
    navigation.saw("end", 2)
    process.send_signal(signal.SIGCONT)
    process.wait_for_line("was cut short by the watchdog")
    assert process.wait() == 1
    assert len(navigation.goals) == 2


@pytest.mark.parametrize("alarm", [True, False])
def test_a_failed_goal_waits_for_the_word_of_a_watchdog_that_may_have_fired(
    mission, navigation, robot, operator, alarm
):
    """The test plays a watchdog that hears no renewals, so the node cannot know if it has fired."""
    leases, report = robot.collect(String, "mission/lease", LATCHED), String()
    process = mission(DRIVE)
    first = json.loads(wait_until(lambda: leases)[0].data)

    def say(stamp, **more):
        report.data = json.dumps({"timeout": 30, "heard": {first["holder"]: stamp}, **more})

    say(0)
    robot.stream("mission/watchdog", report)
    process.wait_for_line(GUARDED)
    navigation.saw("accepted", 1).end("abort")
    wait_until(lambda: not json.loads(leases[-1].data)["goals"] and navigation.goal(1).ended)
    assert operator.after_heartbeats(1)["state"] == "running"
    say(json.loads(leases[-1].data)["stamp"], revoked={first["holder"]: 1} if alarm else {})
    assert operator.state("paused", "failed")["state"] == ("paused" if alarm else "failed")
