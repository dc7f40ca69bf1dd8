"""How long a filtered page of the console's History takes, among 100,000 finished jobs."""

import argparse
import json
import os
import random
import statistics
import time
from contextlib import closing
from pathlib import Path

from benchmarks._setting import bench
from bt_mission.jobs.record import JobRecord, Phase
from bt_mission.jobs.store import JobStore
from support.serving import library_text
from support.web import chromium, sees, start_console

GOAL_MS = 300
PAGE = 50
MISSIONS = {"Deliver": "<AlwaysSuccess/>", "Inspect": "<AlwaysSuccess/>"}
REASON = "/missions/deliver.xml:15: ScriptCondition 'accepted': \"taken == 'yes'\" is false"
FILTERS = {
    "All results": ("", ""),
    "Failed, 1 in 100": ("failed", ""),
    "Cancelled, only the oldest": ("cancelled", ""),
    "A mission that only the oldest have": ("", "Inspect"),
}
# From the choice of a filter to the painted frame. The task after an animation frame follows that.
TIME_A_FILTER = """([outcome, kind, rows]) => new Promise((done) => {
  const list = document.getElementById("past");
  const observer = new MutationObserver(() => {
    if (list.children.length < rows) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
  });
  observer.observe(list, { childList: true });
  const began = performance.now();
  location.hash = new URLSearchParams({ view: "history", outcome, kind });
})"""


def store_jobs(folder: Path, count: int) -> None:
    """The rare ones are the oldest, so that a search which scans would have to scan them all."""
    chance, began = random.Random(1), time.time() - 60 * count
    inputs = json.dumps({"item": "linen", "to": "ward_a"})
    with closing(JobStore(folder)) as store, store.transaction():
        for number in range(count):
            at, is_rare = began + 60 * number, number < 2 * PAGE
            job = JobRecord(
                f"job-{number}", "Inspect" if is_rare else "Deliver", "", inputs, "", at
            )
            job = job._replace(started=at, ended=at + 50, end_number=number + 1)
            if is_rare:
                store.add(job._replace(phase=Phase.CANCELLED, reason="cancelled on request"))
            elif chance.random() < 0.01:
                store.add(job._replace(phase=Phase.FAILED, reason=REASON))
            else:
                store.add(job._replace(phase=Phase.SUCCEEDED))


def measure(count: int, repeats: int) -> None:
    with bench(period=1.0) as setting, chromium() as browser:
        store_jobs(setting.folder / "state", count)
        (setting.folder / "missions.xml").write_text(library_text(MISSIONS))
        setting.spawn("bt-mission", "serve", "missions.xml", "--state", "state")
        console = start_console(lambda *command, env: setting.spawn(*command))
        page = browser.new_page(viewport={"width": 820, "height": 1180})
        page.goto(f"{console.url}#view=history")
        sees(page, "#past li")
        for label, chosen in FILTERS.items():
            times = []
            for _ in range(repeats):
                page.evaluate("location.hash = 'view=history&outcome=failed&kind=Inspect'")
                sees(page, "#history-note", "There are no such jobs.")
                times.append(page.evaluate(TIME_A_FILTER, [*chosen, PAGE]))
            print(
                f"{label}: {sum(ms <= GOAL_MS for ms in times)} of {repeats} within {GOAL_MS} ms, "
                f"median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms",
                flush=True,
            )
        print(f"Among {count} finished jobs. Load {os.getloadavg()[0]:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=100_000, help="(default: %(default)s)")
    parser.add_argument("--repeats", type=int, default=20, help="of each (default: %(default)s)")
    args = parser.parse_args()
    if args.jobs < 10_000 or args.repeats < 1:
        parser.error("it needs at least 10,000 jobs, to fill a page with failures, and 1 repeat")
    measure(args.jobs, args.repeats)


if __name__ == "__main__":
    main()
