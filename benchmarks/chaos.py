"""Missions under random halts, aborts, pauses and server faults, judged on the server's side."""

import argparse
import random
import signal
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks._setting import Bench, bench, stop
from support.operating import FINISHED, SERVER_PROCESS, SUPPORT_PARENT, Operator

# The server ends a goal with a negative x only if it is cancelled.
TREE = """<Finally timeout="5">
  <Repeat num_cycles="2">
    <ForceSuccess>
      <OnEvent event="halt" mode="transfer">
        <OnEvent event="detour">
          <Sequence>
            <RetryUntilSuccessful num_attempts="2">
              <ApproachObject target="1;0;0"/>
            </RetryUntilSuccessful>
            <RandomChoice>
              <Timeout msec="{patience}"><ApproachObject target="-1;0;0"/></Timeout>
              <Parallel success_count="1">
                <ApproachObject target="-2;0;0"/><Sleep msec="{patience}"/>
              </Parallel>
            </RandomChoice>
          </Sequence>
          <ApproachObject target="2;0;0"/>
        </OnEvent>
        <ApproachObject target="3;0;0"/>
      </OnEvent>
    </ForceSuccess>
  </Repeat>
  <ApproachObject target="4;0;0"/>
</Finally>"""
DISTURBANCES = {"halt": 30, "detour": 20, "pause": 30, "abort": 15, "restart": 1, "kill": 1}
HANG_SECONDS = 90
TIMEOUTS = {"acknowledge": 0.5, "feedback": 2, "cancel": 8, "server": 8}


class Server:
    """One life of the server's process, and what it saw."""

    def __init__(self, setting: Bench, seed: int) -> None:
        self.process = setting.spawn(*SERVER_PROCESS, seed + 1, cwd=SUPPORT_PARENT)
        self.process.wait_for_line("serving")

    def events(self) -> list[tuple[str, int, float]]:
        rows = (line.split() for line in self.process.stdout.splitlines()[1:])
        return [(event, int(number), float(at)) for event, number, _, at in rows]

    def left_running(self, moment: float) -> set[int]:
        """Goals that had arrived by then, and had not ended. A stuck one has stopped working."""
        running = set()
        for event, number, at in self.events():
            if at <= moment and event == "goal":
                running.add(number)
            elif at <= moment and event in ("end", "rejected", "stuck"):
                running.discard(number)
        return running

    def overlaps(self) -> int:
        """Goals that came while another ran, or before a stuck one had had its time."""
        arrivals: dict[int, float] = {}
        stuck, count = set(), 0
        for event, number, at in self.events():
            if event == "goal":
                # The time counts from the halt, which may precede the goal's arrival a little.
                early = at - TIMEOUTS["cancel"] + 1
                count += any(n not in stuck or since > early for n, since in arrivals.items())
                arrivals[number] = at
            elif event == "stuck":
                stuck.add(number)
            elif event in ("end", "rejected"):
                del arrivals[number]
        return count


class Chaos:
    def __init__(self, setting: Bench, seed: int) -> None:
        self.counts: Counter[str] = Counter()
        self._setting = setting
        self._chance = random.Random(seed)
        self._operator = Operator(setting.robot)
        setting.write(TREE, timeouts=TIMEOUTS)
        self.node = setting.mission_node(autostart="false", tick_rate=50)
        self.servers = [Server(setting, seed)]
        self._endings: list[tuple[Server, float]] = []

    def run_mission(self) -> None:
        operator, chance = self._operator, self._chance
        earlier = operator.status()["run"]
        operator.set(inputs=[f"patience={chance.randint(1, 80)}"])
        operator.do("start")
        for _ in range(chance.randint(1, 3)):
            time.sleep(chance.uniform(0, 0.15))
            self._disturb(chance.choices(list(DISTURBANCES), list(DISTURBANCES.values()))[0])
        try:
            status = operator.status(
                lambda s: s["run"] != earlier and s["state"] in FINISHED, HANG_SECONDS
            )
        except AssertionError as error:
            self.counts["hangs"] += 1
            print(error)
            operator.call("abort")
        else:
            self.counts[status["state"]] += 1
            self._endings.append((self.servers[-1], time.monotonic()))

    def _disturb(self, how: str) -> None:
        operator = self._operator
        # Drawn in any case, so that the seed alone decides every later choice.
        pause_seconds = self._chance.uniform(0, 0.1)
        if how in ("halt", "detour"):
            operator.fire(how)
        elif how in ("restart", "kill"):
            process = self.servers[-1].process
            process.send_signal(signal.SIGKILL if how == "kill" else signal.SIGTERM)
            process.wait()
            self.servers.append(Server(self._setting, self._chance.randrange(10**6)))
        elif not operator.call(how).success:
            return
        elif how == "pause":
            time.sleep(pause_seconds)
            operator.call("resume")
        self.counts[how] += 1

    def judge(self) -> tuple[int, int, int]:
        for server in self.servers:
            stop(server.process)
            self.counts.update(event for event, _, _ in server.events() if event != "end")
        left = {(id(s), number) for s, moment in self._endings for number in s.left_running(moment)}
        return len(left), sum(server.overlaps() for server in self.servers), self.counts["hangs"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--missions", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--log", type=Path, help="keep the mission node's output here")
    args = parser.parse_args()
    with bench() as setting:
        chaos = Chaos(setting, args.seed)
        try:
            for _ in range(args.missions):
                chaos.run_mission()
        finally:
            if args.log:
                args.log.write_text(chaos.node.output)
        left, overlaps, hangs = chaos.judge()
        crashes = chaos.node.output.count("Traceback")
    print(", ".join(f"{name} {count}" for name, count in sorted(chaos.counts.items())))
    print(
        f"{args.missions} missions: {left} goals left running, {overlaps} overlapping goals, "
        f"{hangs} hangs, {crashes} exceptions"
    )
    return 1 if left or overlaps or hangs or crashes else 0


if __name__ == "__main__":
    sys.exit(main())
