"""XML as people save it: encodings, leniency, syntax errors and includes."""

import os

import pytest

from bt_mission import Factory, Status, TreeError
from support.tree_files import command, document, refusal, subtree

CLEAN = document(
    '<Sequence name="状态">\n<SetBlackboard value="抓取" output_key="task"/>\n</Sequence>'
)


def declared(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>{CLEAN}'


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\r\r\n").encode(),
        declared("GBK").encode(),
        declared("UTF-16").encode(),
        CLEAN.encode() + b"\x1a",
    ],
    ids=range(7),
)
def test_saved_forms_give_the_same_tree(tmp_path, data):
    (path := tmp_path / "任务.xml").write_bytes(data)
    tree = Factory().create_tree_from_file(path)
    assert tree.tick() is Status.SUCCESS
    assert (tree.root.name, dict(tree.blackboard)) == ("状态", {"task": "抓取"})
    assert tree.root.children[0].bt_source == (str(path), 3)
    assert tree.fingerprint == Factory().create_tree_from_text(CLEAN).fingerprint


def test_blank_lines_before_the_declaration_count_as_lines(tmp_path):
    (path := tmp_path / "a.xml").write_bytes(f"\n\n {declared('UTF-8')}".encode())
    root = Factory().create_tree_from_file(path).root
    assert (root.name, root.bt_source.line) == ("状态", 4)


@pytest.mark.parametrize(
    ("data", "line"),
    [
        (CLEAN.replace("状态", "机器人").encode("gbk"), 2),
        (declared("GBK").replace("状态", "机器人").encode("gbk"), 2),
        (CLEAN.encode("utf-16"), 1),
        (CLEAN.encode("utf-16-be"), 1),
        (b"\r<!-- caf\xe9 -->" + CLEAN.encode(), 2),
    ],
    ids=range(5),
)
def test_other_encodings_are_refused_also_in_a_folder(tmp_path, data, line):
    (path := tmp_path / "a.xml").write_bytes(data)
    (tmp_path / "package.xml").write_bytes(b"<package>caf\xe9</package>")
    message = f"{path}:{line}: the file is not UTF-8 text. Save it as UTF-8"
    with pytest.raises(TreeError) as caught:
        Factory().create_tree_from_file(path)
    assert str(caught.value) == message
    code, out, _ = command("check", tmp_path)
    assert code == 1 and message in out and "package.xml" not in out


def test_what_only_a_lenient_parser_takes():
    body = """<!-- a -- b --><Script code="a := 1 < 2 && 3 > 2; b := '&lt;&#65;&#x42;&x;'"
        name = 'it'_post="c := 1"></Script >"""
    tree = Factory().create_tree_from_text("<!DOCTYPE root>" + document(body))
    tree.tick()
    assert dict(tree.blackboard) == {"a": 1, "b": "<AB&x;", "c": 1}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("<Sequence>\n<AlwaysSuccess/>\n</Fallback>", ":4: </Fallback> does not close <Sequence>"),
        ("<Repeat num_cycles=2/>", ":2: in <Repeat>, 'num_cycles' needs a value in straight"),
        ('<Script code="a:=1/>', "'code' has no closing quote"),
        ('<Script code="a:=1 name="x"/>', "closing quote seems to be missing"),
        ('<Script code="a" code="b"/>', ":2: <Script> has 'code' twice"),
        ("<AlwaysSuccess\n<AlwaysSuccess/>", ":2: in <AlwaysSuccess>, '>' is missing"),
        ("<!-- open", ":2: this comment is never closed"),
        ("<Action/>", ":2: <Action> needs an ID"),
        ("<AlwaysSuccess/><AlwaysSuccess/>", "put them in a <Sequence>"),
    ],
)
def test_syntax_errors_name_line_and_cause(body, message):
    assert message in refusal(document(body))


def test_entities_are_refused_and_never_read(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    head = f'<!DOCTYPE root [<!ENTITY x SYSTEM "file://{secret}">]>'
    message = refusal(head + document('<SaySomething message="&x;"/>'))
    assert message == "<text>:1: entities are not supported: write the text in place"


def test_stray_text_is_a_warning():
    tree = Factory().create_tree_from_text(document("<Sequence>Wait/><AlwaysSuccess/></Sequence>"))
    (warning,) = tree.warnings
    assert warning.startswith("<text>:2: warning: the text 'Wait/>' inside <Sequence> is ignored")


def test_unusable_paths(tmp_path):
    (tmp_path / "mission.xml").write_bytes(b"\x89PNG\0\0\1")
    for name, message in (
        ("mision.xml", "no such file. Did you mean 'mission.xml'"),
        ("mission.xml", "not UTF-8 text"),
        ("", "Is a directory"),
    ):
        with pytest.raises(TreeError, match=message):
            Factory().create_tree_from_file(tmp_path / name)


def library(*parts):
    return f'<root BTCPP_format="4">{"".join(parts)}</root>'


def include(path):
    return f'\n<include path="{path}"/>'


def test_includes_are_relative_to_their_file_and_read_once(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/a.xml").write_text(
        library(include("b.xml"), subtree("A", '<SubTree ID="B"/>'))
    )
    (tmp_path / "lib/b.xml").write_text(library(subtree("B", "\n<AlwaysFailure/>")))
    both = include("lib/a.xml") + include("lib\\b.xml")
    (tmp_path / "main.xml").write_text(document('<SubTree ID="A"/>', both))
    tree = Factory().create_tree_from_file(tmp_path / "main.xml")
    assert tree.tick() is Status.FAILURE
    assert tree.failure.node.bt_source == (str(tmp_path / "lib/b.xml"), 2)
    assert tree.warnings == []


def test_include_from_a_ros_package(tmp_path, monkeypatch):
    (index := tmp_path / "share/ament_index/resource_index/packages").mkdir(parents=True)
    (index / "depot").touch()
    (tmp_path / "share/depot").mkdir()
    (tmp_path / "share/depot/a.xml").write_text(library(subtree("A", "<AlwaysSuccess/>")))
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    text = document('<SubTree ID="A"/>', '<include ros_pkg="depot" path="a.xml"/>')
    assert Factory().create_tree_from_text(text).tick() is Status.SUCCESS
    assert "<text>:3: cannot include: no ROS package 'dpot'" in refusal(text.replace("dep", "dp"))


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("a.xml", "b.xml:2: the files include each other: a.xml -> b.xml -> a.xml"),
        ("gone.txt", "b.xml:2: cannot include a.xml -> b.xml -> gone.txt: no such file"),
        ("pipe", "b.xml:2: cannot include a.xml -> b.xml -> pipe: not a regular file"),
    ],
)
def test_a_bad_include_shows_the_chain(tmp_path, monkeypatch, target, message):
    monkeypatch.chdir(tmp_path)
    os.mkfifo("pipe")
    (tmp_path / "a.xml").write_text(document("<AlwaysSuccess/>", include("b.xml")))
    (tmp_path / "b.xml").write_text(library(include(target)))
    with pytest.raises(TreeError) as caught:
        Factory().create_tree_from_file("a.xml")
    assert str(caught.value).startswith(message)


def test_the_fingerprint_follows_meaning_and_not_layout():
    def fingerprint(call, body):
        return Factory().create_tree_from_text(document(call, subtree("S", body))).fingerprint

    call, body = '<SubTree ID="S" a="1" b="2"/>', '<Wait wait_duration="1"/>'
    original = fingerprint(call, body)
    assert fingerprint("\n<!-- note --><SubTree b='2' a='1' ID='S' />", body) == original
    assert fingerprint(call.replace("2", "3"), body) != original
    assert fingerprint(call, body.replace("1", "2")) != original
