"""`demo --web`: the hospital example and the console, until a signal."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from tempfile import TemporaryDirectory

from rclpy.clock import Clock, ClockType

from bt_mission.cli.demo.simulator import SIM_TIME, SimulatorProcess, mission_nodes
from bt_mission.cli.output import ignore_output_errors
from bt_mission.engine.errors import InputError
from bt_mission.node.executor import spin
from bt_mission.ros.context import StopSignals, ros_context
from bt_mission.share import share_path
from bt_mission.sim.children import Child, start_command
from bt_mission.ui.web.server import READY


def serve_hospital(port: int, robots: int, options: Sequence[str], ros_args: Sequence[str]) -> int:
    """Serve jobs until a signal. `options` are the simulator's. Raises InputError."""
    ignore_output_errors()
    signals, folder = StopSignals(), share_path("config/hospital")
    print("Starting the hospital ...", flush=True)
    with ExitStack() as stack:
        # The queue ends with the simulated robot whose work it is.
        state = stack.enter_context(TemporaryDirectory(prefix="bt_mission-hospital-"))
        # So does the console's memory of these robots.
        memory = {"XDG_STATE_HOME": stack.enter_context(TemporaryDirectory(prefix="bt_mission-"))}
        console = start_command("The console", "web", f"--port={port}", variables=memory)
        stack.callback(console.close)
        arguments = [*options, f"--world={folder / 'world.yaml'}", *ros_args]
        simulator = stack.enter_context(closing(SimulatorProcess(arguments, print)))
        address = _address_of(console, signals)
        simulator.wait_until_ready(given_up=lambda: signals.received)
        if not signals.received:
            stack.enter_context(ros_context([*SIM_TIME, *ros_args]))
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
    nodes = mission_nodes(robots, given, may_serve_jobs=True)
    servers = [node.jobs for node in nodes if node.jobs is not None]
    faults: list[str] = []

    def look() -> None:
        nonlocal address
        if fault := simulator.fault():
            faults.append(fault)
        faults.extend(str(server.refusal) for server in servers if server.refusal)
        if fault := console.fault():
            faults.append(fault + console.last_words())
        if address and all(server.scheduler.is_recovered for server in servers):
            print(f"\n{address}\nOrder a delivery there. Ctrl-C ends the demo.\n", flush=True)
            address = ""

    nodes[0].create_timer(0.1, look, clock=Clock(clock_type=ClockType.STEADY_TIME))
    spin(nodes, signals, until=lambda: bool(faults))
    if faults:
        raise InputError(faults[0])
