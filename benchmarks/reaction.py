"""From a topic's message to the cancel, and from a result to the next goal, seen by the server."""

import argparse
import queue
import random
import statistics
import sys
import time
from collections import defaultdict

from action_msgs.msg import GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from nav2_msgs.action import NavigateToPose
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.qos import qos_profile_action_status_default
from rclpy.task import Future
from std_msgs.msg import Bool

from benchmarks._setting import Bench, bench
from support.processes import CHECKOUT
from support.scripted import SpinningNode
from support.waiting import wait_until

TREE = """<ReactiveFallback>
  <ReactiveSequence>
    <ScriptCondition code="go"/>
    <KeepRunningUntilFailure><ApproachObject target="1;0;0"/></KeepRunningUntilFailure>
  </ReactiveSequence>
  <Wait wait_duration="1e6"/>
</ReactiveFallback>"""
GO = {"topic": "go", "type": "std_msgs/msg/Bool", "field": "data", "key": "go"}
WIRE = NavigateToPose.Impl


class Server:
    """The action's services by hand, so that the times hold as little of the server as can be."""

    def __init__(self, namespace: str) -> None:
        self._spinning = SpinningNode("server", namespace, period=0.5)
        self._arrivals: queue.SimpleQueue[tuple[str, float]] = queue.SimpleQueue()
        self._ending = Future()
        self._ended_at = 0.0
        self._spinning.call(self._offer, self._spinning.node)

    def _offer(self, node) -> None:
        group, base = ReentrantCallbackGroup(), "navigate_to_pose/_action"
        for kind, name, serve in [
            (WIRE.SendGoalService, "send_goal", self._take_goal),
            (WIRE.GetResultService, "get_result", self._give_result),
            (CancelGoal, "cancel_goal", self._take_cancel),
        ]:
            node.create_service(kind, f"{base}/{name}", serve, callback_group=group)
        node.create_publisher(WIRE.FeedbackMessage, f"{base}/feedback", 10)
        node.create_publisher(GoalStatusArray, f"{base}/status", qos_profile_action_status_default)
        self.go = node.create_publisher(Bool, "go", 1)

    def _take_goal(self, _, response):
        self._arrivals.put(("goal", time.perf_counter()))
        response.accepted = True
        return response

    async def _give_result(self, _, response):
        self._ending = ending = Future()
        self._arrivals.put(("waiting", 0.0))
        response.status = await ending
        self._ended_at = time.perf_counter()
        return response

    def _take_cancel(self, request, response):
        self._arrivals.put(("cancel", time.perf_counter()))
        response.goals_canceling = [request.goal_info]
        return response

    def _next(self, expected: str) -> float:
        event, moment = self._arrivals.get(timeout=30)
        assert event == expected, f"{event} came in place of {expected}"
        return moment

    def _end(self, status: int) -> None:
        self._ending.set_result(status)
        self._spinning.node.executor.wake()

    def publisher(self, message_type, topic: str):
        return self._spinning.publisher(message_type, topic)

    def next_goal(self) -> float:
        """When it arrived. It can be ended once this returns."""
        arrived = self._next("goal")
        self._next("waiting")
        return arrived

    def succeed(self) -> None:
        self._end(GoalStatus.STATUS_SUCCEEDED)

    def from_result_to_goal(self) -> float:
        self.succeed()
        return self.next_goal() - self._ended_at

    def measure(self, idle: float) -> tuple[float, float]:
        """Each follows an idle time, as on a robot, which also varies the phase of any timer."""
        self.go.publish(Bool(data=True))
        self.next_goal()
        time.sleep(idle)
        to_next_goal = self.from_result_to_goal()
        return self._cancel_after(idle), to_next_goal

    def from_message_to_cancel(self, idle: float) -> float:
        self.go.publish(Bool(data=True))
        self.next_goal()
        return self._cancel_after(idle)

    def _cancel_after(self, idle: float) -> float:
        time.sleep(idle)
        stop, published = Bool(data=False), time.perf_counter()
        self.go.publish(stop)
        to_cancel = self._next("cancel") - published
        self._end(GoalStatus.STATUS_CANCELED)
        time.sleep(0.02)
        return to_cancel

    def close(self) -> None:
        self._spinning.close()


def start(setting: Bench, name: str) -> None:
    namespace = ("--ros-args", "-r", f"__ns:=/{name}")
    if name in ("bare", "py_trees"):
        setting.spawn(
            sys.executable, "-m", "benchmarks._plain_drivers", name, *namespace, cwd=CHECKOUT
        )
    else:
        journal = ("--journal", "run.db") if name == "journaled" else ()
        setting.spawn(
            "bt-mission", "run", "tree.xml", "--config", "config.yaml", *journal, *namespace
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    rounds, chance = parser.parse_args().rounds, random.Random(1)
    samples = defaultdict(list)
    with bench(period=0.5) as setting:
        setting.write(TREE, blackboard={"go": False}, bridge={"from_topics": [GO]})
        servers = {name: Server(name) for name in ("bare", "bt_mission", "journaled", "py_trees")}
        for name, server in servers.items():
            start(setting, name)
            wait_until(server.go.get_subscription_count)
        time.sleep(3)
        for number in range(rounds):
            for name, server in servers.items():
                if name != "py_trees" or number % 4 == 0:
                    samples[name].append(server.measure(chance.uniform(0.02, 0.12)))
        for server in servers.values():
            server.close()
    for column, title in enumerate(("Message to cancel", "Result to next goal")):
        print(f"{title + ', ms':24} median     p99  vs bare")
        bare = statistics.median(sample[column] for sample in samples["bare"])
        for name, taken in samples.items():
            seconds = [sample[column] for sample in taken]
            median = statistics.median(seconds)
            p99 = statistics.quantiles(seconds, n=100, method="inclusive")[-1]
            print(f"  {name:20} {median * 1e3:8.2f} {p99 * 1e3:7.2f} {median / bare:7.2f}x")


if __name__ == "__main__":
    main()
