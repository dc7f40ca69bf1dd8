"""`kill -9` at random moments, each followed by `--resume`."""

import argparse
import random
import shutil
import signal
import sqlite3
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from nav2_msgs.action import NavigateToPose
from sensor_msgs.msg import BatteryState

from benchmarks._setting import Bench, bench
from support.scripted import NEVER
from support.waiting import wait_until

STEPS = range(3, 11)
# Three nodes come before the steps, so a step's node number is also its goal's x.
TREE = "<ReactiveSequence><CheckBattery/><Sequence>{}</Sequence></ReactiveSequence>".format(
    "".join(f'<ApproachObject target="{step};0;0"/>' for step in STEPS)
)
LONGEST_RUN_SECONDS = 1.3


def recorded(journal: Path) -> tuple[set[int], bool]:
    """The steps that a copy of the journal shows as finished, and whether the run is."""
    copy = journal.with_name("copy")
    shutil.rmtree(copy, ignore_errors=True)
    copy.mkdir()
    for file in journal.parent.glob(f"{journal.name}*"):
        shutil.copy(file, copy)
    with closing(sqlite3.connect(copy / journal.name)) as connection:
        rows = connection.execute("SELECT subject, value FROM history").fetchall()
    steps = {subject for subject, value in rows if value == "S" and subject in STEPS}
    return steps, ("mission", "succeeded") in rows


class Crashes:
    def __init__(self, setting: Bench, seed: int) -> None:
        self.counts: Counter[str] = Counter()
        self._setting = setting
        self._chance = random.Random(seed)
        durations = random.Random(seed)

        def script(goal):
            self.counts["overlaps"] += any(not earlier.ended for earlier in self._server.goals)
            goal.acknowledge_after = durations.choice((0, 0, 0.03))
            goal.runs_for = durations.choice((0, 0.02, 0.05, 0.05, 0.3))

        self._server = setting.robot.action(NavigateToPose, "navigate_to_pose", script=script)
        setting.robot.stream("battery_state", BatteryState(percentage=0.9), period=0.4)
        setting.write(TREE, battery={"max_age": 60}, timeouts={"server": 60})

    def run_mission(self, kills: int) -> None:
        """Kill the process that many times, unless the mission is over sooner."""
        self.counts["missions"] += 1
        journal = self._setting.folder / f"run{self.counts['missions']}.db"
        command = ["bt-mission", "run", "tree.xml", "--config", "config.yaml", "--journal", journal]
        goals, finished, over = self._server.goals, set(), False
        first = len(goals)
        while not over:
            seen, resuming = len(goals), journal.exists()
            process = self._setting.spawn(*command, *["--resume"] * resuming)
            if kills:
                wait_until(Path(f"{journal}-wal").exists if not resuming else lambda: True)
                time.sleep(self._chance.uniform(0, LONGEST_RUN_SECONDS * (1 + resuming)))
                process.send_signal(signal.SIGKILL)
                # Mostly, the robot is still under way when the next process comes.
                if self._chance.random() < 0.75:
                    for goal in goals[seen:]:
                        goal.runs_for = goal.runs_for and NEVER
            code = process.wait(120)
            if code == -signal.SIGKILL:
                self.counts["kills"] += 1
                kills -= 1
            elif code:
                print(process)
                break
            self.counts["repeats"] += sum(goal.x in finished for goal in goals[seen:])
            finished, over = recorded(journal)
        done = [goal.x for goal in goals[first:] if goal.ended == "succeed"]
        self.counts["completed"] += over and done == sorted(done) and set(done) == set(STEPS)
        self.counts["sent again"] += len(goals) - first - len(STEPS)
        self.counts["cancelled"] += sum(goal.cancel_requested for goal in goals[first:])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with bench() as setting:
        crashes = Crashes(setting, args.seed)
        counts = crashes.counts
        while counts["kills"] < args.kills:
            crashes.run_mission(min(1 + counts["missions"] % 2, args.kills - counts["kills"]))
    print(
        f"{counts['kills']} kills: {counts['completed']} of {counts['missions']} missions "
        f"completed, {counts['repeats']} finished steps ran again, "
        f"{counts['overlaps']} overlapping goals; "
        f"{counts['sent again']} interrupted steps were sent again, "
        f"{counts['cancelled']} orphans were cancelled"
    )
    return int(
        counts["completed"] < counts["missions"] or counts["repeats"] + counts["overlaps"] > 0
    )


if __name__ == "__main__":
    sys.exit(main())
