"""The commands on the pages about the tools print what the pages show."""

import re
import shlex
from pathlib import Path

import pytest

from support.tree_files import command

CHECKOUT = Path(__file__).parents[2]


def blocks(page):
    text = (CHECKOUT / "docs/how-to" / page).read_text(encoding="utf-8")
    return re.findall(r"```(\w+)\n(.*?)```", text.replace("\\\n", ""), re.S)


def assert_output(console):
    typed, _, shown = console.partition("\n")
    _, out, err = command(*shlex.split(typed)[2:])
    assert err + out == shown


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_opening_a_project():
    Path("robot/parts").mkdir(parents=True)
    for language, text in blocks("projects.md"):
        if language == "console":
            assert_output(text)
        elif named := re.match(r"<!-- (\S+) -->", text):
            Path(named[1]).write_text(text)
        elif "--write-models" in text:
            command(*shlex.split(text)[1:])
        elif language == "xml":
            assert Path("robot/models.xml").read_text() == text


def test_the_tools():
    Path("examples").symlink_to(CHECKOUT / "examples")
    for language, text in blocks("tools.md"):
        if language == "xml":
            Path("mission.xml").write_text(text)
        elif language == "console":
            assert_output(text)
        elif language == "python":
            exec(text, names := {})
            names["test_a_low_battery_stops_the_drive"]()
