"""The mission node's side of a master control: its requests, and `mission/order`."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from std_msgs.msg import String

from bt_mission.engine.errors import InputError
from bt_mission.jobs.scheduler import Scheduler
from bt_mission.node.catalog import MissionCatalog
from bt_mission.node.runner import MissionRunner
from bt_mission.orders.desk import OrderDesk
from bt_mission.orders.rules import Rejected
from bt_mission.protocol import requests
from bt_mission.protocol.orders import ORDER_TOPIC, Order, OrderAction, OrderStatus
from bt_mission.protocol.requests import Reply
from bt_mission.protocol.states import MissionState
from bt_mission.protocol.wire import from_plain, to_json, to_plain
from bt_mission.ros.transport.qos import LATCHED, advertise

T = TypeVar("T")


class OrderServer:
    """Gives a master control's requests to the desk, and publishes what is on the disk."""

    def __init__(
        self,
        runner: MissionRunner,
        catalog: MissionCatalog,
        tolerance: float,
        expects_master: bool,
        scheduler: Scheduler,
    ) -> None:
        self._runner, self._scheduler, self._catalog = runner, scheduler, catalog
        self._expects_master = expects_master
        self._desk = OrderDesk(scheduler, catalog, tolerance, self._is_braking, self._publish)
        runner.connections.kept(OrderDesk, lambda: self._desk)
        self._publisher: Any = None
        self._published: OrderStatus | None = None

    def start(self) -> None:
        """Due once the queue is recovered, and before it starts anything."""
        if self._expects_master or self._desk.state.control:
            self.give_control(requests.Control())
        self.update()

    def update(self) -> None:
        """Due about ten times a second, and when a job has ended."""
        if self._desk.state.control and self._scheduler.is_recovered:
            self._desk.step()
            with suppress(InputError):  # The scheduler meets the same, and reports it.
                self._publish()

    def give_control(self, command: requests.Control) -> Reply:
        self._catalog.offer_shipped()
        if command.master is not None or not self._desk.state.control:
            with self._runner.held():
                self._desk.give_control(to_master=command.master is not False)
        return Reply(ok=True)

    def take_order(self, command: requests.Order) -> Reply:
        order = _whole(Order, command.order)
        if not order.nodes:
            raise InputError("the order has no node")
        if len(command.pose) not in (0, 3):
            raise InputError("the request's 'pose' must be [x, y, yaw]")
        pose = (command.pose[0], command.pose[1], command.pose[2]) if command.pose else None
        try:
            with self._runner.held():
                self._desk.take_order(order, pose)
        except Rejected as refusal:
            return Reply(ok=True, rejection=refusal.rejection)
        self._runner.tick_soon()
        return Reply(ok=True)

    def take_instant(self, command: requests.Instant) -> Reply:
        with self._runner.held():
            self._desk.take_instant(_whole(OrderAction, command.action))
        self._runner.tick_soon()
        return Reply(ok=True)

    def describe_actions(self) -> Reply:
        missions = self._catalog.described(with_shipped=True)
        return Reply(ok=True, missions=missions, traits=self._catalog.traits())

    def _is_braking(self) -> bool:
        trackers = self._runner.connections.trackers
        return any(each.moves and each.abandoned_goals() and not each.lost for each in trackers)

    def _awaited(self) -> str:
        mission, queue = self._runner.active, self._scheduler.queue
        if mission is None:
            return self._scheduler.problem or queue.unloadable.problem
        if mission.state is MissionState.WAITING:
            return mission.message
        return next((f"it asks: {asked.question}" for asked in mission.tree.bt_questions()), "")

    def _publish(self) -> None:
        if not self._desk.is_stored:
            return
        queue, mission = self._scheduler.queue, self._runner.active
        loads = mission.tree.robot.loads if mission else queue.robot.loads
        status = OrderStatus(
            self._desk.state,
            is_automatic=not self._desk.why_not_automatic(),
            held=queue.held,
            hold_kind=queue.hold_kind or "",
            loads=tuple(load.holder for load in loads if load.is_certain),
            awaited=self._awaited(),
            library=self._catalog.revision,
        )
        if status == self._published:
            return
        if self._publisher is None:
            self._publisher = advertise(self._runner.connections.node, String, ORDER_TOPIC, LATCHED)
        self._published = status
        self._runner.disk.then(partial(self._send, status))

    def _send(self, status: OrderStatus, problem: str) -> None:
        if problem:
            self._published = None
        else:
            self._publisher.publish(String(data=to_json(status)))


def _whole(kind: type[T], content: dict[str, Any]) -> T:
    """Messages are read leniently, but a node that was left out here would be skipped."""
    message = from_plain(kind, content)
    if message is None or to_plain(message) != content:
        raise InputError("the request is not as `bt-mission vda5050` of this release writes it")
    return message
