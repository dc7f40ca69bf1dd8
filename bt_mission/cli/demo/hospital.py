"""`demo --web`: the hospital example and the console, until a signal."""

from __future__ import annotations

import os
import re
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from tempfile import TemporaryDirectory

from rclpy.clock import Clock, ClockType

from bt_mission.cli.demo.simulator import SimulatorProcess
from bt_mission.cli.fleets import numbered_robots
from bt_mission.cli.missions import make_fleet, make_node
from bt_mission.cli.output import ignore_output_errors
from bt_mission.engine.errors import InputError
from bt_mission.node.executor import spin
from bt_mission.ros.context import StopSignals, ros_context
from bt_mission.share import share_path
from bt_mission.sim.children import Child
from bt_mission.sim.runner import refuse_other_servers
from bt_mission.ui.web.server import READY

_SIM_TIME = ("--ros-args", "-p", "use_sim_time:=true", "--")


def serve_hospital(port: int, robots: int, options: Sequence[str], ros_args: Sequence[str]) -> int:
    """`options` are the simulator's. Raises InputError."""
    ignore_output_errors()
    signals, folder = StopSignals(), share_path("config/hospital")
    print("Starting the hospital ...", flush=True)
    with ExitStack() as stack:
        # The queue ends with the simulated robot whose work it is.
        state = stack.enter_context(TemporaryDirectory(prefix="bt_mission-hospital-"))
        command = [sys.executable, "-m", "bt_mission", "web", f"--port={port}"]
        console = Child("The console", command, os.environ, stop_signal=signal.SIGTERM)
        stack.callback(console.close)
        arguments = [*options, f"--world={folder / 'world.yaml'}", *ros_args]
        simulator = stack.enter_context(closing(SimulatorProcess(arguments, print)))
        address = _address_of(console, signals)
        simulator.wait_until_ready(given_up=lambda: signals.received)
        if not signals.received:
            stack.enter_context(ros_context([*_SIM_TIME, *ros_args]))
            given = {"missions": [str(folder / "missions")], "config": str(folder / "robot.yaml")}
            _serve({**given, "state": state}, robots, simulator, console, signals, address)
    return 0


def _address_of(console: Child, signals: StopSignals) -> str:
    while not signals.received:
        console.check()
        if found := re.search(rf"{READY} \S+/", console.last_words()):
            return found[0]
        time.sleep(0.05)
    return ""


def _serve(
    given: dict[str, object],
    robots: int,
    simulator: SimulatorProcess,
    console: Child,
    signals: StopSignals,
    address: str,
) -> None:
    if robots > 1:
        nodes = make_fleet(given, numbered_robots(robots), may_serve_jobs=True)
    else:
        nodes = [make_node(given, may_serve_jobs=True)]
    refuse_other_servers(nodes, own=1)
    servers = [node.jobs for node in nodes if node.jobs is not None]
    faults: list[str] = []

    def look() -> None:
        nonlocal address
        faults.extend(filter(None, [simulator.fault(), *(str(s.refusal or "") for s in servers)]))
        try:
            console.check()
        except InputError as error:
            faults.append(str(error))
        if address and all(server.scheduler.is_recovered for server in servers):
            print(f"\n{address}\nOrder a delivery there. Ctrl-C ends the demo.\n", flush=True)
            address = ""

    nodes[0].create_timer(0.1, look, clock=Clock(clock_type=ClockType.STEADY_TIME))
    spin(nodes, signals, until=lambda: bool(faults))
    if faults:
        raise InputError(faults[0])
