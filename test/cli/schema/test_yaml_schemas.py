"""The JSON Schemas of the YAML files, as the `jsonschema` package applies them."""

import json
from copy import deepcopy
from functools import cache
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from bt_mission import Factory
from bt_mission.analysis.rules import read_rules
from bt_mission.analysis.scenario import read_scenario
from bt_mission.cli.commands.schema import FILES
from bt_mission.config.yaml_reader import parse_yaml, read_yaml
from bt_mission.engine.errors import InputError
from bt_mission.factory import read_config
from bt_mission.sim.world_file import read_world
from support.tree_files import command

READERS = {
    "config": lambda path: read_config(path, Factory()),
    "scenario": read_scenario,
    "rules": read_rules,
    "world": read_world,
}
# Between them they use every kind of value, the custom ones too.
SAMPLES = {
    "config": """
        places: {a: [1, 2, 0], b: {x: 1, y: 2, frame: map}, c: "1;2"}
        battery: {scale: percent, qos: {depth: 2}}
        wait_for: [amcl]
        docking: {dock_type: plain}
        leaves:
          Lamp: {service: s, type: a/srv/B, inputs: {lit: data, hue: {default: 1}}, timeout: 2}
        actions:
          go: {type: a/action/B, mission: Go, inputs: {to: pose, by: {field: route}}}
    """,
    "scenario": """
        leaves: {A: "running*2,success", B: [F, S], C: {outcomes: S, outputs: {n: 1}}}
        at: [{tick: 2, set: {a: 1}, fire: alarm, pause: true}]
        rules: {safe: {never: "a > 1"}}
    """,
    "rules": """
        events: {alarm: [1, 2]}
        leaves: {A: {answers: [success, failure], chance: 0.5, outputs: {n: [1]}, requires: a}}
    """,
    "world": """
        walls: [[-5, -5, 5, -5], [-5, 5, 5, 5]]
        start: [0, 0, 0]
        dock: [1, 1, 0]
        objects: {cup: [2, 2, 0]}
    """,
}
ODD_VALUES = (None, True, 0, 1, 2.0, 0.5, "", "success", "1;2", [], {}, [1, 2], ["1", "2"])
PLUGIN = '''
from dataclasses import dataclass
from enum import Enum

Pattern = Enum("Pattern", "stripes spiral")

@dataclass
class Mower:
    """The cutting deck."""

    height: float = 0.05
    """Metres above the ground."""
    pattern: Pattern = Pattern.stripes

def register(factory):
    factory.register_section("mower", Mower)
    factory.register_section("battery", type("Cells", (Mower,), {}))
'''


@cache
def validator(kind, *options):
    code, out, err = command("schema", kind, *options)
    assert code == 0, err
    return Draft7Validator(json.loads(out))


def kind_of_file(path):
    """None for ros_gz_bridge's file, whose format is not ours."""
    named = (kind for kind in ("scenario", "rules", "world") if kind in path.name)
    return None if path.name == "gazebo_bridge.yaml" else next(named, "config")


def places_in(value, path=()):
    """The path to every value inside this one."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from places_in(value[key], (*path, key))


def with_value(document, path, value):
    changed = holder = deepcopy(document)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return changed


@pytest.mark.parametrize("kind", READERS)
def test_it_is_a_schema_and_every_key_has_a_help_text(kind):
    schema = validator(kind).schema
    Draft7Validator.check_schema(schema)
    for path in places_in(schema):
        if path[-2:-1] == ("properties",) and not {"if", "oneOf"} & set(path):
            key = schema
            for step in path:
                key = key[step]
            assert not key.get("description", "Default").startswith("Default"), path


def test_every_shipped_file_is_valid(shipped_files):
    paths = [path for path in shipped_files("*.yaml") if kind_of_file(path)]
    assert set(map(kind_of_file, paths)) == set(READERS)
    for path in paths:
        validator(kind_of_file(path)).validate(read_yaml(path))


def test_the_released_configuration_is_valid():
    validator("config").validate(
        read_yaml(Path(__file__).parents[2] / "released/surface/config.yaml")
    )


@pytest.mark.parametrize("kind", READERS)
def test_the_schema_refuses_nothing_that_the_reader_takes(kind, tmp_path):
    sample, file = json.loads(json.dumps(parse_yaml(SAMPLES[kind]))), tmp_path / "file.yaml"
    changed = [with_value(sample, path, odd) for path in places_in(sample) for odd in ODD_VALUES]
    refused = [each for each in changed if not validator(kind).is_valid(each)]
    assert validator(kind).is_valid(sample) and len(refused) > len(changed) / 5
    for each in refused:
        file.write_text(json.dumps(each))
        with pytest.raises(InputError):
            READERS[kind](file)
            pytest.fail(f"only the schema refuses {each}")


@pytest.mark.parametrize(
    ("kind", "right", "wrong"),
    [
        ("config", "places:", "plaecs:"),
        ("config", "depth", "dept"),
        ("config", "frame", "frme"),
        ("config", "percent", "percentage"),
        ("config", "default", "defualt"),
        ("config", "timeout: 2", "latch: true"),
        ("config", "timeout: 2", "timeout: 0"),
        ("config", "service: s", "service: s, action: t"),
        ("config", "field: route", "feild: route"),
        ("config", "mission: Go, ", ""),
        ("config", "dock_type", "dock_id"),
        ("scenario", "outputs", "output"),
        ("scenario", "fire", "fires"),
        ("scenario", "never", "nevr"),
        ("rules", "answers", "answer"),
        ("rules", "failure", "fail"),
        ("rules", "0.5", "50"),
        ("world", "objects", "object"),
        ("world", "[1, 1, 0]", "[1, 1]"),
    ],
)
def test_a_mistake_is_refused(kind, right, wrong):
    assert not validator(kind).is_valid(parse_yaml(SAMPLES[kind].replace(right, wrong)))


def test_a_plugins_section_comes_with_its_help_and_replaces_a_shipped_one(tmp_path):
    (tmp_path / "mower.py").write_text(PLUGIN)
    (tmp_path / "robot.yaml").write_text("plugins: mower.py")
    own = validator("config", f"--config={tmp_path / 'robot.yaml'}")
    mower = own.schema["properties"]["mower"]
    assert mower["description"] == "The cutting deck."
    assert mower["properties"]["height"]["description"] == "Metres above the ground. Default: 0.05"
    own.validate({"mower": {"pattern": "spiral"}, "battery": {"height": 1}})
    assert not own.is_valid({"mower": {"hieght": 1}})
    assert not own.is_valid({"battery": {"scale": "percent"}})
    assert not validator("config").is_valid({"mower": {}})


def test_all_are_written_to_a_folder_but_never_over_another_file(tmp_path):
    folder = tmp_path / "new" / "schemas"
    for _ in range(2):
        assert command("schema", "all", "-o", folder).code == 0
    assert {path.name for path in folder.iterdir()} == set(FILES.values())
    (tree := tmp_path / "tree.json").write_text("{}")
    code, _, err = command("schema", "rules", "-o", tree)
    assert (code, tree.read_text()) == (2, "{}") and "not one of our schemas" in err
    assert "cannot be written" in command("schema", "all", "-o", tree).err
    assert "name their folder" in command("schema", "all").err
