"""From a submission to its first goal, and from a job's last result to the next job's goal.

With `--beside`, a checkout of another release takes turns with this one.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path

from std_msgs.msg import String

from benchmarks._setting import bench
from benchmarks.reaction import Server
from support.processes import CHECKOUT
from support.serving import DRIVE, library_text, to
from support.waiting import wait_until

# Syncing a file in memory takes no time, so the difference from the disk is the fsyncs'.
IN_MEMORY = "/dev/shm"


class Timer:
    """Times the jobs of a `serve` that has the mission `Go`, at its action server."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._requests = server.publisher(String, "mission/requests")
        self._request = json.dumps({"command": "submit", "mission": "Go", "inputs": to(1)})
        self._chance = random.Random(1)

    def measure(self) -> tuple[float, float]:
        """Seconds for each of the two ways. Each follows a rest, as on a robot."""
        # Unlike the client's, these requests are sent only once.
        wait_until(self._requests.get_subscription_count)
        time.sleep(self._chance.uniform(0.05, 0.15))
        began = time.perf_counter()
        self._requests.publish(String(data=self._request))
        first = self._server.next_goal() - began
        self._requests.publish(String(data=self._request))
        time.sleep(self._chance.uniform(0.03, 0.13))
        between = self._server.from_result_to_goal()
        self._server.succeed()
        return first, between


def medians(samples: list[tuple[float, float]]) -> str:
    """Without the first sample, which includes discovery."""
    first, between = (statistics.median(each) * 1e3 for each in zip(*samples[1:], strict=True))
    return f"{first:.1f} ms to the first goal, {between:.1f} ms between two jobs"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--beside", type=Path, metavar="DIR")
    args = parser.parse_args()
    checkouts = {"this": CHECKOUT} | ({"beside": args.beside} if args.beside else {})
    with bench(period=0.5) as setting, ExitStack() as stack:
        memory = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=IN_MEMORY)))
        library = setting.folder / "jobs.xml"
        library.write_text(library_text({"Go": DRIVE}))
        timers, samples = {}, defaultdict(list)
        for place, folder in (("on_disk", setting.folder), ("in_memory", memory)):
            for whose, checkout in checkouts.items():
                name = f"{place}_{whose}"
                timers[name] = Timer(stack.enter_context(closing(Server(name))))
                options = "--state", folder / name, "--ros-args", "-r", f"__ns:=/{name}"
                setting.spawn("bt-mission", "serve", library, *options, cwd=checkout)
        for process in setting.spawned:
            process.wait_for_line("Ready for jobs")
        time.sleep(3)
        for _ in range(args.rounds + 1):
            for name, timer in timers.items():
                samples[name].append(timer.measure())
        for process in setting.spawned:
            process.stop()
    for name, taken in samples.items():
        print(f"{name.replace('_', ' '):18} {medians(taken)}")


if __name__ == "__main__":
    main()
