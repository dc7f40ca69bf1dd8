"""VDA 5050 orders under `kill -9`s and broker outages, and the time to an order's first goal."""

import argparse
import math
import multiprocessing
import os
import random
import signal
import statistics
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import groupby, pairwise

from benchmarks._order_floor import STEP_SECONDS, Base, Line, Tool
from benchmarks._setting import Bench, bench, enter_a_network_of_its_own
from support.broker import Broker, find_program
from support.routes import Route, action
from support.serving import library_text
from support.waiting import wait_until

FAULTS = (
    "nodes skipped",
    "actions repeated",
    "moves beyond the base",
    "actions not done",
    "actions out of place",
    "orders failed",
)
VICTIMS = ("serve", "vda5050", "broker")
METRES_A_STEP = 0.1
# The default of `vda5050.tolerance`.
AT_A_NODE = 0.5
RESEND_SECONDS, PATIENCE = 1.0, 180


def is_ready(state: dict | None) -> bool:
    return state is not None and state["operatingMode"] == "AUTOMATIC" and not state["errors"]


def is_at_rest(state: dict) -> bool:
    """Whether the robot has done all that was released."""
    has_base = any(node["released"] for node in state["nodeStates"])
    return not has_base and all(a["actionStatus"] != "RUNNING" for a in state["actionStates"])


class Robot:
    """One robot with a broker of its own, its master control, and someone who kills them.

    Its way is a zigzag along x. So a node that is left out is missed by over a metre, and
    whatever has a greater x than the base's end is beyond the base.
    """

    def __init__(self, setting: Bench, number: int, seed: int) -> None:
        self.counts: Counter[str] = Counter()
        self._setting, self._seed = setting, f"{seed} {number}"
        self._state, self._routes, self._processes = None, [], {}
        # The ids of the actions that were reported as finished, and as cut short by a restart.
        self._finished: set[str] = set()
        self._interrupted: set[str] = set()
        self._base_end = 0.0
        self._judged_points = self._judged_goals = self._actions = 0

    def run(self, orders: int, kills: int) -> Counter[str]:
        spinning = self._setting.robot
        with ExitStack() as stack:
            self._base = Base(spinning)
            self._tool = Tool(spinning, self._base)
            spinning.call(spinning.node.create_timer, STEP_SECONDS, self._step)
            self._broker = stack.enter_context(closing(Broker(self._setting.folder)))
            self._line = stack.enter_context(closing(Line(self._broker, "robot", self._take)))
            self._start("serve")
            self._start("vda5050")
            wait_until(lambda: is_ready(self._state), PATIENCE, self._account)
            self._give_orders(orders, kills)
            for process in self._processes.values():
                process.stop()
        self._judge_moves()
        self._judge_nodes()
        self._judge_actions()
        return self.counts

    def _step(self) -> None:
        self._base.step(METRES_A_STEP)

    def _take(self, _robot: str, state: dict) -> None:
        for each in state["actionStates"]:
            if each["actionStatus"] == "FINISHED":
                self._finished.add(each["actionId"])
            elif "the robot restarted" in each.get("resultDescription", ""):
                self._interrupted.add(each["actionId"])
        self._state = state

    def _account(self) -> str:
        return "\n".join(map(str, (self._seed, self._state, *self._processes.values())))

    def _start(self, name: str) -> None:
        own = {
            "serve": ("missions.xml", "--state", "state"),
            "vda5050": ("--broker", self._broker.url),
        }
        command = ("bt-mission", name, *own[name], "--config", "config.yaml")
        self._processes[name] = self._setting.spawn(*command)

    def _kill(self, victim: str, delay: float, outage: float) -> None:
        time.sleep(delay)
        if victim == "broker":
            self._broker.kill()
            time.sleep(outage)
            self._broker.start()
        else:
            self._processes[victim].send_signal(signal.SIGKILL)
            self._processes[victim].popen.wait()
            self._start(victim)
        self.counts[victim] += 1

    def _give_orders(self, orders: int, kills: int) -> None:
        chance = random.Random(self._seed)
        victims = (VICTIMS[turn % len(VICTIMS)] for turn in range(kills))
        doomed = dict(zip(chance.sample(range(orders), kills), victims, strict=True))
        for number in range(orders):
            route = self._plan(chance)
            last = len(route.points) - 1
            ends = [*sorted(chance.sample(range(last), chance.randint(0, 2))), last]
            waits = [chance.random() < 0.5 for _ in ends]
            with ThreadPoolExecutor(1) as pool:
                times = chance.uniform(0, 0.3 * last), chance.uniform(0.2, 2)
                killing = number in doomed and pool.submit(self._kill, doomed[number], *times)
                for start, end, waits_at_the_end in zip([0, *ends], ends, waits, strict=False):
                    self._release(route, start, end)
                    if waits_at_the_end:
                        self._wait(is_at_rest)
                self._wait(self._is_over)
                if killing:
                    killing.result()
            if self._state["nodeStates"]:
                self.counts["orders failed"] += 1
                return print(self._account())
            self.counts["orders"] += 1

    def _plan(self, chance: random.Random) -> Route:
        first = round(self._base_end)
        route = Route((float(x), 1.2 * (x % 2)) for x in range(first, first + chance.randint(3, 5)))
        for node in range(len(route.points)):
            for _ in range(chance.choice((0, 0, 1, 2))):
                self._actions += 1
                work = action("work", chance.choice(("NONE", "SOFT", "HARD")), number=self._actions)
                route.node_actions.setdefault(node, []).append(work)
        self._routes.append(route)
        return route

    def _release(self, route: Route, start: int, end: int) -> None:
        """Send until the state echoes it, as real master controls do."""
        self._judge_moves()
        self._base_end = route.points[end][0]
        order, sent_at = route.message(start, end), -math.inf

        def is_echoed(state: dict) -> bool:
            nonlocal sent_at
            if time.monotonic() - sent_at > RESEND_SECONDS:
                sent_at = time.monotonic()
                self._line.send("robot", order)
            return all(state[key] == order[key] for key in ("orderId", "orderUpdateId"))

        self._wait(is_echoed)
        self.counts["updates"] += order["orderUpdateId"] > 0

    def _is_over(self, state: dict) -> bool:
        statuses = {each["actionStatus"] for each in state["actionStates"]}
        return not state["nodeStates"] and statuses <= {"FINISHED", "FAILED"}

    def _wait(self, fits) -> None:
        def is_met() -> bool:
            state = self._state
            return fits(state) or any(each["errorLevel"] == "FATAL" for each in state["errors"])

        wait_until(is_met, PATIENCE, self._account, interval=0.02)

    def _judge_moves(self) -> None:
        """Due before the base grows."""
        track, goals = (
            self._base.track[self._judged_points :],
            self._base.goals[self._judged_goals :],
        )
        self._judged_points += len(track)
        self._judged_goals += len(goals)
        ways = [track, *(points for _, points in goals)]
        beyond = (any(x > self._base_end + 1e-6 for x, _ in way) for way in ways)
        self.counts["moves beyond the base"] += sum(beyond)

    def _judge_nodes(self) -> None:
        track, index = self._base.track, 0
        for node in (point for route in self._routes for point in route.points[1:]):
            near = (i for i in range(index, len(track)) if math.dist(track[i], node) <= AT_A_NODE)
            found = next(near, None)
            self.counts["nodes"] += 1
            self.counts["nodes skipped"] += found is None
            index = found or index
        steps = (after[0] - before[0] for before, after in pairwise(track))
        stretches = (sum(same) for _, same in groupby(steps, key=lambda step: step < 0))
        self.counts["turns back"] += sum(metres < -AT_A_NODE for metres in stretches)

    def _judge_actions(self) -> None:
        for route in self._routes:
            for node, actions in route.node_actions.items():
                for each in actions:
                    self._judge_action(each, route.points[node])

    def _judge_action(self, sent: dict, node: tuple[float, float]) -> None:
        runs = self._tool.runs[sent["actionParameters"][0]["value"]]
        has_succeeded = any(goal.ended == "succeed" for _, _, goal in runs)
        is_done = has_succeeded and sent["actionId"] in self._finished
        was_interrupted = sent["actionId"] in self._interrupted
        is_away = any(math.dist(place, node) > AT_A_NODE for _, place, _ in runs)
        self.counts["actions"] += 1
        self.counts["actions not done"] += not (is_done or was_interrupted)
        self.counts["actions repeated"] += len(runs) > 1
        self.counts["interrupted"] += was_interrupted
        self.counts["actions out of place"] += is_away and sent["blockingType"] != "NONE"


def prepare(setting: Bench) -> None:
    setting.write("<AlwaysSuccess/>", timeouts=dict.fromkeys(("server", "cancel"), 60))
    (setting.folder / "missions.xml").write_text(library_text({"work": Tool.MISSION}))


def run_robot(number: int, orders: int, kills: int, seed: int) -> Counter[str]:
    with bench(period=STEP_SECONDS) as setting:
        prepare(setting)
        return Robot(setting, number, seed).run(orders, kills)


def crashes(orders: int, kills: int, robots: int, seed: int) -> bool:
    def share(total: int, number: int) -> int:
        return len(range(number, total, robots))

    # A process for each: rclpy can hang if one context's server is destroyed while another spins.
    with ProcessPoolExecutor(robots, multiprocessing.get_context("spawn")) as pool:
        runs = [
            pool.submit(run_robot, number, share(orders, number), share(kills, number), seed)
            for number in range(robots)
        ]
        counts = sum((run.result() for run in runs), Counter())
    print(
        f"{counts['orders']} orders: {', '.join(f'{counts[each]} {each}' for each in FAULTS)}\n"
        f"They had {counts['updates']} updates, {counts['nodes']} nodes and {counts['actions']} "
        f"actions, under {counts['serve']} kills of serve, {counts['vda5050']} of vda5050 and "
        f"{counts['broker']} of the broker\n"
        f"{counts['interrupted']} actions were reported as failed by a restart, "
        f"and the robot turned back {counts['turns back']} times",
        flush=True,
    )
    return not any(counts[each] for each in FAULTS)


def latency(robots: int, rounds: int, processes: int) -> None:
    """Each robot gets an order in its turn, while the others stay connected."""
    names, states = [f"robot{number + 1}" for number in range(robots)], {}
    with bench(period=0.05) as setting, ExitStack() as stack:
        prepare(setting)
        broker = stack.enter_context(closing(Broker(setting.folder)))
        line = stack.enter_context(closing(Line(broker, "+", states.__setitem__)))
        bases = {name: Base(setting.robot, f"{name}/") for name in names}
        setting.robot.call(
            setting.robot.node.create_timer, 0.1, lambda: [each.step(2) for each in bases.values()]
        )
        given = {"missions": "missions.xml", "state": "state", "config": "config.yaml"}
        words = [word for key, value in given.items() for word in ("-p", f"{key}:={value}")]
        for share in filter(None, (names[first::processes] for first in range(processes))):
            node = setting.spawn(
                "bt-mission", "node", "--robots", ",".join(share), "--ros-args", *words
            )
            node.wait_for_line("Ready for jobs", PATIENCE, count=len(share))
        for name in names:
            setting.spawn("bt-mission", "vda5050", "--broker", broker.url, "--robot", name)
            wait_until(lambda name=name: is_ready(states.get(name)), PATIENCE, lambda: states)
        times = [first_goal(line, n, bases[n], states) for _ in range(rounds + 1) for n in names]
        for process in setting.spawned:
            process.interrupt()
    first, later = times[:robots], sorted(times[robots:])
    print(
        f"{robots} robots on one broker, {len(later)} orders: {statistics.median(later):.0f} ms to "
        f"the first goal (median), least {later[0]:.0f} ms, "
        f"95% within {later[math.ceil(0.95 * len(later)) - 1]:.0f} ms; "
        f"a robot's first order, {statistics.median(first):.0f} ms; load {os.getloadavg()[0]:.1f}"
    )


def first_goal(line: Line, name: str, base: Base, states: dict) -> float:
    """Milliseconds from publishing an order until its goal is at the server."""
    x, y = base.track[-1]
    route, goals = Route([(x, y), (x + 1, y)]), len(base.goals)
    sent_at = time.monotonic()
    line.send(name, route.message())

    def is_done() -> bool:
        return states[name]["orderId"] == route.id and not states[name]["nodeStates"]

    wait_until(is_done, PATIENCE, lambda: states[name], interval=0.05)
    return 1000 * (base.goals[goals][0] - sent_at)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("crashes", "latency"))
    group = parser.add_argument_group("crashes")
    group.add_argument("--orders", type=int, default=200)
    group.add_argument("--kills", type=int, default=50, help="of either process, and of the broker")
    group.add_argument("--sharing", type=int, default=4, help="robots that share orders and kills")
    group.add_argument("--seed", type=int, default=1)
    group = parser.add_argument_group("latency")
    group.add_argument("--robots", type=int, default=25)
    group.add_argument("--rounds", type=int, default=4, help="timed orders for each robot")
    group.add_argument("--processes", type=int, default=5, help="that share the mission nodes")
    args = parser.parse_args()
    if not 0 <= args.kills <= args.orders:
        parser.error("--kills must be from 0 to the number of orders")
    if min(args.sharing, args.robots, args.rounds, args.processes) < 1:
        parser.error("--sharing, --robots, --rounds and --processes must be at least 1")
    if not find_program("mosquitto"):
        parser.error("this needs mosquitto: sudo apt install mosquitto")
    enter_a_network_of_its_own()
    is_sound = args.only == "latency" or crashes(args.orders, args.kills, args.sharing, args.seed)
    if args.only != "crashes":
        latency(args.robots, args.rounds, args.processes)
    return int(not is_sound)


if __name__ == "__main__":
    sys.exit(main())
