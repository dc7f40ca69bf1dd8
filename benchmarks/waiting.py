"""The CPU and memory of a mission that waits on a goal, with a battery guard, at 10 Hz."""

import time

from nav2_msgs.action import NavigateToPose
from sensor_msgs.msg import BatteryState

from benchmarks._setting import bench, cpu_seconds, resident_megabytes

TREE = '<ReactiveSequence><CheckBattery/><ApproachObject target="1;0;0"/></ReactiveSequence>'
SECONDS = 20


def main() -> None:
    with bench(period=0.1) as setting:
        setting.robot.stream("battery_state", BatteryState(percentage=0.9), period=1)
        server = setting.robot.action(NavigateToPose, "navigate_to_pose")
        setting.write(TREE)
        process = setting.spawn("bt-mission", "run", "tree.xml")
        server.saw("accepted", 1)
        time.sleep(3)
        before = cpu_seconds(process.pid)
        time.sleep(SECONDS)
        share = (cpu_seconds(process.pid) - before) / SECONDS
        print(f"Waiting on a goal: {share:.2%} of a core, {resident_megabytes(process.pid):.0f} MB")


if __name__ == "__main__":
    main()
