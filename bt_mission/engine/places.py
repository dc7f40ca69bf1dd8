"""Which place the steps of each branch belong to.

A branch's place is where its last motion ended. Most parents run one child after another, so
their children are one branch. A parent that does otherwise says what each child is to it, and that
child is a branch of its own.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from bt_mission.engine.composites import PARALLEL, SEQUENCE
from bt_mission.engine.node import Node, Role
from bt_mission.engine.robot import ERRAND, PASSED_OVER, TO_POSE, BranchState, Place, reached
from bt_mission.engine.status import FAILURE, RUNNING, SUCCESS, Status

if TYPE_CHECKING:
    from bt_mission.engine.tree import Tree

# A branch's phases. No node is told of a halt above it, so a halted branch is still BEGUN.
_NEW, BEGUN, _ENDED = "", "begun", "ended"
# Of an alternative that another has interrupted, and that the control may come back to.
_INTERRUPTED = "interrupted"

# The scripts that can keep a node from running, and let its sequence go on.
_SKIPPING = frozenset(("_skipIf", "_successIf", "_while"))
# Such a child can interrupt the work beside it.
_INTERRUPTING = (Role.GUARD, Role.HANDLER, Role.ALTERNATIVE)
# Such a child does not follow on from the motions before it.
_APART = (Role.GUARD, Role.HANDLER, Role.PARALLEL)


class Outline:
    """Which leaves lie in which part of a tree, by their positions in document order."""

    def __init__(self, nodes: Sequence[Node], motions: dict[int, str]) -> None:
        self.nodes = nodes
        self.motions = motions
        self.moving = sorted(motions)
        self.drives = [index for index in self.moving if motions[index] == TO_POSE]
        self.working = [node.bt_index for node in nodes if is_step(node)]
        self.tests = set(self._tests_of_places())
        self.steps = sorted({*self.working, *self.tests})
        self.putting_back = [node.bt_index for node in nodes if node.bt_puts_back]
        self.taking = [node.bt_index for node in nodes if node.bt_takes]
        self.handling_loads = [n.bt_index for n in nodes if n.bt_takes or n.bt_releases]
        self._ends = [0] * len(nodes)
        for node in reversed(nodes):
            last = self._ends[node.children[-1].bt_index] if node.children else node.bt_index + 1
            self._ends[node.bt_index] = last

    def _tests_of_places(self) -> Iterator[int]:
        """The leaves that test or sense after a drive, and might find the robot taken away.

        One that watches over other work has no place, since it must go on while the robot drives.
        """
        can_leave = any(_branch_top(self.nodes[i], _INTERRUPTING).parent for i in self.moving)
        for node in self.nodes:
            is_test = (node.bt_is_step or node.bt_senses) and not is_step(node)
            if node.children or node.bt_checks_place or not is_test:
                continue
            may_be_away = can_leave or any(above.bt_returns for above in node.bt_ancestors())
            if may_be_away and self.moves_before(node, _branch_top(node, _APART)):
                yield node.bt_index

    def contains(self, top: Node, index: int | None) -> bool:
        return index is not None and top.bt_index <= index < self._ends[top.bt_index]

    def has_any(self, indexes: list[int], top: Node, after: int = -1) -> bool:
        """Whether one of the sorted `indexes` lies in `top`, and later than `after`."""
        first = bisect_left(indexes, max(top.bt_index, after + 1))
        return first < len(indexes) and indexes[first] < self._ends[top.bt_index]

    def moves_before(self, leaf: Node, top: Node) -> bool:
        """Whether a motion lies in `top`, ahead of `leaf`."""
        return bisect_left(self.moving, top.bt_index) < bisect_left(self.moving, leaf.bt_index)

    def always_precedes(self, leaf: Node, later: int) -> bool:
        """Whether plain sequences alone lead from the leaf to a later node, so it is no option."""
        node = leaf
        while not self.contains(node, later):
            parent = node.parent
            if parent is None or not _SKIPPING.isdisjoint(node.bt_attributes):
                return False
            if parent.bt_shape is not SEQUENCE and parent.bt_kind != "SubTree":
                return False
            node = parent
        return leaf.bt_index < later

    def may_skip_drive(self, node: Node) -> bool:
        """Whether the node can end without its drive, and leave the next steps with no place."""
        if not self.has_any(self.drives, node) or _branch_top(node, (Role.GUARD,)).parent:
            return False
        if _is_handler(node) and node.parent and "mode" not in node.parent.bt_attributes:
            return False  # The interrupted work goes on after it, at its own place.
        is_plain = node.bt_shape in (SEQUENCE, PARALLEL) or node.bt_kind == "SubTree"
        if (is_plain or not node.children) and _SKIPPING.isdisjoint(node.bt_attributes):
            return False
        earlier = bisect_left(self.moving, node.bt_index)
        if earlier and self.always_precedes(self.nodes[self.moving[earlier - 1]], node.bt_index):
            return False
        return self._ends[node.bt_index] <= self.steps[-1]

    def runs_despite(self, leaf: Node, drive: int) -> bool:
        """Whether the leaf simply follows the drive, rather than deals with how that has ended."""
        child = leaf
        for parent in leaf.bt_ancestors():
            if self.contains(parent, drive):
                return parent.bt_shape is SEQUENCE and parent.bt_role(child) is not Role.CLEANUP
            child = parent
        return False

    def is_errand(self, motion: int, top: Node) -> bool:
        """Whether `top` has work of its own to do where this motion of it ends."""
        return self.motions.get(motion) == ERRAND or self.has_any(self.working, top, after=motion)


def is_step(node: Node) -> bool:
    """Whether the node is a leaf that acts or waits, and so belongs to a place."""
    if node.children:
        return False
    if node.bt_motion_with(node.bt_attributes) or node.bt_takes or node.bt_releases:
        return True
    if not node.bt_is_step:
        return False
    # A condition may be about anything. Only an At says that it needs the robot to stay.
    return node.bt_kind == "Action" or any(above.bt_returns for above in node.bt_ancestors())


class Branch:
    """A part of a tree whose steps follow one another, and the place that they have come to."""

    # The attributes that change while the tree runs.
    PROGRESS = ("phase", "start", "place")

    def __init__(
        self, node: Node, outer: Branch | None, role: Role | None, outline: Outline
    ) -> None:
        self.node = node
        self.outer = outer
        self.role = role
        self.phase = _NEW
        self.place: Place | None = None
        # Where it began. For a node that keeps its position, where the child at that position did.
        self.start: Place | None = None
        # The node's children that have a role.
        self._parts: list[Branch] = []
        self._gives_roles = any(map(node.bt_role, node.children))
        self._watches_own_node = False
        # One that only runs beside others has no say in where the steps after them belong.
        self._is_bystander = role is Role.PARALLEL and not outline.has_any(outline.moving, node)
        self._takes_loads = outline.has_any(outline.taking, node)
        self._outline = outline
        self._tree: Tree = node.tree
        if outer is not None and role is not None:
            outer._parts.append(self)
        node.bt_wrap_tick(self._wrapped)

    def move_to(self, place: Place | None) -> None:
        """Make this the place of the steps that follow, here and in the branches around."""
        branch: Branch | None = self
        while branch is not None:
            branch.place = place
            # A clean-up that outlives its branch is followed by nothing.
            if branch._is_bystander or branch.node in self._tree.cleanups:
                return
            branch = branch.outer

    def _return_to(self, place: Place | None) -> None:
        """Undo what an interruption has done to the place. Without one, nothing changes."""
        if place != self.place:
            self.move_to(place)

    def watch(self, node: Node) -> None:
        """Follow a node that may skip its drive, or that tests where the robot is."""
        branch: Branch | None = self
        if node is self.node:
            self._watches_own_node = True
            # Its scripts can skip it before this branch has begun.
            branch = None if _SKIPPING.isdisjoint(node.bt_attributes) else self.outer
        if branch is None:
            return
        tick, is_stage = node.bt_tick, branch is not self and self.role is Role.STAGE

        def watched_tick() -> Status:
            status = tick()
            if status is not RUNNING and branch._stay_after(node, status) and is_stage:
                branch.start = branch.place
            return status

        vars(node)["bt_tick"] = watched_tick

    def unreached(self) -> Place | None:
        """What stands for its place, if its last drive has not arrived."""
        return None if reached(self.place) else self.place

    def _stay_after(self, node: Node, status: Status) -> bool:
        """Whether a watched node's result has made the robot's position the branch's place."""
        outline = self._outline
        if node.bt_checks_place:
            # Near enough makes up for a drive that fell short.
            return status is SUCCESS and bool(self.unreached()) and self._stay(node, "succeeded")
        has_moved = outline.contains(node, self._tree.robot.last_motion)
        # A handler does not follow on from the drive that it has cut short.
        place = reached(self.place) if _is_handler(node) else self.place
        if status is FAILURE or has_moved or place is not None:
            return False
        drive = outline.drives[bisect_left(outline.drives, node.bt_index)]
        return self._stay(outline.nodes[drive], "was skipped")

    def _stay(self, leaf: Node, event: str) -> bool:
        """Take the place where the robot stands. False if it is moving."""
        place = self._tree.steps.present_place(leaf, event)
        if place is not None:
            self.move_to(place)
        return place is not None

    def state(self) -> BranchState | None:
        """What a snapshot must hold of it. None if no later tick depends on it."""
        node = self.node
        if self._needs_place():
            return BranchState(node.bt_index, self.phase, self.start, self.place)
        if node.bt_kept_place():
            return BranchState(node.bt_index, self.phase, self.start, None)
        return None

    def condense(self) -> None:
        """Forget what its `state` leaves out, and what no branch of its kind reads."""
        if not self._needs_place():
            self.place = None
            if not self.node.bt_kept_place():
                self.start, self.phase = None, _NEW
        if not self._gives_roles and self.role is not Role.ALTERNATIVE:
            self.start = None
        if self.role not in (Role.GUARDED, Role.ALTERNATIVE):
            self.phase = _NEW

    def _needs_place(self) -> bool:
        if self.node.bt_state is RUNNING:
            return True
        if self.role not in (Role.GUARDED, Role.ALTERNATIVE) or self.node.bt_kept_place():
            return False
        if self._parent().node.bt_state is not RUNNING or self.phase == _NEW:
            return False
        return self.role is Role.GUARDED or self.phase != _ENDED

    def restore(self, state: BranchState | None) -> None:
        _, self.phase, self.start, self.place = state or (0, _NEW, None, None)

    def _parent(self) -> Branch:
        """The branch of the node that gave this one its role."""
        assert self.outer is not None
        return self.outer

    def _wrapped(self, tick: Callable[[], Status]) -> Callable[[], Status]:
        node, is_guarded = self.node, self.role is Role.GUARDED

        def tick_in_place() -> Status:
            if node.bt_state is not RUNNING:
                self._begin()
            if is_guarded and self._parent().place != self.place:
                # Whatever a guard did meanwhile is over.
                self.move_to(self.place)
            status = tick()
            if status is not RUNNING:
                self._end(status)
            return status

        return tick_in_place

    def _begin(self) -> None:
        is_returning = self.role is Role.ALTERNATIVE and self._returns_from_errand()
        if self.node.bt_kept_place():
            self.move_to(self.start)
        else:
            if is_returning:
                self.move_to(self.start)
            else:
                if self.role is Role.HANDLER:
                    self._forget_last_handler()
                self.start = self.place = self._first_place()
            self._leave_loads_over()
        self.phase = BEGUN
        for part in self._parts:
            part.phase = _NEW

    def _forget_last_handler(self) -> None:
        """Its drives are over, even if the work that it interrupted has not had a tick since."""
        for part in self._parent()._parts:
            if part.role is Role.GUARDED and part.phase == BEGUN:
                self._parent()._return_to(part.place)

    def _first_place(self) -> Place | None:
        if self.outer is None:
            return self._tree.robot.place
        if self.role in (Role.GUARD, Role.HANDLER):
            return None
        if self.role is Role.GUARDED:
            return self.outer.start
        if self.role is Role.PARALLEL:
            return None if self._runs_beside_motion() else self.outer.start
        return self.outer.place

    def _runs_beside_motion(self) -> bool:
        outline = self._outline
        others = (part.node for part in self._parent()._parts if part is not self)
        return any(outline.has_any(outline.moving, other) for other in others)

    def _returns_from_errand(self) -> bool:
        """Whether this alternative goes back to where another one interrupted it.

        Only the first to be interrupted does. Else a state such as "stopped" would drive off.
        """
        parts = self._parent()._parts
        waiting = next((part for part in parts if part.phase == _INTERRUPTED), None)
        if waiting is not None and not waiting._is_worth_going_back():
            waiting.phase, waiting = _NEW, None
        for part in parts:
            if part is not self and part.phase == BEGUN and part.node.bt_state is not RUNNING:
                part.phase = _INTERRUPTED if waiting is None else _NEW
        return waiting is self

    def _is_worth_going_back(self) -> bool:
        """False once another alternative has driven on purpose to where the work goes on."""
        parent, outline = self._parent(), self._outline
        motion = self._tree.robot.last_motion
        is_same_place = reached(parent.place) == reached(self.place)
        if motion is None or is_same_place or outline.motions.get(motion) == ERRAND:
            return True
        # Any other errand may be meant to leave the robot there, unless a load is at stake.
        if not outline.has_any(outline.handling_loads, self.node):
            return False
        movers = (part.node for part in parent._parts if outline.contains(part.node, motion))
        return any(outline.is_errand(motion, mover) for mover in movers)

    def _end(self, status: Status) -> None:
        self.phase = _ENDED
        for part in self._parts:
            if part.role is Role.GUARDED and part.phase == _ENDED:
                self._return_to(part.place)
        if self._watches_own_node:
            self._stay_after(self.node, status)
        if status is SUCCESS and (unreached := self.unreached()):
            self._succeed_without(unreached)
        if self.role is Role.GUARD and (place := reached(self.place)):
            self._bring_guarded_here(place)
        if status is SUCCESS:
            if self.role is Role.STAGE:
                self._parent().start = self.place
            self._keep_loads()
        robot = self._tree.robot
        if self._outline.contains(self.node, robot.missed_by):
            robot.missed_by = self.node.bt_index if status is FAILURE else None
        # At once, so that the ways through one tick can meet in `verify`.
        for branch in self._parts:
            branch.condense()
        if self.role not in (Role.GUARDED, Role.ALTERNATIVE):
            self.condense()

    def _succeed_without(self, unreached: Place) -> None:
        """A guard that ends a drive says that the robot has come far enough. Nothing else does."""
        node, outline = self.node, self._outline
        if not outline.contains(node, unreached.leaf):
            return
        if node.children and node.bt_role(node.children[0]) is Role.GUARD:
            for part in self._parts:
                is_cut_short = part.role is not Role.GUARD and part.phase != _ENDED
                if is_cut_short and outline.contains(part.node, unreached.leaf):
                    self._stay(outline.nodes[unreached.leaf], "was halted")
                    return
        if self.role is Role.ALTERNATIVE:
            self.move_to(unreached._replace(doubt=PASSED_OVER))

    def _bring_guarded_here(self, place: Place) -> None:
        """A guard such as "be near it, or drive there" gives the guarded work its place."""
        parent, outline = self._parent(), self._outline
        guarded = parent._parts[-1]
        if guarded.role is not Role.GUARDED:
            return
        if not _first_leaf(self.node).bt_checks_place:
            if outline.is_errand(place.leaf, self.node):
                return
            gave_last_place = parent.start and outline.contains(self.node, parent.start.leaf)
            if guarded.phase != _NEW and not gave_last_place:
                return
        if guarded.place == parent.start:
            guarded.place = place
        parent.start = place

    def _keep_loads(self) -> None:
        """A branch that succeeds with a load meant to."""
        if not self._takes_loads:
            return
        taken = self._tree.robot.taken
        for holder, load in taken.items():
            if self._outline.contains(self.node, load.taker):
                taken[holder] = load._replace(taker=self.node.bt_index, is_left_over=False)

    def _leave_loads_over(self) -> None:
        if not self._takes_loads:
            return
        taken = self._tree.robot.taken
        for holder, load in taken.items():
            if load.taker > self.node.bt_index and self._outline.contains(self.node, load.taker):
                taken[holder] = load._replace(is_left_over=True)


def _branch_top(node: Node, roles: Collection[Role]) -> Node:
    """The innermost node that has one of these roles, and is or holds this one. Else the root."""
    while node.parent is not None and node.parent.bt_role(node) not in roles:
        node = node.parent
    return node


def _is_handler(node: Node) -> bool:
    return node.parent is not None and node.parent.bt_role(node) is Role.HANDLER


def _first_leaf(node: Node) -> Node:
    while node.children:
        node = node.children[0]
    return node
