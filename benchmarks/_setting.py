"""What the benchmarks that start ROS processes share."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml

from bt_mission.sim.discovery import keep_discovery_local
from support.domains import reserved_domain
from support.operating import tree_text
from support.processes import Process
from support.scripted import SpinningNode

_ISOLATED = "BT_MISSION_BENCH_HAS_ITS_OWN_NETWORK"


class Bench:
    """A ROS domain of its own, a node to drive things from, and a folder."""

    def __init__(self, stack: contextlib.ExitStack, folder: Path, period: float) -> None:
        self.folder = folder
        self.robot = SpinningNode("bench", period=period)
        self.spawned: list[Process] = []
        self._stack = stack
        stack.callback(self.robot.close)

    def write(self, body: str, **config: object) -> None:
        (self.folder / "tree.xml").write_text(tree_text(body))
        (self.folder / "config.yaml").write_text(yaml.safe_dump(config))

    def spawn(self, *command: object, cwd: Path | None = None) -> Process:
        process = Process(*command, cwd=cwd or self.folder)
        self._stack.callback(stop, process)
        self.spawned.append(process)
        return process

    def mission_node(self, **parameters: object) -> Process:
        given = {"tree": "tree.xml", "config": "config.yaml", **parameters}
        words = [word for name, value in given.items() for word in ("-p", f"{name}:={value}")]
        return self.spawn("bt-mission", "node", "--ros-args", *words)


def stop(process: Process) -> None:
    # The id of a process that ended long ago may be another's by now.
    if process.returncode is None:
        process.stop()


def enter_a_network_of_its_own() -> None:
    """Start this program anew in a network namespace, where ROS's default discovery is harmless."""
    if _ISOLATED not in os.environ:
        prepare = 'ip link set lo up multicast on && ip route add 224.0.0.0/4 dev lo && exec "$@"'
        command = ["unshare", "--map-root-user", "--net", "sh", "-c", prepare, "sh", *sys.orig_argv]
        os.execvpe(command[0], command, {**os.environ, _ISOLATED: "1"})


@contextlib.contextmanager
def bench(period: float = 0.01) -> Iterator[Bench]:
    keep_discovery_local()
    if _ISOLATED in os.environ:
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"
        os.environ.pop("ROS_LOCALHOST_ONLY", None)
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ["ROS_DOMAIN_ID"] = str(stack.enter_context(reserved_domain()))
        os.environ["ROS_LOG_DIR"] = str(folder / "log")
        os.environ["XDG_STATE_HOME"] = str(folder / "state-home")
        yield Bench(stack, folder, period)


def resident_megabytes(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def cpu_seconds(pid: int) -> float:
    """Of all the process's threads, DDS's among them."""
    stats = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(stat.read_text().split()[0]) for stat in stats) / 1e9
