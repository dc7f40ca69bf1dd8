"""How fast `serve` starts a job, with a short queue and a long one; its memory, and its rest."""

import argparse
import os
import sqlite3
import statistics
import sys
import tempfile
import time
import timeit
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks._setting import Bench, bench, cpu_seconds, resident_megabytes
from benchmarks.job_latency import IN_MEMORY, Timer, medians
from benchmarks.reaction import Server
from bt_mission.client import Client
from bt_mission.config.jobs import JobSettings
from bt_mission.jobs.queue import JobQueue
from bt_mission.jobs.store import COLUMNS
from bt_mission.protocol.requests import Find
from bt_mission.protocol.wire import to_json
from bt_mission.ui.job_text import job_table
from support.serving import DRIVE, library_text
from support.waiting import wait_until

LIBRARY = {"Go": DRIVE, "Count": '<Script code="n := 1"/>'}
SEARCHES = [
    {"state": ("succeeded",)},
    {"state": ("failed",)},
    {"mission": "Go"},
    {"state": ("succeeded", "failed"), "since": "1h", "mission": "Count"},
]


class Served:
    def __init__(self, setting: Bench, server: Server, state: Path) -> None:
        self._setting, self._state = setting, state
        self._timer = Timer(server)

    def start(self) -> None:
        self._launch()
        self.client = Client("/")

    def _launch(self) -> None:
        self.process = self._setting.spawn(
            "bt-mission", "serve", "jobs.xml", "--state", self._state
        )
        self.process.wait_for_line("Ready for jobs")

    def stop(self) -> None:
        self.client.close()
        self.process.stop()

    def restart(self) -> float:
        """The seconds from the signal until the next process is ready."""
        self.client.close()
        began = time.perf_counter()
        self.process.stop()
        self._launch()
        seconds = time.perf_counter() - began
        self.client = Client("/")
        return seconds

    def latencies(self, rounds: int) -> str:
        return medians([self._timer.measure() for _ in range(rounds + 1)])

    def copy_job(self, job_id: str, count: int, **changes: object) -> None:
        """Fill the stopped queue with copies of one job."""
        changes = {"id": f"'{job_id}-{count}-' || n", "number": "NULL", **changes}
        columns = ", ".join(str(changes.get(name, name)) for name in COLUMNS)
        numbers = f"WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT {count})"
        self.change(
            f"{numbers} INSERT INTO jobs ({', '.join(COLUMNS)}) "
            f"SELECT {columns} FROM c, jobs WHERE id = '{job_id}'"
        )

    def change(self, statement: str) -> None:
        with closing(sqlite3.connect(self._state / "jobs.db")) as connection, connection:
            connection.execute(statement)


def fsync_milliseconds(folder: Path) -> float:
    times = []
    with (folder / "probe").open("wb", buffering=0) as file:
        for _ in range(50):
            file.write(bytes(4096))
            began = time.perf_counter()
            os.fsync(file.fileno())
            times.append(time.perf_counter() - began)
    return statistics.median(times) * 1e3


def measure_latencies(served: Served, where: str, args: argparse.Namespace) -> None:
    served.start()
    print(f"{where}, an empty queue: {served.latencies(args.rounds)}")
    served.client.wait(served.client.submit("Count", id="done").id)
    served.client.submit("Count", id="later", at="+1d", priority=-1)
    served.stop()
    served.copy_job("done", args.finished, has_journal=0, end_number="end_number + n")
    served.copy_job("later", args.queued - 1)
    served.start()
    restarts = ", ".join(f"{served.restart():.1f}" for _ in range(5))
    print(f"{where}, restarts with a long queue: {restarts} s")
    print(f"{where}, a long queue: {served.latencies(args.rounds)}")


def measure_searches(served: Served, state: Path) -> None:
    """The node's own share of a page, and then the whole of `jobs --all`."""
    served.stop()
    # So that `--since 1h` finds few, and has to pass over the rest.
    served.change("UPDATE jobs SET ended = ended - 7200 WHERE id LIKE 'done-%'")
    queue = JobQueue(state, JobSettings())
    with closing(queue.store):
        for filters in SEARCHES:
            times = timeit.repeat(partial(find_page, queue, Find(**filters)), number=1, repeat=21)
            print(f"A page of 50 for {filters}: {statistics.median(times) * 1e3:.1f} ms")
    served.start()
    began = time.perf_counter()
    jobs = served.client.jobs(2**53)
    fetched = time.perf_counter()
    job_table(jobs, with_times=True)
    print(f"{len(jobs)} jobs: {fetched - began:.1f} s to fetch, ", end="")
    print(f"{time.perf_counter() - fetched:.1f} s for their table")


def find_page(queue: JobQueue, request: Find) -> str:
    return to_json([job.shown(queue.store.folder) for job in queue.find(request, 50)])


def measure_rest_and_memory(served: Served, args: argparse.Namespace) -> None:
    before = cpu_seconds(served.process.pid)
    time.sleep(args.seconds)
    share = (cpu_seconds(served.process.pid) - before) / args.seconds
    print(f"Idle: {share:.1%} of a core")
    served.stop()
    served.change("UPDATE jobs SET waits = 0 WHERE waits")
    served.start()
    began, sizes = time.perf_counter(), []
    for number in (args.queued // 10, args.queued - 1):
        job_id = f"later-{args.queued - 1}-{number}"
        wait_until(lambda job_id=job_id: served.client.job(job_id).finished, 3000, interval=0.5)
        sizes.append(resident_megabytes(served.process.pid))
    each = (time.perf_counter() - began) / args.queued * 1e3
    print(f"{args.queued} jobs from the queue, {each:.1f} ms each: ", end="")
    print(f"{sizes[0]:.1f} MB after the first tenth, {sizes[1]:.1f} MB at the end")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=50)
    parser.add_argument("--queued", type=int, default=10_000)
    parser.add_argument("--finished", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=20, help="how long it is watched at rest")
    args = parser.parse_args()
    with bench() as setting, tempfile.TemporaryDirectory(dir=IN_MEMORY) as memory:
        (setting.folder / "jobs.xml").write_text(library_text(LIBRARY))
        print(f"One fsync takes {fsync_milliseconds(setting.folder):.2f} ms")
        with closing(Server("")) as server:
            for where, state in [
                ("Without fsyncs", Path(memory)),
                ("On disk", setting.folder / "s"),
            ]:
                served = Served(setting, server, state)
                measure_latencies(served, where, args)
                if where == "On disk":
                    measure_searches(served, state)
                    measure_rest_and_memory(served, args)
                served.stop()
    return 0


if __name__ == "__main__":
    sys.exit(main())
