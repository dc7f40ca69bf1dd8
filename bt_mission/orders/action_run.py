"""One action under way: its mission's tree, which a leaf of the order's tree ticks and stores."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from typing import Any

from bt_mission.config.jobs import JobSettings
from bt_mission.engine.errors import InputError, TickError
from bt_mission.engine.robot import Load, RobotState
from bt_mission.engine.state import EntryState, NodeState, Snapshot, Stored, restore, take_snapshot
from bt_mission.engine.status import FAILURE, RUNNING, Mark, Status
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.tree import Tree
from bt_mission.jobs.interfaces import Catalog, MissionFiles
from bt_mission.protocol.orders import FAILED, FINISHED, OrderAction
from bt_mission.protocol.values import plain_json


class ActionRun:
    """A mission that runs as it would as a job, with a blackboard of its own.

    It shares the robot's loads with the order's tree, and the keys that topics and jobs share.
    """

    def __init__(
        self, order_tree: Tree, catalog: Catalog, action: OrderAction, files: MissionFiles
    ) -> None:
        """Raises InputError."""
        self.action, self.files = action, files
        # The status and result with which it ends, once its clean-ups are over.
        self.ending: tuple[str, str] | None = None
        # Whether a node has moved on since it was last `stored`.
        self.has_news = True
        self._outer, self._outputs = order_tree, catalog.outputs_of(files)
        connections, inputs = order_tree.resources["connections"], action.inputs
        self._bridged: Collection[str] = connections.config.bridged_keys
        kept = order_tree.settings(JobSettings).keep
        self.tree, values = catalog.create(files, inputs, {})
        self.tree.blackboard.update(values)
        shared = {*self._bridged, *connections.config.consumed_keys, *kept}
        self._keys = [_SharedKey(key, order_tree, self.tree, key in inputs) for key in shared]
        self.tree.robot.take_over(order_tree.robot.loads)
        self._loads = self._held()
        self.tree.observers.append(self._note_news)
        try:
            self.tree.bt_set_up(order_tree.host, **order_tree.resources)
        except TickError as error:
            self.close()
            raise InputError(str(error)) from None

    @classmethod
    def restored(
        cls, order_tree: Tree, catalog: Catalog, stored: Any, files: MissionFiles
    ) -> ActionRun:
        """The inverse of `stored`. Raises InputError."""
        action = OrderAction(stored["id"], stored["type"], inputs=stored["inputs"])
        run = cls(order_tree, catalog, action, files)
        try:
            restore(run.tree, _snapshot_of(stored["state"]), keep_other_entries=True)
            run.tree.suspend()
        except InputError:
            run.close()
            raise
        run.ending = tuple(stored["ending"]) if stored["ending"] else None
        run._loads = run._held()
        return run

    def stored(self) -> dict[str, Any]:
        """Its state, for JSON in which each enum is its value."""
        self.has_news = False
        snapshot = take_snapshot(self.tree)
        own = (each for each in snapshot.entries if each.board or each.key not in self._bridged)
        state = snapshot._replace(entries=tuple(own))
        names = {"id": self.action.id, "type": self.action.type, "inputs": self.action.inputs}
        return {**names, "ending": self.ending, "state": state}

    @property
    def is_over(self) -> bool:
        return self.ending is not None and not self.tree.cleanups

    @property
    def doing(self) -> str:
        """Its type and its running leaves, for viewers."""
        leaves = (node for node in self.tree.running if not node.children)
        said = (": ".join(filter(None, [n.bt_label, str(n.feedback_message)])) for n in leaves)
        return f"{self.action.type} ({', '.join(said)})"

    def tick(self) -> None:
        """Tick the tree, or what is left of its clean-ups."""
        self._share_keys()
        try:
            if self.ending is not None:
                self.tree.clean_up()
            elif (status := self.tree.tick()) is FAILURE:
                self.stop(FAILED, str(self.tree.failure))
            elif status is not RUNNING:
                self.stop(FINISHED, self._result())
        except TickError as error:
            self.stop(FAILED, str(error))
        self._refuse_unasked_motion()
        self._share_keys()
        self._share_robot()

    def stop(self, status: str, result: str = "") -> None:
        """Halt the tree, unless it has its ending already. Its clean-ups are then due."""
        if self.ending is None:
            self.ending, self.has_news = (status, result), True
            self._attempt(self.tree.halt)

    def suspend(self) -> None:
        self._attempt(self.tree.suspend)

    def outcome(self) -> tuple[str, str]:
        """Its status and result. An action whose clean-up did not succeed has failed."""
        assert self.ending is not None
        status, result = self.ending
        problems = [each for each in self.tree.bt_failed_cleanups() if each not in result]
        if not problems:
            return status, result
        return FAILED, "; ".join([result, *problems] if status == FAILED else problems)

    def taken_loads(self) -> list[Load]:
        """What the robot holds because of this action."""
        return [load for load in self.tree.robot.loads if not load.is_handed_over]

    def close(self) -> None:
        with suppress(TickError):
            self.tree.shutdown()

    def _refuse_unasked_motion(self) -> None:
        """The master control has asked for the mission's own drives, and for no other.

        A goal goes out only after the tick, so one that is halted here is never sent.
        """
        for node in list(self.tree.running):
            step = self.tree.steps.by_leaf.get(node)
            if step is None or not node.bt_has_turn():
                continue
            is_aside = step.is_in_guard or self.ending is not None
            if step.goal is not None:
                why = f"would drive back to '{step.goal.name}'"
            elif step.moves and is_aside:
                why = "would move the robot"
            else:
                continue
            why += ", which the master control has not asked for"
            if self.tree.in_cleanup(node):
                return self._attempt(partial(self.tree.abandon_cleanups, why))
            return self.stop(FAILED, f"{node.bt_label} {why}")

    def _attempt(self, step: Callable[[], None]) -> None:
        try:
            step()
        except TickError as error:
            self.ending, self.has_news = (FAILED, str(error)), True

    def _result(self) -> str:
        values = self.tree.blackboard
        outputs = {key: plain_json(values[key]) for key in self._outputs if key in values}
        return json.dumps(outputs, ensure_ascii=False) if outputs else ""

    def _note_news(self, _: object) -> None:
        self.has_news = True

    def _held(self) -> dict[str, Load]:
        return {load.holder: load.handed_over() for load in self.tree.robot.loads}

    def _share_keys(self) -> None:
        for key in self._keys:
            key.share()

    def _share_robot(self) -> None:
        robot, before, self._loads = self._outer.robot, self._loads, self._held()
        for holder in before.keys() - self._loads.keys():
            robot.let_go(holder)
        robot.taken.update(self._loads.items() - before.items())
        if self.tree.robot.last_motion is not None:
            # Or else a step that the user has added to the order's tree would want to go back.
            robot.leave()
            for branch in self._outer.steps.branches:
                branch.move_to(None)


class _SharedKey:
    """One key of two blackboards. A write to either reaches the other."""

    def __init__(self, key: str, outer: Tree, inner: Tree, is_input: bool) -> None:
        self._outer, self._inner = outer.blackboard.entry(key), inner.blackboard.entry(key)
        if not is_input and self._outer.value is not EMPTY:
            _copy(self._outer, self._inner)
        self._writes = self._outer.writes, self._inner.writes

    def share(self) -> None:
        if self._outer.writes != self._writes[0]:
            _copy(self._outer, self._inner)
        elif self._inner.writes != self._writes[1]:
            _copy(self._inner, self._outer)
        self._writes = self._outer.writes, self._inner.writes


def _copy(source: Entry, target: Entry) -> None:
    target.write(source.value)
    target.stamp = source.stamp


def _snapshot_of(stored: Any) -> Snapshot:
    time, nodes, entries, cleanups, held_result, chance, robot = stored
    return Snapshot(
        time,
        tuple(_node_state(NodeState(*each)) for each in nodes),
        tuple(_entry_state(EntryState(*each)) for each in entries),
        tuple((node, left) for node, left in cleanups),
        held_result and Status(held_result),
        (chance[0], chance[1]),
        RobotState.of(robot),
    )


def _node_state(plain: NodeState) -> NodeState:
    return plain._replace(
        state=Status(plain.state),
        outcome=Status(plain.outcome),
        mark=Mark(plain.mark),
        progress=tuple((name, Stored(*value)) for name, value in plain.progress),
    )


def _entry_state(plain: EntryState) -> EntryState:
    return plain._replace(value=Stored(*plain.value), fallback=Stored(*plain.fallback))
