"""How long a change in one of 25 driving robots takes to be painted in each of 10 open pages."""

import argparse
import contextlib
import itertools
import os
import statistics
import sys
import time
from pathlib import Path

from benchmarks._setting import Bench, bench, cpu_seconds
from bt_mission import Action, Factory, Status
from support.processes import Process
from support.simulated import READY
from support.waiting import wait_until
from support.web import Console, chromium, start_console

GOAL_MS = 200
STARTING_SECONDS = 300
# A battery lasts for less than two minutes of driving, so each round ends at the dock.
DRIVE = '<ApproachObject target="0.6;-1.2"/><Recharge until="0.52"/>'
CONFIG = {
    "places": {"dock": [-0.9, 1.2, 3.1416]},
    "battery": {"max_age": 120},
    "timeouts": {"acknowledge": 120, "server": 120},
    # At the lowest priority, a mission may get no processor for over a second.
    "watchdog": {"timeout": 120},
}
TREE = f"""<Parallel>
  <Repeat num_cycles="-1"><Sequence>{DRIVE}</Sequence></Repeat>
  <Repeat num_cycles="-1"><Stamp/></Repeat>
</Parallel>"""
# The task after an animation frame runs once that frame has been painted.
OBSERVE = """() => {
  window.painted = [];
  let latest = 0;
  const line = document.getElementById("activity");
  new MutationObserver(() => {
    const [, number, stamp] = line.textContent.match(/stamp (\\d+) at (\\d+)/)?.map(Number) ?? [];
    if (!(number > latest)) return;
    latest = number;
    requestAnimationFrame(() => setTimeout(() => painted.push([number, stamp, Date.now()])));
  }).observe(line, { childList: true });
}"""


class Stamp(Action):
    """Runs for half a second, and tells its number and when it began."""

    _number = 0

    def on_start(self) -> Status:
        self._number, self._began = self._number + 1, time.time()
        self.feedback_message = f"stamp {self._number} at {1000 * self._began:.0f}"
        return Status.RUNNING

    def on_running(self) -> Status:
        return Status.SUCCESS if time.time() - self._began > 0.5 else Status.RUNNING


def register(factory: Factory) -> None:
    factory.register("Stamp", Stamp)


def spawn_meekly(setting: Bench, *command: object) -> Process:
    """Real robots have computers of their own, so these get what the console and pages leave."""
    process = setting.spawn("nice", "-n", 19, sys.executable, "-m", "bt_mission", *command)
    # Where Linux shares the processor between sessions first, the session's own value counts.
    with contextlib.suppress(OSError):
        Path(f"/proc/{process.pid}/autogroup").write_text("19")
    return process


def start_fleet(setting: Bench, robots: int) -> list[int]:
    """The ids of its processes."""
    setting.write(TREE, **CONFIG)
    simulator = spawn_meekly(setting, "sim", "--robots", robots)
    simulator.wait_for_line(READY, STARTING_SECONDS)
    given = ("tree:=tree.xml", "config:=config.yaml", f"plugins:={__file__}")
    words = [word for each in given for word in ("-p", each)]
    missions = spawn_meekly(setting, "node", "--robots", robots, "--ros-args", *words)
    return [simulator.pid, missions.pid]


def show(pages: list, console: Console, names: list[str]) -> None:
    """Gives each page the next of these robots, and lets them settle."""
    for page, name in zip(pages, itertools.cycle(names), strict=False):
        page.set_default_timeout(1000 * STARTING_SECONDS)
        page.goto("about:blank")
        page.goto(f"{console.url}#robot={name}", wait_until="commit")
    for page in pages:
        page.wait_for_selector("#map image[href]", state="attached")
        page.evaluate(OBSERVE)
    time.sleep(5)


def pids_of(browser) -> list[int]:
    listed = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")
    return [each["id"] for each in listed["processInfo"]]


def spent_by(pids: list[int]) -> float:
    total = 0.0
    for pid in pids:
        with contextlib.suppress(OSError):  # Chromium's threads come and go.
            total += cpu_seconds(pid)
    return total


def delays_in(page, began: float, ended: float) -> list[float]:
    """Of the changes made in that time. One that the page never showed counts as infinite."""
    wait_until(
        lambda: page.evaluate(f"painted.at(-1)?.[1] > {1000 * ended}"),
        what=lambda: f"a change in the page that shows: {page.inner_text('#robot')}",
        interval=0.2,
    )
    painted = page.evaluate("painted")
    delays = []
    for (earlier, _, _), (number, stamp, shown) in itertools.pairwise(painted):
        if stamp >= 1000 * began:
            delays += [float("inf")] * (number - earlier - 1)
            if stamp > 1000 * ended:
                break
            delays.append(shown - stamp)
    return delays


def report(label: str, pages: list, users: dict[str, list[int]], seconds: float) -> None:
    before, began = {name: spent_by(pids) for name, pids in users.items()}, time.time()
    time.sleep(seconds)
    ended = time.time()
    shares = (f"{n} {(spent_by(p) - before[n]) / (ended - began):.0%}" for n, p in users.items())
    used = f"Of a core: {', '.join(shares)}. Load {os.getloadavg()[0]:.1f}"
    delays = sorted(delay for page in pages for delay in delays_in(page, began, ended))
    p95, p99 = (delays[int(part * len(delays))] for part in (0.95, 0.99))
    print(
        f"{label}\n  {sum(ms <= GOAL_MS for ms in delays)} of {len(delays)} changes within "
        f"{GOAL_MS} ms: median {statistics.median(delays):.0f} ms, p95 {p95:.0f} ms, "
        f"p99 {p99:.0f} ms, worst {delays[-1]:.0f} ms\n  {used}",
        flush=True,
    )


@contextlib.contextmanager
def stalled(page):
    """Its script is held in the debugger, so it neither reads nor replies."""
    debugger, paused = page.context.new_cdp_session(page), []
    debugger.on("Debugger.paused", lambda event: paused.append(event))
    debugger.send("Debugger.enable")
    debugger.send("Debugger.pause")
    # Playwright delivers events only during a call.
    wait_until(lambda: page.wait_for_timeout(50) or paused, what="the page to stall")
    yield
    debugger.send("Debugger.resume")


def measure(robots: int, count: int, seconds: float) -> None:
    with bench(period=1.0) as setting, chromium() as browser:
        print("Starting the robots ...", flush=True)
        fleet = start_fleet(setting, robots)
        console = start_console(lambda *command, env: setting.spawn(*command))

        def is_driving(robot: dict) -> bool:
            return robot["state"] == "running" and robot["pose"]

        names = [robot["name"] for robot in console.robots(is_driving, robots, STARTING_SECONDS)]
        print("Opening the pages ...", flush=True)
        pages = [browser.new_page(viewport={"width": 820, "height": 1180}) for _ in range(count)]

        def row(label: str, timed: list) -> None:
            users = {"robots": fleet, "server": [console.process.pid], "pages": pids_of(browser)}
            report(label, timed, users, seconds)
            console.robots(is_driving, robots)

        show(pages, console, names)
        row(f"{robots} robots, {count} pages, each on another robot", pages)
        with stalled(pages[-1]):
            row("The other pages, while one is stalled", pages[:-1])
        show(pages, console, names[:1])
        row("All pages on the same robot", pages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", type=int, default=25, help="at least 2 (default: 25)")
    parser.add_argument("--pages", type=int, default=10, help="at least 2 (default: 10)")
    parser.add_argument("--seconds", type=float, default=20, help="for each row (default: 20)")
    args = parser.parse_args()
    if min(args.robots, args.pages) < 2 or not args.seconds >= 1:
        parser.error("it needs at least 2 robots, 2 pages and 1 second")
    measure(args.robots, args.pages, args.seconds)


if __name__ == "__main__":
    main()
