"""The leaves that run an order's actions, and that end those which are cut short."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from dataclasses import replace
from operator import attrgetter
from typing import Any, NoReturn

from bt_mission.engine.errors import Failed, InputError
from bt_mission.engine.leaves import Action
from bt_mission.engine.listeners import Asker, Listener, Question
from bt_mission.engine.node import Node
from bt_mission.engine.status import Status
from bt_mission.orders import rules
from bt_mission.orders.action_run import ActionRun
from bt_mission.orders.desk import OrderDesk
from bt_mission.protocol.orders import (
    FAILED,
    FINISHED,
    NONE,
    RUNNING,
    OrderAction,
    OrderState,
    Waypoint,
)
from bt_mission.ros.leaves.calls import connections_of

_INIT_POSITION = "initPosition"
# So that a timer which is running is stored about as often as a job's own.
_STORE_SECONDS = 1.0
# The actions that the standard calls idempotent. It denies that of `pick` and `drop`.
_SAFE_TO_REPEAT = (
    *("startCharging", "stopCharging", _INIT_POSITION, "enableMap", "downloadMap", "deleteMap"),
    *("logReport", "detectObject", "finePositioning", "waitForTrigger"),
)
_INTERRUPTED = "the robot restarted while it ran. It may have been done in part or in full"
_NO_ORDER = "this leaf runs only in the job of a master control's order"


def desk_of(leaf: Node) -> OrderDesk:
    """The desk of the leaf's mission node. Raises Failed."""

    def missing() -> NoReturn:
        raise Failed(_NO_ORDER)

    desk: OrderDesk = connections_of(leaf).kept(OrderDesk, missing)
    return desk


def own_desk(leaf: Node) -> OrderDesk:
    """As `desk_of`, for a leaf that may run only in the job of the order in hand."""
    desk = desk_of(leaf)
    if not desk.has_robot:
        raise Failed(_NO_ORDER)
    return desk


class ActionsLeaf(Action, Asker, Listener):
    """A leaf that ticks actions. Their questions and events are its own."""

    bt_needs_ros = bt_yields_to_trees = True
    bt_is_step = False

    def runs(self) -> list[ActionRun]:
        raise NotImplementedError

    def on_halted(self) -> None:
        for run in self.runs():
            run.suspend()

    def bt_question(self) -> Question | None:
        return next((asked._replace(node=self.bt_index) for _, asked in self._questions()), None)

    def bt_take_answer(self, choice: str) -> None:
        run, question = next(self._questions())
        run.tree.bt_answer(choice, question.node)

    def bt_events(self) -> Collection[str]:
        listeners = (each for run in self.runs() for each in run.tree.listeners)
        return {name for each in listeners for name in each.bt_events()}

    def bt_refusal(self, event: str) -> str:
        return "no running action waits for it"

    def bt_offer(self, event: str, payload: Any) -> bool:
        return self.bt_is_active() and any(run.tree.fire(event, payload) for run in self.runs())

    def _questions(self) -> Iterator[tuple[ActionRun, Question]]:
        return ((run, asked) for run in self.runs() for asked in run.tree.bt_questions())


class RunOrderActions(ActionsLeaf):
    """Run the actions of a master control's order, each as its blocking type allows.

    SUCCESS once no node and no action is left. An action that fails is reported, and the order
    goes on. FAILURE if the robot loses a load that an action has taken.
    """

    bt_answers = (Status.SUCCESS, Status.FAILURE, Status.RUNNING)
    bt_progress = ("states", "files")

    # As JSON: the state of each action that is under way, and its mission's files.
    states = files = "[]"

    def __init__(self, *arguments: Any, **attributes: Any) -> None:
        super().__init__(*arguments, **attributes)
        self._runs: list[ActionRun] = []
        # Why each of these actions could not be restored, by its id.
        self._lost: dict[str, str] = {}
        self._stored: list[ActionRun] = []
        self._stored_at = 0.0

    def runs(self) -> list[ActionRun]:
        return self._runs

    def shutdown(self) -> None:
        for run in self._runs:
            run.close()

    def bt_restored(self) -> None:
        super().bt_restored()
        # At once, so that the job waits for the topics that these actions had heard.
        if "connections" in self.tree.resources:
            self._runs, catalog = [], desk_of(self).catalog
            for state, files in zip(json.loads(self.states), json.loads(self.files), strict=True):
                try:
                    self._runs.append(ActionRun.restored(self.tree, catalog, state, files))
                except InputError as error:
                    self._lost[state["id"]] = f"it cannot go on after a restart: {error}"
            # The leaf that was running would start again, though its work may be done.
            for run in self._runs:
                if run.action.type not in _SAFE_TO_REPEAT:
                    run.stop(FAILED, _INTERRUPTED)

    def bt_take_answer(self, choice: str) -> None:
        super().bt_take_answer(choice)
        self._store()

    def bt_offer(self, event: str, payload: Any) -> bool:
        if is_taken := super().bt_offer(event, payload):
            self._store()
        return is_taken

    def on_start(self) -> Status:
        desk = own_desk(self)
        while self._lost:
            action_id, why = self._lost.popitem()
            desk.note(rules.set_status, action_id, FAILED, why)
        # After a crash, the queue may know of a start or a report that the journal lacks.
        running = {a.id: a for a in rules.open_actions(desk.state) if a.status == RUNNING}
        for run in list(self._runs):
            if run.action.id in running:
                run.action = running.pop(run.action.id)
            else:
                self._drop(run)
        for action in running.values():
            if action.type in _SAFE_TO_REPEAT:
                self._start(desk, action)
            else:
                desk.note(rules.set_status, action.id, FAILED, _INTERRUPTED)
        return self.on_running()

    def on_running(self) -> Status:
        desk = own_desk(self)
        for action in rules.startable(desk.state):
            if not desk.is_stored or (action.blocking != NONE and self._is_moving(desk)):
                break
            self._start(desk, action)
        # An action whose start is not stored would be started again after a crash.
        if not desk.is_stored:
            return Status.RUNNING
        for run in self._runs:
            if rules.has_left_edge(desk.state, run.action):
                run.stop(FINISHED)
        self.tick_runs(self)
        if not any(map(_handles_loads, self._runs)):
            self._require_loads(desk)
        return Status.RUNNING if rules.has_work(desk.state) else Status.SUCCESS

    def tick_runs(self, leaf: Node) -> None:
        """Tick each action once, for this running leaf, and report those that are over."""
        for run in list(self._runs):
            # Its end is in the journal by now, with the loads that it leaves.
            if run.is_over and not run.has_news:
                self._report(run)
                self._drop(run)
            else:
                run.tick()
        if any(run.is_over for run in self._runs):
            self.tree.wake()
        leaf.feedback_message = "; ".join(run.doing for run in self._runs)
        has_news = self._runs != self._stored or any(run.has_news for run in self._runs)
        if has_news:
            # The journal then syncs, as it does before any leaf's goal or call.
            self.tree.report(leaf)
        if has_news or (self._runs and self.tree.now() - self._stored_at >= _STORE_SECONDS):
            self._store()

    def _is_moving(self, desk: OrderDesk) -> bool:
        drives = (step for step in self.tree.steps.by_leaf.values() if step.moves)
        return desk.is_braking() or any(step.node.bt_is_active() for step in drives)

    def _start(self, desk: OrderDesk, action: OrderAction) -> None:
        try:
            files = desk.catalog.accept(action.type, action.inputs)
            self._runs.append(ActionRun(self.tree, desk.catalog, action, files))
        except InputError as error:
            desk.note(rules.set_status, action.id, FAILED, str(error))
            self.tree.wake()
        else:
            desk.note(rules.set_status, action.id, RUNNING)

    def _report(self, run: ActionRun) -> None:
        desk = desk_of(self)
        desk.witnesses.update({load.holder: run.tree for load in run.taken_loads()})
        # A job that was cancelled during a pause cleans up late, when the ids may be another's.
        if desk.has_robot:
            desk.note(_with_outcome, run)

    def _drop(self, run: ActionRun) -> None:
        self._runs.remove(run)
        run.close()
        self.tree.wake()

    def _require_loads(self, desk: OrderDesk) -> None:
        for holder, witness in list(desk.witnesses.items()):
            if holder in self.tree.robot.taken:
                witness.steps.check_loads()
                if any(load.holder == holder for load in witness.robot.loads):
                    continue
            del desk.witnesses[holder]
            if (load := self.tree.robot.taken.pop(holder, None)) is not None:
                raise Failed(f"the robot has lost {load}")

    def _store(self) -> None:
        self.states = json.dumps([run.stored() for run in self._runs], default=attrgetter("value"))
        if self._runs != self._stored:
            self.files = json.dumps([run.files for run in self._runs])
        self._stored, self._stored_at = list(self._runs), self.tree.now()


class StopOrderActions(ActionsLeaf):
    """Halt the order's actions that still run, see their clean-ups through, and fail them."""

    bt_answers = (Status.SUCCESS, Status.RUNNING)

    def runs(self) -> list[ActionRun]:
        return [run for leaf in self._owners() for run in leaf.runs()]

    def on_start(self) -> Status:
        desk = desk_of(self)
        has_failed = self not in self.tree.cleanups
        why = "the order has failed" if has_failed and desk.has_robot else rules.CANCELLED
        for run in self.runs():
            run.stop(FAILED, why)
        return self.on_running()

    def on_running(self) -> Status:
        for leaf in self._owners():
            leaf.tick_runs(self)
        return Status.RUNNING if self.runs() else Status.SUCCESS

    def _owners(self) -> list[RunOrderActions]:
        return [node for node in self.tree.nodes if isinstance(node, RunOrderActions)]


def _handles_loads(run: ActionRun) -> bool:
    return any(leaf.bt_takes or leaf.bt_releases for leaf in run.tree.steps.by_leaf)


def _with_outcome(state: OrderState, run: ActionRun) -> OrderState:
    """The order with the action's end, and with what the standard links to that."""
    status, result = run.outcome()
    state = rules.set_status(state, run.action.id, status, result)
    given = run.action.inputs
    if run.taken_loads():
        load_id, load_type = str(given.get("loadId", "")), str(given.get("loadType", ""))
        state = replace(state, load_id=load_id, load_type=load_type)
    if run.action.type == _INIT_POSITION and status == FINISHED:
        values = run.tree.blackboard
        node = Waypoint(str(given.get("lastNodeId", "")), 0)
        if all(isinstance(values.get(key), float) for key in "xy"):
            node = replace(node, x=values["x"], y=values["y"])
        state = rules.relocate(state, node, str(given.get("mapId", "")))
    return state
