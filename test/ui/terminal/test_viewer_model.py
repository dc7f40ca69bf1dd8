"""What viewers make of messages, and how they fit a tree to a screen."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bt_mission import Factory
from bt_mission.client.summary import RobotSummary
from bt_mission.protocol.alerts import Alert
from bt_mission.protocol.outline import outline, outline_from, parse_outline
from bt_mission.protocol.status import MissionStatus, RunningLeaf
from bt_mission.protocol.values import Values
from bt_mission.protocol.wire import from_json
from bt_mission.ui.terminal.narration import Narrator
from bt_mission.ui.terminal.pictures import mission_picture, overview, tree_lines
from bt_mission.ui.terminal.screen import Screen
from support.operating import tree_text

FIELDS = (
    *("state", "message", "time", "outcomes", "reasons", "running", "failure", "breakpoints"),
    *("held_at", "node", "name", "path", "inputs", "nodes", "parent", "attributes", "entries"),
    *("key", "age", "0", "1"),
)
SCALARS = st.none() | st.booleans() | st.integers(-2, 4) | st.floats() | st.just(10**400)
ANYTHING = st.recursive(
    SCALARS | st.sampled_from(["", "RF?", "\x1b[2J", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(FIELDS), inner),
    max_leaves=12,
)


def outline_of(body):
    return outline_from(outline(Factory().create_tree_from_text(tree_text(body))))


SMALL = outline_of("<Sequence><AlwaysSuccess/><AlwaysFailure/></Sequence>")


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from(FIELDS), ANYTHING))
def test_any_fields_can_be_shown_and_never_reach_the_terminal_as_escapes(fields):
    text = json.dumps({"state": "running", "run": "r", "entries": [], **fields})
    robot = RobotSummary("/", parse_outline(text) or SMALL, from_json(MissionStatus, text))
    values = from_json(Values, text)
    lines = mission_picture(Screen(), robot, values=values.entries if values else ())
    lines += overview([robot], 10)
    for in_fleet in (False, True):
        Narrator(lines.append).tell(robot, in_fleet)
    assert all(str(line).isprintable() for line in lines)


@pytest.mark.parametrize("text", ["", "{", "[]", "null", "{}", "[" * 100_000, "9" * 5000], ids=len)
def test_what_is_no_message_gives_none(text):
    assert (from_json(MissionStatus, text), parse_outline(text), from_json(Values, text)) == (
        None,
        None,
        None,
    )


def test_a_newer_message_gives_what_is_understood():
    text = '{"version": 9, "state": "dreaming", "outcomes": "RZ", "time": 2, "more": {}}'
    assert from_json(MissionStatus, text) == MissionStatus("dreaming", time=2.0, outcomes="RI")


def test_nodes_that_form_no_tree_are_refused():
    assert parse_outline('{"nodes": [{}, {"parent": 2}, {"parent": 1}]}') is None


@pytest.mark.parametrize("height", [5, 12, 40])
def test_the_running_leaf_of_a_tall_tree_stays_in_view(height):
    branch = "<Sequence>" + '<AlwaysSuccess name="leaf"/>' * 30 + "</Sequence>"
    tall = outline_of(f"<Sequence>{branch * 30}</Sequence>")
    running = RunningLeaf(tall.nodes[tall.nodes[0].children[20]].children[25], "leaf", "here")
    lines = tree_lines(tall, MissionStatus("running", running=(running,)), height)
    assert len(lines) == height
    assert sum("'leaf'  here" in str(line) for line in lines) == 1


def test_an_overview_that_does_not_fit_keeps_the_robots_in_trouble():
    robots = [RobotSummary(f"/robot{n}", None, MissionStatus("running")) for n in range(30)]
    robots[27] = RobotSummary("/robot27", None, MissionStatus("failed", "no path"))
    robots[28] = RobotSummary("/robot28", None, MissionStatus("running"), silence=8.0)
    lines = [str(line) for line in overview(robots, 6)]
    assert lines[0] == "30 robots  28 running, 1 failed, 1 silent"
    assert lines[3].startswith("/robot27  failed") and lines[3].endswith("no path")
    assert lines[4].endswith("nothing heard for 8 s; it was running")
    assert lines[5] == "… and 26 more"


def test_an_alert_is_in_the_picture_the_overview_and_the_log():
    calm = RobotSummary("/a", None, MissionStatus("idle"))
    stuck = calm._replace(status=MissionStatus("idle", alerts=(Alert("robot_stuck", "Stuck."),)))
    assert "Alert: Stuck." in map(str, mission_picture(Screen(), stuck))
    assert str(overview([calm, calm, stuck], 3)[1]).endswith("Stuck.")
    said = []
    narrator = Narrator(said.append)
    for robot in (stuck, stuck, calm):
        narrator.tell(robot, in_fleet=False)
    told = [line.partition(" s  ")[2] for line in said if "alert" in line]
    assert told == ["alert: Stuck.", "the alert has cleared: Stuck."]
