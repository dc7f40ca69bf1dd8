"""A mission's inputs: types, choices, ranges and places, and the same first values everywhere."""

import pytest

from bt_mission.cli.main import main
from bt_mission.engine.errors import InputError
from bt_mission.factory import prepare_factory, presets_of
from bt_mission.loading.inputs import WrongInput
from bt_mission.loading.library import Library
from bt_mission.loading.mission_port import spelt
from bt_mission.testing import DryRun, check_tree, verify

CONFIG = """\
places: {ward: [1, 2], pharmacy: [3, 4], "101": [5, 6]}
bridge:
  from_topics:
    - {topic: cup, type: geometry_msgs/msg/PoseStamped, key: cup}
    - {topic: battery, type: sensor_msgs/msg/BatteryState, field: percentage, key: charge}
"""
DRIVE = '<ApproachObject target="{to}"/>'
GO = '<BehaviorTree ID="Go"><NavigateToPose goal="{where}"/></BehaviorTree>'
DELIVER = f"""<Sequence>{DRIVE}
  <Ask question="Will {{to}} take the {{item}}?" timeout="{{patience}}" answer="{{taken}}"/>
</Sequence>"""
PORTS = """<input_port name="to" type="std::string"/>
<input_port name="item" choices="medicine; linen;blood" default="linen"/>
<input_port name="patience" min="0" max="3600" default="600"/>"""


class Project:
    """One mission, `Main`, whose first port is on line 3, and a configuration."""

    def __init__(self, folder):
        self.tree, self.config = folder / "main.xml", folder / "robot.yaml"

    def write(self, body, ports="", blackboard="{}"):
        self.tree.write_text(
            '<root BTCPP_format="4" main_tree_to_execute="Main">\n'
            f'<TreeNodesModel><SubTree ID="Main">\n{ports}\n</SubTree></TreeNodesModel>\n'
            f'<BehaviorTree ID="Main">{body}</BehaviorTree>{GO}</root>'
        )
        self.config.write_text(f"{CONFIG}blackboard: {blackboard}\n")
        self.factory, config = prepare_factory(str(self.config), ())
        self.library = Library.read([self.tree], self.factory, presets_of(self.factory, config))
        return self

    @property
    def inputs(self):
        return self.library.inputs_of("Main")

    def submit(self, **given):
        return self.library.check_inputs("Main", given)

    def errors(self):
        found = check_tree(self.tree, config=self.config)
        return [problem for problem in found if "warning:" not in problem]

    def command(self, name, *arguments):
        return main([name, str(self.tree), "--config", str(self.config), *arguments])


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


WRONG = [
    ("to", "wrad", "'wrad' is not a place. Did you mean 'ward'?"),
    ("to", "roof", "The places are: ward, pharmacy, 101, cup."),
    ("to", "", "'' is not a place"),
    ("to", "charge", "'charge' is not a place"),
    ("to", "taken", "'taken' is not a place"),
    ("to", "to", "'to' is not a place"),
    ("to", "patience", "'patience' is a key, not a place"),
    ("to", "1,2", "write it with semicolons: 1;2"),
    ("to", "1;x", "is not a pose"),
    ("to", "1;2;90", "In radians that is 1.57"),
    ("item", "pharmacy", "'pharmacy' is not one of medicine, linen, blood."),
    ("item", "Blod", "Did you mean 'blood'?"),
    ("patience", "-5", "-5 is too small: the least is 0"),
    ("patience", "3601", "3601 is too large: the most is 3600"),
    ("patience", "nan", "nan is too small"),
    ("patience", "long", "'long' is not a number"),
]


@pytest.mark.parametrize(("name", "value", "why"), WRONG)
def test_a_wrong_value_is_refused_with_the_nearest_right_one(project, name, value, why, capsys):
    project.write(DELIVER, PORTS)
    with pytest.raises(WrongInput) as refusal:
        project.submit(**{"to": "ward", name: value})
    assert (refusal.value.input, why in str(refusal.value)) == (name, True), refusal.value
    for command, code in (("dry-run", 2), ("verify", 2), ("check", 1)):
        assert project.command(command, "--set", "to=ward", "--set", f"{name}={value}") == code
        assert why in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("given", "taken"),
    [
        *((same, same) for same in ("ward", "cup", "@cup", "1;2;0.5", [1, 2], {"x": 1, "y": 2})),
        (101, "101"),
        ('{"x": 1, "y": 2}', {"x": 1, "y": 2}),
    ],
)
def test_a_place_is_a_configured_one_a_bridged_key_or_a_pose(project, given, taken):
    assert project.write(DRIVE).submit(to=given) == {"to": taken}


def test_a_key_that_has_a_pose_or_will_get_one_is_a_place_too(project):
    body = f'<Sequence><GetRobotPose current_pose="{{start}}"/>{DRIVE}</Sequence>'
    project.write(body, blackboard="{home: [0, 0], laps: 3}")
    assert [project.submit(to=name)["to"] for name in ("start", "home")] == ["start", "home"]
    assert project.inputs.places_for("to") == ["ward", "pharmacy", "101", "cup", "home"]


def each(child):
    return f'<ForEach items="{{to}}" item="{{stop}}">{child}</ForEach>'


@pytest.mark.parametrize(
    ("body", "kind", "right", "wrong"),
    [
        ('<SubTree ID="Go" where="{to}"/>', "place", "1;2;0;0;0;0;1", "wrad"),
        ('<At target="{to}"><AlwaysSuccess/></At>', "place", "ward", "wrad"),
        ('<IsNear target="{to}"/>', "place", "ward", "wrad"),
        ('<Recharge dock="{to}"/>', "place", "dock", "wrad"),
        (f'<Sequence>{DRIVE}<SaySomething message="{{to}}"/></Sequence>', "place", "ward", "wrad"),
        (
            '<Sequence><SetBlackboard value="{to}" output_key="where"/>'
            '<SubTree ID="Go" _autoremap="true"/></Sequence>',
            "place",
            "ward",
            "wrad",
        ),
        ('<FollowWaypoints goals="{to}"/>', "list[place]", "ward,1;2", "ward,wrad"),
        (each('<SubTree ID="Go" where="{stop}"/>'), "list[place]", "ward|1;2", ["ward", "wrad"]),
        (
            '<LoopString queue="{to}" value="{s}"><ApproachObject target="{s}"/></LoopString>',
            "list[place]",
            "ward;cup",
            "ward;wrad",
        ),
        ('<ApproachObject target="{to.room}"/>', "any", {"room": "ward"}, '{"room": "wrad"}'),
        (each('<IsNear target="{stop.at}"/>'), "any", [{"at": "ward"}], [{"at": "wrad"}]),
    ],
)
def test_an_input_that_feeds_only_targets_is_checked_as_such(project, body, kind, right, wrong):
    project.write(body)
    assert project.inputs.ports["to"].type == kind
    assert "to" in project.submit(to=right)
    with pytest.raises(WrongInput, match=r"'wrad' is not a place. Did you mean 'ward'"):
        project.submit(to=wrong)


def test_an_input_that_a_script_reads_is_a_place_only_if_it_says_so(project):
    body = """<ApproachObject target="{to}" _skipIf="to == 'nowhere'"/>"""
    assert project.write(body).submit(to="nowhere") == {"to": "nowhere"}
    with pytest.raises(WrongInput, match="'nowhere' is not a place"):
        project.write(body, '<input_port name="to" type="place"/>').submit(to="nowhere")


def test_an_empty_route_is_refused(project):
    with pytest.raises(WrongInput, match="it holds no place"):
        project.write('<FollowWaypoints goals="{to}"/>').submit(to=[])


@pytest.mark.parametrize(
    ("port", "right", "taken", "wrong", "why"),
    [
        ('choices="1;2;5"', "2", 2, 4, "Did you mean '5'"),
        ('choices="007;1.10"', "007", "007", 7, "not one of 007, 1.10"),
        ('type="double" choices="0.5;1"', "1.0", 1.0, 0.6, "Did you mean '0.5'"),
        ('type="int" min="-3"', -3, -3, -4, "the least is -3"),
        ('type="std::vector&lt;int&gt;" max="9"', "1;9", [1, 9], "1;10", "the most is 9"),
        ('type="place" choices="ward;101"', 101, "101", "pharmacy", "not one of ward, 101"),
        ('type="std::vector&lt;place&gt;"', "ward;cup", ["ward", "cup"], "ward;wrad", "'ward'"),
    ],
)
def test_limits_follow_the_type_and_hold_for_each_item(project, port, right, taken, wrong, why):
    project.write("<AlwaysSuccess/>", f'<input_port name="x" {port}/>')
    assert project.submit(x=right) == project.submit(x=spelt(taken)) == {"x": taken}
    with pytest.raises(WrongInput, match=why):
        project.submit(x=wrong)


@pytest.mark.parametrize(
    ("port", "values"),
    [
        ('choices="a;2"', ["a", 2]),
        ('type="bool"', [False, True]),
        ('type="int" min="-1" max="1"', [-1, 0, 1]),
        ('type="int" min="1"', None),
        ('type="double" min="0" max="1"', None),
        ('type="place"', None),
        ('type="std::vector&lt;int&gt;" choices="1;2"', None),
    ],
)
def test_an_input_lists_its_values_if_they_are_finite(project, port, values):
    project.write("<AlwaysSuccess/>", f'<input_port name="x" {port}/>')
    found = project.inputs.ports["x"].possible_values()
    assert (found and list(found)) == values


@pytest.mark.parametrize(
    ("port", "why"),
    [
        ('choices="a;b" default="c"', "'c' is not one of a, b"),
        ('min="5" max="1"', "its min, 5, is above its max, 1"),
        ('min="1" default="0"', "0 is too small"),
        ('min="few"', "'few' is not a number"),
        ('type="int" max="2.5"', "'2.5' is not a whole number"),
        ('type="int" choices="1;two"', "'two' is not a whole number"),
        ('max="3" choices="1;5"', "5 is too large"),
        ('type="place" min="1"', "its type is place, which is no number"),
        ('choices="yes, no"', "Write 'yes;no'"),
        ('type="place" default="1;x"', "is not a pose"),
    ],
)
def test_a_model_that_contradicts_itself_is_an_error_at_its_line(project, port, why):
    project.write("<AlwaysSuccess/>", f'<input_port name="x" {port}/>')
    with pytest.raises(InputError) as unproved:
        verify(project.tree)
    for (error,) in (project.library.missions["Main"].errors, project.errors(), [unproved.value]):
        assert str(error).startswith(f"{project.tree}:3: ") and why in str(error)


def test_a_default_or_a_choice_that_is_no_place_is_found_without_a_job(project):
    project.write(DRIVE, '<input_port name="to" default="wrad" choices="wrad;cup"/>')
    assert [error.count("main.xml:3: ") for error in project.errors()] == [1, 1]
    assert project.submit(to="cup") == {"to": "cup"}
    with pytest.raises(WrongInput, match=r"the default of the input 'to' .* 'ward'"):
        project.submit()


def test_a_job_of_an_earlier_release_keeps_its_inputs(project):
    project.write(DELIVER, PORTS)
    source = project.library.source_of("Main")
    given = {"to": "wrad", "item": "soup", "patience": "-5"}
    with pytest.raises(WrongInput):
        Library.from_source(source, project.factory).check_inputs("Main", given)
    del source["has_limits"]
    earlier = Library.from_source(source, project.factory)
    assert earlier.check_inputs("Main", given) == {**given, "patience": -5.0}


@pytest.mark.parametrize(
    ("given", "blackboard", "seconds"),
    [({}, "{}", 5), ({}, "{cooling: 60}", 60), ({"cooling": "7"}, "{cooling: 60}", 7)],
)
def test_the_input_goes_before_the_configuration_and_that_before_the_default(
    project, given, blackboard, seconds
):
    body = f'<ScriptCondition code="cooling == {seconds}"/>'
    project.write(body, '<input_port name="cooling" type="int" default="5"/>', blackboard)
    assert project.submit(**given)["cooling"] == seconds
    options = {"config": project.config, "blackboard": given}
    assert DryRun(project.tree, **options).blackboard["cooling"] == seconds
    assert verify(project.tree, {"rules": {"cools": {"possible": "tree.succeeded"}}}, **options)


def test_a_configured_value_must_fit_as_an_input_must(project):
    project.write(DELIVER, PORTS, "{patience: -5}")
    assert project.submit(to="ward", patience=1)["patience"] == 1
    with pytest.raises(WrongInput, match="the configuration's blackboard value 'patience'"):
        project.submit(to="ward")


def test_a_run_needs_its_inputs_and_spelt_right(project):
    project.write(DELIVER, PORTS)
    assert project.inputs.for_run({"to": "ward", "other": 1})["other"] == 1
    with pytest.raises(WrongInput, match="needs the input 'to'"):
        project.inputs.for_run({})
    with pytest.raises(WrongInput, match=r"no input 'patiense'. Did you mean 'patience'"):
        project.inputs.for_run({"to": "ward", "patiense": 5})


@pytest.mark.parametrize(
    ("body", "blackboard"),
    [
        ('<FollowWaypoints goals="{stops}"/>', "{stops: [{latitude: 48.1, longitude: 11.5}]}"),
        ("<ApproachObject/>", "{object: [1, 2, 3, 4]}"),
        (each('<SubTree ID="Go" where="{stop}"/>'), "{to: [[1, 2], [true]]}"),
        ('<ApproachObject target="{job.at}"/>', "{job: {at: 5}}"),
        ('<SubTree ID="Go" where="1;x"/>', "{}"),
        ('<ForEach items="1;2|3;x" item="{to}">' + DRIVE + "</ForEach>", "{}"),
    ],
)
def test_check_and_dry_run_refuse_what_is_no_pose(project, body, blackboard, capsys):
    project.write(body, blackboard=blackboard)
    for command in ("check", "dry-run"):
        assert project.command(command) != 0
        assert "is not a pose" in "".join(capsys.readouterr())


def test_without_a_configuration_a_dry_run_takes_any_name_for_a_place(project):
    project.write(DRIVE)
    assert DryRun(project.tree, blackboard={"to": "roof"}).run().name == "SUCCESS"


def test_an_input_that_is_only_said_may_be_a_list(project):
    project.write('<SaySomething message="{rooms}"/>')
    assert project.submit(rooms=["hall", "lab"]) == {"rooms": ["hall", "lab"]}
