"""A scripted `navigate_to_pose` server in a process of its own, so that it can be killed.

It prints one line for each event: its name, the goal's number, its x and the time. With a seed,
it misbehaves at random; without, every goal runs until it is cancelled.
"""

import random
import signal
import sys
import threading
from time import monotonic

from nav2_msgs.action import NavigateToPose

from support.scripted import NEVER, SpinningNode


def misbehave(goal, chance, last_end):
    goal.acknowledge_after = chance.choices((0, 0.03, 0.15, 0.7), (80, 12, 6, 2))[0]
    goal.reject = chance.random() < 0.08
    goal.ending = "abort" if chance.random() < 0.08 else "succeed"
    goal.brakes_for = chance.choice((0, 0, 0.02, 0.1))
    goal.refusals = int(chance.random() < 0.02)
    # A goal with a negative x ends only if it is cancelled, so a forgotten one stays to be seen.
    goal.runs_for = NEVER if goal.x < 0 else chance.uniform(0, 0.08)
    goal.sticks = chance.random() < 0.01
    goal.gives_feedback = not goal.sticks
    # Navigation2's race. It can be noticed only once the server has been heard to give feedback.
    if chance.random() < 0.01 and goal.number > 10 and monotonic() - last_end < 0.1:
        goal.never_start()
        report("unstarted", goal)


def report(event, goal):
    # In one write, so that a kill cannot leave half a line.
    print(f"{event} {goal.number} {goal.x} {monotonic()}\n", end="", flush=True)


def main(seed=None):
    ended = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: ended.set())
    chance = random.Random(seed)
    last = {"end": 0.0}

    def on_event(event, goal):
        last[event] = monotonic()
        report(event, goal)

    robot = SpinningNode("server_process")
    robot.action(
        NavigateToPose,
        "navigate_to_pose",
        script=seed and (lambda goal: misbehave(goal, chance, last["end"])),
        on_event=on_event,
    )
    print("serving", flush=True)
    while not ended.wait(0.05):
        pass
    robot.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
