"""Documented commands, options, launch arguments and the keys of users' files stay valid."""

import json
import re
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from bt_mission.cli.main import main
from support.operating import tree_text
from support.processes import CHECKOUT

SURFACE = Path(__file__).parent / "surface"
COMMANDS = yaml.safe_load((SURFACE / "commands.yaml").read_text())
LAUNCH = yaml.safe_load((SURFACE / "launch.yaml").read_text())
KEYS = yaml.safe_load((SURFACE / "keys.yaml").read_text())


def launch_arguments():
    # They are read from an internal table, since `launch` may be absent.
    from bt_mission.cli.launch_arguments import FLEET_ARGUMENTS, MISSION_ARGUMENTS

    return {"mission.launch.py": MISSION_ARGUMENTS, "fleet.launch.py": FLEET_ARGUMENTS}


def described(text):
    """A command's `--help`. An option takes a value, nothing (a flag), or one of some words."""
    usage = " ".join(text.partition("\n\n")[0].split()[3:])
    options = {}
    for line in re.findall(r"^  (-\S.*?)(?:  |$)", text, flags=re.M):
        words = line.replace(", ", " ").split()
        takes = "flag" if words[-1].startswith("-") else "value"
        takes = words[-1][1:-1].split(",") if words[-1].startswith("{") else takes
        options |= {word: takes for word in words if word.startswith("-")}
    if "--ros-args" in text:
        options["--ros-args"] = "value"
    # What is left of the usage line includes any option that has become required.
    arguments = re.sub(r"\[-(?:[^][]|\[[^]]*\])*\] ?", "", usage)
    return {"arguments": arguments.strip(), "options": options}


def keys_in(schema, path=""):
    """The dotted paths of a JSON schema's keys, with `=word` for each word that one takes."""
    for word in schema.get("enum", ()):
        if isinstance(word, str):
            yield f"{path}={word}"
    for key, inner in schema.get("properties", {}).items():
        yield (below := f"{path}.{key}".lstrip("."))
        yield from keys_in(inner, below)
    for inner in (schema.get("items"), schema.get("additionalProperties")):
        if isinstance(inner, dict):
            yield from keys_in(inner, f"{path}.*")
    for inner in (*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())):
        yield from keys_in(inner, path)


@pytest.fixture
def output(capsys, monkeypatch):
    """What a command prints when it runs in this process."""
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setenv("NO_COLOR", "1")

    def run(*arguments):
        with suppress(SystemExit):
            main(list(arguments))
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("name", COMMANDS)
def test_commands_and_their_options(name, output):
    released, present = COMMANDS[name], described(output(name, "--help"))
    # Arguments may be renamed, and optional ones may follow.
    before, now = (re.sub(r"[A-Z_]+", "X", each["arguments"]) for each in (released, present))
    assert re.fullmatch(re.escape(before) + r"( ?\[.*\])?", now)
    for option, takes in released["options"].items():
        if isinstance(takes, list):
            assert set(takes) <= set(present["options"][option]), option
        else:
            assert present["options"][option] == takes, option


def test_version(output):
    assert re.match(r"bt-mission \d+\.\d+", output("--version"))


@pytest.mark.parametrize("kind", KEYS)
def test_the_keys_of_yaml_files(kind, output):
    assert set(KEYS[kind]) - set(keys_in(json.loads(output("schema", kind)))) == set()


@pytest.mark.parametrize("file", LAUNCH)
def test_launch_arguments(file):
    assert (CHECKOUT / "launch" / file).is_file()
    present = launch_arguments()[file]
    for name, released in LAUNCH[file].items():
        assert present[name].default == released["default"], name
        if choices := present[name].choices:
            assert "choices" in released, name
            assert set(released["choices"]) <= set(choices), name


@pytest.mark.parametrize("file", sorted(path.name for path in SURFACE.glob("config*.yaml")))
def test_a_configuration_is_still_accepted(file, spawn, tmp_path):
    leaves = '<Go pose="1;2;0"/><Lights on="true"/><Announce/><Door/><Plugged/>'
    body = leaves if file == "config.yaml" else "<CloseGripper/>"
    (tmp_path / "tree.xml").write_text(tree_text(f"<Sequence>{body}</Sequence>"))
    check = spawn("bt-mission", "check", tmp_path / "tree.xml", "--config", SURFACE / file)
    assert check.wait() == 0
    assert "warning:" not in check.output


def test_a_scenario_still_has_its_effect(spawn):
    files = SURFACE / "scenario.xml", "--scenario", SURFACE / "scenario.yaml"
    run = spawn("bt-mission", "dry-run", *files)
    assert run.wait() == 0
    assert "SUCCESS after" in run.stdout


def test_the_rqt_plugin():
    plugin = ElementTree.parse(CHECKOUT / "plugin.xml").find(".//class[@name='Mission']")
    assert re.fullmatch(r"bt_mission\.[\w.]*\bMissionPlugin", plugin.get("type"))
    assert plugin.get("base_class_type") == "rqt_gui_py::Plugin"
