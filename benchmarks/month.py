"""A month's deliveries and rounds in the simulator, under faults, kills and clock jumps.

The deliveries are the hospital example's. Each job is judged by the simulator's own account.
"""

import argparse
import json
import math
import random
import re
import shutil
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import yaml
from geometry_msgs.msg import TransformStamped

from benchmarks._month_judge import (
    FALSE_SUCCESS,
    POSTS,
    RUN_TWICE,
    SHOVED,
    WRONG_PLACE,
    Order,
    faults_of,
)
from benchmarks._setting import Bench, bench
from bt_mission.client import Client
from bt_mission.client.connection import Connection, NoReply
from bt_mission.client.faults import FaultInjector
from bt_mission.protocol.jobs import HoldKind, JobList
from bt_mission.protocol.requests import Reply
from bt_mission.protocol.wire import from_json
from bt_mission.ros.context import ros_context
from bt_mission.ros.transport.qos import LATCHED
from bt_mission.sim.runner import READY
from support.processes import CHECKOUT, Process
from support.web import Receiver

SITE, HOSPITAL = Path(__file__).with_name("month_site"), CHECKOUT / "config/hospital"
WORLD = yaml.safe_load((SITE / "world.yaml").read_text())
PLACES, SHELVES = {**WORLD["places"], "dock": WORLD["dock"]}, WORLD["objects"]
WARDS = ("ward_a", "ward_b")
LOST, UNHEARD, DISORDER = "lost", "unheard", "out of order"
# How often each comes with a job.
URGENT, DELAYED, CANCELLED, REFUSED, UNANSWERED = 0.15, 0.05, 0.05, 0.03, 0.01
TROUBLES = {"kill -9": 0.02, "SIGTERM": 0.005, "clock": 0.02, "console": 0.005, "receiver": 0.005}
HOUR, DAY, YEAR = 3600, 86_400, 31_557_600
CLOCK_ERRORS = (0, 0, HOUR, -HOUR, DAY, -DAY, 30 * DAY, 10 * YEAR, -50 * YEAR)
OPEN_JOBS = 3
# Real seconds, for a pose to reach the mission node and its command to reach the gripper.
REACTION_SECONDS = 0.3
# A robot that ends no job for so long has lost those that it has.
PATIENCE_SECONDS = 120


class Service:
    """A program that is started again whenever it has ended, as systemd would."""

    def __init__(self, setting: Bench, *command: object) -> None:
        self._setting, self._command = setting, command
        self.runs: list[Process] = [setting.spawn(*command, cwd=CHECKOUT)]
        self.is_ending = False

    def end(self, number: int) -> None:
        self.is_ending = True
        self.runs[-1].send_signal(number)

    def keep_up(self) -> None:
        if self.runs[-1].returncode is not None:
            assert self.is_ending, f"It ended by itself: {self.runs[-1]}"
            self.is_ending = False
            self.runs.append(self._setting.spawn(*self._command, cwd=CHECKOUT))


class Account:
    """One robot's `sim/state`, with each of its events given once."""

    def __init__(self, connection: Connection, name: str) -> None:
        self.state: dict = {}
        self._new: list[dict] = []
        self._last = 0
        self.messages = 0
        connection.listen(f"{name}/sim/state", self._take, LATCHED)

    def news(self) -> list[dict]:
        new, self._new = self._new, []
        return new

    def _take(self, text: str) -> None:
        self.state = json.loads(text)
        self.messages += 1
        for event in self.state["events"]:
            if event["number"] > self._last:
                assert event["number"] == self._last + 1, "a part of the account was missed"
                self._last = event["number"]
                self._new.append(event)


class Site:
    """One robot, and the people around it: they order, answer, restock, and deal with holds."""

    def __init__(
        self, setting: Bench, connection: Connection, name: str, counts: Counter, speed: float
    ) -> None:
        self._reaction = REACTION_SECONDS * speed
        self.name, self.counts = name, counts
        self.orders: dict[str, Order] = {}
        self.judged: list[Order] = []
        self.account = Account(connection, name)
        self.progress_at = time.monotonic()
        self._queue: JobList | None = None
        self._visits: Counter[str] = Counter()
        self._asking: set[str] = set()
        self._dealt_with = ""
        self._restocked_at: dict[str, float] = {}
        self._messages_at_end: dict[str, int] = {}
        self._requests, self._faults = connection.open_channel(name), FaultInjector(connection)
        self._mover = connection.node.create_publisher(
            TransformStamped, f"{name}/sim/move_object", 10
        )
        connection.listen(f"{name}/mission/jobs", self._take_queue, LATCHED)
        self._clock = setting.folder / f"{name[1:]}.clock"
        self.set_clock(0)
        self.service = Service(
            setting,
            *(sys.executable, "-m", "benchmarks._wrong_clock", self._clock, "serve"),
            *(HOSPITAL / "missions", SITE / "round.xml", "--state", setting.folder / name[1:]),
            *("--config", setting.folder / "config.yaml"),
            *("--ros-args", "-r", f"__ns:={name}", "-p", "use_sim_time:=true"),
        )
        self._submit({"mission": "Nightly", "id": "nightly", "at": "03:00", "every": "1d"})

    @property
    def has_room(self) -> bool:
        return bool(self._queue and self.account.state) and len(self.orders) < OPEN_JOBS

    def set_clock(self, error: float) -> None:
        draft = self._clock.with_suffix(".new")
        draft.write_text(str(error))
        draft.replace(self._clock)

    def order(self, job_id: str, chance: random.Random) -> None:
        item = chance.choice([each for each in (*SHELVES, "round") if each not in self.orders])
        order = self.orders[item] = Order(job_id, item)
        request: dict = {"id": job_id, "mission": "Round"}
        if item == "round":
            here = self.account.state["pose"][:2]
            order.visits += [p for p in POSTS if math.dist(here, PLACES[p][:2]) < 0.35]
        else:
            order.to = chance.choice(WARDS)
            [order.answer] = chance.choices(("yes", "no", ""), (1, REFUSED, UNANSWERED))
            request |= {"mission": "Deliver", "inputs": {"item": item, "to": order.to}}
            request["inputs"]["patience"] = 600 if order.answer else 30
        if chance.random() < URGENT:
            request |= {"priority": chance.randint(1, 3), "preempt": True}
        if chance.random() < DELAYED:
            request["at"] = "+1s"
        if chance.random() < CANCELLED:
            order.cancel_at = time.monotonic() + chance.uniform(0.2, 5)
        self._submit(request)

    def update(self) -> None:
        self.service.keep_up()
        self._follow_account()
        for order in list(self.orders.values()):
            if order.state and self._restock(order.item):
                self._judge(self.orders.pop(order.item))
            elif not order.state and time.monotonic() >= order.cancel_at:
                order.cancel_at = math.inf
                self._ask("cancel", {"id": order.id}, PATIENCE_SECONDS)
        if self._queue is not None and self._queue.held:
            self._answer_hold(self._queue)

    def _submit(self, request: dict) -> None:
        def check(reply: Reply) -> None:
            assert reply.ok, f"{self.name} did not take {request}: {reply.error}"

        self._requests.ask("submit", request, check, PATIENCE_SECONDS)

    def _ask(
        self, command: str, fields: dict, seconds: float, then: Callable[[], None] = lambda: None
    ) -> None:
        """Send a request, unless the same is on its way. `then` runs if it was not refused."""
        key = f"{command} {fields}"

        def replied(reply: Reply) -> None:
            self._asking.discard(key)
            if reply.ok:
                then()
            elif isinstance(reply, NoReply) and self._queue is not None:
                self._read_jobs(self._queue)

        if key not in self._asking:
            self._asking.add(key)
            self._requests.ask(command, fields, replied, seconds)

    def _take_queue(self, text: str) -> None:
        self._queue = from_json(JobList, text)
        assert self._queue is not None
        self._read_jobs(self._queue)

    def _read_jobs(self, queue: JobList) -> None:
        by_id = {order.id: order for order in self.orders.values()}
        for job in queue.jobs:
            if (order := by_id.get(job.id)) is None:
                continue
            if job.questions and order.answer:
                order.was_accepted = order.answer == "yes"
                self._ask("answer", {"id": job.id, "choice": order.answer}, 2)
            if job.finished and not order.state:
                order.state, order.reason = job.state, job.reason
                self.progress_at = self._restocked_at[order.item] = time.monotonic()
                self._messages_at_end[order.item] = self.account.messages

    def _follow_account(self) -> None:
        visits = Counter(self.account.state.get("visits", {}))
        if "round" in self.orders:
            self.orders["round"].visits += [p for p in POSTS if visits[p] > self._visits[p]]
        self._visits = visits
        for event in self.account.news():
            if event["event"] == "fault":
                self.counts[f"fault {event['kind']}"] += 1
                if event["kind"] == "shove":
                    for each in self.orders.values():
                        each.events.append(event)
            elif order := self.orders.get(event.get("object", "")):
                order.events.append(event)
            elif event["event"] in ("released", "dropped") and not event.get("fault"):
                self.counts[WRONG_PLACE] += 1
                print(f"{self.name} let go of a load that no job had: {event}")

    def _restock(self, item: str) -> bool:
        """Bring an item back to its shelf once the robot has left it. True when it lies there."""
        state = self.account.state
        # The account may lag behind the job's end, and a cancelled job cleans up after its end.
        if time.monotonic() - self._restocked_at[item] < 0.3 or state["holding"] == item:
            return False
        if item == "round":
            # Visits come only with the periodic account, and one may have been on its way.
            return self.account.messages >= self._messages_at_end[item] + 2
        if any(fault["kind"] == "drop" for fault in state["faults"]):
            return False
        if math.dist(state["objects"][item], SHELVES[item][:2]) < 0.1:
            return True
        self._shelve(item)
        return False

    def _shelve(self, item: str) -> None:
        request = TransformStamped(child_frame_id=item)
        to, turn = request.transform.translation, request.transform.rotation
        to.x, to.y, yaw = SHELVES[item]
        turn.z, turn.w = math.sin(yaw / 2), math.cos(yaw / 2)
        self._mover.publish(request)
        self._restocked_at[item] = time.monotonic()

    def _answer_hold(self, queue: JobList) -> None:
        """A person comes, does what the hold asks for, clears the way, and resumes."""
        state = self.account.state
        if queue.cursor == self._dealt_with or self._requests.is_awaiting("resume"):
            return
        if queue.hold_kind == HoldKind.LOAD and (item := state["holding"]):
            if time.monotonic() - self._restocked_at.get(item, 0) > 0.3:
                self._shelve(item)
            return
        if queue.hold_kind != HoldKind.WATCHDOG:
            self._faults.inject(self.name, "clear", {}, lambda _: None)
            if state["battery"] < 0.1:
                self._faults.inject(self.name, "shove", {"to": "dock"}, lambda _: None)

        def replied(reply: Reply) -> None:
            if not isinstance(reply, NoReply):
                self._dealt_with = queue.cursor
            self.counts[f"hold {queue.hold_kind}"] += reply.ok

        # Briefly, since a late copy would end a later hold that nobody has looked at.
        self._requests.ask("resume", {}, replied, 1)

    def _judge(self, order: Order) -> None:
        self.judged.append(order)
        for fault in faults_of(order, PLACES, self._reaction):
            self.counts[fault] += 1
            if fault != SHOVED:
                print(f"{self.name}: {fault}: {order}", flush=True)


def write_configuration(folder: Path, speed: float) -> None:
    """The hospital's, with this room's places."""
    config = yaml.safe_load((HOSPITAL / "robot.yaml").read_text())
    config["places"] = PLACES
    # The simulator publishes by the real clock, and these count simulated seconds.
    config["navigation"]["transform_max_age"] = config["battery"]["max_age"] = 4.0 * speed
    (folder / "config.yaml").write_text(yaml.safe_dump(config))


def work(
    args: argparse.Namespace,
    connection: Connection,
    sites: list[Site],
    console: Service,
    receiver: Receiver,
) -> None:
    """Hand the jobs out, with the troubles that come with them, until all have ended."""
    numbers, mended_at = list(range(args.jobs, 0, -1)), 0.0
    while sites := [site for site in sites if numbers or site.orders]:
        time.sleep(0.02)
        connection.serve()
        console.keep_up()
        receiver.status = 204 if time.monotonic() >= mended_at else 503
        for site in sites:
            site.update()
            if time.monotonic() - site.progress_at > PATIENCE_SECONDS:
                print(f"{site.name} has ended no job for a long time: {site.orders}")
                return
            if not (numbers and site.has_room):
                continue
            number = numbers.pop()
            chance = random.Random(f"{args.seed} {number}")
            site.order(f"job{number}", chance)
            for trouble in (
                each for each, rate in TROUBLES.items() if chance.random() < rate * args.troubles
            ):
                site.counts[trouble] += 1
                if trouble == "clock":
                    site.set_clock(chance.choice(CLOCK_ERRORS))
                elif trouble == "receiver":
                    mended_at = time.monotonic() + chance.uniform(1, 10)
                elif trouble == "console":
                    console.end(signal.SIGKILL)
                else:
                    site.service.end(signal.SIGTERM if trouble == "SIGTERM" else signal.SIGKILL)
            if number % 200 == 0:
                print(f"{number} jobs are handed out", file=sys.stderr, flush=True)


def whole_feed(client: Client) -> Iterator:
    after = ""
    while page := client.events(after):
        yield from page
        after = page[-1].id


def audit(site: Site, receiver: Receiver, services: list[Service]) -> None:
    """Hold the robot's own list against the orders, and its feed against what the receiver got."""
    counts = site.counts
    while "Ready for jobs" not in site.service.runs[-1].output or site.service.is_ending:
        site.service.keep_up()
        time.sleep(0.1)
    with Client(site.name, timeout=PATIENCE_SECONDS) as client:
        jobs = {job.id: job for job in client.jobs(10**9) if job.finished}
        feed = list(whole_feed(client))
    for order in (*site.judged, *site.orders.values()):
        job = jobs.get(order.id)
        counts[job.state if job else LOST] += 1
        if job is not None and job.state == "failed":
            counts["cause " + re.sub(r"^\S+:\d+: |-?\d+(\.\d+)?|;.*", "", job.reason)[:200]] += 1
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline and not {e.id for e in feed} <= {
        e["id"] for e in receiver.events
    }:
        for service in services:
            service.keep_up()
        time.sleep(0.2)
    heard = {e["id"]: e for e in list(receiver.events) if e["robot"] == site.name}
    ends = {(e["job"]["id"], e["job"]["state"]) for e in heard.values() if e["kind"] == "job_ended"}
    counts[UNHEARD] += sum((job.id, job.state) not in ends for job in jobs.values())
    in_feed = dict.fromkeys(event.id for event in feed if event.id in heard)
    counts[DISORDER] += [each for each in heard if each in in_feed] != list(in_feed)
    counts["pre-emptions"] += sum(
        r.output.count("suspended: pre-empted") for r in site.service.runs
    )


def listing(counts: Counter, prefix: str) -> str:
    found = ((key, count) for key, count in counts.most_common() if key.startswith(prefix))
    return (
        ", ".join(f"{count} {key.removeprefix(prefix)}" for key, count in found if count) or "none"
    )


def report(jobs: int, counts: Counter, receiver: Receiver, seconds: float) -> None:
    holds = sum(count for key, count in counts.items() if key.startswith("hold "))
    events = {event["id"]: event["kind"] for event in receiver.events}
    print(
        f"{jobs} jobs: {counts[FALSE_SUCCESS]} {FALSE_SUCCESS}, "
        f"{counts[WRONG_PLACE]} {WRONG_PLACE}, "
        f"{counts[LOST]} lost, {counts[RUN_TWICE]} run twice, {counts[UNHEARD]} ends unheard\n"
        f"{counts['succeeded']} succeeded, {counts['failed']} failed and "
        f"{counts['cancelled']} were cancelled, in {seconds:.0f} s\n"
        f"{counts[SHOVED]} loads were let go just as the robot was shoved, and their jobs failed\n"
        f"A person was needed {holds} times. Holds: {listing(counts, 'hold ')}\n"
        f"Faults: {listing(counts, 'fault ')}\n"
        f"The mission node: {counts['kill -9']} kills, {counts['SIGTERM']} SIGTERMs, "
        f"{counts['clock']} clock jumps, {counts['pre-emptions']} pre-emptions\n"
        f"The webhook: {counts['console']} kills of the console, {counts['receiver']} outages of "
        f"the receiver, {len(receiver.events) - len(events)} repeats, "
        f"{counts[DISORDER]} robots' events out of order\n"
        f"Events: {listing(Counter(events.values()), '')}\n"
        "Why jobs failed:"
    )
    for key, count in counts.most_common():
        if key.startswith("cause "):
            print(f"{count:6} {key.removeprefix('cause ')}")


def keep_evidence(setting: Bench, folder: Path) -> None:
    shutil.copytree(setting.folder, folder, dirs_exist_ok=True)
    for number, process in enumerate(setting.spawned):
        (folder / f"process{number}.log").write_text(f"{process.command}\n{process.output}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=2000)
    parser.add_argument("--robots", type=int, default=8, help="they share the jobs; at least 2")
    parser.add_argument("--speed", type=float, default=30, help="of the simulator")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--troubles", type=float, default=1, help="a factor on faults and kills")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="for the logs and state folders")
    args = parser.parse_args()
    counts: Counter[str] = Counter()
    began = time.monotonic()
    with bench(period=1) as setting, ros_context([]), closing(Receiver()) as receiver:
        write_configuration(setting.folder, args.speed)
        simulator = setting.spawn(
            *("bt-mission", "sim", "--world", SITE / "world.yaml", "--robots", args.robots),
            *("--speed", args.speed, "--faults", args.seed),
            *("--fault-interval", 200 / args.troubles),
        )
        console = Service(
            setting,
            *("bt-mission", "web", "--port", 0, "--webhook", f"http://{receiver.address}/"),
            *("--webhook-state", setting.folder / "webhook.json"),
        )
        connection = Connection("month")
        try:
            names = (f"/robot{number + 1}" for number in range(args.robots))
            sites = [Site(setting, connection, name, counts, args.speed) for name in names]
            simulator.wait_for_line(READY, PATIENCE_SECONDS)
            work(args, connection, sites, console, receiver)
            receiver.status = 204
            for site in sites:
                audit(site, receiver, [console])
        finally:
            connection.close()
            if args.keep:
                keep_evidence(setting, args.keep)
        report(args.jobs, counts, receiver, time.monotonic() - began)
    is_whole = sum(counts[state] for state in ("succeeded", "failed", "cancelled")) == args.jobs
    faults = (FALSE_SUCCESS, WRONG_PLACE, LOST, RUN_TWICE, UNHEARD, DISORDER)
    return int(not is_whole or any(counts[fault] for fault in faults))


if __name__ == "__main__":
    sys.exit(main())
