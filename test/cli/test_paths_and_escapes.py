"""`~` in every path, and errors that cannot act on a terminal."""

import pytest

from bt_mission import Factory
from bt_mission.analysis.rules import read_rules
from bt_mission.analysis.scenario import read_scenario
from bt_mission.cli import main
from bt_mission.cli.launch_arguments import mission_parameters
from bt_mission.cli.parser import Parser
from bt_mission.engine.errors import InputError
from bt_mission.factory import read_config
from bt_mission.sim.world_file import read_world
from bt_mission.testing import DryRun
from support.tree_files import command, document, subtree


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = tmp_path / "home"
    (home / "library").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.chdir(tmp_path)
    calls = '<Sequence><SubTree ID="Far"/><SubTree ID="Near"/><Beep/></Sequence>'
    files = {
        "tree.xml": document(calls, '<include path="~/far.xml"/><include path="near.xml"/>'),
        "far.xml": f"<root>{subtree('Far', '<AlwaysSuccess/>')}</root>",
        "near.xml": f"<root>{subtree('Near', '<AlwaysSuccess/>')}</root>",
        "models.xml": '<root><TreeNodesModel><Action ID="Beep"/></TreeNodesModel></root>',
        "beep.py": "def register(factory): factory.register('Beep', lambda: True)",
        "library/robot.yaml": "plugins: ~/beep.py\ntrees: ~/library",
        "beside.yaml": "plugins: beep.py",
        "empty.yaml": "",
        "rules.yaml": "rules: {ends: {eventually: '!tree.running'}}",
    }
    for name, text in files.items():
        (home / name).write_text(text)
    return home


@pytest.mark.parametrize(
    "line",
    [
        "check ~/tree.xml --config=~/library/robot.yaml",
        "check ~/tree.xml --models=~/models.xml --trees=~/library",
        "dry-run ~/tree.xml --plugin=~/beep.py --scenario=~/empty.yaml",
        "verify ~/tree.xml --config=~/beside.yaml --rules=~/rules.yaml",
    ],
)
def test_files_are_read_from_the_home_folder(home, line):
    code, out, err = command(*line.split())
    assert code == 0, out + err


@pytest.mark.parametrize("line", ["draw ~/tree.xml", "nodes", "schema"])
def test_files_are_written_to_the_home_folder(home, line):
    assert command(*line.split(), "--output=~/out.txt").code == 0
    assert (home / "out.txt").read_text()


def test_python_takes_a_tilde_too(home):
    factory = Factory()
    factory.load_plugin("~/beep.py")
    assert factory.create_tree_from_file("~/tree.xml").name == "Main"
    assert DryRun("~/tree.xml", scenario="~/empty.yaml").run().name == "SUCCESS"


@pytest.mark.parametrize("name", main._command_names())
def test_every_argument_that_is_a_path_gets_it(home, name):
    parser = Parser()
    main._load(name.replace("-", "_")).add_arguments(parser)
    nouns = ("tree", "trees", "files", "paths", "config", "plugin", "models", "scenario", "rules")
    nouns += ("journal", "state", "missions", "world", "output", "perfetto", "counterexamples")
    for action in parser._actions:
        is_job_state = name == "jobs" and action.dest == "state"
        if action.dest in nouns and action.nargs != 0 and not is_job_state:
            assert str(parser._get_value(action, "~/a")) == str(home / "a"), action.dest


def test_launch_arguments(home):
    given = {"tree": "~/tree.xml", "config": "~/empty.yaml", "journal": "~/run.db"}
    found = mission_parameters(given)
    assert [found[name] for name in given] == [str(home / path[2:]) for path in given.values()]
    with pytest.raises(InputError, match="names no file"):
        mission_parameters({"tree": "~nobody-of-this-name/tree.xml"})


RED = r'"\e[31mred"'


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (read_world, f"{RED}: 1"),
        (read_world, f"{RED}: 1\n{RED}: 2"),
        (read_world, "a: !%1B%5B31mred 1"),
        (read_rules, f"leaves: {{{RED}: {{chance: 2}}}}"),
        (read_scenario, f"leaves: {{A: {RED}}}"),
        (lambda path: read_config(path, Factory()), f"plugins: {RED}"),
        (lambda path: read_config(path, Factory()), f"trees: {RED}"),
    ],
)
def test_an_error_shows_an_escape_and_does_not_send_it(tmp_path, read, text):
    (tmp_path / "file.yaml").write_text(text)
    with pytest.raises(InputError) as caught:
        read(tmp_path / "file.yaml")
    assert str(caught.value).isprintable() and r"\x1b[31mred" in str(caught.value)
