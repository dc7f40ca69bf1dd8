"""How long a cancel takes on a slow disk, and how long a tick waits during a reload."""

import argparse
import random
import statistics
import subprocess
import time

import yaml
from std_msgs.msg import Float64

from benchmarks._setting import Bench, bench
from benchmarks.reaction import GO, TREE, Server
from bt_mission.client import Client
from support.operating import tree_text
from support.waiting import wait_until

# It slows SQLite's syncs as well as ours.
SLOW_DISK = """
#include <sys/syscall.h>
#include <unistd.h>
extern "C" int fsync(int file) { usleep(300000); return syscall(SYS_fsync, file); }
extern "C" int fdatasync(int file) { usleep(300000); return syscall(SYS_fdatasync, file); }
"""
BUSY_BRANCH = '<Repeat num_cycles="-1"><Sleep msec="20"/></Repeat>'
# It publishes the time between each two ticks.
METER = """
import time
from std_msgs.msg import Float64
from bt_mission import Action, Status

class Meter(Action):
    def setup(self, node, **_):
        self.gaps = node.create_publisher(Float64, "gaps", 1000)

    def on_start(self):
        self.last = time.perf_counter()
        return Status.RUNNING

    def on_running(self):
        before, self.last = self.last, time.perf_counter()
        self.gaps.publish(Float64(data=self.last - before))
        return Status.RUNNING

def register(factory):
    factory.register("Meter", Meter)
"""
TICK_RATE = 100.0


def serve(setting: Bench, *arguments: str, prefix: tuple[str, ...] = ()):
    command = ("serve", "missions", "--state", "state", "--config", "config.yaml")
    process = setting.spawn(*prefix, "bt-mission", *command, *arguments)
    process.wait_for_line("Ready for jobs")
    return process


def write_mission(setting: Bench, name: str, body: str) -> None:
    (setting.folder / "missions").mkdir(exist_ok=True)
    text = tree_text(body).replace('"Main"', f'"{name}"')
    (setting.folder / "missions" / f"{name}.xml").write_text(text)


def say(title: str, seconds: list[float]) -> None:
    p99 = statistics.quantiles(seconds, n=100, method="inclusive")[-1]
    figures = (statistics.median(seconds), p99, max(seconds))
    median, p99, worst = (f"{each * 1e3:.1f} ms" for each in figures)
    print(f"{title}: median {median}, 99th percentile {p99}, worst {worst}, of {len(seconds)}")


def slow_disk(rounds: int) -> None:
    chance = random.Random(1)
    with bench(period=0.5) as setting:
        shim = setting.folder / "slow.so"
        compile_it = ["g++", "-shared", "-fPIC", "-x", "c++", "-o", shim, "-"]
        subprocess.run(compile_it, input=SLOW_DISK, text=True, check=True)
        write_mission(setting, "Drive", f"<Parallel>{TREE}{BUSY_BRANCH}</Parallel>")
        config = {"blackboard": {"go": False}, "bridge": {"from_topics": [GO]}}
        (setting.folder / "config.yaml").write_text(yaml.safe_dump(config))
        server = Server("")
        process = serve(setting, prefix=("env", f"LD_PRELOAD={shim}"))
        with Client("/", timeout=60) as robot:
            robot.submit("Drive")
        wait_until(server.go.get_subscription_count)
        cancels = [server.from_message_to_cancel(chance.uniform(0.02, 0.3)) for _ in range(rounds)]
        server.close()
        say("From a message to the cancel, with syncs of 300 ms", cancels)
        print(f"Alarms of the watchdog: {str(process).count('by the watchdog')}")


def reload(rounds: int) -> None:
    step = '<Sequence><ApproachObject target="{};0"/><Sleep msec="5"/><OpenGripper/></Sequence>'
    with bench(period=0.5) as setting:
        (setting.folder / "meter.py").write_text(METER)
        (setting.folder / "config.yaml").write_text("{}")

        def write_library(version: int) -> None:
            steps = "".join(step.format(version + number) for number in range(50))
            for number in range(100):
                write_mission(setting, f"M{number}", f"<Sequence>{steps}</Sequence>")

        write_library(0)
        write_mission(setting, "Measure", "<Meter/>")
        gaps = setting.robot.collect(Float64, "gaps", 1000)
        rate = ("--ros-args", "-p", f"tick_rate:={TICK_RATE}")
        process = serve(setting, "--plugin", "meter.py", *rate)
        with Client("/", timeout=60) as robot:
            robot.submit("Measure")
        wait_until(lambda: len(gaps) > 500)
        say("A tick's delay, at rest", [max(0, gap.data - 1 / TICK_RATE) for gap in gaps[100:]])
        delays, durations = [], []
        for version in range(1, rounds + 1):
            reloads = str(process).count("Reloaded the missions")
            write_library(version)
            first, began = len(gaps), time.monotonic()
            wait_until(
                lambda n=reloads: str(process).count("Reloaded the missions") > n, interval=0.2
            )
            durations.append(time.monotonic() - began)
            time.sleep(1.5)
            delays += [max(0, gap.data - 1 / TICK_RATE) for gap in gaps[first:]]
        say("A tick's delay, while 100 files of 201 nodes are reloaded", delays)
        print(f"From saving to the new missions: median {statistics.median(durations):.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cancels", type=int, default=200)
    parser.add_argument("--reloads", type=int, default=5)
    args = parser.parse_args()
    if args.cancels:
        slow_disk(args.cancels)
    if args.reloads:
        reload(args.reloads)


if __name__ == "__main__":
    main()
