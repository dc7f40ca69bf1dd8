"""The life cycle that every node shares.

The engine's own members start with `bt_`, which leaves every ordinary name, with or without an
underscore, free for the ports and fields of users' leaves.
"""

from __future__ import annotations

import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, cast

from py_trees import common, logging
from py_trees.behaviour import Behaviour

from bt_mission.engine.checking import Handover, Reachability, Sequel, Surroundings, TargetForm
from bt_mission.engine.errors import NOWHERE, Failed, Source, TickError
from bt_mission.engine.ports import Port
from bt_mission.engine.status import (
    CURRENT,
    FAILURE,
    FROM_PY_TREES,
    IDLE,
    RUNNING,
    SKIPPED,
    SUCCESS,
    Mark,
    Status,
)
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.values import as_text

if TYPE_CHECKING:
    from bt_mission.engine.blackboard import Blackboard
    from bt_mission.engine.robot import Place, Pose
    from bt_mission.engine.tree import Tree

_TO_PY_TREES = {
    IDLE: common.Status.INVALID,
    SKIPPED: common.Status.INVALID,
    RUNNING: common.Status.RUNNING,
    SUCCESS: common.Status.SUCCESS,
    FAILURE: common.Status.FAILURE,
}


class Role(Enum):
    """What a child is to a parent that does not simply run one child after another."""

    # Is ticked again while a later child runs, and can interrupt it.
    GUARD = "guard"
    # Interrupts the guarded child when something happens.
    HANDLER = "handler"
    GUARDED = "guarded"
    # Runs at the same time as its siblings.
    PARALLEL = "parallel"
    # May be halted for a sibling, and later be started again.
    ALTERNATIVE = "alternative"
    # Is started again after a halt or a failure, without those before it.
    STAGE = "stage"
    CLEANUP = "clean-up"


class Node(Behaviour):
    """A py_trees Behaviour with BehaviorTree.CPP's semantics.

    `bt_state` is BehaviorTree.CPP's status: it holds until the parent resets it, and is never
    SKIPPED. `bt_outcome` is what viewers show: the last result, or IDLE after a halt.
    """

    bt_kind: ClassVar[str] = "Action"
    # The nearest of py_trees' kinds, for its displays and viewers.
    bt_shape: ClassVar[type] = Behaviour
    # Whether it is there to fail, so that its own reason explains nothing.
    bt_fails_on_purpose: ClassVar[bool] = False
    bt_ports: ClassVar[Mapping[str, Port[Any]]] = {}
    bt_child_range: ClassVar[tuple[int, int | None]] = (0, 0)
    # The attributes that hold the node's place. Journals store them by name, so keep the names.
    bt_progress: ClassVar[tuple[str, ...]] = ()
    # Likewise those that hold None or a time of the tree's clock.
    bt_deadlines: ClassVar[tuple[str, ...]] = ()
    # Whether a user's tree of this name comes first, where format 3 calls trees by their tags.
    bt_yields_to_trees: ClassVar[bool] = False
    # Whether it stands for a user's function or py_trees behaviour.
    bt_wraps_users_code: ClassVar[bool] = False
    # What `verify` lets a leaf answer in place of running it. Empty: all that its kind can.
    bt_answers: ClassVar[tuple[Status, ...]] = ()
    # How a leaf moves the robot's base: one of `robot.MOTIONS`, or empty if it does not say.
    bt_motion: ClassVar[str] = ""
    # The ports that can name where a drive goes. Empty: any input.
    bt_place_ports: ClassVar[tuple[str, ...]] = ()
    # The holder with which a leaf takes a load or lets it go, such as "gripper".
    bt_takes: ClassVar[str] = ""
    bt_releases: ClassVar[str] = ""
    # Whether it releases the load where that was taken, and drives there first.
    bt_puts_back: ClassVar[bool] = False
    # Whether a leaf acts or waits where the robot is. One that only computes or tests does not.
    bt_is_step: ClassVar[bool] = False
    # Whether a leaf that is no step may yet report on what is around the robot.
    bt_senses: ClassVar[bool] = False
    # Whether a leaf tests where the robot is.
    bt_checks_place: ClassVar[bool] = False
    # Whether the steps below it drive back, whoever has moved the robot.
    bt_returns: ClassVar[bool] = False
    # The type of a leaf that comes before its children, and gets its ports.
    bt_first_child: ClassVar[str] = ""

    children: list[Node]  # type: ignore[assignment]
    parent: Node | None
    tree: Tree
    blackboard: Blackboard
    bt_entries: dict[Port[Any], Entry]
    bt_index: int

    # Defaults live on the class, so that a node pays only for what it changes.
    # Whether a leaf that has ended gives its result again, until its parent resets it.
    bt_keeps_result = False
    feedback_message = ""
    blackbox_level = common.BlackBoxLevel.NOT_A_BLACKBOX
    bt_source: Source = NOWHERE
    bt_cause: Node | None = None
    bt_reason = ""
    bt_new_reason = ""
    bt_mark = CURRENT
    # True from the start of a loop's round until that round reaches the node.
    bt_unreached = False
    # Kept only for nodes with attached scripts: marked RUNNING, but last returned SKIPPED.
    bt_skipped = False
    # True of a RUNNING step that waits for the robot to be back at its place.
    bt_waits = False
    # Up to when its timers have been made good for that.
    bt_waited_until: float | None = None
    # Why its clean-up did not succeed, the last time that it ran.
    bt_cleanup_problem = ""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        members = {
            name: item for base in reversed(cls.__mro__) for name, item in vars(base).items()
        }
        cls.bt_ports = {item.name: item for item in members.values() if isinstance(item, Port)}

    def __init__(self, name: str = "", children: Sequence[Node] = (), **attributes: Any) -> None:
        """The constructor's keywords are a tree file's: ports, and conditions such as `_while`."""
        self.bt_state = IDLE
        self.bt_outcome = IDLE
        # A result that can be stored without more ado, because it only repeats the last.
        self.bt_steady: object = self
        self.bt_type = type(self).__name__
        self.bt_attributes: Mapping[str, Any] = attributes
        if not isinstance(name, str):
            raise TypeError(f"a node's name must be text, not a {type(name).__name__}")
        # Behaviour.__init__ is not called: what it makes is seldom used, and so is made on demand.
        self.name = name or self.bt_type
        self.parent = None
        self.children = list(children)

    @cached_property
    def id(self) -> uuid.UUID:  # type: ignore[override]
        return uuid.uuid4()

    @cached_property
    def blackboards(self) -> list[Any]:  # type: ignore[override]
        return []

    @cached_property
    def qualified_name(self) -> str:  # type: ignore[override]
        return f"{type(self).__qualname__}/{self.name}"

    @cached_property
    def iterator(self) -> Iterator[Behaviour]:  # type: ignore[override]
        return self.tick()

    @cached_property
    def logger(self) -> logging.Logger:  # type: ignore[override]
        return logging.Logger(self.name)

    def setup(self, **kwargs: Any) -> None:
        """Runs once for each tree, before its first tick. Make publishers and the like here.

        In a mission node, `kwargs["node"]` is the rclpy node.
        """

    def shutdown(self) -> None:
        """Runs once, when the tree is no longer needed. Free here what `setup` made."""

    def fail(self, reason: str) -> Status:
        """Give the reason for a failure: `return self.fail("the door is shut")`."""
        return self.bt_fail(reason, None)

    def bt_fail(self, reason: str, cause: Node | None) -> Status:
        """Fail with a reason that adds to the failure of the child `cause`.

        To pass a child's failure on as it is, set `bt_cause` and return FAILURE.
        """
        self.bt_new_reason = reason
        self.bt_cause = cause
        self.bt_steady = self
        return FAILURE

    def bt_fail_steadily(self, reason: str) -> None:
        """Fail for a reason that never changes, so that a repeat of it costs nothing."""
        self.bt_settle(self.fail(reason))
        self.bt_steady = FAILURE

    def bt_last_failed_child(self) -> Node | None:
        for child in reversed(self.children):
            if child.bt_state is FAILURE:
                return child
        return None

    @classmethod
    def bt_check(
        cls, attributes: Mapping[str, Any], children: Sequence[tuple[str, str]]
    ) -> Iterable[str]:
        """Messages for the class's own rules that are broken. `children` are (type, name)."""
        return ()

    def bt_find_slips(self, around: Surroundings) -> None:
        """Report what is valid, but will not do what is meant. It runs before `bt_prepare`."""

    def bt_literals_for(self, entry: Entry) -> Sequence[Any]:
        """The values that it writes to this entry for its children, if the file spells them out."""
        return ()

    def bt_events_named(self) -> Iterable[str | None]:
        """The events that it handles, as the file tells. None is one that only a run can tell."""
        return ()

    def bt_writes_any_key(self) -> bool:
        """Whether only a run can tell which key it writes."""
        return False

    def bt_sequel(self, child: Node, result: Status, check: Reachability) -> Sequel:
        """What it does once this child has given SUCCESS or FAILURE."""
        return Sequel(result)

    def bt_results(self, check: Reachability) -> set[Status] | None:
        """For `check`, every result with which it might end. None if there is no telling.

        The node may have the wrong number of children, which is reported elsewhere.
        """
        return None

    @classmethod
    def bt_keys(cls, attributes: Mapping[str, Any]) -> tuple[set[str], set[str]]:
        """The keys read and the keys written, beyond those that ports name in braces."""
        return set(), set()

    @classmethod
    def bt_targets(cls) -> Mapping[str, TargetForm]:
        """The ports that take places and poses. An input that feeds only these is a place."""
        return {}

    def bt_handover(self) -> Handover | None:
        """The input that it merely passes on, so that a value can be followed to its use."""
        return None

    @classmethod
    def bt_server(cls, attributes: Mapping[str, Any]) -> str:
        """What the running leaf occupies, and cannot share with another; empty if nothing."""
        return ""

    @classmethod
    def bt_motion_with(cls, attributes: Mapping[str, Any]) -> str:
        """`bt_motion`, for a leaf whose ports decide it."""
        return cls.bt_motion

    def bt_destination(self) -> tuple[str, Pose | None]:
        """The name of the place that a drive goes to, and its pose if that is known."""
        for port, entry in self.bt_entries.items():
            if self.bt_place_ports and port.name not in self.bt_place_ports:
                continue
            is_given = port.name in self.bt_attributes or isinstance(port.default, str)
            if port.direction != "output" and is_given:
                is_plain = isinstance(entry.value, (str, int, float, Enum))
                return (as_text(entry.value) if is_plain else entry.key) or self.name, None
        return self.name, None

    def bt_recalled_pose(self) -> Pose | None:
        """Where a drive that has ended led, if its ports and progress tell. For old journals."""
        return None

    def bt_inputs(self) -> dict[str, Any]:
        """The values, by port, with which `bt_double` would do the same again."""
        return {
            port.name: entry.value
            for port, entry in self.bt_entries.items()
            if port.direction != "output" and entry.value is not EMPTY
        }

    def bt_way_back(self, place: Place) -> Node | None:
        """A leaf that drives to the place, if this one knows how. By default, itself once more."""
        if place.leaf != self.bt_index or not place.inputs:
            return None
        _, inputs = self.blackboard.store.codec.decode(place.inputs)
        return self.bt_double(inputs)

    def bt_double(self, inputs: Mapping[str, Any]) -> Node:
        """A copy of this leaf that is no part of the tree. Its outputs go nowhere."""
        double = copy(self)
        for wrapper in ("bt_tick", "bt_wrap_tick", "bt_halt", "bt_stop", "bt_suspend"):
            vars(double).pop(wrapper, None)
        vars(double).update(bt_show=lambda *_: None, bt_suspended=False, bt_waits=False)
        double.bt_state = double.bt_outcome = IDLE
        store = self.blackboard.store
        double.bt_entries = {port: Entry(store) for port in self.bt_entries}
        for name, value in inputs.items():
            port = self.bt_ports[name]
            # With a key, since a port converts only what it reads from one.
            double.bt_entries[port] = Entry(store, self.bt_entries[port].key, value=value)
        return double

    def bt_has_lost_load(self) -> bool:
        """Whether a sensor says that this leaf's holder is empty. It is asked on every tick."""
        return False

    def bt_owes_cleanup(self) -> bool:
        """Whether this one of the tree's `cleaners` has begun work that needs its clean-up."""
        return False

    def bt_role(self, child: Node) -> Role | None:
        """What the child is to this node. None if it runs only after the children before it."""
        return None

    def bt_wrap_tick(self, wrap: Callable[[Callable[[], Status]], Callable[[], Status]]) -> None:
        """Wrap the node's own tick, inside the scripts that may forestall it."""
        vars(self)["bt_tick"] = wrap(self.bt_tick)

    def bt_prepare(self) -> None:
        """Runs once, when the tree is complete and ports are bound. May raise TreeError."""

    def bt_step(self) -> Status:
        """The node's own rule for one tick."""
        raise NotImplementedError

    def bt_stop(self) -> None:
        """The node's own rule for a halt: halt the running children, and forget the place."""
        self.bt_reset_children()

    def bt_clear(self) -> None:
        """Forget what a halt of the whole tree clears, even in a node that is not running."""

    def bt_forget(self) -> None:
        """Forget the places that this node, and those below it, keep while they are at rest."""
        for child in self.bt_own_children():
            child.bt_forget()

    def bt_kept_place(self) -> str:
        """The steps that its next start would pass over, because an earlier run did them."""
        return ""

    def bt_condense(self) -> None:
        """Drop what no later tick depends on, so that `verify` finds equal states equal."""

    def bt_catches(self, error: TickError) -> bool:
        """Whether this error of a node below leaves the mission going."""
        return False

    def bt_suspends(self, child: Node) -> bool:
        """Whether this node has put its running child aside, to run another."""
        return False

    def bt_is_active(self) -> bool:
        """Whether it has its turn, and does not wait for the robot to drive back."""
        return not self.bt_waits and self.bt_has_turn() and not self.tree.steps.is_away(self)

    def bt_has_turn(self) -> bool:
        """Whether it is running, and no node above has put it aside. A pause changes nothing."""
        if self.bt_state is not RUNNING:
            return False
        node = self
        while (parent := node.parent) is not None and node not in self.tree.cleanups:
            if parent.bt_suspends(node):
                return False
            node = parent
        return True

    def bt_ancestors(self) -> Iterator[Node]:
        node = self
        while node.parent is not None:
            node = node.parent
            yield node

    def bt_suspend(self) -> None:
        """Stop the running leaves below, and keep every place."""
        if self.bt_outcome is RUNNING:
            self.bt_show(RUNNING, Mark.SUSPENDED)
        for child in self.bt_own_children():
            child.bt_suspend()

    def bt_postpone(self, seconds: float) -> None:
        """Move deadlines on by the time for which this branch alone was suspended."""
        self.bt_postpone_own(seconds)
        for child in self.bt_own_children():
            child.bt_postpone(seconds)

    def bt_postpone_own(self, seconds: float) -> None:
        for name in self.bt_deadlines:
            if (deadline := getattr(self, name)) is not None:
                setattr(self, name, deadline + seconds)

    def bt_children_to_run(self) -> list[Node]:
        """The children, but for those whose results still count when the node starts again."""
        return self.children

    def bt_own_children(self) -> list[Node]:
        """The children, but for a clean-up that has been handed to the tree."""
        return [child for child in self.children if child not in self.tree.cleanups]

    def bt_tick(self) -> Status:
        try:
            status = self.bt_step()
        except Exception as error:
            status = self.bt_raised(error)
        if status is self.bt_steady:
            self.bt_state = status
            return status
        return self.bt_settle(status)

    def bt_settle(self, status: Status) -> Status:
        """Store a result, and report it if it is news."""
        if status is FAILURE:
            self.bt_reason = self.feedback_message = self.bt_new_reason
        elif status is RUNNING or status is SUCCESS or status is SKIPPED:
            if self.bt_reason and self.feedback_message is self.bt_reason:
                self.feedback_message = ""
        elif isinstance(status, common.Status) and status in FROM_PY_TREES:
            return self.bt_settle(FROM_PY_TREES[status])
        else:
            wrong = TypeError(f"returned {status!r}, not Status.RUNNING, SUCCESS or FAILURE")
            self.bt_raised(wrong)
        self.bt_show(status)
        if status is not SKIPPED:
            self.bt_state = status
            if not self.bt_new_reason:
                self.bt_steady = status
        self.bt_new_reason = ""
        return status

    def bt_show(self, outcome: Status, mark: Mark = CURRENT) -> None:
        self.bt_steady = self
        if self.bt_unreached:
            self.bt_unreached = False
        if outcome is not self.bt_outcome or mark is not self.bt_mark:
            self.bt_outcome = outcome
            if mark is not self.bt_mark:
                self.bt_mark = mark
            self.tree.report(self)

    def bt_raised(self, error: Exception) -> Status:
        """Turn an exception of this node into its FAILURE, or into a TickError that names it."""
        if isinstance(error, Failed):
            return self.fail(str(error))
        if isinstance(error, TickError):
            raise error
        self.bt_reason = f"{type(error).__name__}: {error}"
        self.bt_cause = None
        self.tree.crashed = self.tree.crashed or self
        raise TickError(f"{self.bt_label}: {self.bt_reason}", self.bt_source) from error

    def bt_halt(self) -> None:
        """Halt this running node."""
        self.tree.halts_under_way += 1
        try:
            self.bt_stop()
        except Exception as error:
            self.bt_raised(error)
        finally:
            self.tree.halts_under_way -= 1
            self.bt_state = IDLE
            if self.bt_outcome is RUNNING:
                self.bt_show(IDLE)

    def bt_reset(self) -> None:
        """Halt this node if it is running, and leave it idle."""
        if self.bt_state is RUNNING:
            self.bt_halt()
        self.bt_state = IDLE

    def bt_reset_children(self) -> None:
        for child in self.children:
            if child.bt_state is RUNNING:
                child.bt_halt()
            child.bt_state = IDLE

    def bt_restored(self) -> None:
        """Runs when the node has been given a saved state."""

    @property
    def bt_label(self) -> str:
        return self.bt_type if self.name == self.bt_type else f"{self.bt_type} '{self.name}'"

    @property
    def status(self) -> common.Status:
        return _TO_PY_TREES[self.bt_outcome]

    @status.setter
    def status(self, status: common.Status) -> None:
        """py_trees assigns this; here it follows from `bt_outcome`."""

    def tick(self) -> Iterator[Behaviour]:
        """py_trees' way to tick: yields the nodes that the tick reached, children first."""
        nodes = cast("list[Node]", list(self.iterate()))
        # A node that is ticked finds that its result is not this, and so replaces it.
        unreached = object()
        for node in nodes:
            node.bt_steady = unreached
        if self.parent is None:
            self.tree.tick()
        else:
            self.bt_tick()
        reached = [n for n in nodes if n.bt_steady is not unreached and not n.bt_unreached]
        yield from (node for node in reached if node is self or node.bt_outcome is not IDLE)

    def update(self) -> common.Status:
        self.tick_once()
        return self.status

    def stop(self, new_status: common.Status = common.Status.INVALID) -> None:
        if self.parent is None:
            self.tree.halt()
        else:
            self.bt_reset()

    def tip(self) -> Behaviour | None:
        for child in self.children:
            if child.bt_outcome is RUNNING:
                return child.tip()
        if self.bt_outcome is FAILURE and self.bt_cause is not None:
            return self.bt_cause.tip()
        return super().tip()
