"""The CPU and memory of a mission that waits on a goal, with a battery guard, at 10 Hz.

The server is silent at first, and then sends feedback as often as Navigation2 does.
"""

import time

from nav2_msgs.action import NavigateToPose
from sensor_msgs.msg import BatteryState

from benchmarks._setting import bench, cpu_seconds, resident_megabytes

TREE = '<ReactiveSequence><CheckBattery/><ApproachObject target="1;0;0"/></ReactiveSequence>'
SECONDS = 20
FEEDBACK_RATE = 100


def measure(pid: int) -> str:
    time.sleep(3)
    before = cpu_seconds(pid)
    time.sleep(SECONDS)
    share = (cpu_seconds(pid) - before) / SECONDS
    return f"{share:.2%} of a core, {resident_megabytes(pid):.0f} MB"


def main() -> None:
    with bench(period=0.1) as setting:
        robot = setting.robot
        robot.stream("battery_state", BatteryState(percentage=0.9), period=1)
        server = robot.action(NavigateToPose, "navigate_to_pose")
        setting.write(TREE)
        process = setting.spawn("bt-mission", "run", "tree.xml")
        goal = server.saw("accepted", 1)
        print(f"Waiting on a goal: {measure(process.pid)}")

        began, sent = time.monotonic(), 0

        def send_feedback() -> None:
            """Also what a busy machine made the timer skip."""
            nonlocal sent
            while sent < (time.monotonic() - began) * FEEDBACK_RATE and not goal.ended:
                sent += 1
                distance = 1000 - sent / FEEDBACK_RATE
                goal.handle.publish_feedback(NavigateToPose.Feedback(distance_remaining=distance))

        robot.call(robot.node.create_timer, 1 / FEEDBACK_RATE, send_feedback)
        cost = measure(process.pid)
        print(f"With feedback at {sent / (time.monotonic() - began):.0f} Hz: {cost}")


if __name__ == "__main__":
    main()
