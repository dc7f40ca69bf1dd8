"""A world of the user's own: its errors, Gazebo's files for it, the launch and the demo."""

from xml.etree import ElementTree

import pytest

from bt_mission.cli.launch_arguments import mission_parameters, simulator_options
from bt_mission.engine.errors import InputError
from bt_mission.factory import prepare_factory
from bt_mission.sim.gazebo.rooms import bridged_topics, lay_out
from bt_mission.sim.gazebo.scene import scene
from bt_mission.sim.world_file import load_worlds
from bt_mission.testing import DryRun

WARD = """\
walls: [[0, 0, 4, 0], [4, 0, 4, 3], [4, 3, 0, 3], [0, 3, 0, 0]]
start: [1, 1.5, 0]
dock: [0.6, 2.3, 3.14]
places:
  pharmacy: [3, 2.2, 0]
"""
PARCELS = "drop_off: [1, 0.7, 3.14]\nobjects: {item: [3, 1, 0]}\n"


@pytest.fixture
def world(tmp_path):
    def write(text):
        (tmp_path / "ward.yaml").write_text(text)
        return str(tmp_path / "ward.yaml")

    return write


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WARD + "  lab: [9, 1, 0]", r"ward.yaml:6: 'lab' .* outside the walls, .* x from 0 to 4"),
        (WARD.replace("[1, 1.5", "[0.1, 1.5"), "ward.yaml:2: at 'start' .* would touch a wall"),
        (WARD + "  dock: [1, 1, 0]", "'dock' goes beside 'places'"),
        (WARD + "objects: {pharmacy: [1, 1, 0]}", "names both an object and a place"),
        (WARD + "objects: {box: [1, -1, 0]}", "'box' .* outside the walls"),
    ],
)
def test_an_impossible_world_is_refused_with_its_line(world, text, message):
    with pytest.raises(InputError, match=message):
        load_worlds(path=world(text))


@pytest.mark.parametrize(("text", "objects"), [(WARD, []), (WARD + PARCELS, ["item"])])
def test_gazebo_gets_the_worlds_own_objects(world, text, objects):
    rooms = lay_out(load_worlds(path=world(text)), ["/"])
    models = ElementTree.fromstring(scene(rooms, 1.0, paced=False)).iter("model")
    assert [model.get("name") for model in models] == ["floor", "room", *objects, "rover"]
    topics = [entry["gz_topic_name"] for entry in bridged_topics(rooms)]
    assert [t for t in topics if t.endswith("/pose")] == [f"/model/{o}/pose" for o in objects]


def test_a_launch_fits_the_mission_and_its_configuration_to_the_world(world):
    values = {"world": world(WARD)}
    parameters = mission_parameters(values)
    run = DryRun(parameters["tree"], factory=prepare_factory(parameters["config"], [])[0])
    run.run()
    assert run.started == ["CheckBattery", "pharmacy", "dock"]
    assert simulator_options(values) == ["--speed=1.0", f"--world={values['world']}"]
    with pytest.raises(InputError, match="cannot go with sim:=none"):
        mission_parameters({**values, "sim": "none", "tree": parameters["tree"]})


@pytest.mark.parametrize(
    ("text", "plan", "count"),
    [
        (
            WARD,
            "no objects, so the robot delivers nothing. It visits pharmacy, dock",
            "1 recharge",
        ),
        (WARD + PARCELS, "the robot delivers item to drop_off", "1 of 1 objects"),
    ],
)
def test_the_demo_says_what_it_does_there_and_does_it(spawn, world, text, plan, count):
    demo = spawn("bt-mission", "demo", "--speed", "20", "--world", world(text))
    assert demo.wait() == 0
    assert plan in demo.stdout
    assert f"counts {count}" in demo.stdout and "0 wall contacts" in demo.stdout
