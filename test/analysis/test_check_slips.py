"""Slips: what loads, but would make the robot do something else than was meant."""

import pytest

from bt_mission import Factory
from bt_mission.share import share_path
from bt_mission.testing import check_tree
from support.tree_files import command, document, refusal, subtree

PLACES = "places: {pantry: [1, 2, 0], dock: [0, 0, 3.14], porch: [4, 0, 180], '101': [5, 5]}"
CONFIG = f"""{PLACES}
blackboard: {{home: pantry}}
arm: {{postures: {{stowed: {{elbow: 0}}}}}}
bridge: {{from_topics: [{{topic: seen, type: geometry_msgs/msg/PoseStamped, key: cup}}]}}
leaves:
  Level: {{publish: level, type: std_msgs/msg/UInt8, inputs: {{to: data}}}}
  Joints: {{publish: joints, type: std_msgs/msg/Float64MultiArray, inputs: {{at: data}}}}
  Absent: {{publish: other, type: no_such_msgs/msg/Thing, inputs: {{to: data}}}}
"""
EACH = '<ForEach items="{}" item="{{to}}"><ApproachObject target="{{to}}"/></ForEach>'
DRIVE = '<ApproachObject target="{to}"/>'
OK = "<AlwaysSuccess/>"


@pytest.fixture
def check(tmp_path):
    def check(body, rest="", config=CONFIG):
        (tmp_path / "robot.yaml").write_text(config)
        (tmp_path / "tree.xml").write_text(document(body, rest))
        out = command("check", tmp_path / "tree.xml", "--config", tmp_path / "robot.yaml").out
        return out.splitlines()[:-1]

    return check


def assert_slip(found, expected):
    assert len(found) == bool(expected), found
    assert all(":2: " in line and expected in line for line in found), found
    assert not any(": warning: " in line for line in found), found


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<ApproachObject target="pantri"/>', "Did you mean 'pantry'?"),
        ('<IsNear target="roof"/>', "The places are: pantry, dock, porch, 101."),
        ('<TransformPose input_pose="cupp"/>', "Did you mean 'cup'?"),
        ('<Recharge dock="Dock"/>', "Did you mean 'dock'?"),
        ('<NavigateToPose goal="pantri"/>', "port 'goal'"),
        ('<NavigateThroughPoses goals="dock, pantri"/>', "'pantri' is neither"),
        ('<DockRobot use_dock_id="false" dock_pose="dok"/>', "Did you mean 'dock'?"),
        ("<ApproachObject/>", "'object' is neither"),
        ('<ApproachObject target="3;4;-45"/>', "looks like degrees. In radians that is -0.785."),
        ('<FollowWaypoints goals="1;2;0, 3;4;90"/>', "the yaw is 90"),
        ('<NavigateToPose goal="porch"/>', "the yaw of the place 'porch' is 180"),
        (EACH.format("dock;pantri"), "Did you mean 'pantry'?"),
        (EACH.format("[[1, 2, 0], [3, 4, 90]]"), "the yaw is 90"),
        (EACH.format("dock;pantry"), None),
        (EACH.format("{home}"), None),
        ('<ApproachObject target="{cup.pose}"/>', None),
        ('<NavigateThroughPoses goals="{cup.poses}"/>', None),
        ('<NavigateThroughPoses goals="[[1, 2], [3, 4, 90]]"/>', "the yaw is 90"),
        ('<Spin spin_dist="90"/>', "In radians that is 1.57."),
        ('<MoveJoints posture="stowd"/>', "Did you mean 'stowed'?"),
        ('<ApproachObject target=" pantry "/>', None),
        ('<ApproachObject target="101"/>', None),
        ('<ApproachObject target="cup"/>', None),
        ('<ApproachObject target="@home"/>', None),
        ('<ApproachObject target="{home}"/>', None),
        ('<ApproachObject target="1;2;6.28"/>', None),
        ('<NavigateThroughPoses goals="101, dock"/>', None),
        ('<Spin spin_dist="12.57"/>', None),
        ("<Recharge/>", None),
        ('<ApproachObject target="[1, 2, 0.5]"/>', None),
        ('<NavigateToPose goal="[1, 2, 90]"/>', "the yaw is 90"),
        ('<IsNear target="[1, 2, 90]"/>', "the yaw is 90"),
        ('<Sequence><GetRobotPose current_pose="{was}"/><IsNear target="was"/></Sequence>', None),
    ],
)
def test_targets_are_held_against_the_configuration(check, body, expected):
    assert_slip(check(body), expected)


def test_a_place_that_a_subtree_is_given(check):
    go = subtree("Go", '<ApproachObject target="{to}"/>')
    assert check('<SubTree ID="Go" to="pantry"/>', go) == []
    assert "Did you mean 'pantry'?" in check('<SubTree ID="Go" to="pantri"/>', go)[0]


def test_names_are_judged_only_with_a_configuration(check):
    body = '<ApproachObject target="pantry"/>'
    assert check_tree(document(body)) == []
    assert_slip(check(body, config=""), "Add it to 'places'.")
    assert check("<Recharge/>", config="docking: {dock_type: plain, dock_id: home}") == []


@pytest.mark.parametrize(
    "leaf",
    ["ApproachObject target", "IsNear target", "Recharge dock", "NavigateToPose goal"],
)
@pytest.mark.parametrize(
    ("text", "fix"),
    [("3, -4.5, 0", "3;-4.5;0"), ("(3,4)", "3;4"), ("3;4;north", "write x;y;yaw")],
)
def test_what_can_be_no_pose_is_an_error(check, leaf, text, fix):
    (error,) = check(f'<{leaf}="{text}"/>')
    assert ": warning: " not in error and error.endswith(fix)
    assert fix in refusal(document(f'<{leaf}="{text}"/>'))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<Level to="300"/>', "port 'to': field 'data': 300 does not fit a uint8"),
        ('<Joints at="1;two"/>', "'two' is not a number"),
        ('<Level to="255"/>', None),
        ('<Level to="{cup.pose.position.x}"/>', None),
        ('<Joints at="[1, 2]"/>', None),
        ('<Level to="{home}"/>', None),
        ('<Joints at="1;2"/>', None),
        ('<Absent to="300"/>', None),
    ],
)
def test_a_declared_leafs_literal_must_fit_its_field(check, body, expected):
    assert_slip(check(body), expected)


@pytest.mark.parametrize(
    ("body", "key"),
    [
        ('<AlwaysSuccess _guard="mode = 2"/>', "mode"),
        ('<AlwaysSuccess _while="ok &amp;&amp; !(mode = ok)"/>', "mode"),
        ('<AlwaysSuccess _skipIf="n := 1; mode = ok"/>', "mode"),
        ('<ScriptCondition code="mode = ok"/>', "mode"),
        (f'<Precondition if="mode = ok">{OK}</Precondition>', "mode"),
        (
            '<StateMachine transitions="a -> SUCCESS if (mode = 2)"><Sleep name="a" msec="1"/>'
            "</StateMachine>",
            "mode",
        ),
        ('<AlwaysSuccess _guard="mode == 2" _onSuccess="mode = 3"/>', None),
        ('<AlwaysSuccess _guard="mode := ok"/>', None),
        ('<ScriptCondition code="mode = mode + 1; mode > 2"/>', None),
        ('<ScriptCondition code="(mode = mode + 1) > 2"/>', None),
        ('<Script code="mode = 2"/>', None),
    ],
)
def test_an_assignment_in_a_condition(body, key):
    found = check_tree(document(body), inputs=["mode", "ok"])
    assert_slip(found, key and f"assigns to '{key}'")


@pytest.mark.parametrize(
    ("handler", "expected"),
    [
        (OK, "which no node handles. Handle it with OnEvent"),
        (f'<OnEvent event="alarms">{OK}{OK}</OnEvent>', "Did you mean 'alarms'?"),
        (f'<OnEvent event="alarm">{OK}{OK}</OnEvent>', None),
        ('<WaitForEvent event="{any}"/>', None),
        ('<WaitForEvent event="{any.name}"/>', None),
        ('<WaitForEvent event="al{any}"/>', None),
        ('<SubTree ID="Listen" for="alarm"/>', None),
        ('<SubTree ID="Listen" for="bell"/>', "no node handles"),
        (
            '<StateMachine transitions="a -> SUCCESS on alarm"><Sleep name="a" msec="1"/>'
            "</StateMachine>",
            None,
        ),
    ],
)
def test_an_event_that_is_never_handled(handler, expected):
    listen = subtree("Listen", '<WaitForEvent event="{for}"/>')
    text = document(f'<Parallel>{handler}<FireEvent event="alarm"/></Parallel>', listen)
    assert_slip(check_tree(text, inputs=["any"]), expected)


def test_a_tree_that_others_may_call_can_fire_for_them():
    assert check_tree(document(OK, subtree("Shout", '<FireEvent event="alarm"/>'))) == []


def test_a_place_that_one_item_leaves_for_the_next():
    steps = '<Sleep name="load" msec="1"/><OpenGripper name="unload"/>'
    body = f"<ForceSuccess><SequenceWithMemory>{steps}</SequenceWithMemory></ForceSuccess>"
    (warning,) = check_tree(document(f'<ForEach items="mail;linen">{body}</ForEach>'))
    assert "such as 'linen', can start at OpenGripper 'unload'" in warning
    assert "SuspendingSequence" in warning


MEMORY = "<SequenceWithMemory><OpenGripper/><CloseGripper/></SequenceWithMemory>"
SAY = '<SaySomething message="no"/>'


def nested(*parents, inner=MEMORY):
    """A parent is its start tag's text, and then maybe `|` and a later child."""
    for parent in reversed(parents):
        start, _, later = parent.partition("|")
        inner = f"<{start}>{inner}{later}</{start.split()[0]}>"
    return inner


ITEMS, RETRY = 'ForEach items="a;b"', 'RetryUntilSuccessful num_attempts="2"'


@pytest.mark.parametrize(
    ("body", "is_stale"),
    [
        (nested(ITEMS, f"Fallback|{SAY}"), True),
        (nested(ITEMS, "Inverter"), True),
        (nested(RETRY, ITEMS), True),
        (nested('Loop count="2"', ITEMS), True),
        (nested('Repeat num_cycles="2"', "ForceSuccess", ITEMS), True),
        (nested(ITEMS, "Attempt", "ForceSuccess"), True),
        (nested('LoopInt queue="1;2"', "ForceSuccess"), True),
        (f'<OnEvent event="e">{SAY}{nested("ForceSuccess")}</OnEvent>', True),
        (f'<OnEvent event="e" once="true">{SAY}{nested("ForceSuccess")}</OnEvent>', False),
        (nested(ITEMS), False),
        (nested(ITEMS, RETRY), False),
        (nested(ITEMS, "ForceSuccess", "Attempt"), False),
        (nested(ITEMS, "ForceSuccess", "SuspendingSequence"), False),
        (nested(ITEMS, f"Fallback|<ForceFailure>{SAY}</ForceFailure>"), False),
        (nested(f"Fallback|{SAY}", ITEMS), False),
    ],
)
def test_a_kept_place_is_a_slip_only_if_other_work_can_meet_it(check, body, is_stale):
    assert_slip(check(body), "keeps its place" if is_stale else None)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<Sequence><Level to="1"/><Sleep msec="{wait}"/></Sequence>', "'wait', which nothing"),
        (f'<LoopString queue="{{stops}}">{SAY}</LoopString>', "'stops', which nothing writes"),
        (f'<LoopString queue="a,b">{SAY}</LoopString>', "Did you mean 'a;b'?"),
        ('<Ask question="?" choices="ward a, ward b"/>', "Did you mean 'ward a;ward b'?"),
        (nested('LoopString queue="dok" value="{to}"', inner=DRIVE), "Did you mean 'dock'?"),
        ('<Recharge _until="0.9"/>', "Did you mean 'until'?"),
        # Only the loops above a leaf give it its items.
        (
            nested("Sequence|" + EACH.format("dock"), 'ForEach items="a" item="{to}"', inner=SAY),
            None,
        ),
    ],
)
def test_other_slips_of_these_kinds(check, body, expected):
    assert_slip(check(body), expected)


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('too="dock"', "has no port 'too'. Did you mean 'to'?"),
        ('skipIf="true"', "Did you mean '_skipIf'?"),
        ('to="dock" note="x"', None),
    ],
)
def test_a_call_that_would_lose_an_attribute(check, attributes, expected):
    model = '<SubTree ID="Go"><input_port name="to" default="pantry"/></SubTree>'
    rest = f"{subtree('Go', DRIVE)}<TreeNodesModel>{model}</TreeNodesModel>"
    assert_slip(check(f'<SubTree ID="Go" {attributes}/>', rest), expected)


def test_a_first_value_that_the_tree_replaces_is_no_target(check):
    go = subtree("Go", f'<Sequence><GetRobotPose current_pose="{{to}}"/>{DRIVE}</Sequence>')
    assert check('<SubTree ID="Go" to="none"/>', go) == []


@pytest.mark.parametrize(
    ("body", "is_slip"),
    [
        (f"<Fallback><ForceSuccess>{SAY}</ForceSuccess>{SAY}</Fallback>", True),
        (f'<Sequence><Repeat num_cycles="-1">{SAY}</Repeat>{SAY}</Sequence>', True),
        (f'<Precondition if="1 == 2">{SAY}</Precondition>', True),
        (f'<Switch2 variable="{{home}}" case_1="a" case_2="a">{SAY * 3}</Switch2>', True),
        ('<Fallback><Sleep msec="1"/><OpenGripper _skipIf="true"/></Fallback>', False),
        (f'<Fallback><Sleep msec="1"/><OpenGripper _skipIf="true"/>{SAY}</Fallback>', True),
        ('<OpenGripper _skipIf="true"/>', False),
        (f"<Sequence><AlwaysFailure/>{SAY}</Sequence>", False),
        (f"<Fallback><Sequence>{OK}</Sequence>{SAY}</Fallback>", False),
        (f'<Precondition if="false">{SAY}</Precondition>', False),
        (f'<Repeat num_cycles="0">{SAY}</Repeat>', False),
    ],
)
def test_a_dead_branch_is_a_slip_unless_it_is_plainly_turned_off(check, body, is_slip):
    (found,) = check(body)
    assert "can never run" in found and (": warning: " not in found) == is_slip


@pytest.mark.parametrize(
    "writer",
    ["<Look/>", '<SetBlackboard output_key="{home}" value="1"/>', '<Script code="{home}"/>'],
)
@pytest.mark.parametrize(
    ("reader", "is_slip"),
    [
        ('<Sleep msec="{patience}"/>', False),
        ('<Sleep msec="{hom}"/>', True),
        ('<ApproachObject target="shelf"/>', False),
        ('<ApproachObject target="pantri"/>', True),
    ],
)
def test_where_code_may_write_a_key_only_a_near_miss_is_a_slip(tmp_path, writer, reader, is_slip):
    factory = Factory()
    factory.register("Look", lambda: True)
    (tmp_path / "robot.yaml").write_text(CONFIG)
    text = document(f"<Sequence>{writer}{reader}</Sequence>")
    (found,) = check_tree(text, factory=factory, config=tmp_path / "robot.yaml")
    assert (": warning: " not in found) == is_slip


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('target="pantry" stand_off="0.5"', None),
        ('target="pantri"', "At, port 'target': 'pantri' is neither"),
        ('target="1;2;90"', "At, port 'target': the yaw is 90"),
        ('target="1,2"', "At: port 'target': '1,2' is not a pose"),
        ('target="{ home }"', "At, port 'target': '{ home }' has spaces"),
        ('target="{hom}"', "At reads the key 'hom'"),
        ('target="dock" stand_off="far"', "At, port 'stand_off'"),
        ("", "At needs its port 'target'"),
    ],
)
def test_a_mistake_in_at_is_one_error_of_at(check, attributes, expected):
    assert_slip(check(f"<At {attributes}>\n<IsHolding/></At>"), expected)


@pytest.mark.parametrize("model", ["", '<TreeNodesModel><Action ID="Look"/></TreeNodesModel>'])
def test_a_foreign_node_may_write_any_key(check, model):
    found = check('<Sequence><Look/><Sleep msec="{patience}"/></Sequence>', model)
    assert ": warning: Sleep reads the key 'patience'" in found[-1]


def test_a_key_that_jobs_keep_is_written(check):
    assert check('<Sleep msec="{wait}"/>', config="jobs: {keep: [wait]}") == []


@pytest.mark.parametrize(
    "body",
    [
        '<Scrpt code="counter := 1"/><Sleep msec="{counters}"/>',
        '<Scrpt code="shelf := 1"/><ApproachObject target="shelf1"/>',
        '<Listen when="alarm == 1"/><FireEvent event="alarm"/>',
    ],
)
def test_a_script_is_never_offered_as_a_name(check, body):
    found = check(f"<Sequence>{body}</Sequence>")
    assert len(found) == 2 and not any("= 1" in line for line in found), found


def test_no_number_of_warnings_hides_a_slip(check):
    notes = "".join(f'<AlwaysSuccess _note{number}="x"/>' for number in range(300))
    found = check(f'<Sequence>{notes}<Sleep msec="{{wait}}" _skipif="true"/></Sequence>')
    assert len([line for line in found if ": warning: " not in line]) == 2


def test_a_slip_in_one_tree_is_not_held_against_another_of_its_file():
    others = subtree("Twice", OK) * 2 + subtree("Text", "<OpenGripper>now</OpenGripper>")
    text = document(OK, others)
    assert Factory().create_tree_from_text(text).bt_slips == []
    for name in ("Twice", "Text"):
        assert len(Factory().create_tree_from_text(text, main_tree=name).bt_slips) == 1
    assert len(check_tree(text)) == 2


def test_the_hospital_is_clean():
    folder = share_path("config/hospital")
    missions = (folder / "missions").glob("*.xml")
    out = command("check", *missions, "--config", folder / "robot.yaml").out
    assert out.endswith("0 errors, 0 warnings\n"), out
