"""Jobs under random SIGTERMs, `kill -9`s, pre-emptions, cancels and repeated submissions."""

import argparse
import random
import re
import signal
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from nav2_msgs.action import NavigateToPose

from benchmarks._setting import Bench, bench, enter_a_network_of_its_own
from bt_mission.client import Client, NoAnswer, Refused
from bt_mission.journal.reader import read_journal
from support.scripted import NEVER, SpinningNode
from support.serving import library_text
from support.waiting import wait_until

# A goal's x is its job's number, and its y its step, which is also the step's node number.
STEPS = (1, 2, 3)
ERRAND = "<Sequence>{}</Sequence>".format(
    "".join(f'<ApproachObject target="{{step{step}}}"/>' for step in STEPS)
)
FAULTS = ("lost", "run twice", "steps repeated", "goals left running", "overlaps")


class Robot:
    """One `serve` with its server, its client, and someone who keeps stopping it."""

    def __init__(self, setting: Bench, number: int, seed: int) -> None:
        self.counts: Counter[str] = Counter()
        self._setting, self._name, self._seed = setting, f"/robot{number}", f"{seed} {number}"
        self._state = setting.folder / f"state{number}"
        self._durations = random.Random(f"goals {self._seed}")
        self._goals = defaultdict(list)
        self._committed = defaultdict(set)
        self._cancelled: set[int] = set()
        self._spinning = SpinningNode("server", self._name)
        self._server = self._spinning.action(NavigateToPose, "navigate_to_pose", script=self._take)
        self._processes = []
        self._stops_done = 0

    def _take(self, goal) -> None:
        job, step = int(goal.x), int(goal.request.pose.pose.position.y)
        self.counts["overlaps"] += bool(self._server.running())
        self.counts["steps repeated"] += step in self._committed[job]
        self.counts["run twice"] += any(step < earlier for earlier, _ in self._goals[job])
        self._goals[job].append((step, goal))
        goal.runs_for = self._durations.choice((0, 0.01, 0.03, 0.15))

    def run(self, jobs: int, stops: int) -> Counter[str]:
        with closing(self._spinning), ThreadPoolExecutor(1) as pool:
            stopping = pool.submit(self._stop_again_and_again, stops)
            with Client(self._name, timeout=120) as client:
                self._submit(client, jobs, stops, stopping)
                process = stopping.result()
                self._judge(client, jobs)
            process.stop()
        return self.counts

    def _serve(self):
        command = ("serve", "missions.xml", "--state", self._state, "--config", "config.yaml")
        namespace = ("--ros-args", "-r", f"__ns:={self._name}")
        self._processes.append(self._setting.spawn("bt-mission", *command, *namespace))
        return self._processes[-1]

    def _stop_again_and_again(self, stops: int):
        chance = random.Random(f"stops {self._seed}")
        for _ in range(stops):
            process = self._serve()
            process.wait_for_line("Ready for jobs", 120)
            time.sleep(chance.uniform(0, 1.5))
            number = chance.choice((signal.SIGTERM, signal.SIGKILL))
            process.send_signal(number)
            code = process.wait()
            self.counts[number.name] += 1
            if number == signal.SIGTERM:
                assert code == 0, process
                self._count_running_goals()
            # So that only a cancel ends a goal that the process has left.
            for goal in self._server.running():
                goal.runs_for = goal.runs_for and NEVER
            self._note_committed_steps()
            self._stops_done += 1
        return self._serve()

    def _note_committed_steps(self) -> None:
        for job in [job for job in list(self._goals) if len(self._committed[job]) < len(STEPS)]:
            journal = self._state / f"journals/job{job}.db"
            if journal.exists():
                rows = read_journal(journal).history
                self._committed[job] |= {r.subject for r in rows if r.value == "S"} & {*STEPS}

    def _submit(self, client: Client, jobs: int, stops: int, stopping) -> None:
        chance, asked = random.Random(f"jobs {self._seed}"), []
        for job in range(jobs):
            # The jobs are spread over all the stops.
            due = job * stops // jobs
            wait_until(lambda due=due: self._stops_done >= due or stopping.done(), 300)
            time.sleep(chance.uniform(0, 0.2))
            urgent = chance.random() < 0.2
            asked.append({"priority": chance.randint(1, 3) * urgent, "preempt": urgent})
            repeats = [chance.randint(max(0, job - 8), job)] * (chance.random() < 0.3)
            self.counts["repeated submissions"] += len(repeats)
            for each in (job, *repeats):
                inputs = {f"step{step}": f"{each};{step}" for step in STEPS}
                client.submit("Errand", inputs, id=f"job{each}", **asked[each])
            if chance.random() < 0.1:
                victim = chance.randint(max(0, job - 3), job)
                with suppress(Refused):
                    client.cancel(f"job{victim}")
                    self._cancelled.add(victim)

    def _judge(self, client: Client, jobs: int) -> None:
        for job in range(jobs):
            try:
                ended = client.wait(f"job{job}", 120)
            except (NoAnswer, Refused) as error:
                ended = error
            done = {step for step, goal in self._goals[job] if goal.ended == "succeed"}
            state = getattr(ended, "state", "")
            if state == ("cancelled" if job in self._cancelled else "succeeded") and (
                state == "cancelled" or done == {*STEPS}
            ):
                self.counts[state] += 1
            else:
                self.counts["lost"] += 1
                witnesses = [p for p in self._processes if re.search(rf"\bjob{job}\b", p.output)]
                print(f"{self._name} job{job}: {ended}; steps done: {done}", *witnesses)
        self.counts["run twice"] += len(client.jobs(10**9)) - jobs
        with suppress(AssertionError):
            wait_until(lambda: not self._server.running(), 15)
        self._count_running_goals()
        self.counts["goals"] = len(self._server.goals)

    def _count_running_goals(self) -> None:
        for goal in self._server.running():
            self.counts["goals left running"] += 1
            print(f"{self._name} job{goal.x:.0f}: a goal is left running", *self._processes[-2:])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1000)
    parser.add_argument("--stops", type=int, default=200)
    parser.add_argument("--robots", type=int, default=4, help="they share the jobs and the stops")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--localhost",
        action="store_true",
        help="limit discovery to localhost, instead of making a network namespace",
    )
    args = parser.parse_args()
    if not args.localhost:
        enter_a_network_of_its_own()
    with bench() as setting, ThreadPoolExecutor(args.robots) as pool:
        setting.write("<AlwaysSuccess/>", timeouts=dict.fromkeys(("server", "cancel"), 60))
        (setting.folder / "missions.xml").write_text(library_text({"Errand": ERRAND}))
        share = args.jobs // args.robots, args.stops // args.robots
        robots = [Robot(setting, number, args.seed) for number in range(args.robots)]
        counts = sum(pool.map(lambda robot: robot.run(*share), robots), Counter())
        preempted = sum(each.output.count("suspended: pre-empted by") for each in setting.spawned)
    print(
        f"{share[0] * args.robots} jobs: {', '.join(f'{counts[each]} {each}' for each in FAULTS)}\n"
        f"{counts['succeeded']} succeeded and {counts['cancelled']} were cancelled, with "
        f"{counts['goals']} goals, under {counts['SIGTERM']} SIGTERMs, {counts['SIGKILL']} kills, "
        f"{preempted // 2} pre-emptions and {counts['repeated submissions']} repeated submissions"
    )
    return int(any(counts[each] for each in FAULTS))


if __name__ == "__main__":
    sys.exit(main())
