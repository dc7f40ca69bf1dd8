"""How long `demo --gazebo` takes, and what Gazebo and the bridge cost in real time."""

import contextlib
import os
import time

from benchmarks._setting import cpu_seconds
from bt_mission.portable.gazebo import Gazebo, prepare_gazebo
from bt_mission.sim.discovery import keep_discovery_local
from support.domains import reserved_domain
from support.gazebo import GazeboTools
from support.processes import Process
from support.simulated import READY, mission_command, sim_client

SPAN = 60  # simulated seconds of the default mission


def cpu_total(pids: list[int]) -> float:
    return sum(map(cpu_seconds, pids))


def time_the_demo() -> None:
    started, demo = time.monotonic(), Process("bt-mission", "demo", "--gazebo")
    try:
        code = demo.wait(timeout=900)
    finally:
        demo.stop()
    print(f"demo --gazebo: exit code {code} after {time.monotonic() - started:.0f} s", flush=True)


def measure_real_time(gazebo: Gazebo) -> None:
    with contextlib.ExitStack() as stack:
        sim = Process("bt-mission", "sim", "--gazebo")
        stack.callback(sim.stop)
        sim.wait_for_line(READY, timeout=150)
        stack.callback(Process(*mission_command()).stop)
        children = GazeboTools(gazebo, sim.wait_for_line("GZ_PARTITION")).processes()
        server = [pid for pid, command in children.items() if "sim -s" in command]
        parts = {"Gazebo": server, "bridge": list(children.keys() - server), "robot": [sim.pid]}
        client = stack.enter_context(sim_client())
        first = client.state(lambda state: state["speed"] > 0)["time"]
        started, before = time.monotonic(), {name: cpu_total(p) for name, p in parts.items()}
        last = client.state(lambda state: state["time"] >= first + SPAN, timeout=900)["time"]
        elapsed = time.monotonic() - started
        print(f"real-time factor: {(last - first) / elapsed:.3f}")
        for name, pids in parts.items():
            print(f"{name}: {(cpu_total(pids) - before[name]) / elapsed:.1%} of a core")


def main() -> None:
    keep_discovery_local()
    gazebo = prepare_gazebo()
    print(f"load average before: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    with reserved_domain() as domain:
        os.environ["ROS_DOMAIN_ID"] = str(domain)
        time_the_demo()
        measure_real_time(gazebo)


if __name__ == "__main__":
    main()
