"""The demo from start to summary."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

from rich.text import Text

from bt_mission.cli.demo.progress import Account, Progress, log_line
from bt_mission.cli.demo.simulator import SIM_TIME, SimulatorProcess, mission_nodes
from bt_mission.cli.missions import exit_code
from bt_mission.cli.output import ignore_output_errors
from bt_mission.node.executor import spin
from bt_mission.node.node import MissionNode
from bt_mission.node.parameters import parameter
from bt_mission.protocol.states import MissionState
from bt_mission.ros.context import INTERRUPTED, StopSignals, ros_context
from bt_mission.share import share_path
from bt_mission.sim.children import Capture, Child, start_command
from bt_mission.sim.world_mission import WorldMission
from bt_mission.ui.terminal.screen import Screen

_FRAME_SECONDS = 0.1
_LAST_ACCOUNT_SECONDS = 5.0


class Demo:
    """One run of a mission on each simulated robot, shown in the terminal."""

    def __init__(
        self,
        robots: int,
        journal: str | None,
        ros_args: Sequence[str],
        mission: WorldMission | None,
        own: Mapping[str, object],
    ) -> None:
        """`own` has the user's parameters for the mission node, such as `tree`."""
        ignore_output_errors()
        self._mission = mission
        self._own = own
        self._robots = robots
        self._journal = journal
        self._ros_args = ros_args
        self._screen = Screen()
        self._shares_terminal = self._screen.interactive and sys.stderr.isatty()
        self._signals = StopSignals()
        self._nodes: list[MissionNode] = []
        self._fault = ""

    def run(self, simulator_options: Sequence[str], panel: bool) -> int:
        """Run it to its end, and give the exit code. Raises InputError."""
        if self._mission and "tree" not in self._own:
            self._screen.say(Text(self._mission.plan))
        self._screen.say(Text("Starting the simulator ...", "dim"))
        simulator = SimulatorProcess([*simulator_options, *self._ros_args], self._show_log)
        with closing(simulator), ros_context([*SIM_TIME, *self._ros_args]):
            # Made first, so that ROS's discovery runs for all the time that the simulator takes.
            progress = Progress(self._screen)
            with closing(progress.connection), ExitStack() as stack:
                window = stack.enter_context(closing(self._open_panel(progress))) if panel else None
                simulator.wait_until_ready(given_up=lambda: self._signals.received)
                if self._signals.received:
                    return INTERRUPTED
                if window:
                    window.check()  # only now: later, a lost viewer must not end a mission
                started = time.monotonic()
                self._run_missions(simulator, progress)
            self._summarise(list(progress.accounts.values()), time.monotonic() - started)
        if self._fault:
            print(f"bt-mission: error: {self._fault}", file=sys.stderr)
            return 1
        return exit_code(self._nodes, self._signals)

    def _open_panel(self, progress: Progress) -> Child:
        robot = progress.connection.node.get_namespace()
        if self._robots > 1:
            robot = f"{robot.rstrip('/')}/robot1"
        return start_command("The panel", "gui", robot, may_quit=True)

    def _run_missions(self, simulator: SimulatorProcess, progress: Progress) -> None:
        stopped = threading.Event()

        def show() -> None:
            for line in log.new_lines():
                self._show_log(line)
            progress.update()

        def keep_showing() -> None:
            while not stopped.wait(_FRAME_SECONDS):
                self._fault = simulator.fault()
                show()

        with closing(Capture()) as log, self._screen.drawing(), ExitStack() as stack:
            if self._shares_terminal:
                stack.enter_context(log.standard_error())
            self._load_missions()
            progress.follow([node.get_namespace() for node in self._nodes])
            # On a thread of its own, so that a terminal or pipe that stalls holds up no tick.
            with ThreadPoolExecutor(1) as thread:
                showing = thread.submit(keep_showing)
                try:
                    spin(self._nodes, self._signals, lambda: self._ending() or showing.done())
                finally:
                    stopped.set()
            showing.result()
            if not self._fault:
                _await_new_accounts(progress)
            show()

    def _ending(self) -> bool | str:
        if self._fault:
            return "the simulator has ended"
        return all(node.mission is not None and not node.busy for node in self._nodes)

    def _load_missions(self) -> None:
        defaults: dict[str, object] = {
            "tree": str(share_path("config/mission.xml")),
            "config": str(share_path("config/mission.yaml")),
            "journal": self._journal,
            # No run of the demo can be resumed, since its robot ends with it.
            "start_over": bool(self._journal),
        }
        if self._mission:
            defaults |= {"tree": self._mission.tree, "config": self._mission.config}
        defaults |= self._own
        self._nodes = mission_nodes(self._robots, defaults)
        for node in self._nodes:
            if parameter(node, "autostart"):
                node.start()

    def _show_log(self, line: str) -> None:
        if not self._shares_terminal:
            print(line, file=sys.stderr, flush=True)
        elif (text := log_line(line, in_fleet=self._robots > 1)) is not None:
            self._screen.say(text)

    def _summarise(self, accounts: list[Account], seconds: float) -> None:
        missions = [node.mission for node in self._nodes if node.mission is not None]
        succeeded = sum(mission.state is MissionState.SUCCEEDED for mission in missions)
        verdict = f"{succeeded} of {self._robots} missions succeeded"
        if self._robots == 1 and missions:
            verdict = f"Mission {missions[0].state}"
        simulated = max((mission.tree.now() for mission in missions), default=0.0)
        style = "bold green" if succeeded == self._robots else "bold red"
        timing = f" after {simulated:.0f} simulated seconds, in {seconds:.0f} s."
        delivered, total, recharges, contacts = (
            sum(getattr(account, field) for account in accounts)
            for field in ("delivered", "total", "recharges", "wall_contacts")
        )
        self._screen.say("")
        self._screen.say(Text.assemble((verdict, style), timing))
        deliveries = f"{delivered} of {total} objects delivered, " if total else ""
        self._screen.say(
            f"The simulator counts {deliveries}"
            f"{_counted(recharges, 'recharge')} and {_counted(contacts, 'wall contact')}."
        )
        if faults := sum(account.event_counts.get("fault", 0) for account in accounts):
            self._screen.say(f"It injected {_counted(faults, 'fault')}.")


def _await_new_accounts(progress: Progress) -> None:
    """The summary must not be from before the missions' last step."""
    progress.update()
    stale, deadline = dict(progress.accounts), time.monotonic() + _LAST_ACCOUNT_SECONDS
    while time.monotonic() < deadline and any(progress.accounts[n] is stale[n] for n in stale):
        time.sleep(0.05)
        progress.update()


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
