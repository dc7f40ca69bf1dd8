"""Any action, service or topic: from XML, from the configuration, and from `async` functions."""

import pytest
from geometry_msgs.msg import Twist
from std_msgs.msg import String
from std_srvs.srv import SetBool
from test_msgs.action import Fibonacci

from support.operating import LATCHED
from support.waiting import wait_until

PLUGIN = """
from bt_mission import sleep
from bt_mission.ros import call_service, ros_node, send_goal

async def count(order: int) -> str:
    await call_service("std_srvs/srv/SetBool", "lights", {"data": True})
    await sleep(0.01)
    result = await send_goal("test_msgs/action/Fibonacci", "count", {"order": order})
    return f"{ros_node().get_name()} {list(result.sequence)}"

def register(factory):
    factory.register("Count", count, outputs="text")
"""


@pytest.fixture
def counter(robot):
    return robot.action(Fibonacci, "count", result={"sequence": [1, 1, 2]})


@pytest.fixture
def lights(robot):
    return robot.service(SetBool, "lights", success=True, message="lit")


def test_fields_come_from_literals_and_keys_and_replies_go_back(mission, robot, counter, lights):
    speeds = robot.collect(Twist, "cmd_vel")
    process = mission(
        """<Sequence>
          <CallService service="lights" type="std_srvs/srv/SetBool" request="data: true"
                       response="{reply}"/>
          <Script code="said := reply.message"/>
          <SaySomething message="{said}"/>
          <Publish topic="cmd_vel" type="geometry_msgs/msg/Twist"
                   message="{linear: {x: {n}}, angular.z: -0.5}"/>
          <Parallel>
            <SendGoal action="count" type="test_msgs/action/Fibonacci" goal="order: {n}"
                      result="{result}" feedback="{so_far}"/>
            <Sequence>
              <RetryUntilSuccessful num_attempts="-1">
                <WasEntryUpdated entry="so_far"/>
              </RetryUntilSuccessful>
              <SaySomething message="fed back"/>
            </Sequence>
          </Parallel>
          <Script code="numbers := result.sequence"/>
          <ForEach items="{numbers}" item="{i}"><SaySomething message="{i}"/></ForEach>
        </Sequence>""",
        "--set",
        "n=3",
    )
    goal = counter.saw("accepted", 1)

    def fed_back():
        robot.call(goal.handle.publish_feedback, Fibonacci.Feedback(sequence=[1]))
        return "fed back" in process.stdout

    wait_until(fed_back, what=process.__str__)
    goal.runs_for = 0
    assert process.wait() == 0
    assert (goal.request.order, lights.requests[0].data) == (3, True)
    assert process.stdout.replace("Robot says: ", "") == "lit\nfed back\n1\n1\n2\n"
    assert [(speed.linear.x, speed.angular.z) for speed in speeds] == [(3, -0.5)]


def test_blackboard_text_is_never_parsed(mission, robot):
    heard = robot.collect(String, "chatter", LATCHED)
    nasty = "{data: [1, {other}]} # !!python/object 'x"
    mission(
        """<Sequence>
          <Publish topic="chatter" type="std_msgs/String" message="data: {text}" latch="true"/>
          <Publish topic="echo" type="std_msgs/String" message="{text}" latch="true"/>
        </Sequence>""",
        stay=True,
        blackboard={"text": nasty},
    )
    echoed = robot.collect(String, "echo", LATCHED)
    wait_until(lambda: heard and echoed)
    assert heard[0].data == echoed[0].data == nasty


def test_value_that_does_not_fit_its_field_is_a_failure_with_the_reason(mission, counter):
    process = mission(
        '<SendGoal action="count" type="test_msgs/action/Fibonacci" goal="order: {n}"/>',
        "--set",
        "n=many",
    )
    assert process.wait() == 1
    assert "SendGoal: field 'order': 'many' is not a whole number" in process.output
    assert "Traceback" not in process.output
    assert not counter.goals


def test_wait_for_message_times_out_with_the_cause(mission):
    process = mission('<WaitForMessage topic="door" type="std_msgs/msg/Bool" timeout="0.2"/>')
    assert process.wait() == 1
    assert "no message on '/door' in 0.2 s: nothing publishes it" in process.output


def test_a_subscriber_reads_again_under_a_parent_that_does_not_reset_it(mission, robot, counter):
    door = robot.call(robot.node.create_publisher, String, "door", LATCHED)
    door.publish(String(data="open"))
    process = mission(
        """<WhileDoElse>
             <WaitForMessage topic="door" type="std_msgs/String" field="data" message="{door}"/>
             <SendGoal action="count" type="test_msgs/Fibonacci" _while="door == 'open'"/>
           </WhileDoElse>"""
    )
    counter.saw("accepted", 1)
    door.publish(String(data="shut"))
    counter.saw("cancel", 1)
    process.wait()


def test_leaves_declared_in_the_configuration(mission, robot, counter, lights):
    counter.defaults["runs_for"] = 0
    heard = robot.collect(String, "speech", LATCHED)
    robot.publisher(String, "orders", LATCHED).publish(String(data="tea"))
    mission(
        """<Sequence>
          <Lights answer="{answer}"/>
          <Count upto="3" numbers="{numbers}"/>
          <ForEach items="{numbers}" item="{n}"><Script code="answer := answer .. n"/></ForEach>
          <NextOrder order="{order}"/>
          <Script code="answer := answer .. order"/>
          <Speak text="{answer}"/>
        </Sequence>""",
        stay=True,
        leaves={
            "Lights": {
                "service": "lights",
                "type": "std_srvs/srv/SetBool",
                "inputs": {"state": {"field": "data", "default": True}},
                "outputs": {"answer": "message"},
            },
            "Count": {
                "action": "count",
                "type": "test_msgs/action/Fibonacci",
                "inputs": {"upto": "order"},
                "outputs": {"numbers": "sequence"},
            },
            "NextOrder": {
                "subscribe": "orders",
                "type": "std_msgs/String",
                "outputs": {"order": "data"},
            },
            "Speak": {
                "publish": "speech",
                "type": "std_msgs/String",
                "latch": True,
                "inputs": {"text": "data"},
            },
        },
    )
    assert wait_until(lambda: heard)[0].data == "lit112tea"
    assert (counter.goal(1).request.order, lights.requests[0].data) == (3, True)


def test_async_function_awaits_ros_and_a_halt_cancels_its_goal(
    mission, counter, lights, operator, tmp_path
):
    (tmp_path / "counting.py").write_text(PLUGIN)
    process = mission(
        """<Repeat num_cycles="2">
          <Sequence><Count order="3" text="{text}"/><SaySomething message="{text}"/></Sequence>
        </Repeat>""",
        plugins=["counting.py"],
    )
    counter.goal(1).runs_for = 0
    counter.saw("accepted", 2)
    operator.do("abort")
    assert process.wait() == 1
    assert process.stdout == "Robot says: mission [1, 1, 2]\n"
    assert counter.goal(2).ended == "canceled"


MAPPED_PLUGIN = """
from dataclasses import dataclass
from bt_mission.ros.leaves.base import FromField, ToField
from bt_mission.ros.leaves.base import ActionLeaf

@dataclass
class Counter:
    action: str = "unset"

class Count(ActionLeaf):
    type_name = "test_msgs/action/Fibonacci"
    up_to = ToField("order", int, default=4)
    last = FromField("sequence.2", int)

    def interface_name(self):
        return self.tree.settings(Counter).action

def register(factory):
    factory.register_section("counter", Counter)
    factory.register("Count", Count)
"""


def test_a_class_maps_its_ports_to_fields_and_reads_its_section(mission, counter, tmp_path):
    (tmp_path / "mapped.py").write_text(MAPPED_PLUGIN)
    process = mission(
        '<Sequence><Count last="{n}"/><SaySomething message="{n}"/></Sequence>',
        plugins=["mapped.py"],
        counter={"action": "count"},
    )
    goal = counter.saw("accepted", 1)
    goal.runs_for = 0
    assert process.wait() == 0
    assert (goal.request.order, process.stdout) == (4, "Robot says: 2\n")
