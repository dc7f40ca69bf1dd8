"""Which attributes of a tree are its state, and which differences between states do not count."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from typing import Any

from bt_mission.analysis.facts import Facts
from bt_mission.analysis.harness import is_users
from bt_mission.analysis.verify.cells import Attribute, Cells
from bt_mission.analysis.verify.readers import Readers, kind_of_value
from bt_mission.engine.node import Node, Role
from bt_mission.engine.robot import RobotState
from bt_mission.engine.status import CURRENT, FAILURE, IDLE, RUNNING, Mark, Status
from bt_mission.engine.step import Step
from bt_mission.engine.store import Entry
from bt_mission.engine.tree import Tree
from bt_mission.nodes import (
    AlwaysFailure,
    AlwaysSuccess,
    Fallback,
    ForceFailure,
    ForceSuccess,
    Inverter,
    Script,
    ScriptCondition,
    Sequence,
    SetExpiring,
    SubTree,
)
from bt_mission.nodes.attachments import has_scripts
from bt_mission.nodes.entries import EntryWatcher

# These end at once if their children do, and then leave those as new.
_INSTANT = {Sequence, Fallback, Inverter, ForceSuccess, ForceFailure, SubTree}
_INSTANT |= {AlwaysSuccess, AlwaysFailure, Script, ScriptCondition}
# It is only ever shown.
_NOT_STATE = ("bt_cleanup_problem",)
# What a snapshot holds of the robot. Its other attributes are only shown.
_OF_ROBOT = (*RobotState._fields, "taken")
# A node's shortcut for a repeated result relies on its last one, which may be another run's.
_NO_SHORTCUT = {"bt_steady": property(lambda node: node, lambda node, _: None)}


class States:
    """A tree's state, as `cells`. Reasons and results that only viewers see are left out.

    So are the values that none of the `readers` needs. If `scripts_choose`, a script may stop for
    a choice of the search.
    """

    def __init__(self, tree: Tree, facts: Facts, readers: Readers, scripts_choose: bool) -> None:
        self.cells = Cells(tree.blackboard.store.codec)
        # Each result that each node has given in some run.
        self.outcomes: set[tuple[Node, Status]] = set()
        # It grows with each key that is made while the tree runs.
        self.new_keys = 0
        self._tree, self._store, self._readers = tree, tree.blackboard.store, readers
        self._condensing = [n for n in tree.nodes if type(n).bt_condense is not Node.bt_condense]
        self._counts_writes = any(
            isinstance(node, (EntryWatcher, SetExpiring)) or is_users(node) for node in tree.nodes
        )
        # The nodes that have failed with a step that missed its place. Only their FAILURE counts.
        self._failed: frozenset[Node] = frozenset()
        stateless = set() if scripts_choose else set(_inside_instant_branches(tree, facts))
        self._track_nodes(stateless)
        self._track_tree()
        for board in self._store.boards:
            board.local = _Entries(board.local, self._track_new_entry)
            for entry in board.local.values():
                self._track_entry(entry)

    def _track_nodes(self, stateless: set[Node]) -> None:
        for node in self._tree.nodes:
            node.bt_show = self._showing(node)  # type: ignore[method-assign]
            if node in stateless:
                continue
            names = ["bt_state", *node.bt_progress, *node.bt_deadlines]
            if node in self._tree.steps.by_leaf:
                names += ["bt_mark", "bt_waits"]
            attributes = [
                Attribute(name) for name in dict.fromkeys(names) if name not in _NOT_STATE
            ]
            attributes.append(Attribute("bt_outcome", partial(self._outcome_kept, node)))
            label = f"{node.bt_label} at {node.bt_source}"
            self.cells.track(node, attributes, label, _NO_SHORTCUT)

    def _showing(self, node: Node) -> Any:
        """In the place of `bt_show`. The engine looks back only at a step's outcome and mark."""
        steps, robot, outcomes = self._tree.steps, self._tree.robot, self.outcomes
        has_steps = bool(steps.by_leaf) and steps.outline.has_any(steps.outline.steps, node)
        is_step = node in steps.by_leaf

        def note(outcome: Status, mark: Mark = CURRENT) -> None:
            outcomes.add((node, outcome))
            node.bt_steady = node
            if outcome is FAILURE and has_steps and steps.outline.contains(node, robot.missed_by):
                self._failed |= {node}
            if has_steps:
                node.bt_outcome = outcome
            if is_step:
                node.bt_mark, node.bt_unreached = mark, False

        return note

    def _outcome_kept(self, node: Node, outcome: Status) -> Status:
        if outcome is RUNNING and node in self._tree.steps.by_leaf:
            return RUNNING
        return FAILURE if outcome is FAILURE and node in self._failed else IDLE

    def _track_tree(self) -> None:
        tree, track = self._tree, self.cells.track
        steps = tree.steps.by_leaf

        own = [Attribute("held_result"), Attribute("bt_wants_interruption")]
        track(tree, [Attribute("cleanups", is_data=False), *own])
        tree.running = _RunningSteps(steps)  # type: ignore[assignment]
        if self._counts_writes:
            track(self._store, [Attribute("expiring", is_data=False)])
        if not steps:
            return
        # What a part of a tick does not read, it need not be run again for.
        tree.steps.watches_loads = False  # No load falls in a proof.
        tree.steps.others = _OtherSteps(tree)  # type: ignore[method-assign]
        track(self, [Attribute("_failed", is_data=False)])
        simplify = {"last_motion": cache(tree.steps.motion_like)}
        names = (name for name in vars(tree.robot) if name in _OF_ROBOT)
        track(tree.robot, [Attribute(name, simplify.get(name), is_data=False) for name in names])
        parts: list[Any] = [*steps.values(), *tree.steps.branches]
        for part in parts:
            track(part, [Attribute(name, is_data=False) for name in part.PROGRESS])

    def _track_entry(self, entry: Entry) -> None:
        entry.pinned = True
        if self._readers.is_left_out(entry):
            value, declared = entry.value, entry.declared
            attributes = [
                Attribute("value", lambda _: value),
                Attribute("declared", lambda _: declared),
            ]
        else:
            simplify = None if self._readers.needs_value(entry) else kind_of_value
            attributes = [Attribute("value", simplify), Attribute("declared")]
        attributes.append(Attribute("type", is_data=False))
        if self._counts_writes:
            attributes.append(Attribute("writes"))
        self.cells.track(entry, attributes, f"the key '{entry.key}'")

    def _track_new_entry(self, entry: Entry) -> None:
        self.new_keys += 1
        self._track_entry(entry)

    def condense(self) -> None:
        """After a tick, make equal whatever differs only in what has happened before."""
        for node in self._condensing:
            node.bt_condense()
        if self._tree.steps.by_leaf:
            self._tree.steps.condense()
        self.forget_failures()
        if not self._counts_writes:
            return
        store = self._store
        for entry, (time, writes, fallback) in list(store.expiring.items()):
            del store.expiring[entry]
            if writes == entry.writes:
                store.expiring[entry] = time, 0, fallback
        for entry in store.entries():
            entry.writes = 0

    def forget_failures(self) -> None:
        """Keep only the FAILURE of the node that the robot's `missed_by` names."""
        for node in self._failed:
            if node.bt_index != self._tree.robot.missed_by:
                self._failed -= {node}
                node.bt_outcome = self._outcome_kept(node, node.bt_outcome)

    def widest(self) -> list[str]:
        """The fields and keys that have taken the most values."""
        counts: dict[str, int] = {}
        for cell in self.cells.all:
            if cell.label:
                counts[cell.label] = max(counts.get(cell.label, 0), len(cell.values))
        ranked = sorted(counts.items(), key=lambda each: -each[1])[:3]
        # Any node has a few results.
        return [f"{label} ({count:,} values)" for label, count in ranked if count > len(Status)]


def _inside_instant_branches(tree: Tree, facts: Facts) -> Iterator[Node]:
    """The nodes that are as new whenever the search has a choice to make."""
    instant: set[Node] = set()
    for node in reversed(tree.nodes):
        is_plain = type(node) in _INSTANT and not has_scripts(node) and not facts.is_watched(node)
        if is_plain and instant.issuperset(node.children):
            instant.add(node)
            yield from node.children


class _Entries(dict[str, Entry]):
    """A blackboard's entries, which tells of each that is added."""

    def __init__(self, entries: Mapping[str, Entry], on_added: Callable[[Entry], None]) -> None:
        super().__init__(entries)
        self._on_added = on_added

    def __setitem__(self, key: str, entry: Entry) -> None:
        super().__setitem__(key, entry)
        self._on_added(entry)


class _OtherSteps:
    """In the place of `Steps.others`. It does not look at the steps that cannot have the turn."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._all_others = tree, tree.steps.others
        self._candidates = cache(self._steps_beside)

    def __call__(self, step: Step) -> list[Step]:
        if self._tree.cleanups:
            return self._all_others(step)
        running = (each for each in self._candidates(step) if each.node.bt_outcome is RUNNING)
        return [each for each in running if each.node.bt_has_turn()]

    def _steps_beside(self, step: Step) -> list[Step]:
        """A handler and the work that it interrupts never run together."""
        steps, apart, child = self._tree.steps, [step.node], step.node
        for parent in step.node.bt_ancestors():
            if Role.HANDLER in map(parent.bt_role, parent.children):
                apart += [other for other in parent.children if other is not child]
            child = parent
        return [
            other
            for leaf, other in steps.by_leaf.items()
            if not any(steps.outline.contains(top, leaf.bt_index) for top in apart)
        ]


class _RunningSteps:
    """In the place of `Tree.running`. Each step's outcome tells whether it is among them.

    As one cell, it would make whatever a step does depend on which others are suspended.
    """

    def __init__(self, steps: Iterable[Node]) -> None:
        self._steps = steps

    def __iter__(self) -> Iterator[Node]:
        return (node for node in self._steps if node.bt_outcome is RUNNING)

    def __setitem__(self, node: Node, _: None) -> None:
        """The node's outcome is RUNNING already."""

    def pop(self, node: Node, _: None) -> None:
        """The node has another outcome already."""
