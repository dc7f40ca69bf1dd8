"""How long a change in one of 25 driving robots takes to be painted in each of 10 open pages."""

import argparse
import os
import statistics
import time

from benchmarks._setting import bench, cpu_seconds
from bt_mission import Action, Factory, Status
from support.simulated import READY
from support.web import chromium, start_console

DRIVE = '<ApproachObject target="0.6;1.2"/><ApproachObject target="0.6;-1.2"/>'
TREE = f"""<Parallel>
  <Repeat num_cycles="-1"><Sequence>{DRIVE}</Sequence></Repeat>
  <Repeat num_cycles="-1"><Stamp/></Repeat>
</Parallel>"""
# The task after an animation frame runs once that frame has been painted.
OBSERVE = """() => {
  const seen = new Set();
  window.delays = [];
  const line = document.getElementById("activity");
  new MutationObserver(() => {
    const stamp = Number(line.textContent.match(/stamp (\\d+)/)?.[1]);
    if (!stamp || seen.has(stamp)) return;
    seen.add(stamp);
    requestAnimationFrame(() => setTimeout(() => delays.push([stamp, Date.now() - stamp])));
  }).observe(line, { childList: true });
}"""


class Stamp(Action):
    """Runs for half a second, and tells when it began."""

    def on_start(self) -> Status:
        self._began = time.time()
        self.feedback_message = f"stamp {1000 * self._began:.0f}"
        return Status.RUNNING

    def on_running(self) -> Status:
        return Status.SUCCESS if time.time() - self._began > 0.5 else Status.RUNNING


def register(factory: Factory) -> None:
    factory.register("Stamp", Stamp)


def report(label: str, pages: list, server: int, seconds: float) -> None:
    began, spent = time.time(), cpu_seconds(server)
    pages[0].wait_for_timeout(1000 * seconds)
    share = (cpu_seconds(server) - spent) / (time.time() - began)
    each = [[ms for at, ms in page.evaluate("delays") if at >= 1000 * began] for page in pages]
    assert all(each), "a page showed no change"
    delays = sorted(delay for page in each for delay in page)
    print(
        f"{label:28} {len(delays):4} changes: median {statistics.median(delays):3.0f} ms, "
        f"p95 {delays[int(0.95 * len(delays))]:3.0f} ms, "
        f"p99 {delays[int(0.99 * len(delays))]:3.0f} ms, worst {delays[-1]:3.0f} ms; "
        f"the server takes {share:.0%} of a core; load {os.getloadavg()[0]:.1f}",
        flush=True,
    )


def measure(robots: int, count: int, seconds: float) -> None:
    with bench(period=1.0) as setting, chromium() as browser:
        print("Starting the robots and the pages ...", flush=True)
        setting.write(TREE, timeouts={"acknowledge": 60, "server": 60})
        setting.spawn("bt-mission", "sim", "--robots", robots).wait_for_line(READY, 120)
        given = ("tree:=tree.xml", "config:=config.yaml", f"plugins:={__file__}")
        words = [word for each in given for word in ("-p", each)]
        setting.spawn("bt-mission", "node", "--robots", robots, "--ros-args", *words)
        console = start_console(lambda *command, env: setting.spawn(*command))
        console.robots(lambda robot: robot["state"] == "running" and robot["pose"], robots)
        pages = [browser.new_page(viewport={"width": 820, "height": 1180}) for _ in range(count)]
        for number, page in enumerate(pages):
            page.goto(f"{console.url}#robot=/robot{number % robots + 1}")
            page.wait_for_selector("#map image[href]")
            page.evaluate(OBSERVE)
        pages[0].wait_for_timeout(3000)
        report(f"{robots} robots, {count} pages", pages, console.process.pid, seconds)
        debugger = pages[-1].context.new_cdp_session(pages[-1])
        debugger.send("Debugger.enable")
        debugger.send("Debugger.pause")
        report("with one of them stalled", pages[:-1], console.process.pid, seconds)
        debugger.send("Debugger.resume")
        console.robots(lambda robot: robot["state"] == "running", robots)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", type=int, default=25, help="at least 2 (default: 25)")
    parser.add_argument("--pages", type=int, default=10, help="at least 2 (default: 10)")
    parser.add_argument("--seconds", type=float, default=15, help="for each row (default: 15)")
    args = parser.parse_args()
    measure(args.robots, args.pages, args.seconds)


if __name__ == "__main__":
    main()
