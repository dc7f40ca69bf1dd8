"""The benchmark that judges the queue's guarantees, shortened."""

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
