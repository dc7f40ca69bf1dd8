"""How soon the watchdog cancels a killed or frozen mission's goal; false alarms under load."""

import argparse
import os
import random
import signal
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

from nav2_msgs.action import NavigateToPose

from benchmarks._setting import Bench, bench, enter_a_network_of_its_own
from support.operating import Operator
from support.scripted import SpinningNode
from support.waiting import wait_until

TREE = '<Repeat num_cycles="-1"><ApproachObject target="1;0;0"/></Repeat>'
ALARM = "Stopping the robot"
GUARDED = "A watchdog guards this node"
SIGNALS = {signal.SIGKILL: "kills", signal.SIGSTOP: "freezes"}


class Robot:
    """A namespace with a server, a standalone watchdog with the default settings, and a mission."""

    def __init__(self, setting: Bench, stack: ExitStack, number: int) -> None:
        self._setting, self._name = setting, f"robot{number}"
        self._chance = random.Random(number)
        self._cancelled_at: dict[int, float] = {}
        node = stack.enter_context(closing(SpinningNode(namespace=self._name, period=0.02)))
        self.server = node.action(NavigateToPose, "navigate_to_pose", on_event=self._note)
        self._operator = Operator(node)
        self.watchdog = setting.spawn("bt-mission", "watchdog", "--robot", self._name)
        self.mission = None
        self._next_goal = 1

    def start(self) -> None:
        if self.mission is None:
            self._next_goal = len(self.server.goals) + 1
            self._operator.statuses.clear()
            namespace = ("--ros-args", "-r", f"__ns:=/{self._name}")
            command = ("bt-mission", "run", "tree.xml", "--no-watchdog", *namespace)
            self.mission = self._setting.spawn(*command)
            wait_until(lambda: GUARDED in self.mission.output, 30, self._describe)

    def interrupt_a_drive(self, number: signal.Signals) -> float:
        """Seconds from the signal to the cancel at the server. Fails if none comes."""
        self.start()
        goal = self.server.saw("accepted", self._next_goal)
        time.sleep(self._chance.uniform(0, 0.4))
        assert not goal.cancel_requested, f"cancelled unasked: {self.watchdog}{self.mission}"
        signalled_at = time.monotonic()
        self.mission.send_signal(number)
        self.server.saw("end", goal.number)
        if number == signal.SIGKILL:
            self.mission.wait()
            self.mission = None
        else:
            self.mission.send_signal(signal.SIGCONT)
            self._operator.state("paused")
            self._next_goal += 1
            self._operator.do("resume")
            self._operator.state("running")
        return self._cancelled_at[goal.number] - signalled_at

    def _describe(self) -> str:
        return f"{self.watchdog}(exit code {self.watchdog.returncode}) to guard {self.mission}"

    def _note(self, event, goal) -> None:
        if event == "cancel":
            self._cancelled_at[goal.number] = time.monotonic()


def time_cancels(robots: list[Robot], kills: int, freezes: int, limit: float) -> bool:
    def take_share(index: int) -> list[tuple[signal.Signals, float]]:
        counts = ((signal.SIGSTOP, freezes), (signal.SIGKILL, kills))
        share = [number for number, count in counts for _ in range(index, count, len(robots))]
        return [(number, robots[index].interrupt_a_drive(number)) for number in share]

    with ThreadPoolExecutor(len(robots)) as threads:
        results = [each for share in threads.map(take_share, range(len(robots))) for each in share]
    for number, name in SIGNALS.items():
        if delays := [delay for each, delay in results if each == number]:
            print(
                f"{len(delays)} {name}: every goal was cancelled, after "
                f"{statistics.median(delays):.2f} s in the median and {max(delays):.2f} s at most; "
                f"{sum(delay > limit for delay in delays)} took over {limit:g} s"
            )
    return all(delay <= limit for _, delay in results)


def count_false_alarms(setting: Bench, robots: list[Robot], seconds: float) -> bool:
    for robot in robots:
        robot.server.defaults["runs_for"] = 1.0
        for goal in robot.server.running():
            goal.end()
        robot.start()

    def totals() -> tuple[int, int]:
        alarms = sum(robot.watchdog.output.count(ALARM) for robot in robots)
        return alarms, sum(len(robot.server.goals) for robot in robots)

    before, cores = totals(), len(os.sched_getaffinity(0))
    loads = [setting.spawn(sys.executable, "-c", "while True: pass") for _ in range(cores)]
    time.sleep(seconds)
    alarms, goals = (now - then for now, then in zip(totals(), before, strict=True))
    alive = all(each.returncode is None for each in (*loads, *(r.watchdog for r in robots)))
    print(
        f"{seconds:g} s with {cores} cores busy: {alarms} false alarms, "
        f"while {len(robots)} robots were sent {goals} goals"
    )
    return alive and goals > 0 and not alarms


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("signals", "load"), help="default: both")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--freezes", type=int, default=100, help="by SIGSTOP")
    parser.add_argument("--limit", type=float, default=1.5, help="seconds that a cancel may take")
    parser.add_argument("--seconds", type=float, default=600, help="of load")
    parser.add_argument("--robots", type=int, default=5, help="that run at once")
    parser.add_argument(
        "--localhost",
        action="store_true",
        help="limit discovery to localhost, instead of making a network namespace",
    )
    args = parser.parse_args()
    if not args.localhost:
        enter_a_network_of_its_own()
    with ExitStack() as servers, bench(period=1) as setting:
        setting.write(TREE)
        robots = [Robot(setting, servers, number + 1) for number in range(args.robots)]
        passed = args.part == "load" or time_cancels(robots, args.kills, args.freezes, args.limit)
        passed &= args.part == "signals" or count_false_alarms(setting, robots, args.seconds)
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
