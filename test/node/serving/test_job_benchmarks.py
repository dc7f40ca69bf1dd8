"""The queue's benchmarks, shortened."""

import sys

from support.processes import CHECKOUT


def test_random_stops_lose_no_job_and_repeat_no_step(spawn):
    counts = ("--jobs", 40, "--stops", 10, "--robots", 2)
    process = spawn(
        sys.executable, "-m", "benchmarks.job_chaos", "--localhost", *counts, cwd=CHECKOUT
    )
    assert process.wait(280) == 0, process
    faults = "0 lost, 0 run twice, 0 steps repeated, 0 goals left running, 0 overlaps"
    assert f"40 jobs: {faults}" in process.stdout


def test_the_speed_benchmark_reaches_every_figure(spawn):
    counts = ("--rounds", 2, "--queued", 20, "--finished", 20, "--seconds", 0.1)
    process = spawn(sys.executable, "-m", "benchmarks.job_speed", *counts, cwd=CHECKOUT)
    assert process.wait(280) == 0, process
    assert process.stdout.count("ms between two jobs") == 4
    assert "20 jobs from the queue" in process.stdout
