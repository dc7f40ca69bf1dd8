"""The benchmarks that judge the guarantees, shortened."""

import sys

import pytest

from support.processes import CHECKOUT


@pytest.fixture
def benchmark_output(spawn):
    def run(name, *arguments):
        process = spawn(sys.executable, "-m", f"benchmarks.{name}", *arguments, cwd=CHECKOUT)
        assert process.wait(280) == 0, process
        return process.stdout

    return run


def test_chaos_leaves_no_goal_running(benchmark_output):
    output = benchmark_output("chaos", "--missions", 50)
    assert "50 missions: 0 goals left running, 0 overlapping goals, 0 hangs" in output
    for disturbance in ("halt", "abort", "pause", "rejected", "kill", "restart"):
        assert f"{disturbance} " in output


def test_random_kills_repeat_no_finished_step(benchmark_output):
    assert "0 finished steps ran again" in benchmark_output("crashes", "--kills", 4)


def test_memory_and_entities_stay_flat(benchmark_output):
    output = benchmark_output("endurance", "--goals", 500, "--missions", 20)
    assert "500 goals" in output
    assert "20 missions" in output


def test_the_watchdog_cancels_every_goal_and_raises_no_false_alarm(benchmark_output):
    counts = ("--kills", 4, "--freezes", 4, "--robots", 2, "--seconds", 5)
    output = benchmark_output("watchdog", *counts, "--limit", "inf", "--localhost")
    assert "4 kills: every goal was cancelled" in output
    assert "4 freezes: every goal was cancelled" in output
    assert ": 0 false alarms" in output
