"""Random edits of every shipped tree change only their own spans, and can be undone exactly."""

import random

import pytest

from bt_mission.loading.catalog import files_in, looks_like_trees
from support.editing import Session, edit_at_random
from support.processes import CHECKOUT

FOLDERS = [str(CHECKOUT / name) for name in ("config", "examples", "test/released")]
TREES = [
    CHECKOUT / path
    for path in files_in(FOLDERS)
    if path.endswith(".xml") and looks_like_trees((CHECKOUT / path).read_text())
]
UNTIDY = """\ufeff<?xml version='1.0'?>
<root BTCPP_format='4'><!-- top -->
\t<BehaviorTree ID='Main'>
\t\t<!-- first -->
\t\t<!-- second,
\t\t     on two lines -->
\t\t<Sequence   name = 'all' >  
\t\t\t<Script code='a := 1 < 2 && true;
\t\t\t              b := "🤖"' /> <!-- why -->

\t\t\t<Inverter><AlwaysFailure/></Inverter><Sleep msec="1"name='glued'/>
\t\t\t<Action ID='SaySomething'
\t\t\t        message='&#65;&lt;&nbsp; R&D' ></Action >
\t\t\t<!-- <Sleep msec="2"/> -->
\t\t</Sequence></BehaviorTree>
</root>"""  # noqa: W291


def assert_edits_are_exact(folder, data, seed, count):
    path = folder / "tree.xml"
    path.write_bytes(data)
    session = Session(path, state=folder / "state")
    made = edit_at_random(session, random.Random(seed), count)
    edited = session.text.encode()
    assert session.view()["file"] == "tree.xml"
    assert made == len(session.workspace.undoable)
    for travel, expected in ((session.workspace.undo, data), (session.workspace.redo, edited)):
        for _ in range(made):
            travel()
        session.workspace.save()
        assert path.read_bytes() == expected
    return made


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"], ids=["LF", "CRLF"])
def test_every_shipped_tree(tmp_path, line_end):
    assert len(TREES) > 40
    made = 0
    for seed, path in enumerate(TREES):
        data = path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", line_end)
        made += assert_edits_are_exact(tmp_path, data, f"{seed}{line_end}", 15)
    assert made > 8 * len(TREES)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_an_untidy_file(tmp_path, line_end):
    data = UNTIDY.replace("\n", line_end).encode()
    assert sum(assert_edits_are_exact(tmp_path, data, seed, 8) for seed in range(30)) > 150
