"""Each slip on the page of warnings is refused, and what the page offers in its place is not."""

import re
from pathlib import Path

import pytest

from bt_mission.analysis.check.slips import Outside, slips_of
from bt_mission.factory import prepare_factory
from support.tree_files import command, document

PAGE = (Path(__file__).parents[2] / "docs/reference/warnings.md").read_text(encoding="utf-8")
BLOCKS = dict(re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL))
ROWS = re.findall(r"(?m)^\| `([<{].*?)` \|.*\| `(.*)` \|$", PAGE)
FORGETTING = BLOCKS["xml"].replace("SequenceWithMemory", "Sequence")


def errors_of(tree):
    """What `check` calls errors. A robot must refuse the tree for just those."""
    Path("tree.xml").write_text(tree if tree.startswith("{") else document(tree))
    Path("robot.yaml").write_text(BLOCKS["yaml"])
    code, out, _ = command("check", "tree.xml", "--config", "robot.yaml")
    errors = [line for line in out.splitlines()[:-1] if ": warning: " not in line]
    assert code == bool(errors)
    factory, config = prepare_factory("robot.yaml", [])
    loaded = factory.create_tree_from_file("tree.xml")
    outside = Outside(loaded.bt_settings, config.presets().keys, config.consumed_keys)
    assert list(map(str, slips_of(loaded, outside))) == errors
    return errors


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_page_has_its_tables():
    assert len(ROWS) == len(re.findall(r"(?m)^\| `[<{]", PAGE)) > 20


@pytest.mark.parametrize(("slip", "mended"), [*ROWS, (BLOCKS["xml"], FORGETTING)])
def test_a_slip_is_one_error_and_can_still_be_drawn(slip, mended):
    assert len(errors_of(slip)) == 1
    assert command("draw", "tree.xml", "--config", "robot.yaml").code == 0
    assert errors_of(mended) == []


def test_the_message_is_the_real_one():
    (error,) = errors_of('<ApproachObject target="kichen"/>')
    assert error.replace("tree.xml:2", "patrol.xml:4") in BLOCKS["console"]
