"""A tree of nodes, with its blackboard, clock, events and clean-ups."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.chance import Chance
from bt_mission.engine.clock import Stopwatch
from bt_mission.engine.errors import Source, TickError
from bt_mission.engine.failure import Failure, reason_of
from bt_mission.engine.listeners import (
    Asker,
    Listener,
    Question,
    choice_meant,
    question_meant,
    why_not_taken,
)
from bt_mission.engine.node import Node
from bt_mission.engine.robot import Robot
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SUCCESS, Mark, Status
from bt_mission.engine.steps import Steps
from bt_mission.engine.store import Host

_MAX_PROBLEMS = 100


class Change(NamedTuple):
    """A node's outcome, or its mark, differs from its last."""

    node: Node
    outcome: Status
    reason: str
    mark: Mark


_Settings = TypeVar("_Settings")


class Tree:
    """A tree that can be ticked. A `Factory` makes it.

    `bt-mission run` ticks a tree for you. In a program of your own, call `setup`, then `tick`
    until the result is not RUNNING, then `shutdown`.

    Only the members in the API reference are public. The rest may change.

    Attributes:
        blackboard: The main tree's `Blackboard`.
        now: Call it for the seconds of the tree's clock since the tree was made, less its pauses.
        failure: A `Failure` after a FAILURE, a `TickError` or a failed clean-up; else None.
        problems: What went wrong without changing the result. It keeps the last 100.
        root: The top node. It is a py_trees behaviour, for py_trees' displays and visitors.
        name: The main tree's ID.
        warnings: What the file's reader accepted, but doubted.
        fingerprint: A hash of the file's meaning. Comments and layout do not change it.
    """

    def __init__(
        self,
        root: Node,
        blackboard: Blackboard,
        *,
        name: str = "",
        seed: int | Chance | None = None,
        is_only_read: bool = False,
    ) -> None:
        """Every node comes with its `blackboard` and `bt_entries` set.

        A tree that `is_only_read` is quicker to make, and must never be ticked.
        """
        self.root = root
        self.name = name or root.name
        self.blackboard = blackboard
        # For a tree from a file: a hash of what the file means, and what its reader doubted.
        self.fingerprint = self.bt_earlier_fingerprint = ""
        self.warnings: list[str] = []
        # Those of the warnings for which it must not command a robot.
        self.bt_slips: list[tuple[Source, str]] = []
        # The texts that it was loaded from, as JSON-able data for `bt_create_from_files`.
        self.bt_files: dict[str, Any] | None = None
        self.bt_settings: dict[type, Any] = {}
        # The ports that its file declares for it, in a <SubTree> model.
        self.bt_model: dict[str, Any] = {}
        self.failure: Failure | None = None
        self.random = seed if isinstance(seed, Chance) else Chance(seed)
        # Seconds of the tree's clock since it was made, without its pauses.
        self.now = Stopwatch(blackboard.store.clock)

        self.nodes = self._adopt_nodes()
        self.running: dict[Node, None] = {}
        self.observers: list[Callable[[list[Change]], None]] = []
        self.listeners: list[Listener] = []
        self.askers: list[Asker] = []
        # The nodes that have a clean-up.
        self.cleaners: list[Node] = []
        # Each says whether its node is at work that no other job may pre-empt.
        self.interruption_bars: list[Callable[[], bool]] = []
        # While this is set, no such work begins. It is the queue's wish, and so is not stored.
        self.bt_wants_interruption = False
        self.bt_is_idle_mission = False
        self.resources: dict[str, Any] = {}
        self.cleanups: dict[Node, float] = {}
        # What went wrong without changing the result.
        self.problems: list[str] = []
        self.halts_under_way = 0
        self.crashed: Node | None = None
        # The root's result, while it waits for clean-ups to end.
        self.held_result: Status | None = None
        self._store = blackboard.store
        self._lock = self._store.lock
        self._changes: list[Change] = []
        self._unreached: list[Node] = []
        for node in self.nodes:
            node.bt_prepare()
        self.robot = Robot()
        self.steps = Steps(self, is_only_read)

    @property
    def host(self) -> Host:
        """What runs the tree, as `bt_set_up` was told."""
        return self._store.host

    def _adopt_nodes(self) -> list[Node]:
        """Number the nodes in document order."""
        nodes: list[Node] = []
        pending = [self.root]
        while pending:
            node = pending.pop()
            node.tree = self
            node.bt_index = len(nodes)
            nodes.append(node)
            for child in reversed(node.children):
                child.parent = node
                pending.append(child)
        return nodes

    def setup(self, **resources: Any) -> None:
        """Call this before the first tick. Every node's `setup` gets the `resources`."""
        self.bt_set_up(self.host, **resources)

    def bt_set_up(self, host: Host, /, **resources: Any) -> None:
        """As `setup`, for a tree that this host is to run."""
        self._store.host = host
        self.resources = resources
        for node in self.nodes:
            self._guarded(node, lambda: node.setup(**resources))  # noqa: B023

    def settings(self, section: type[_Settings]) -> _Settings:
        """The configuration's values for a section's dataclass. Leaves may ask from `setup` on."""
        if section not in self.bt_settings:
            raise LookupError(
                f"there are no {section.__name__}: the class needs factory.register_section, "
                "and its fields without a default need values in the configuration"
            )
        settings: _Settings = self.bt_settings[section]
        return settings

    def shutdown(self) -> None:
        """Call this after the last tick. Every node's `shutdown` frees what its `setup` made."""
        self._for_each(self.nodes, lambda node: self._guarded(node, node.shutdown))

    def tick(self) -> Status:
        """Tick the root once, and return its status. After a result, the next tick starts again.

        An exception in a node halts the tree, and is raised as `TickError`.
        """
        with self._lock:
            return self._tick()

    def _tick(self) -> Status:
        self._store.refresh()
        self.now.start()
        self.crashed = None
        try:
            status = self.held_result or self._tick_root()
            if self.cleanups:
                # Stored first: a breakpoint in a clean-up unwinds the tick from here.
                self.held_result = None if status is RUNNING else status
                self._tick_cleanups()
            if not self.cleanups:
                self.held_result = None
            if self.robot.missed_by is not None:
                self.steps.follow_missed_place()
        except TickError:
            self._recover()
            raise
        finally:
            if self._changes or self._unreached:
                self.notify()
        return RUNNING if self.cleanups else status

    def _tick_root(self) -> Status:
        try:
            status = self.root.bt_tick()
        except RecursionError as error:
            status = self.root.bt_raised(error)
        self.failure = Failure.below(self.root) if status is FAILURE else None
        if status is SUCCESS or status is FAILURE:
            self.root.bt_state = IDLE
        return status

    def _recover(self) -> None:
        crashed = self.crashed or self.root
        self.failure = Failure.raised_in(crashed)
        try:
            self.halt()
        except TickError as error:
            self.note_problem(crashed, f"while halting: {error}")
        self.failure.show()
        crashed.bt_state = IDLE

    def halt(self) -> None:
        """Halt every running node, between ticks. `Finally` clean-ups stay due: see `clean_up`."""
        with self._between_ticks():
            self.held_result = None
            self._for_each(self.nodes, self._halt_node)

    def halt_branch(self, top: Node) -> list[TickError]:
        """Halt `top`, and whatever an exception left running below it. Gives the errors raised."""
        errors, pending = [], [top]
        while pending:
            node = pending.pop()
            try:
                node.bt_reset()
            except TickError as error:
                errors.append(error)
            pending += reversed(node.bt_own_children())
        return errors

    @contextmanager
    def _between_ticks(self) -> Iterator[None]:
        with self._lock.between_ticks():
            self._store.refresh()
            try:
                yield
            finally:
                self.notify()

    def _halt_node(self, node: Node) -> None:
        # The root's halt reaches every running node, unless an exception cut something short.
        if not self.in_cleanup(node):
            node.bt_reset()
            node.bt_clear()

    def in_cleanup(self, node: Node | None) -> bool:
        while self.cleanups and node is not None:
            if node in self.cleanups:
                return True
            node = node.parent
        return False

    def adopt(self, cleanup: Node, timeout: float) -> None:
        """Tick `cleanup` beside the root, until it ends or `timeout` seconds have passed."""
        self.cleanups.setdefault(cleanup, self.now() + timeout)
        self.wake()

    def clean_up(self) -> bool:
        """Tick only the clean-ups that a halt left due. True when none is left.

        One that fails or runs out of time is named in `problems`; a FAILURE sets `failure` too.
        """
        with self._between_ticks():
            self.now.start()
            failure = self._tick_cleanups()
            self.failure = self.failure or failure
        return not self.cleanups

    def abandon_cleanups(self, why: str) -> None:
        while self.cleanups:
            self._for_each(list(self.cleanups), lambda node: self._end_cleanup(node, why))
        self.notify()

    def _tick_cleanups(self) -> Failure | None:
        failure = None
        # In document order, an inner clean-up comes before the one around it.
        for node, deadline in sorted(self.cleanups.items(), key=lambda due: due[0].bt_index):
            if node not in self.cleanups:
                continue
            try:
                status = node.bt_tick()
            except TickError as error:
                self._end_cleanup(node, f"raised an error: {error}")
                if not any(above.bt_catches(error) for above in node.bt_ancestors()):
                    raise
                self.crashed = None
                continue
            if status is FAILURE:
                failure = Failure.below(node)
                self._end_cleanup(node, f"failed: {failure}")
            elif status is not RUNNING:
                self._end_cleanup(node, "")
            elif self.now() >= deadline:
                self._end_cleanup(node, "ran out of time")
        return failure

    def _end_cleanup(self, node: Node, problem: str) -> None:
        del self.cleanups[node]
        if problem:
            problem = f"clean-up {node.bt_label} {problem}"
            self.note_problem(node, problem)
        assert node.parent is not None
        node.parent.bt_cleanup_problem = problem
        node.bt_reset()
        self.wake()

    def suspend(self) -> None:
        """Stop the running leaves and the tree's clock. The next tick goes on from here."""
        with self._between_ticks():
            self.now.stop()
            try:
                for branch in (self.root, *self.cleanups):
                    branch.bt_suspend()
            except TickError:
                self._recover()
                raise

    def note_problem(self, node: Node, problem: str) -> None:
        del self.problems[: 1 - _MAX_PROBLEMS]
        self.problems.append(f"{node.bt_source}: {problem}" if node.bt_source.file else problem)
        self.host.report(self.problems[-1])

    def fire(self, event: str, payload: Any = None) -> bool:
        """Offer an event to the running nodes, innermost first. True if one took it.

        Any thread may call this. The node acts on the next tick, on the thread that ticks.
        """
        with self._lock.between_ticks():
            # Document order puts a node after its ancestors.
            taken = any(each.bt_offer(event, payload) for each in reversed(self.listeners))
        if taken:
            self.wake()
        return taken

    def bt_deliver(self, event: str, payload: Any = None) -> str:
        """As `fire`, but gives "" if a node took the event, and else why none did."""
        with self._lock.between_ticks():
            return "" if self.fire(event, payload) else why_not_taken(self.listeners, event)

    def bt_questions(self) -> list[Question]:
        """The questions that can be answered, also during a pause. Any thread may call this."""
        with self._lock.between_ticks():
            asked = (node.bt_question() for node in self.askers if node.bt_is_active())
            return [question for question in asked if question is not None]

    def bt_answer(self, choice: str, node: int | None = None) -> str:
        """Answer the only open question, or that of `node`. Gives the choice as the tree spells it.

        ValueError says why it was not taken. The node acts on the next tick; until then the answer
        is part of the tree's state.
        """
        with self._lock.between_ticks():
            question = question_meant(self.askers, node)
            choice = choice_meant(question, choice)
            next(n for n in self.askers if n.bt_index == question.node).bt_take_answer(choice)
        self.wake()
        return choice

    def bt_preemption_bar(self) -> str:
        """Why another job may not take the robot now; empty if it may. A pause changes nothing."""
        if self.cleanups:
            return "a clean-up is under way"
        if self.bt_is_uninterruptible():
            return "an Uninterruptible is under way"
        return self.steps.preemption_bar(self._holding_back())

    def _holding_back(self) -> Iterator[Node]:
        """The running decorators whose children are yet to start."""
        running = [self.root] if self.root.bt_state is RUNNING else []
        for node in running:
            running += (child for child in node.children if child.bt_state is RUNNING)
            if len(node.children) == 1 and node.children[0].bt_state is IDLE:
                yield node

    def bt_is_uninterruptible(self) -> bool:
        """Whether an Uninterruptible is under way."""
        return any(bar() for bar in self.interruption_bars)

    def bt_owes_cleanup(self) -> bool:
        """Whether a clean-up is under way, or would be after a halt."""
        return bool(self.cleanups) or any(node.bt_owes_cleanup() for node in self.cleaners)

    def bt_failed_cleanups(self) -> list[str]:
        """What went wrong in each clean-up whose last run did not succeed."""
        return [node.bt_cleanup_problem for node in self.cleaners if node.bt_cleanup_problem]

    def wake(self) -> None:
        """Ask for another tick soon, ahead of the timer."""
        self.host.wake()

    def report(self, node: Node) -> None:
        outcome = node.bt_outcome
        if outcome is RUNNING:
            self.running[node] = None
        else:
            self.running.pop(node, None)
        if self.observers:
            reason = reason_of(node) if outcome is FAILURE else ""
            self._changes.append(Change(node, outcome, reason, node.bt_mark))

    def begin_round(self, body: Node) -> None:
        """A loop is about to tick `body`. If that starts anew, its results so far become old.

        They are reported only after the tick, so that what it reaches again is no news.
        """
        pending = [body] if self.observers and body.bt_state is IDLE else []
        while pending:
            node = pending.pop()
            if not node.bt_unreached and node.bt_outcome is not RUNNING:
                node.bt_unreached, node.bt_steady = True, node
                self._unreached.append(node)
                pending += node.bt_children_to_run()

    def notify(self) -> None:
        while self._unreached:
            node = self._unreached.pop()
            if node.bt_unreached and node.bt_outcome is not IDLE:
                node.bt_show(node.bt_outcome, Mark.EARLIER_ROUND)
                node.bt_unreached = True
        changes, self._changes = self._changes, []
        if changes:
            for observer in self.observers:
                observer(changes)

    @staticmethod
    def _guarded(node: Node, call: Callable[[], None]) -> None:
        try:
            call()
        except Exception as error:
            raise TickError(
                f"{node.bt_label}: {type(error).__name__}: {error}", node.bt_source
            ) from error

    @staticmethod
    def _for_each(nodes: list[Node], call: Callable[[Node], None]) -> None:
        """Reach every node even if some raise; then raise the first error."""
        first: TickError | None = None
        for node in nodes:
            try:
                call(node)
            except TickError as error:
                first = first or error
        if first is not None:
            raise first
