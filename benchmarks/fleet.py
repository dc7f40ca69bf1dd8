"""A fleet on the default mission in the built-in simulator, to the end and in real time."""

import argparse
import os
import resource
import statistics
import sys
import time

from bt_mission.cli.fleets import numbered_robots
from bt_mission.cli.missions import make_fleet
from bt_mission.node.executor import spin
from bt_mission.ros.context import StopSignals, ros_context
from bt_mission.share import share_path
from bt_mission.sim.discovery import keep_discovery_local
from support.domains import reserved_domain
from support.processes import Process
from support.simulated import READY

WARM_UP_SECONDS, MEASURED_SECONDS = 8.0, 15.0


def whole_missions(robots: int) -> bool:
    started = time.monotonic()
    demo = Process("bt-mission", "demo", "--robots", robots, "--seed", 1)
    try:
        code = demo.wait(timeout=1200)
    finally:
        demo.stop()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(*(demo.stdout.splitlines()[-2:] if code == 0 else [demo.output]), sep="\n")
    print(
        f"{time.monotonic() - started:.0f} s from start to exit, "
        f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU with the simulator's, "
        f"{usage.ru_maxrss / 1024:.0f} MB in the larger process",
        flush=True,
    )
    return code == 0


def cost_in_real_time(robots: int) -> str:
    """The CPU share of the missions' process, and the missions' tick rates."""
    samples: list[tuple[float, float, list[int]]] = []
    files = {"tree": "config/mission.xml", "config": "config/mission.yaml"}
    simulator = Process("bt-mission", "sim", "--robots", robots)
    try:
        simulator.wait_for_line(READY, timeout=300)
        with ros_context(["--ros-args", "-p", "use_sim_time:=true", "--log-level", "fatal"]):
            defaults = {name: str(share_path(path)) for name, path in files.items()}
            nodes = make_fleet(defaults, numbered_robots(robots))
            for node in nodes:
                node.start()
            due = [time.monotonic() + WARM_UP_SECONDS + wait for wait in (0, MEASURED_SECONDS)]

            def until() -> bool:
                if due and time.monotonic() >= due[0]:
                    del due[0]
                    ticks = [node.mission.ticks for node in nodes if node.mission]
                    samples.append((time.monotonic(), time.process_time(), ticks))
                return not due

            spin(nodes, StopSignals(), until)
    finally:
        simulator.stop()
    (began, cpu_before, ticks_before), (ended, cpu, ticks) = samples
    seconds = ended - began
    rates = [(after - before) / seconds for before, after in zip(ticks_before, ticks, strict=True)]
    return (
        f"{(cpu - cpu_before) / seconds:.0%} of a core; ticks a second: median "
        f"{statistics.median(rates):.1f}, least {min(rates):.1f}; load {os.getloadavg()[0]:.1f}"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", type=int, default=25, choices=range(2, 101), metavar="N")
    robots = parser.parse_args().robots
    keep_discovery_local()
    with reserved_domain() as domain:
        os.environ["ROS_DOMAIN_ID"] = str(domain)
        succeeded = whole_missions(robots)
        print(f"In real time: {cost_in_real_time(robots)}")
    return int(not succeeded)


if __name__ == "__main__":
    sys.exit(main())
