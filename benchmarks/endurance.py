"""Memory and ROS entities over many goals, and over many missions in one node."""

import argparse
import sys

from nav2_msgs.action import NavigateToPose
from rclpy.node import Node

from benchmarks._setting import Bench, bench, resident_megabytes
from support.operating import FINISHED, Operator
from support.processes import Process
from support.waiting import wait_until

GOALS = """<Repeat num_cycles="{count}"><ApproachObject target="1;0;0"/></Repeat>"""
# Each mission has entities of its own, which the next must not inherit.
MISSION = """<Sequence>
  <ApproachObject target="1;0;0"/>
  <Publish topic="report_NUMBER" type="std_msgs/msg/Empty" _skipIf="true"/>
  <CallService service="spare_NUMBER" type="std_srvs/srv/Trigger" _skipIf="true"/>
</Sequence>"""
LIMIT_MEGABYTES = 5.0


def entities(node: Node) -> int:
    kinds = ("publisher", "subscriber", "service", "client")
    listings = (getattr(node, f"get_{kind}_names_and_types_by_node") for kind in kinds)
    return sum(len(listing("mission", "/")) for listing in listings)


def run(operator: Operator, *inputs: str) -> None:
    earlier = operator.status()["run"]
    operator.set(inputs=list(inputs) or "")
    operator.do("start")
    status = operator.status(lambda s: s["run"] != earlier and s["state"] in FINISHED, 3600)
    assert status["state"] == "succeeded", status["message"]


def many_goals(setting: Bench, operator: Operator, node: Process, count: int) -> float:
    setting.write(GOALS)
    run(operator, "count=200")
    before = resident_megabytes(node.pid)
    run(operator, f"count={count}")
    after = resident_megabytes(node.pid)
    print(f"{count} goals: memory {before:.1f} MB, then {after:.1f} MB ({after - before:+.1f})")
    return after - before


def many_missions(setting: Bench, operator: Operator, node: Process, count: int) -> float:
    def run_numbered(numbers: range) -> tuple[float, int]:
        for number in numbers:
            setting.write(MISSION.replace("NUMBER", str(number)))
            run(operator)
        operator.after_heartbeats(2)
        return resident_megabytes(node.pid), entities(setting.robot.node)

    before, entities_before = run_numbered(range(5))
    after, _ = run_numbered(range(5, 5 + count))
    wait_until(lambda: entities(setting.robot.node) <= entities_before, what="entities to go")
    print(
        f"{count} missions: memory {before:.1f} MB, then {after:.1f} MB ({after - before:+.1f}); "
        f"ROS entities {entities_before}, then {entities(setting.robot.node)}"
    )
    return after - before


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--goals", type=int, default=10_000)
    parser.add_argument("--missions", type=int, default=200)
    parser.add_argument("--journal", action="store_true", help="record every run")
    args = parser.parse_args()
    with bench() as setting:
        setting.robot.action(NavigateToPose, "navigate_to_pose", runs_for=0)
        operator = Operator(setting.robot)
        setting.write(GOALS, timeouts={"server": 60, "acknowledge": 60})
        node = setting.mission_node(
            autostart="false", **({"journal": "run.db"} if args.journal else {})
        )
        operator.status()
        growth = [
            many_goals(setting, operator, node, args.goals),
            many_missions(setting, operator, node, args.missions),
        ]
    return int(max(growth) >= LIMIT_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
