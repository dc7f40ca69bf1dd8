"""The server's side of the services and topics that make up a ROS action.

rclpy's ActionServer is not used: it decides on a goal without showing its UUID, cannot take up a
goal from before a restart, and keeps a task for each goal that waits.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, Protocol

from action_msgs.msg import GoalInfo, GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from builtin_interfaces.msg import Time
from rclpy.duration import Duration
from rclpy.node import Node
from unique_identifier_msgs.msg import UUID

from bt_mission.config.general import Qos
from bt_mission.journal.disk import Disk
from bt_mission.ros.transport.qos import LATCHED, advertise, profile

# So that the status list stays quick to send, however long the queue is.
_LISTED_ACTIVE, _LISTED_ENDED = 500, 50
_MAX_RESULT_REQUESTS = 32
# A request that overflows this is lost, and its client would wait for ever.
_WAITING_REQUESTS = 1000


def create_deferred_service(
    node: Node, kind: Any, name: str, take: Callable[[Any, Callable[[Any], None]], None]
) -> None:
    """Offer a service whose answer may come later. `take` gets a request and a way to respond.

    rclpy itself sends whatever a callback returns, at once.
    """
    qos = profile(Qos("reliable", "volatile", _WAITING_REQUESTS))
    service: Any = node.create_service(kind, name, lambda request, _: request, qos_profile=qos)
    send = service.send_response

    def respond(response: Any, header: Any) -> None:
        with suppress(RuntimeError):  # The client has gone.
            send(response, header)

    service.send_response = lambda request, header: take(request, partial(respond, header=header))


class GoalOwner(Protocol):
    """Decides on the goals that an `ActionWire` receives."""

    def take_goal(self, uuid: bytes, goal: Any) -> bool:
        """Whether it is accepted."""

    def after_reply(self) -> None:
        """A goal's sender has its answer."""

    def cancel(self, uuids: list[bytes]) -> list[bytes]:
        """Those of the active goals that will end as cancelled."""

    def result_of(self, uuid: bytes) -> tuple[int, Any] | None:
        """The status and result of a goal that is not active; None if it is unknown."""


class ActionWire:
    """The services and topics of one action server, and the statuses of its goals.

    A response waits until the disk has all that has happened. None can say that this is in doubt.
    """

    def __init__(
        self, node: Node, action_type: Any, name: str, owner: GoalOwner, disk: Disk
    ) -> None:
        self.active: dict[bytes, Any] = {}
        self._node, self._types, self._owner = node, action_type.Impl, owner
        self._ended: deque[Any] = deque(maxlen=_LISTED_ENDED)
        self._result_requests: dict[bytes, deque[Callable[[Any], None]]] = {}
        self._is_stale = True
        self._disk = disk
        # The responses that wait for a disk that fails.
        self._unsent: deque[Callable[[], None]] = deque(maxlen=_WAITING_REQUESTS)
        base = f"{name}/_action"
        qos = Qos("reliable", "volatile", 10)
        self._feedback = advertise(node, self._types.FeedbackMessage, f"{base}/feedback", qos)
        self._status = advertise(node, GoalStatusArray, f"{base}/status", LATCHED)
        self._serve(self._types.GetResultService, f"{base}/get_result", self._take_result_request)
        self._serve(CancelGoal, f"{base}/cancel_goal", self._take_cancel)
        self._serve(self._types.SendGoalService, f"{base}/send_goal", self._take_goal)

    def add(self, uuid: bytes) -> None:
        if uuid not in self.active:
            stamp = self._node.get_clock().now().to_msg()
            info = GoalInfo(goal_id=UUID(uuid=list(uuid)), stamp=stamp)
            self.active[uuid] = GoalStatus(goal_info=info, status=GoalStatus.STATUS_ACCEPTED)
            self._is_stale = True

    def advance(self, uuid: bytes, status: int) -> None:
        """ROS numbers the statuses in their order, and a goal never goes back."""
        if uuid in self.active and self.active[uuid].status < status:
            self.active[uuid].status, self._is_stale = status, True

    def end(self, uuid: bytes, status: int, result: Any) -> None:
        self.advance(uuid, status)
        self._ended.append(self.active.pop(uuid))
        for reply in self._result_requests.pop(uuid, ()):
            reply(self._types.GetResultService.Response(status=status, result=result))

    def send_feedback(self, uuid: bytes, feedback: Any) -> None:
        goal_id = self.active[uuid].goal_info.goal_id
        self._feedback.publish(self._types.FeedbackMessage(goal_id=goal_id, feedback=feedback))

    def publish_status(self) -> None:
        """Send the statuses if they have changed, and the responses that the disk held up."""
        while self._unsent and not self._disk.problems:
            self._when_stored(self._unsent.popleft())
        if self._is_stale:
            self._is_stale = False
            listed = [*self._ended, *islice(self.active.values(), _LISTED_ACTIVE)]
            self._status.publish(GoalStatusArray(status_list=listed))

    def drain(self) -> None:
        self.publish_status()
        self._disk.wait()
        self._status.wait_for_all_acked(Duration(seconds=0.2))

    def _serve(self, kind: Any, name: str, take: Callable[[Any, Any], None]) -> None:
        def take_request(request: Any, respond: Callable[[Any], None]) -> None:
            take(request, lambda response: self._when_stored(partial(respond, response)))

        create_deferred_service(self._node, kind, name, take_request)

    def _when_stored(self, respond: Callable[[], None]) -> None:
        self._disk.then(lambda problem: self._unsent.append(respond) if problem else respond())

    def _take_goal(self, request: Any, reply: Callable[[Any], None]) -> None:
        uuid, response = bytes(request.goal_id.uuid), self._types.SendGoalService.Response()
        response.accepted = self._owner.take_goal(uuid, request.goal)
        known = self.active.get(uuid)
        response.stamp = known.goal_info.stamp if known else self._node.get_clock().now().to_msg()
        reply(response)
        self._owner.after_reply()

    def _take_result_request(self, request: Any, reply: Callable[[Any], None]) -> None:
        uuid, response = bytes(request.goal_id.uuid), self._types.GetResultService.Response()
        if uuid in self.active:
            waiting = self._result_requests.setdefault(uuid, deque(maxlen=_MAX_RESULT_REQUESTS))
            return waiting.append(reply)
        if (ending := self._owner.result_of(uuid)) is not None:
            response.status, response.result = ending
        reply(response)

    def _take_cancel(self, request: Any, reply: Callable[[Any], None]) -> None:
        """It means the goal with the UUID, and those up to the stamp; with neither, every goal."""
        uuid, until = bytes(request.goal_info.goal_id.uuid), _moment(request.goal_info.stamp)
        meant = {uuid: self.active[uuid]} if uuid in self.active else {}
        if any(until) or not any(uuid):
            for each, goal in self.active.items():
                if not any(until) or _moment(goal.goal_info.stamp) <= until:
                    meant[each] = goal
        cancelled, response = self._owner.cancel(list(meant)), CancelGoal.Response()
        response.goals_canceling = [meant[each].goal_info for each in cancelled]
        if meant and not cancelled:
            response.return_code = response.ERROR_REJECTED
        elif any(uuid) and not meant:
            has_ended = self._owner.result_of(uuid) is not None
            response.return_code = (
                response.ERROR_GOAL_TERMINATED if has_ended else response.ERROR_UNKNOWN_GOAL_ID
            )
        reply(response)


def _moment(stamp: Time) -> tuple[int, int]:
    return stamp.sec, stamp.nanosec
