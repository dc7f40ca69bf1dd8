"""A set-up step whose process is ended from outside."""

import signal
import sys

import pytest

from support.processes import is_gone
from support.waiting import wait_until

_STEP = """
import os, signal, sys
from pathlib import Path
from bt_mission.portable.steps import once, run_quietly
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
once(Path("stamp"), "1", "a step", lambda: run_quietly(["sh", "-c", sys.argv[1]], os.environ, ""))
"""
_SLOW = "echo $$ >new; mv new pid; for _ in $(seq 999); do [ -e go ] || sleep 0.1; done"


def test_after_a_kill_the_next_run_waits_for_the_orphan_and_repeats_the_step(spawn, tmp_path):
    first = spawn(sys.executable, "-c", _STEP, f"{_SLOW}; echo first >>log", cwd=tmp_path)
    wait_until((tmp_path / "pid").exists)
    first.send_signal(signal.SIGKILL)
    second = spawn(sys.executable, "-c", _STEP, "echo second >>log", cwd=tmp_path)
    second.wait_for_line("waiting for another set-up")
    (tmp_path / "go").touch()
    assert second.wait() == 0
    assert (tmp_path / "log").read_text() == "first\nsecond\n"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_the_step_undone_and_no_program_or_file(spawn, tmp_path, number):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    # timeout makes a process group of its own, as ninja does for a compiler.
    step = f"mktemp; timeout 100 sh -c '{_SLOW}' & wait"
    process = spawn(sys.executable, "-c", _STEP, step, cwd=tmp_path, env={"TMPDIR": temporary})
    wait_until((tmp_path / "pid").exists)
    process.send_signal(number)
    assert process.wait() == 128 + number
    wait_until(lambda: is_gone(int((tmp_path / "pid").read_text())))
    assert not (tmp_path / "stamp").exists()
    assert not list(temporary.iterdir())
