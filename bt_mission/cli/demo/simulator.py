"""The simulator under a demo: its process, and the mission nodes for its robots."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from bt_mission.cli.fleets import numbered_robots
from bt_mission.cli.missions import make_fleet, make_node
from bt_mission.engine.errors import InputError
from bt_mission.node.node import MissionNode
from bt_mission.sim.children import start_command
from bt_mission.sim.runner import READY, refuse_other_servers

SIM_TIME = ("--ros-args", "-p", "use_sim_time:=true", "--")
_START_SECONDS = 300.0
_ERROR = "bt-mission: error: "


class SimulatorProcess:
    """`bt-mission sim` as a child process. `show` is given what it prints, but its last error."""

    def __init__(self, arguments: Sequence[str], show: Callable[[str], None]) -> None:
        self._show = show
        self._ready = False
        self._error: list[str] = []
        self._child = start_command("The simulator", "sim", *arguments)

    def wait_until_ready(self, given_up: Callable[[], object]) -> None:
        """Raises InputError if the simulator does not start."""
        deadline = time.monotonic() + _START_SECONDS
        while not self._ready and not given_up():
            if fault := self.fault():
                raise InputError(fault)
            if time.monotonic() > deadline:
                raise InputError(f"The simulator was not ready after {_START_SECONDS:.0f} s.")
            time.sleep(0.05)

    def fault(self) -> str:
        """Why the simulator has ended; empty while it runs."""
        fault = self._child.fault()
        for line in self._child.output.new_lines():
            if line == READY:
                self._ready = True
            elif self._error or line.startswith(_ERROR):
                self._error.append(line.removeprefix(_ERROR))
            else:
                self._show(line)
        if fault and self._error:
            return "\n".join(self._error)
        return fault

    def close(self) -> None:
        self._child.close()


def mission_nodes(robots: int, defaults: Mapping[str, Any], **options: Any) -> list[MissionNode]:
    """Make a node for each simulated robot. Raises InputError."""
    if robots > 1:
        nodes = make_fleet(defaults, numbered_robots(robots), **options)
    else:
        nodes = [make_node(defaults, **options)]
    # The simulator has looked too, but one process's discovery can lag by seconds.
    refuse_other_servers(nodes, own=1)
    return nodes
