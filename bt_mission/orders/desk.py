"""Keeps a robot's order in the queue's file, and a job at work on it."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from bt_mission.engine.errors import InputError
from bt_mission.engine.tree import Tree
from bt_mission.jobs.interfaces import Catalog
from bt_mission.jobs.record import JobRecord, Phase
from bt_mission.jobs.scheduler import Scheduler
from bt_mission.jobs.store import QueueError
from bt_mission.orders import rules
from bt_mission.orders.route import Pose
from bt_mission.orders.rules import Rejected
from bt_mission.protocol.orders import (
    BUILT_IN_ACTIONS,
    CANCEL_ORDER,
    FAILED,
    FINISHED,
    HARD,
    LOCAL,
    MASTER,
    ORDER_ERROR,
    ORDER_MISSION,
    RUNNING,
    START_PAUSE,
    STOP_PAUSE,
    WAITING,
    ActionTraits,
    Order,
    OrderAction,
    OrderState,
)
from bt_mission.protocol.requests import Submit
from bt_mission.protocol.wire import from_plain, to_plain

_BY_THE_MASTER = "by the master control"
_NOT_IN_A_JOBS_ID = re.compile(r"[^\w.:+=-]", re.ASCII)


class ActionCatalog(Catalog, Protocol):
    """The missions, as actions."""

    def traits(self) -> ActionTraits:
        """Which of them move the robot, and which handle a load."""


class OrderDesk:
    """The only writer of a robot's order. What it is asked raises InputError if the disk fails.

    `on_change` is called after each change has been committed, though perhaps not yet synced.
    """

    def __init__(
        self,
        scheduler: Scheduler,
        catalog: ActionCatalog,
        tolerance: float,
        is_braking: Callable[[], bool],
        on_change: Callable[[], None],
    ) -> None:
        """`is_braking` says whether a halted drive has yet to end."""
        self.catalog, self.is_braking = catalog, is_braking
        self._scheduler, self._queue = scheduler, scheduler.queue
        self._tolerance, self._on_change = tolerance, on_change
        stored = self._queue.store.remembered("order", {})
        self.state = from_plain(OrderState, stored) or OrderState()
        # False while the file lacks something that the robot has done. It then does no more.
        self.is_stored = True
        # The trees of the actions that took a load, which can tell whether it is still there.
        self.witnesses: dict[str, Tree] = {}

    @property
    def has_robot(self) -> bool:
        """Whether the job that has the robot is this order's, rather than an earlier one's."""
        job = self._scheduler.job
        return job is not None and job.id == self.state.job

    def why_not_automatic(self) -> str:
        """Why the robot takes no orders; empty if it does."""
        if self.state.control != MASTER:
            return "the robot is under local control"
        if self._scheduler.is_idling:
            return "the robot first ends its idle mission"
        local = [job for job in self._queue.store.opened() if job.mission != ORDER_MISSION]
        return f"the robot first finishes its local job '{local[0].id}'" if local else ""

    # What a master control or an operator asks. A `step` of the scheduler is due after each.

    def give_control(self, to_master: bool) -> None:
        """Let only orders move the robot, or give it back to local jobs, which ends the order."""
        state = self.state if to_master else rules.cancel(self.state, None)
        self._store(replace(state, control=MASTER if to_master else LOCAL))
        self.step()

    def take_order(self, order: Order, pose: Pose | None) -> None:
        """Take an order or an update. Raises Rejected."""
        if rules.is_repeat(self.state, order.id, order.update_id):
            return
        if why := self.why_not_automatic():
            raise Rejected(ORDER_ERROR, why)
        self.step()
        order = replace(order, actions=tuple(map(self._checked, order.actions)))
        state = rules.accept(self.state, order, pose, self._tolerance)
        self._store(replace(state, has_grown=True))

    def take_instant(self, action: OrderAction) -> None:
        """Carry out an instant action, or list it as failed. One that is listed is a repeat."""
        if any(action.id == listed.id for listed in self.state.actions):
            return
        self.step()
        if action.type == CANCEL_ORDER:
            self._store(rules.cancel(self.state, action))
        elif action.type == START_PAUSE:
            self._scheduler.pause(_BY_THE_MASTER)
            self._store(rules.add_instant(self.state, action, RUNNING))
        elif action.type == STOP_PAUSE:
            self._stop_pause(action)
        elif action.type in BUILT_IN_ACTIONS:
            self._store(rules.add_instant(self.state, action, FINISHED))
        else:
            self._add_instant_mission(action)
        self.step()

    def _stop_pause(self, action: OrderAction) -> None:
        if self._queue.held == f"paused {_BY_THE_MASTER}":
            self._scheduler.resume(one_step=False)
        state = rules.finish_all(self.state, START_PAUSE)
        if held := self._queue.held:
            why = f"only a person at the robot can end this hold: {held}"
            self._store(rules.add_instant(state, action, FAILED, why))
        else:
            self._store(rules.add_instant(state, action, FINISHED))

    def _add_instant_mission(self, action: OrderAction) -> None:
        try:
            if why := self.why_not_automatic():
                raise Rejected(ORDER_ERROR, why)
            state = rules.add_instant(self.state, self._checked(action), WAITING)
        except Rejected as refusal:
            state = rules.add_instant(self.state, action, FAILED, str(refusal))
        self._store(replace(state, has_grown=True))

    def _checked(self, action: OrderAction) -> OrderAction:
        """The action as it will run. Raises Rejected."""

        def refusal(why: str) -> Rejected:
            return Rejected(ORDER_ERROR, f"the action '{action.type}': {why}", action.id)

        if action.type in BUILT_IN_ACTIONS:
            raise refusal("it can only be an instant action")
        if action.type == ORDER_MISSION:
            raise refusal("that mission carries out orders, and is no action")
        try:
            self.catalog.accept(action.type, action.inputs)
        except InputError as error:
            raise refusal(str(error)) from None
        if action.type not in self.catalog.traits().moving:
            return action
        if action.is_of_edge:
            raise refusal("it moves the robot, so it cannot be an edge's")
        # Neither the drive nor another mission can share the base with it.
        return replace(action, blocking=HARD)

    # What the order's job tells

    def note(self, change: Callable[..., OrderState], *arguments: Any) -> None:
        """Apply one of the `rules` for what the robot has done. It never raises."""
        self.state, self.is_stored = change(self.state, *arguments), False
        with suppress(QueueError):  # `step` tries again.
            self._store(self.state)

    def step(self) -> None:
        """Square the order with its job, and store what is not stored. It never raises."""
        try:
            if not self.is_stored:
                self._store(self.state)
            self._follow_job()
            if not self.is_braking():
                self._store_if_new(rules.finish_all(self.state, START_PAUSE))
        except QueueError:
            pass  # The scheduler meets the same, and reports it.

    def _follow_job(self) -> None:
        state = self.state
        job = self._queue.store.find(state.job) if state.job else None
        if job is not None and job.ended is None:
            if rules.is_cancelling(state) and not job.phase.is_cancelled:
                self._scheduler.cancel_all([job.id], rules.CANCELLED)
        elif rules.is_cancelling(state):
            if not self.is_braking():
                self._store_or_fail(replace(rules.finish_cancel(state), job=""))
        elif state.job:
            self._store_or_fail(replace(_after(state, job), job=""))

    def _store_if_new(self, state: OrderState) -> None:
        if state is not self.state:
            self._store(state)

    def _store_or_fail(self, state: OrderState) -> None:
        """For work that was accepted already, and may now find that it can get no job."""
        try:
            self._store(state)
        except QueueError:
            raise
        except InputError as error:
            self._store(rules.fail(state, str(error)))

    def _store(self, state: OrderState) -> None:
        """One transaction holds the order, its new job if it needs one, and who has the robot."""
        with self._queue.store.transaction():
            if not state.job and rules.has_work(state) and not rules.is_cancelling(state):
                state = replace(state, job=self._submit(state).id, has_grown=False)
            self._queue.reserve(state.job if state.control == MASTER else None)
            self._queue.store.remember("order", to_plain(state))
        self.state, self.is_stored = state, True
        self._on_change()

    def _submit(self, state: OrderState) -> JobRecord:
        name = f"order-{state.order_id}" if rules.has_order(state) else "instant-action"
        number = self._queue.store.last_number() + 1
        job_id = f"{_NOT_IN_A_JOBS_ID.sub('_', name)[:80]}+{number}"
        accept = partial(self.catalog.accept, ORDER_MISSION, {})
        return self._queue.submit(Submit(ORDER_MISSION, id=job_id), "", accept)


def _after(state: OrderState, job: JobRecord | None) -> OrderState:
    """The order once its job has ended, other than by `cancelOrder`."""
    if job is None:
        return rules.fail(state, "its job is missing from the queue")
    if job.phase is Phase.FAILED:
        return rules.fail(state, job.reason)
    if job.phase is not Phase.SUCCEEDED:
        return rules.fail(state, f"its job was {job.reason} at the robot")
    # An update may have come just as the job ended.
    if state.has_grown:
        return state
    return rules.fail(state, f"the mission {ORDER_MISSION} has ended before the order")
