"""The blackboard bridge and topic leaves, against publishers of every kind."""

import time

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, Twist, TwistStamped
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool, Float64, Int32, String

from support.operating import LATCHED
from support.waiting import wait_until

FOR_EVER = '<Wait name="idle" wait_duration="1000"/>'


def bridged(topic, kind, key, **options):
    return {"topic": topic, "type": kind, "key": key, "field": "data", **options}


def test_best_effort_and_latched_topics_arrive_without_configuration(mission, robot):
    robot.stream("position", Point(x=1.5), qos=qos_profile_sensor_data)
    robot.publisher(String, "map_name", LATCHED).publish(String(data="cellar"))
    process = mission(
        '<Sequence><SaySomething message="{x}"/><SaySomething message="{map}"/></Sequence>',
        bridge={
            "from_topics": [
                bridged("position", "geometry_msgs/msg/Point", "x", field="x", required=True),
                bridged("map_name", "std_msgs/msg/String", "map", required=True),
            ]
        },
    )
    assert process.wait() == 0
    assert process.stdout == "Robot says: 1.5\nRobot says: cellar\n"


def test_latched_message_is_readable_on_every_entry_with_its_age(mission, robot):
    robot.publisher(String, "map_name", LATCHED).publish(String(data="cellar"))
    process = mission(
        """<Repeat num_cycles="3"><Sequence>
          <WaitForMessage topic="map_name" type="std_msgs/msg/String" field="data"
                          message="{map}" age="{age}"/>
          <Script code="line := map .. ' ' .. age"/>
          <SaySomething message="{line}"/>
          <Sleep msec="200"/>
        </Sequence></Repeat>"""
    )
    assert process.wait() == 0
    lines = [line.split()[2:] for line in process.stdout.splitlines()]
    assert [name for name, _ in lines] == ["cellar"] * 3
    assert float(lines[2][1]) >= float(lines[0][1]) + 0.4


def test_qos_and_type_mismatches_are_named(mission, robot):
    robot.stream("scan", Float64(), qos=qos_profile_sensor_data)
    robot.stream("count", Int32())
    process = mission(
        FOR_EVER,
        bridge={
            "from_topics": [
                bridged("scan", "std_msgs/msg/Float64", "scan", qos={"reliability": "reliable"}),
                bridged("count", "std_msgs/msg/String", "count"),
            ]
        },
    )
    process.wait_for_line("'/scan': QoS mismatch: reliable is set, but it is published best_effort")
    process.wait_for_line(
        "'/count': it is published as std_msgs/msg/Int32, not std_msgs/msg/String"
    )


def test_required_topic_that_stays_silent_fails_the_start(mission):
    process = mission(
        '<SaySomething message="moved"/>',
        bridge={"from_topics": [bridged("door", "std_msgs/msg/Bool", "door", required=True)]},
        timeouts={"startup": 1},
    )
    assert process.wait() == 1
    assert "a first message on '/door' (nothing publishes it)" in process.output
    assert "moved" not in process.stdout


def test_key_falls_back_when_its_lifetime_ends_and_diagnostics_say_so(mission, robot, operator):
    diagnostics = robot.collect(DiagnosticArray, "/diagnostics")
    stream = robot.stream("clear", Bool(data=True))
    mission(
        f"""<ReactiveFallback>
          <ReactiveSequence><ScriptCondition code="clear"/><OpenGripper/></ReactiveSequence>
          {FOR_EVER}
        </ReactiveFallback>""",
        bridge={
            "from_topics": [
                bridged("clear", "std_msgs/Bool", "clear", lifetime=0.5, fallback=False)
            ]
        },
    )
    operator.running("OpenGripper")
    stream.cancel()
    operator.running("idle")

    def latest():
        return {s.name: s.message for report in diagnostics[-1:] for s in report.status}

    wait_until(lambda: "/clear: stale" in latest().get("mission: topics", ""), what=latest)
    assert latest()["mission: state"] == "running"
    assert latest()["mission: servers"] == "/gripper_controller/gripper_cmd: missing"
    assert "mission: ticks" in latest()


def test_keys_are_published_when_they_change(mission, robot):
    phases = robot.collect(String, "phase", LATCHED)
    speeds = robot.collect(Twist, "speed", LATCHED)
    steps = "".join(f"<Script code=\"phase := '{p}'\"/><Sleep msec='50'/>" for p in "aabbc")
    mission(
        f"<Sequence><Script code='v := 2'/>{steps}{FOR_EVER}</Sequence>",
        bridge={
            "to_topics": [
                bridged("phase", "std_msgs/msg/String", "phase", qos={"depth": 10}),
                bridged("speed", "geometry_msgs/msg/Twist", "v", field="linear.x"),
            ]
        },
    )
    wait_until(lambda: speeds and phases and phases[-1].data == "c")
    assert [phase.data for phase in phases] == ["a", "b", "c"]
    assert [speed.linear.x for speed in speeds] == [2.0]


def test_fast_topic_neither_starves_the_timer_nor_ticks_for_every_message(mission, robot, operator):
    robot.stream("imu", Float64(), period=0.002)
    began = time.monotonic()
    process = mission(
        f'<Sequence><Repeat num_cycles="10"><Sleep msec="200"/></Repeat>{FOR_EVER}</Sequence>',
        bridge={"from_topics": [bridged("imu", "std_msgs/msg/Float64", "imu", required=True)]},
    )
    ticks = operator.running("idle")["ticks"]
    assert_within_tick_budget(ticks, began)
    # Only the timer publishes heartbeats while nothing changes.
    operator.after_heartbeats(2)
    operator.do("abort")
    assert process.wait() == 1


def test_endless_retry_leaves_room_for_messages_and_abort(mission, robot, operator):
    door = Bool(data=False)
    robot.stream("door", door)
    began = time.monotonic()
    retry = """<RetryUntilSuccessful num_attempts="-1">
      <ScriptCondition code="{}"/>
    </RetryUntilSuccessful>"""
    process = mission(
        f"<Sequence>{retry.format('door')}<SaySomething message='in'/>{retry.format(0)}</Sequence>",
        bridge={"from_topics": [bridged("door", "std_msgs/msg/Bool", "door", required=True)]},
    )
    assert_within_tick_budget(operator.after_ticks(200)["ticks"], began)
    door.data = True
    process.wait_for_line("Robot says: in")
    operator.do("abort")
    assert process.wait() == 1
    assert "Mission aborted" in process.output


def assert_within_tick_budget(ticks, began):
    """An upper bound, so a slow machine cannot fail it: the timer's 10 Hz, 100 more, a burst."""
    assert ticks <= 110 * (time.monotonic() - began) + 25


def test_publishing_where_the_only_subscribers_take_another_type(mission, robot, operator):
    for topic in ("cmd_vel", "bridged"):
        robot.collect(TwistStamped, topic)
    reports = robot.collect(DiagnosticArray, "/diagnostics")
    process = mission(
        '<Publish topic="cmd_vel" type="geometry_msgs/Twist" message="linear.x: 0.1"/>',
        stay=True,
        bridge={"to_topics": [{"topic": "bridged", "type": "geometry_msgs/Twist", "key": "v"}]},
    )
    mismatch = "its subscribers take geometry_msgs/msg/TwistStamped, not geometry_msgs/msg/Twist"
    message = operator.state("succeeded", "failed")["message"]
    assert message.endswith(f"the message on '/cmd_vel' reached no one: {mismatch}")
    process.wait_for_line(f"Topic '/bridged': {mismatch}")
    wait_until(lambda: any(f"/bridged: {mismatch}" in s.message for r in reports for s in r.status))
