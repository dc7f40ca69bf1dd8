"""Output never raises, and the log leaves no failure out."""

import os
import pty
import re
import signal
import subprocess
import sys

import pytest

from support.operating import tree_text

PLUGIN = """
import sys
from bt_mission import Failed

def chatter():
    print("caf\\xe9 \\ud800" * 5000)
    print("caf\\xe9", file=sys.stderr)
    print("left in the buffer", end="")

def stumble():
    raise Failed("on a stone")

def register(factory):
    factory.register("Chatter", chatter)
    factory.register("Stumble", stumble)
"""
GOING_HOME = """<Finally>
  <ApproachObject target="1;0;0"/>
  <Sequence><SaySomething message="zurück"/><Chatter/><ApproachObject target="2;0;0"/></Sequence>
</Finally>"""
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.fixture(autouse=True)
def plugin(tmp_path):
    (tmp_path / "plugin.py").write_text(PLUGIN)


@pytest.mark.parametrize(
    ("channel", "number"), [(os.pipe, signal.SIGINT), (pty.openpty, signal.SIGHUP)]
)
def test_clean_up_drives_after_the_output_has_closed(navigation, tmp_path, channel, number):
    (tmp_path / "tree.xml").write_text(tree_text(GOING_HOME))
    ours, theirs = channel()
    command = [sys.executable, "-m", "bt_mission", "run", "tree.xml", "--plugin", "plugin.py"]
    buffered = {**os.environ, "PYTHONUNBUFFERED": ""}
    process = subprocess.Popen(command, cwd=tmp_path, stdout=theirs, stderr=theirs, env=buffered)
    try:
        os.close(theirs)
        navigation.saw("accepted", 1)
        navigation.defaults["runs_for"] = 0
        os.close(ours)
        process.send_signal(number)
        assert process.wait(60) == 130
    finally:
        process.kill()
    assert [(goal.x, goal.ended) for goal in navigation.goals] == [(1, "canceled"), (2, "succeed")]


def test_what_the_locale_cannot_encode_is_escaped(mission, navigation, monkeypatch):
    for name, value in ASCII.items():
        monkeypatch.setenv(name, value)
    navigation.defaults["runs_for"] = 0
    process = mission(GOING_HOME, "--plugin", "plugin.py")
    assert process.wait() == 0
    assert process.stdout.startswith("Robot says: zur\\xfcck\ncaf\\xe9 \\ud800")
    assert [goal.x for goal in navigation.goals] == [1, 2]


@pytest.mark.parametrize(
    ("last", "result"),
    [
        ('<Sleep msec="500"/>', "succeeded"),
        ("<AlwaysSuccess/>", "succeeded"),
        ('<Stumble name="last"/>', "failed"),
    ],
)
def test_every_failure_is_logged_or_counted(mission, last, result):
    process = mission(f"<Fallback>{'<Stumble/>' * 8}{last}</Fallback>", "--plugin", "plugin.py")
    process.wait()
    *lines, ending = process.stderr.splitlines()
    counted = sum(map(int, re.findall(r"and (\d+) more failure", process.stderr)))
    assert sum("failed: on a stone" in line for line in lines) + counted == 8
    assert f"Mission {result}" in ending
