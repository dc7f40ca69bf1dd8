"""What the editor may read and write, and that nothing is lost: on the disk, or in a draft."""

import errno
import os

import pytest

from bt_mission.engine.errors import InputError
from bt_mission.ui.web.editor.disk import Change, Conflict, DiskSaver
from bt_mission.ui.web.editor.workspace import Focus
from bt_mission.ui.web.editor.xml_text import Refusal
from support.editing import Session

TREE = """\
<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Sequence>
      <Sleep name="first" msec="1"/>
      <AlwaysSuccess/>
      <Sleep name="last" msec="2"/>
    </Sequence>
  </BehaviorTree>
</root>
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "project").mkdir()
    (path := tmp_path / "project/main.xml").write_text(TREE)
    return path


@pytest.fixture
def start(tmp_path, file):
    return lambda *paths: Session(*paths or [file.parent], state=tmp_path / "state")


def edited(session, value="10", gesture=""):
    session.apply(session.edits.set(session.id("first"), "msec", value), gesture)
    return session


def names(session):
    return [each["name"] for each in session.view()["files"]]


def test_only_tree_files_below_the_folder_are_reached(start, file, tmp_path):
    folder, outside = file.parent, tmp_path / "outside"
    outside.mkdir()
    (outside / "secret.xml").write_text(TREE)
    (folder / "plugin.py").write_text(f'"""{TREE}"""')
    (folder / "package.xml").write_text("<package/>")
    (folder / "settings.json").write_text("{}")
    (folder / "linked").symlink_to(outside)
    (folder / "link.xml").symlink_to(outside / "secret.xml")
    (folder / "code.xml").symlink_to(folder / "plugin.py")
    (folder / "same.xml").symlink_to(file)
    file.write_text(TREE.replace("<Beh", '<include path="../outside/secret.xml"/><Beh', 1))
    session = start()
    assert names(session) == ["main.xml"]
    for name in ("../outside/secret.xml", str(outside / "secret.xml"), "link.xml", "plugin.py"):
        with pytest.raises(Refusal, match="not one of the editor's files"):
            session.editor.edits(Focus(name))
    taken = ("main.xml", "package.xml", "link.xml")
    for name in (
        "../a.xml",
        f"{outside}/a.xml",
        "linked/a.xml",
        ".a.xml",
        "a.py",
        "a\0.xml",
        *taken,
    ):
        with pytest.raises(Refusal):
            session.editor.new_file(name)
    with pytest.raises(InputError, match="ends in"):
        start(folder / "plugin.py")


def test_a_named_file_brings_its_includes_and_not_its_neighbours(start, file):
    for name in ("part.xml", "other.xml"):
        file.with_name(name).write_text(TREE.replace("Main", name))
    file.write_text(TREE.replace("<Beh", '<include path="part.xml"/><Beh', 1))
    assert names(start(file)) == ["main.xml", "part.xml"]


def test_a_file_that_has_become_a_link_is_not_written_through(start, file, tmp_path):
    session = edited(start())
    file.rename(tmp_path / "elsewhere.xml")
    file.symlink_to(tmp_path / "elsewhere.xml")
    with pytest.raises(Conflict):
        session.workspace.save()
    disk = session.editor.conflict("main.xml")["disk"]
    with pytest.raises(Refusal, match="not a regular file"):
        session.workspace.resolve(session.workspace.file("main.xml"), "mine", disk, session.focus)
    assert file.read_text() == TREE


def test_a_save_keeps_the_mode_and_leaves_nothing_else_behind(start, file):
    file.chmod(0o640)
    session = edited(start())
    assert file.read_text() == TREE
    session.workspace.save()
    assert file.read_text() == TREE.replace('"1"', '"10"') and file.stat().st_mode & 0o777 == 0o640
    assert os.listdir(file.parent) == ["main.xml"] and not session.workspace.changes()


def test_a_full_disk_leaves_every_file_whole_and_the_drafts_as_they_are(start, file, monkeypatch):
    session = edited(start())
    session.apply(session.editor.new_file("new.xml"))
    room = iter([True, False])

    def fsync(descriptor):
        if not next(room):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(Refusal, match=r"new\.xml cannot be saved: No space left"):
        session.workspace.save()
    assert os.listdir(file.parent) == ["main.xml"] and file.read_text() == TREE
    assert len(session.workspace.changes()) == 2


def test_the_saver_looks_once_more_just_before_it_replaces(file):
    with pytest.raises(Conflict):
        DiskSaver().save([Change(str(file), "what it was earlier", "new")])
    assert os.listdir(file.parent) == ["main.xml"] and file.read_text() == TREE


@pytest.mark.parametrize(
    ("choice", "first", "last"), [("mine", 10, 2), ("theirs", 1, 20), ("both", 10, 20)]
)
def test_a_change_on_the_disk_is_overwritten_only_by_choice(start, file, choice, first, last):
    session = edited(start())
    workspace, opened = session.workspace, session.workspace.file("main.xml")
    file.write_text(TREE.replace('"2"', '"3"'))
    with pytest.raises(Conflict):
        workspace.save()
    seen = session.editor.conflict("main.xml")["disk"]
    file.write_text(TREE.replace('"2"', '"20"'))
    with pytest.raises(Conflict, match="once more"):
        workspace.resolve(opened, choice, seen, session.focus)
    workspace.resolve(opened, choice, session.editor.conflict("main.xml")["disk"], session.focus)
    workspace.save()
    assert file.read_text() == TREE.replace('"1"', f'"{first}"').replace('"2"', f'"{last}"')


def test_changes_to_one_line_are_not_merged(start, file):
    session = edited(start())
    file.write_text(TREE.replace('"1"', '"7"'))
    assert not session.editor.conflict("main.xml")["canMerge"]


def test_undo_does_not_take_back_what_another_program_has_saved(start, file):
    session = edited(start())
    session.workspace.save()
    file.write_text(theirs := TREE.replace('"2"', '"20"'))
    with pytest.raises(Refusal, match="nothing to undo"):
        session.workspace.undo()
    assert session.text == theirs


def test_the_letters_typed_into_a_field_are_one_step(start):
    session = start()
    for value, gesture in (("5", "a"), ("50", "a"), ("500", "b")):
        edited(session, value, gesture)
    session.workspace.undo()
    assert '"50"' in session.text
    session.workspace.undo()
    assert session.text == TREE


def test_drafts_outlive_the_server_and_still_notice_a_change_on_the_disk(start, file, tmp_path):
    first = edited(start())
    first.apply(first.editor.new_file("new.xml"))
    assert start().workspace.changes() == first.workspace.changes()
    file.write_text(TREE + "<!-- theirs -->")
    later = start()
    assert [each["hasConflict"] for each in later.view()["files"]] == [True, False]
    for name in names(later):
        later.workspace.discard(later.workspace.file(name), later.focus)
    assert not start().workspace.changes() and not list((tmp_path / "state").iterdir())
    later.workspace.undo()
    assert names(later) == ["main.xml", "new.xml"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (TREE.replace("</Sequence>", "").encode(), "does not close <Sequence>"),
        (TREE.replace("first", "Küche").encode("latin-1"), "Save it as UTF-8"),
        (TREE.encode("utf-16"), "Save it as UTF-8"),
        (TREE.replace("root", "tree").encode(), "must be <root>"),
        (TREE.encode() + b" " * 2**23, "limit of 8 MB"),
    ],
    ids=["unclosed", "latin-1", "utf-16", "no root", "too large"],
)
def test_an_unreadable_file_is_shown_with_its_error_and_left_whole(start, file, data, cause):
    file.write_bytes(data)
    session = start()
    assert cause in session.view()["problems"][0]["text"]
    with pytest.raises(Refusal, match="cannot be read"):
        session.edits.add_tree("Other")
    session.workspace.save()
    assert file.read_bytes() == data
    file.write_text(TREE)
    session.editor.refresh()
    assert len(session.view()["nodes"]) == 5


def test_an_empty_file_stays_empty_until_it_is_edited(start, file):
    file.write_bytes(b"\xef\xbb\xbf\r\n")
    session = start()
    assert session.tree.name == "Main" and not session.workspace.changes()
    session.apply(session.edits.note(session.tree.id, "Mine"))
    session.workspace.save()
    assert file.read_bytes().startswith(
        b'\xef\xbb\xbf<root BTCPP_format="4">\r\n  <!-- Mine -->\r\n'
    )
    session.workspace.undo()
    session.workspace.save()
    assert file.read_bytes().count(b"\r\n") == 4
