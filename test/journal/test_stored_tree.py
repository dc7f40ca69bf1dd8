"""A run goes on with the tree that it began with, whatever has become of the files."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from bt_mission import Factory, ManualClock, Status, TreeError
from bt_mission.journal.file import JournalError
from bt_mission.journal.opening import JournalOpener
from bt_mission.journal.stored_tree import tree_to_resume
from support.recorded import database_from, resume

RELEASED = Path(__file__).parents[1] / "released"
FORMAT_1 = yaml.safe_load((RELEASED / "journals" / "expected.yaml").read_text())
JOURNAL = Path("run.db")
RUN = {"state": "running", "message": ""}


@pytest.fixture(autouse=True)
def _in_a_copy_of_the_trees(tmp_path, monkeypatch):
    shutil.copytree(RELEASED / "stored" / "trees", tmp_path / "trees")
    monkeypatch.chdir(tmp_path)


def factory_with_folder():
    factory = Factory()
    factory.add_trees("trees/folder")
    return factory


def interrupt(file, factory=None):
    tree = (factory or factory_with_folder()).create_tree_from_file(file, clock=ManualClock())
    recorder = JournalOpener(tree, (), pytest.fail).start(JOURNAL, False).recorder
    assert tree.tick() is Status.RUNNING
    recorder.record(RUN, list)
    recorder.close()
    return tree


class Resumed:
    def __init__(self, file, factory=None, main_tree=""):
        self.clock, self.warnings = ManualClock(), []
        arguments = str(file), main_tree, factory or Factory(), self.clock, self.warnings.append
        self.tree = tree_to_resume(JOURNAL, *arguments)
        resume(self.tree, JOURNAL)

    def finish(self):
        while (status := self.tree.tick()) is Status.RUNNING and self.clock() < 60:
            self.clock.advance(1)
        return status.name, self.tree.blackboard["trail"]


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda: edit("trees/includes.xml", 'letter="c"', 'letter="x"'), "has changed"),
        (lambda: edit("trees/parts/steps.xml", "+= letter", "+= 'x'"), "has changed"),
        (lambda: edit("trees/includes.xml", "</Sequence>", ""), "cannot be loaded"),
        (lambda: Path("trees/parts/rest.xml").unlink(), "cannot be loaded"),
        (lambda: shutil.rmtree("trees"), "cannot be loaded"),
    ],
    ids=["edited", "include edited", "broken", "include deleted", "all deleted"],
)
def test_a_change_is_reported_and_has_no_effect(change, said):
    first = interrupt("trees/includes.xml")
    change()
    for _ in range(2):
        resumed = Resumed("trees/includes.xml")
    (warning,) = resumed.warnings
    assert said in warning
    assert [n.bt_source for n in resumed.tree.nodes] == [n.bt_source for n in first.nodes]
    assert resumed.finish() == ("SUCCESS", "abc")


def test_the_trees_of_a_folder_and_json_are_stored_too():
    interrupt("trees/calls_folder.xml")
    shutil.rmtree("trees")
    assert Resumed("trees/calls_folder.xml").finish() == ("SUCCESS", "abc")

    JOURNAL.unlink()
    Path("nap.json").write_text('{"type": "Action", "func": "Sleep", "msec": 2000}')
    first = interrupt("nap.json", Factory())
    Path("nap.json").unlink()
    assert Resumed("nap.json").tree.fingerprint == first.fingerprint


def test_a_file_that_has_only_moved_is_used_without_a_word():
    interrupt("trees/includes.xml")
    Path("trees").rename("moved")
    resumed = Resumed("moved/includes.xml")
    assert (resumed.warnings, resumed.tree.root.bt_source.file) == ([], "moved/includes.xml")


@pytest.mark.parametrize(("file", "main_tree"), [("mission.xml", ""), ("includes.xml", "Rest")])
def test_a_command_that_names_another_tree_is_refused(file, main_tree):
    interrupt("trees/includes.xml")
    with pytest.raises(JournalError, match=r"another tree: 'Main' of trees/includes\.xml"):
        Resumed(f"trees/{file}", main_tree=main_tree)


def test_a_stored_tree_whose_plugin_has_gone_names_the_node():
    edit("trees/includes.xml", "<Sequence>", "<Sequence><Mine/>")
    factory = Factory()
    factory.register("Mine", lambda: True)
    interrupt("trees/includes.xml", factory)
    edit("trees/includes.xml", "<Mine/>", "")
    with pytest.raises(JournalError, match="unknown node 'Mine'"):
        Resumed("trees/includes.xml")


@pytest.mark.parametrize("content", ["{", "{}", "[1]", '{"format": 1}'])
def test_a_damaged_copy_of_the_tree_matters_only_if_the_file_has_changed(content):
    interrupt("trees/includes.xml")
    with closing(sqlite3.connect(JOURNAL)) as connection, connection:
        connection.execute("UPDATE files SET content = ?", [content])
    assert Resumed("trees/includes.xml").warnings == []
    edit("trees/includes.xml", 'letter="c"', 'letter="x"')
    with pytest.raises(JournalError, match="has changed"):
        Resumed("trees/includes.xml")


def test_without_a_run_a_missing_file_is_the_error():
    with pytest.raises(TreeError, match=r"gone\.xml"):
        Resumed("gone.xml")


@pytest.mark.parametrize("version", [1, 2])
def test_a_released_run_of_the_default_mission_outlives_its_rewrite(version):
    database_from(RELEASED / "stored/journals" / f"default_format_{version}.sql", JOURNAL)
    edit("trees/mission.xml", "red;green;blue", "yellow")
    for _ in ("as written", "migrated"):
        tree = Resumed("trees/mission.xml").tree
        (fetch,) = (node for node in tree.nodes if node.name == "fetch")
        assert (tree.blackboard["item"], fetch.bt_state) == ("blue", Status.RUNNING)
        assert str(fetch.bt_source) == f"config/mission.xml:{17 if version == 1 else 19}"


@pytest.mark.parametrize("name", sorted(FORMAT_1.keys() - {"unstored_loop", "unstored_backlog"}))
def test_an_outline_gives_the_same_run_or_a_refusal(name):
    database_from(RELEASED / "journals" / f"{name}.sql", JOURNAL)
    if name == "editor":  # It is JSON.
        with pytest.raises(JournalError, match="only an outline"):
            Resumed("gone.xml")
    else:
        end = FORMAT_1[name]["end"]
        status, trail = Resumed("gone.xml").finish()
        assert (status, trail) == (end["status"], end["trail"].replace(" |", ""))


def test_a_resume_with_its_file_gives_an_earlier_journal_the_text():
    database_from(RELEASED / "stored/journals/calls_folder.sql", JOURNAL)
    assert Resumed("trees/calls_folder.xml", factory_with_folder()).warnings == []
    shutil.rmtree("trees")
    assert Resumed("trees/calls_folder.xml").finish() == ("SUCCESS", "abc")
