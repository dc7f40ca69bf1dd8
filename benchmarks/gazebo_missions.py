"""The default mission in Gazebo on seeded layouts, judged by Gazebo's own poses."""

import argparse
import contextlib
import os
import statistics
import sys
import time

from bt_mission.portable.gazebo import Gazebo, prepare_gazebo
from bt_mission.sim.discovery import keep_discovery_local
from bt_mission.sim.gazebo.rooms import lay_out
from bt_mission.sim.world_file import load_worlds
from support.domains import reserved_domain
from support.gazebo import GazeboTools
from support.processes import Process
from support.simulated import READY, mission_command, sim_client


def run_once(gazebo: Gazebo, seed: int) -> bool:
    with contextlib.ExitStack() as stack:
        os.environ["ROS_DOMAIN_ID"] = str(stack.enter_context(reserved_domain()))
        sim = Process("bt-mission", "sim", "--gazebo", "--speed", 10, "--seed", seed)
        stack.callback(sim.stop)
        sim.wait_for_line(READY, timeout=150)
        client = stack.enter_context(sim_client())
        grips = client.goal_statuses("gripper_controller/gripper_cmd")
        mission = Process(*mission_command())
        stack.callback(mission.stop)
        client.wait(lambda: mission.returncode is not None, timeout=900)
        code, state = mission.wait(), client.state_after(0.0)
        (room,) = lay_out(load_worlds(seed=seed), [""])
        left = GazeboTools(gazebo, sim.wait_for_line("GZ_PARTITION")).undelivered(room)
    # A cube takes three gripper goals, and each miss two more.
    misses = (len(grips) - 3 * state["total"]) // 2
    succeeded = (code, left, state["recharges"], state["wall_contacts"]) == (0, {}, 1, 0)
    print(
        f"seed {seed}: exit code {code}, undelivered {left or 0}, {state['recharges']} recharges, "
        f"{state['wall_contacts']} wall contacts, {misses} missed grasps",
        flush=True,
    )
    if not succeeded:
        print(sim.output, mission.output, sep="\n")
    return succeeded


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    runs = parser.parse_args().runs
    keep_discovery_local()
    gazebo, successes, durations = prepare_gazebo(), 0, []
    for seed in range(1, runs + 1):
        started = time.monotonic()
        successes += run_once(gazebo, seed)
        durations.append(time.monotonic() - started)
    print(f"{successes} of {runs} succeeded; median {statistics.median(durations):.0f} s a run")
    return int(successes < runs)


if __name__ == "__main__":
    sys.exit(main())
