"""Other threads only wake the node's thread; what waited while that was held up comes first."""

import signal
import time

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from support.waiting import wait_until

PLUGIN = """
import threading, time
from std_srvs.srv import Trigger
from bt_mission import Action, AsyncAction, Status
from bt_mission.ros import ros_node

class Elsewhere(Action):
    def on_start(self):
        threading.Timer(0.5, self.act).start()
        return Status.RUNNING

    def on_running(self):
        return Status.SUCCESS if self.blackboard.get("pressed") else Status.RUNNING

    def act(self):
        if self.name == "fire":
            self.tree.fire("button")
        else:
            self.blackboard["pressed"] = True

class Ask(AsyncAction):
    async def run(self):
        client = ros_node().create_client(Trigger, "ask")
        while not client.service_is_ready():
            time.sleep(0.01)
        time.sleep(0.5)
        print((await client.call_async(Trigger.Request())).message)

def where():
    print("on", threading.current_thread().name)

def dawdle():
    time.sleep(2.5)

def register(factory):
    factory.register("Elsewhere", Elsewhere)
    factory.register("Ask", Ask)
    factory.register("Where", where)
    factory.register("Dawdle", dawdle)
"""
ARGUMENTS = ("--plugin", "plugin.py")
# The timer's first tick would come long after the test has given up.
NO_TIMER = {"tick_rate": 0.01}
ALIVE = {"topic": "alive", "type": "std_msgs/Bool", "field": "data", "key": "alive"}
FRESH = {"battery": {"max_age": 1.5}, "bridge": {"from_topics": [{**ALIVE, "lifetime": 1.5}]}}
GUARDS = '<CheckBattery/><ScriptCondition code="alive"/>'


@pytest.fixture(autouse=True)
def plugin(tmp_path):
    (tmp_path / "plugin.py").write_text(PLUGIN)


@pytest.fixture
def streams(robot):
    robot.stream("battery_state", BatteryState(percentage=0.9), period=0.1)
    robot.stream("alive", Bool(data=True), period=0.1)


@pytest.mark.parametrize("journal", [(), ("--journal", "run.db")], ids=["plain", "journal"])
@pytest.mark.parametrize(
    "body",
    [
        '<OnEvent event="button" mode="transfer"><Elsewhere name="fire"/><Where/></OnEvent>',
        '<Sequence><Elsewhere name="write"/><Where/></Sequence>',
    ],
    ids=["fire", "write"],
)
def test_another_thread_wakes_the_tree_on_the_nodes_thread(mission, body, journal):
    process = mission(body, *ARGUMENTS, *journal, parameters=NO_TIMER)
    assert process.wait() == 0
    assert process.stdout == "on MainThread\n"
    assert "Traceback" not in process.output


def test_rclpy_future_wakes_its_leaf(mission, robot):
    service = robot.service(Trigger, "ask", answering=False, message="yes")
    process = mission("<Ask/>", *ARGUMENTS, parameters=NO_TIMER)
    wait_until(lambda: service.requests)
    service.answering = True
    assert process.wait() == 0
    assert process.stdout == "yes\n"


def test_leaf_that_blocks_is_named_and_makes_nothing_stale(mission, navigation, robot, streams):
    reports = robot.collect(DiagnosticArray, "/diagnostics")
    body = f"""<ReactiveSequence>{GUARDS}<Sequence>
      <ApproachObject target="1;0;0"/>
      <Dawdle/>
      <CheckBattery/><ApproachObject target="2;0;0"/>
    </Sequence></ReactiveSequence>"""
    process = mission(body, *ARGUMENTS, **FRESH)
    navigation.goal(1).end()
    assert "in_thread(" in process.wait_for_line("tree.xml:4: Dawdle blocks the mission")
    wait_until(lambda: any("tree.xml:4: Dawdle" in s.message for r in reports for s in r.status))
    navigation.goal(2).end()
    assert process.wait() == 0


def test_stopped_process_takes_messages_and_answers_first(mission, navigation, robot, streams):
    service = robot.service(Trigger, "ask", answering=False, success=True)
    body = f"""<ReactiveSequence>{GUARDS}<Sequence>
      <CallService service="ask" type="std_srvs/srv/Trigger"/><ApproachObject target="1;0;0"/>
    </Sequence></ReactiveSequence>"""
    process = mission(body, **FRESH, timeouts={"response": 5})
    wait_until(lambda: service.requests, what=process.__str__)
    process.send_signal(signal.SIGSTOP)
    service.answering, stopped = True, time.monotonic()
    wait_until(lambda: time.monotonic() - stopped > 7)
    process.send_signal(signal.SIGCONT)
    process.wait_for_line("ApproachObject is running")
    navigation.goal(1).end()
    assert process.wait() == 0
    assert "blocks" not in process.output
