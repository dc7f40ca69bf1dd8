"""How long an edit of a tree of 1,000 nodes takes, from the key to the checked and painted page."""

import argparse
import statistics
import tempfile
from pathlib import Path

from benchmarks._setting import cpu_seconds
from support.editing import start_editor
from support.web import chromium

GOAL_MS = 100
ROUND = """\
      <Sequence name="round {n}">
        <Fallback name="stay charged {n}">
          <CheckBattery min="0.3"/>
          <Recharge until="0.85"/>
        </Fallback>
        <At name="stop {n}" target="ward_{place}">
          <Ask question="Is all well in room {n}?" answer="{{answer}}" timeout="60"/>
          <ScriptCondition code="answer == 'yes'"/>
          <SaySomething message="Thank you for the {{answer}}"/>
          <OpenGripper/>
          <Wait wait_duration="2"/>
        </At>
      </Sequence>
"""
NODES_A_ROUND = 10
CONFIG = "places: {ward_0: [1, 1], ward_1: [2, 1], dock: [0, 0]}"
# "checked" comes once the page has drawn both the layout and what `check` found. The task after an
# animation frame runs once that frame has been painted.
OBSERVE = """async () => {
  const { on, state } = await import("./state.js");
  let [pressed, revision] = [0, state.view.revision];
  window.times = [];
  addEventListener("keydown", (event) => (pressed = event.timeStamp), { capture: true });
  on("checked", () => {
    if (state.view.revision === revision) return;
    revision = state.view.revision;
    requestAnimationFrame(() => setTimeout(() => times.push(performance.now() - pressed)));
  });
}"""
COUNT = 'async () => (await import("./state.js")).state.nodes.size - 1'
WAIT = "async (n) => { while (times.length <= n) await new Promise((go) => setTimeout(go, 50)); }"


def tree_of(nodes: int) -> str:
    rounds = "".join(ROUND.format(n=n, place=n % 2) for n in range(nodes // NODES_A_ROUND))
    return (
        '<root BTCPP_format="4">\n  <BehaviorTree ID="Rounds">\n    <Sequence>\n'
        f"{rounds}    </Sequence>\n  </BehaviorTree>\n</root>\n"
    )


def measure(page, pid: int, title: str, keys: list[str], count: int) -> None:
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.evaluate("times.length = 0")
    began = cpu_seconds(pid)
    for done in range(count):
        page.keyboard.press(keys[done % len(keys)])
        page.evaluate(WAIT, done)
    metrics = {
        each["name"]: each["value"] for each in tools.send("Performance.getMetrics")["metrics"]
    }
    server, script = (
        1000 * each / count for each in (cpu_seconds(pid) - began, metrics["TaskDuration"])
    )
    tools.detach()
    times = sorted(page.evaluate("times"))
    within = sum(each <= GOAL_MS for each in times)
    print(
        f"{title:28} {within:3} of {count} within {GOAL_MS} ms; "
        f"median {statistics.median(times):.0f} ms, worst {times[-1]:.0f} ms; "
        f"processor time: server {server:.0f} ms, page {script:.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=1000)
    parser.add_argument("--edits", type=int, default=40, help="of each kind")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        (tree := Path(folder, "rounds.xml")).write_text(tree_of(args.nodes))
        (config := Path(folder, "robot.yaml")).write_text(CONFIG)
        server = start_editor(tree, "--config", config, state=folder)
        try:
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.goto(server.url)
            row = page.locator("[role=treeitem]", has_text="Wait").nth(3)
            row.click()
            assert page.inner_text("#problems-tab .badge") == "none"
            print(f"{page.evaluate(COUNT)} nodes")
            page.evaluate(OBSERVE)
            measure(
                page,
                server.process.pid,
                "Move a node",
                ["Alt+ArrowUp", "Alt+ArrowDown"],
                args.edits,
            )
            measure(
                page,
                server.process.pid,
                "Add a node, and undo that",
                ["Control+d", "Control+z"],
                args.edits,
            )
            page.get_by_label("wait_duration", exact=True).press("End")
            measure(page, server.process.pid, "Type into a port", ["5", "Backspace"], args.edits)
        finally:
            server.process.stop()


if __name__ == "__main__":
    main()
