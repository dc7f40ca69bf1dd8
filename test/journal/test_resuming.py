"""A mission that was killed goes on where it was, and its journal is never lost."""

import signal
import sqlite3
import sys
from contextlib import closing

import pytest
from sensor_msgs.msg import BatteryState
from std_msgs.msg import String

from support.scripted import NEVER
from support.waiting import wait_until

PATROL = """<Sequence>
  <Script code="visited := 0"/>
  <ForEach items="a;b;c;d;e" item="{place}">
    <ApproachObject target="{place}" _onSuccess="visited += 1"/>
  </ForEach>
  <SaySomething message="{visited}"/>
</Sequence>"""
PLACES = {name: [number, 0, 0] for number, name in enumerate("abcde", 1)}
JOURNAL = ("--journal", "run.db")


def query(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(statement).fetchall()


@pytest.fixture
def at_third_waypoint(mission, navigation):
    process = mission(PATROL, *JOURNAL, places=PLACES)
    navigation.goal(1).end()
    navigation.goal(2).end()
    navigation.saw("accepted", 3)
    navigation.defaults["runs_for"] = 0
    return process


@pytest.fixture
def killed(at_third_waypoint):
    at_third_waypoint.send_signal(signal.SIGKILL)
    at_third_waypoint.wait()


def test_resume_cancels_the_orphan_and_sends_the_same_waypoint(
    killed, mission, navigation, tmp_path
):
    uuid = bytes(navigation.goal(3).handle.goal_id.uuid)
    assert query(tmp_path / "run.db", "SELECT uuid FROM goals") == [(uuid,)]
    resumed = mission(PATROL, *JOURNAL, "--resume", places=PLACES)
    assert resumed.wait() == 0
    assert [goal.x for goal in navigation.goals] == [1, 2, 3, 3, 4, 5]
    assert navigation.events[8:11] == [("cancel", 3), ("end", 3), ("goal", 4)]
    assert resumed.stdout == "Robot says: 5\n"
    assert [path.name for path in tmp_path.glob("*run*")] == ["run.db"]

    again = mission(PATROL, *JOURNAL, "--resume", places=PLACES)
    assert again.wait() == 2
    assert "run.db: this run has finished (succeeded)" in again.stderr


def test_unfinished_run_is_only_set_aside_on_request(killed, mission, navigation, tmp_path):
    changed = PATROL.replace("a;b;c;d;e", "e")
    refused = mission(changed, *JOURNAL, places=PLACES)
    assert refused.wait() == 2
    assert "holds an unfinished run" in refused.stderr
    assert navigation.running() == [navigation.goal(3)]

    assert mission(changed, *JOURNAL, "--start-over", places=PLACES).wait() == 0
    assert navigation.events[8:11] == [("cancel", 3), ("end", 3), ("goal", 4)]
    state = "SELECT value FROM run WHERE key = 'state'"
    assert query(tmp_path / "run.1.db", state) == [('"running"',)]
    assert query(tmp_path / "run.db", state) == [('"succeeded"',)]


@pytest.mark.parametrize("flag", ["--resume", "--persist"])
def test_a_run_goes_on_with_its_own_tree_after_an_edit(killed, mission, navigation, flag):
    resumed = mission(PATROL.replace("a;b;c;d;e", "e"), *JOURNAL, flag, places=PLACES)
    assert resumed.wait() == 0
    assert "The tree in tree.xml has changed since this run began" in resumed.output
    assert [goal.x for goal in navigation.goals] == [1, 2, 3, 3, 4, 5]


def test_journal_in_use_is_refused(at_third_waypoint, mission, navigation):
    second = mission(PATROL, *JOURNAL, "--resume", places=PLACES)
    assert second.wait() == 2
    assert "in use by a running mission" in second.stderr
    navigation.goal(3).end()
    assert at_third_waypoint.wait() == 0


def test_resume_that_cannot_stop_the_orphan_sends_nothing_and_stays_resumable(
    killed, mission, navigation
):
    navigation.goal(3).refusals = 1000
    quick = {"startup": 1, "cancel": 0.2}
    stuck = mission(PATROL, *JOURNAL, "--resume", places=PLACES, timeouts=quick)
    assert stuck.wait() == 1
    assert "gave up waiting for the goal that an earlier run left" in stuck.output
    assert len(navigation.goals) == 3
    navigation.goal(3).refusals = 0
    assert mission(PATROL, *JOURNAL, "--resume", places=PLACES).wait() == 0
    assert [goal.x for goal in navigation.goals] == [1, 2, 3, 3, 4, 5]


def test_clean_up_that_a_crash_interrupted_is_finished(mission, navigation, operator):
    body = """<Finally timeout="600">
      <ApproachObject target="1;0;0"/><ApproachObject target="2;0;0"/>
    </Finally>"""
    process = mission(body, *JOURNAL)
    navigation.saw("accepted", 1)
    operator.do("abort")
    navigation.saw("accepted", 2)
    process.send_signal(signal.SIGKILL)
    process.wait()
    navigation.defaults["runs_for"] = 0
    resumed = mission(body, *JOURNAL, "--resume")
    assert resumed.wait() == 1
    assert "Mission aborted: on request" in resumed.output
    assert [(goal.x, goal.ended) for goal in navigation.goals] == [
        (1, "canceled"),
        (2, "canceled"),
        (2, "succeed"),
    ]


def test_messages_survive_and_other_objects_are_named(mission, navigation, tmp_path):
    (tmp_path / "things.py").write_text(
        "import threading\n"
        "from geometry_msgs.msg import Point\n"
        "def register(factory):\n"
        "    things = lambda: (threading.Lock(), Point(x=6.0))\n"
        "    factory.register('Make', things, outputs=('lock', 'spot'))\n"
    )
    body = """<Sequence>
      <Make lock="{lock}" spot="{spot}"/><ApproachObject target="{spot}"/>
    </Sequence>"""
    process = mission(body, *JOURNAL, plugins=["things.py"])
    navigation.saw("accepted", 1)
    process.wait_for_line("cannot store the blackboard entry 'lock'")
    process.send_signal(signal.SIGKILL)
    process.wait()
    resumed = mission(body, *JOURNAL, "--resume", plugins=["things.py"])
    assert navigation.goal(2).x == 6
    resumed.wait_for_line("'lock' is not restored")


def test_full_disk_stops_the_robot_and_the_run_can_be_resumed(mission, navigation, tmp_path):
    # A limit on file size fails writes as a full disk does, and needs no privileges.
    limited = (
        sys.executable,
        "-c",
        "import resource, sys; from bt_mission.cli.main import main\n"
        "from bt_mission.node.node import MissionNode as Node; start = Node.start\n"
        "limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))\n"
        "Node.start = lambda node: (start(node), limit()); sys.exit(main())",
    )
    body = """<Parallel success_count="1">
      <ApproachObject target="1;0;0"/>
      <Sequence>
        <Sleep msec="1500"/>
        <Repeat num_cycles="200"><Script code="n += 1"/></Repeat>
        <SaySomething message="{n}"/>
      </Sequence>
    </Parallel>"""
    process = mission(body, *JOURNAL, "--set", "n=0", prefix=limited)
    assert process.wait() == 1
    assert "Mission failed: run.db: the journal cannot be written: " in process.output
    assert "Traceback" not in process.output
    assert wait_until(lambda: not navigation.running())
    assert query(tmp_path / "run.db", "PRAGMA integrity_check") == [("ok",)]

    resumed = mission(body, *JOURNAL, "--set", "n=0", "--resume", timeouts={"acknowledge": 10})
    assert resumed.wait() == 0
    assert resumed.stdout == "Robot says: 200\n"


def test_damaged_journal_is_reported_and_left_as_it_is(killed, mission, navigation, tmp_path):
    path = tmp_path / "run.db"
    query(path, "PRAGMA journal_mode = DELETE")
    whole = path.read_bytes()
    later_format = whole[:60] + (99).to_bytes(4, "big") + whole[64:]
    for content, message in [
        (whole[: len(whole) // 2], "malformed"),
        (whole[:8192] + b"\xff" * (len(whole) - 8192), "the journal"),
        (b"notes, not a journal\n" * 100, "not a database"),
        (later_format, "format 99, from a later release"),
    ]:
        path.write_bytes(content)
        process = mission(PATROL, *JOURNAL, "--resume", places=PLACES)
        assert process.wait() == 2
        assert message in process.stderr
        assert "Traceback" not in process.output
        assert path.read_bytes() == content
    assert len(navigation.goals) == 3


def test_resume_waits_for_a_guards_topic_and_keeps_a_one_off_message(
    mission, navigation, operator, robot
):
    drives = "".join(f'<ApproachObject target="{x};0;0"/>' for x in (1, 2))
    body = f"""<ReactiveSequence>
      <CheckBattery/><Sequence>{drives}<SaySomething message="{{order}}"/></Sequence>
    </ReactiveSequence>"""
    order = {"topic": "order", "type": "std_msgs/String", "field": "data", "key": "order"}
    config = {"bridge": {"from_topics": [order]}, "battery": {"max_age": 600}}
    battery = robot.stream("battery_state", BatteryState(percentage=0.9))
    orders = robot.stream("order", String(data="tea"))
    process = mission(body, *JOURNAL, **config)
    navigation.goal(1).end()
    navigation.saw("accepted", 2)
    for stream in (battery, orders):
        stream.cancel()
    process.send_signal(signal.SIGKILL)
    process.wait()

    interrupted = mission(body, *JOURNAL, "--resume", **config, timeouts={"server": 3})
    interrupted.wait_for_line("Waiting for a first message on '/battery_state'")
    interrupted.interrupt()
    assert interrupted.wait() == 130
    assert "the run can still be resumed" in interrupted.output

    navigation.defaults["runs_for"] = 0
    resumed = mission(body, *JOURNAL, "--resume", **config, timeouts={"server": 3})
    resumed.wait_for_line("Waiting for a first message on '/battery_state'")
    battery.reset()
    assert resumed.wait() == 0
    assert [goal.x for goal in navigation.goals] == [1, 2, 2]
    assert resumed.stdout == "Robot says: tea\n"


@pytest.mark.parametrize("acknowledge", [60, 0.01], ids=["in time", "too late"])
def test_goal_that_is_accepted_only_after_the_resume_is_cancelled(mission, navigation, acknowledge):
    navigation.defaults["acknowledge_after"] = NEVER
    body = '<Fallback><ApproachObject target="1;0;0"/><Wait wait_duration="600"/></Fallback>'
    process = mission(body, *JOURNAL)
    orphan = navigation.goal(1)
    process.send_signal(signal.SIGKILL)
    process.wait()
    navigation.defaults["acknowledge_after"] = 0
    resumed = mission(body, *JOURNAL, "--resume", timeouts={"acknowledge": acknowledge})
    resumed.wait_for_line("Waiting for the goal" if acknowledge == 60 else "Mission started")
    orphan.acknowledge_after = 0
    assert navigation.saw("end", 1).ended == "canceled"
    if acknowledge == 60:
        navigation.goal(2)
        assert navigation.events.index(("end", 1)) < navigation.events.index(("goal", 2))


@pytest.mark.parametrize("path", ["x" * 300, "tree.xml/run.db", "."])
def test_unusable_path_is_refused(mission, path):
    process = mission("<AlwaysSuccess/>", "--journal", path)
    assert process.wait() == 2
    assert "the journal cannot be" in process.stderr
