"""An operator's view of a mission node: its status, its services and its parameters."""

import json
import sys
from pathlib import Path

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String
from std_srvs.srv import Trigger

from support.waiting import wait_until

LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
FINISHED = ("succeeded", "failed", "aborted")
SERVER_PROCESS = (sys.executable, "-m", "support.server_process")
SUPPORT_PARENT = Path(__file__).resolve().parents[1]


def tree_text(body, extra=""):
    """`body` starts on line 2."""
    return (
        '<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">\n'
        f"{body}\n</BehaviorTree>{extra}</root>"
    )


class Operator:
    def __init__(self, spinning):
        self._spinning = spinning
        node = spinning.node
        self.statuses = []
        spinning.call(node.create_subscription, String, "mission/status", self._take, LATCHED)
        self._events = spinning.publisher(String, "mission/events")
        self._clients = {
            name: spinning.call(node.create_client, Trigger, f"mission/{name}")
            for name in ("start", "pause", "resume", "step", "abort")
        }
        self._parameters = spinning.call(
            node.create_client, SetParameters, "mission/set_parameters"
        )

    def _take(self, message):
        self.statuses.append(json.loads(message.data))

    def status(self, predicate=lambda _: True, timeout=60.0):
        """The latest status, once it satisfies the predicate."""

        def latest():
            return next((status for status in self.statuses[-1:] if predicate(status)), None)

        return wait_until(latest, timeout, lambda: f"a change from {self.statuses[-1:]}", 0.002)

    def state(self, *states):
        return self.status(lambda status: status["state"] in states)

    def running(self, name):
        return self.status(lambda s: name in [leaf["name"] for leaf in s.get("running", ())])

    def after_ticks(self, count):
        """The status once the tree has certainly been ticked that many more times."""
        seen = self.status(lambda status: "ticks" in status)["sequence"]
        ticks = self.status(lambda status: status["sequence"] > seen)["ticks"]
        return self.status(lambda status: status["ticks"] >= ticks + count)

    def after_heartbeats(self, count):
        seen = self.status()["sequence"]
        return self.status(lambda status: status["sequence"] >= seen + count)

    def meet_restarted_node(self):
        """Earlier statuses say nothing of discovery, and a request that comes too soon is lost."""
        known = len(self.statuses)
        wait_until(lambda: len(self.statuses) > known, what="a status after the restart")

    def call(self, name):
        return self._ask(self._clients[name], Trigger.Request())

    def do(self, name):
        response = self.call(name)
        assert response.success, response.message

    def set(self, **values):
        parameters = [Parameter(name, value=v).to_parameter_msg() for name, v in values.items()]
        return self._ask(self._parameters, SetParameters.Request(parameters=parameters)).results

    def fire(self, text):
        wait_until(self._events.get_subscription_count, what="a subscriber to mission/events")
        self._events.publish(String(data=text))

    def _ask(self, client, request):
        # Two statuses from the node show that discovery has worked in both directions.
        wait_until(lambda: len(self.statuses) > 1, what="the mission's status", interval=0.002)
        wait_until(client.service_is_ready, what=client.srv_name, interval=0.002)
        future = self._spinning.call(client.call_async, request)
        wait_until(future.done, what=f"an answer from {client.srv_name}", interval=0.002)
        return future.result()
