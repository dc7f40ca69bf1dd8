"""Holds each step of a tree to its place, and keeps the robot's place and loads up to date.

Only a tree with a leaf that moves the robot or handles a load has any of this.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from bt_mission.engine.composites import SEQUENCE
from bt_mission.engine.errors import TreeError
from bt_mission.engine.node import Node, Role
from bt_mission.engine.places import Branch, Outline
from bt_mission.engine.robot import (
    BRAKING,
    DRIVING_BACK,
    ERRAND,
    MOTIONS,
    STAYS,
    Place,
    Pose,
    RobotState,
    loads_text,
    pose_text,
)
from bt_mission.engine.status import FAILURE, RUNNING
from bt_mission.engine.step import Step

if TYPE_CHECKING:
    from bt_mission.engine.tree import Tree


class Steps:
    """A tree's steps and branches."""

    def __init__(self, tree: Tree, is_only_read: bool) -> None:
        self._tree = tree
        self.by_leaf: dict[Node, Step] = {}
        self.branches: list[Branch] = []
        self._returning: list[Node] = []
        # For each holder, a leaf that can tell whether its load is still there.
        self._witnesses: dict[str, Node] = {}
        # Whether each step looks if a load has been lost.
        self.watches_loads = True
        self.holders_that_take = {node.bt_takes for node in tree.nodes}
        motions = {leaf.bt_index: motion for leaf, motion in _motions(tree.nodes)}
        self.has_motion = bool(motions)
        if is_only_read:
            return
        if motions or any(node.bt_takes or node.bt_releases for node in tree.nodes):
            self.outline = Outline(tree.nodes, motions)
            self._attach()

    def _attach(self) -> None:
        outline = self.outline
        # The sequences that could start over with a load, and handle it before they take one.
        restarts = {
            top
            for leaf in outline.handling_loads
            for top in outline.nodes[leaf].bt_ancestors()
            if top.bt_shape is SEQUENCE and outline.has_any(outline.taking, top, leaf)
        }
        leading = {node for node in outline.nodes if any(self._opened_by(node))}
        steps = set(outline.steps)
        checks = [node.bt_index for node in outline.nodes if node.bt_checks_place]
        pending: list[tuple[Node, Branch | None, Role | None]] = [(self._tree.root, None, None)]
        while pending:
            node, branch, role = pending.pop()
            # The step first, so that its branch has begun before it looks for its place.
            step = Step(node, self, node in leading) if node.bt_index in steps else None
            roles = [node.bt_role(child) for child in node.children]
            if branch is None or role or any(roles) or node in restarts:
                branch = Branch(node, branch, role, outline)
                self.branches.append(branch)
            if step is not None:
                step.join(branch)
                self.by_leaf[node] = step
                # The leaf that takes a load knows it better than one that only releases it.
                if node.bt_takes or node.bt_releases not in self.holders_that_take:
                    self._witnesses.setdefault(node.bt_takes or node.bt_releases, node)
            is_check = node.bt_checks_place and branch.role is not Role.GUARD
            if is_check or outline.may_skip_drive(node):
                branch.watch(node)
            if node.bt_returns:
                self._returning.append(node)
            for child, role in reversed(list(zip(node.children, roles, strict=True))):
                has_check = role in (None, Role.STAGE) and outline.has_any(checks, child)
                if role is Role.GUARDED or has_check or outline.has_any(outline.steps, child):
                    pending.append((child, branch, role))

    def _opened_by(self, leaf: Node) -> Iterator[Node]:
        """The sequences that begin with this release, before any motion, and then take a load."""
        if not leaf.bt_releases:
            return
        outline = self.outline
        for top in leaf.bt_ancestors():
            if outline.moves_before(leaf, top):
                return
            if top.bt_shape is SEQUENCE and outline.has_any(outline.taking, top, leaf.bt_index):
                yield top

    def state(self) -> RobotState:
        """The robot's part of the tree's snapshot."""
        robot = self._tree.robot
        waiting = (step for step in self._running() if step.node.bt_waits)
        return RobotState(
            robot.place,
            robot.stopped_at,
            tuple(load for _, load in sorted(robot.taken.items())),
            robot.last_motion,
            robot.missed_by,
            tuple(filter(None, (branch.state() for branch in self.branches))),
            tuple(sorted((step.node.bt_index, step.had_started) for step in waiting)),
        )

    def restore(self, state: RobotState) -> None:
        """The inverse of `state`, but that a drive back starts again."""
        robot = self._tree.robot
        robot.place, robot.stopped_at = state.place, state.stopped_at
        robot.last_motion, robot.missed_by = state.last_motion, state.missed_by
        robot.taken = {load.holder: load for load in state.loads}
        branches = {branch.node: branch for branch in state.branches}
        for branch in self.branches:
            branch.restore(branches.get(branch.node.bt_index))
        waiting = dict(state.waiting)
        for node, step in self.by_leaf.items():
            step.restore(waiting.get(node.bt_index))

    def follow_missed_place(self) -> None:
        """After a tick, `missed_by` becomes the largest branch that has failed with that step.

        It is forgotten once a parent has made up for the failure, or tries again.
        """
        robot = self._tree.robot
        assert robot.missed_by is not None
        top = self._tree.nodes[robot.missed_by]
        while top.parent is not None and top.parent.bt_state is not RUNNING:
            top = top.parent
        robot.missed_by = top.bt_index if top.bt_outcome is FAILURE else None

    def condense(self) -> None:
        """Drop what no later tick depends on, so that `verify` finds equal states equal."""
        for branch in self.branches:
            branch.condense()

    def motion_like(self, last_motion: int | None) -> int | None:
        """One motion in place of any, unless a branch or a step asks which moved the robot last."""
        if last_motion is None or any(each.role is Role.ALTERNATIVE for each in self.branches):
            return last_motion
        outline = self.outline
        # Only a step that handles a load asks about an errand, unless it is part of a reaction.
        handling = (leaf for leaf in self.by_leaf if leaf.bt_takes or leaf.bt_releases)
        if all(self.by_leaf[leaf].is_reaction for leaf in handling):
            return outline.moving[0]
        if outline.motions.get(last_motion) == ERRAND:
            return last_motion
        drives = (each for each in outline.moving if outline.motions[each] != ERRAND)
        return next(drives, last_motion)

    def preemption_bar(self, held: Iterable[Node] = ()) -> str:
        """What another job must wait for, before it may take the robot; empty if nothing.

        The branches in `held` are about to start. One that begins with a drive needs no place.
        """
        robot = self._tree.robot
        if self._tree.bt_is_idle_mission:
            # It is halted for good, so it has no place to keep. A job's load is for the next job.
            own = [load for load in robot.loads if not load.is_handed_over]
            return f"the robot carries {loads_text(own)}" if own else ""
        if robot.loads:
            return f"the robot carries {loads_text(robot.loads)}"
        if robot.last_motion is None or any(node.bt_has_turn() for node in self._returning):
            return ""
        active = self._active()
        if any(step.drives_to_pose or step.way_back is not None for step in active):
            return ""
        if not active and any(map(self._begins_with_drive, held)):
            return ""
        doing = f"{active[0].node.bt_label} is under way" if active else "the robot is at work"
        return f"{doing} at '{robot.place.name}'" if robot.place else doing

    def _begins_with_drive(self, top: Node) -> bool:
        for node, step in self.by_leaf.items():
            if self.outline.contains(top, node.bt_index) and not step.is_in_guard:
                return step.drives_to_pose
        return False

    def whereabouts(self) -> str:
        """Where the robot is or is going, in a few words. Empty if the tree does not know."""
        if not self.by_leaf:
            return ""
        for step in self._active():
            if step.goal is not None:
                return f"{DRIVING_BACK} {step.goal.name}"
            if step.drives_to_pose and not step.node.bt_waits:
                return f"on the way to {step.node.bt_destination()[0]}"
        place = self._tree.robot.place
        return f"at {place.name}" if place else ""

    def check_loads(self) -> None:
        """Note each load that is gone, and where that was."""
        robot = self._tree.robot
        for load in robot.loads:
            witness = self._witnesses.get(load.holder)
            if load.is_certain and witness is not None and witness.bt_has_lost_load():
                measured = self._tree.host.robot_pose()
                where = (self.whereabouts(), measured and f"at {pose_text(measured)}")
                lost = ", ".join(filter(None, where)) or "since it was taken"
                robot.taken[load.holder] = load._replace(lost=lost, lost_at=robot.place)

    def is_away(self, node: Node) -> bool:
        """Whether the node is a paused step that would find the robot gone from its place."""
        step = self.by_leaf.get(node)
        return step is not None and step.is_away()

    def others(self, step: Step) -> list[Step]:
        """The steps that run beside this one."""
        return [other for other in self._active() if other is not step]

    def is_base_kept_from(self, node: Node) -> bool:
        """Whether a clean-up that moves the robot must end first. Inner clean-ups go first."""
        outline = self.outline
        for cleanup in sorted(self._tree.cleanups, key=lambda each: each.bt_index):
            if outline.contains(cleanup, node.bt_index):
                return False
            if any(
                outline.has_any(each, cleanup) for each in (outline.moving, outline.putting_back)
            ):
                return True
        return False

    def present_place(self, leaf: Node, event: str) -> Place | None:
        """Where the robot stands, named after this event if no motion has ended there.

        None while it moves.
        """
        robot = self._tree.robot
        if any(step.moves or step.way_back is not None for step in self._active()):
            return None
        if robot.place is None:
            measured = self._tree.host.robot_pose()
            place = Place(f"where {leaf.bt_label} {event}", leaf.bt_index, measured)
            if robot.last_motion is None:
                # As after a drive, an urgent job now has to wait.
                robot.last_motion = leaf.bt_index
            else:
                place = place._replace(doubt=BRAKING)
            robot.arrive(place, measured)
        return robot.place

    def pin_down(self, place: Place, measured: Pose) -> None:
        """Give the robot's place its pose, which was not known yet, as in a run's first ticks."""
        robot, pinned = self._tree.robot, place._replace(pose=measured)
        robot.place = pinned
        for branch in self.branches:
            if branch.place == place:
                branch.place = pinned
            if branch.start == place:
                branch.start = pinned
        for holder, load in robot.taken.items():
            if load.origin == place:
                robot.taken[holder] = load._replace(origin=pinned)

    def way_back(self, place: Place) -> Node | None:
        """A leaf that drives to the place. The one that first went there is asked first."""
        indexes = [place.leaf] if place.leaf >= 0 else []
        ways = (self._tree.nodes[i].bt_way_back(place) for i in indexes + self.outline.moving)
        return next((way for way in ways if way is not None), None)

    def _running(self) -> list[Step]:
        return [self.by_leaf[node] for node in self._tree.running if node in self.by_leaf]

    def _active(self) -> list[Step]:
        return [step for step in self._running() if step.node.bt_has_turn()]


def _motions(nodes: list[Node]) -> Iterator[tuple[Node, str]]:
    for node in nodes:
        motion = node.bt_motion_with(node.bt_attributes)
        if motion and motion not in MOTIONS:
            problem = f"bt_motion is {motion!r}, but must be one of: {', '.join(MOTIONS)}"
            raise TreeError(f"{node.bt_label}: {problem}", node.bt_source)
        if motion and motion != STAYS:
            yield node, motion
