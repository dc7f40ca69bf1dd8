"""The simulator's end of `sim/faults`."""

from collections import OrderedDict, deque
from dataclasses import replace

from rclpy.node import Node
from std_msgs.msg import String

from bt_mission.config.general import Qos
from bt_mission.engine.errors import InputError, printable
from bt_mission.protocol.faults import FAULT_REPLIES_TOPIC, FAULTS_TOPIC, read_fault
from bt_mission.protocol.requests import Reply, read_object
from bt_mission.protocol.wire import to_json
from bt_mission.ros.transport.qos import advertise, subscribe
from bt_mission.sim.faults import Faults

_DEPTH = 100
_QOS = Qos("reliable", "volatile", _DEPTH)


class FaultServer:
    """Keeps requests for faults until `serve`. Each is carried out once, however often it comes."""

    def __init__(self, node: Node, faults: Faults) -> None:
        self._faults = faults
        self._logger = node.get_logger()
        self._waiting: deque[String] = deque(maxlen=_DEPTH)
        self._given: OrderedDict[str, Reply] = OrderedDict()
        self._replies = advertise(node, String, FAULT_REPLIES_TOPIC, _QOS)
        subscribe(node, String, FAULTS_TOPIC, lambda each: self._waiting.append(each), _QOS)

    def serve(self) -> None:
        while self._waiting:
            text = self._waiting.popleft().data
            reply = self._given.get(text) or self._carry_out(text)
            if reply.request:
                self._given[text] = reply
            if len(self._given) > _DEPTH:
                self._given.popitem(last=False)
            self._replies.publish(String(data=to_json(reply)))

    def _carry_out(self, text: str) -> Reply:
        request = ""
        try:
            content = read_object(text)
            request = str(content.pop("request", ""))
            fault = read_fault(content.pop("command", None), content)
            reply = Reply(ok=True, state=self._faults.inject(fault))
        except InputError as error:
            self._logger.warning(printable(f"Refused a fault: {error}"))
            reply = Reply(ok=False, error=str(error))
        return replace(reply, request=request)
