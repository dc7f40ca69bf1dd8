"""One run of a tree on a robot, from waiting for the robot to having stopped it."""

from __future__ import annotations

import time
import traceback
from collections.abc import Callable, Iterable
from typing import Any
from uuid import uuid4

from bt_mission.engine.debugger import Debugger
from bt_mission.engine.errors import TickError
from bt_mission.engine.failure import Failure
from bt_mission.engine.status import FAILURE, RUNNING
from bt_mission.engine.tree import Tree
from bt_mission.journal.opening import OpenJournal
from bt_mission.parsing.problems import printable
from bt_mission.protocol.failure import failure_report
from bt_mission.protocol.states import FINISHED
from bt_mission.protocol.states import MissionState as State
from bt_mission.ros.transport.connections import Connections
from bt_mission.runtime.bridge import Bridge
from bt_mission.runtime.journal_writer import JournalWriter
from bt_mission.runtime.output import printable_lines
from bt_mission.runtime.readiness import Readiness
from bt_mission.runtime.stopping import Stopping, Verdict


class RefusedError(Exception):
    """An operator's request does not fit the mission's state."""


class Mission:
    """Goes waiting, running or paused, stopping, and then succeeded, failed or aborted."""

    def __init__(
        self, tree: Tree, connections: Connections, bridge: Bridge, journal: OpenJournal | None
    ) -> None:
        self.tree = tree
        self.debugger = Debugger(tree)
        self.id: str = journal.run["id"] if journal else uuid4().hex
        self.state = State.WAITING
        self.finished = False
        self.message = ""
        self.failure: dict[str, Any] | None = None
        self.tick_seconds = 0.0
        self.ticks = 0
        # Whether the mission may act. It may call `lose_lease`.
        self.check_lease: Callable[[], bool] = lambda: True
        self._connections = connections
        self._bridge = bridge
        self._log = connections.node.get_logger()
        self._journal = JournalWriter(journal, connections, self._fail_by_journal)
        self._readiness = Readiness(connections, bridge, self._journal.heard_before)
        self._stopping = Stopping(tree, connections)
        self._start_paused = False
        self._verdict: Verdict | None = None
        if journal and journal.run.get("verdict"):
            self._verdict = Verdict(State(journal.run["verdict"][0]), journal.run["verdict"][1])
            self.failure = journal.run.get("failure")
        tree.now.stop()
        bridge.attach(tree.blackboard)
        self._say("")

    def advance(self) -> None:
        """Do what is due: at most one tick, then the journal, then the calls that it made."""
        if self.state is State.WAITING:
            self._start_when_ready()
        leased = self.check_lease()
        if leased and self.state is State.RUNNING:
            self._tick()
        elif leased and self.state is State.STOPPING:
            self._stopping.clean_up()
        self._journal.record(self.summary)
        # The tick or the disk may have held the thread up.
        leased = self.check_lease()
        self._connections.flush()
        if leased:
            self._bridge.publish_changes()
        if self.state is State.STOPPING and self._stopping.is_over():
            self._finish()

    def pause(self, why: str = "") -> None:
        self._require(State.RUNNING, State.WAITING)
        if self.state is State.WAITING:
            self._start_paused = True
        else:
            self._suspend(why)

    def lose_lease(self, why: str) -> None:
        """The watchdog has stopped the robot, which must not move again until someone asks."""
        self._connections.discard_unsent_calls(keep_halted=True)
        if self.state is State.RUNNING:
            self.pause(why)
        elif self.state is State.PAUSED:
            self._say(why)
        if self.state is State.STOPPING:
            self._stopping.give_up_cleanups(f"was cut short {why}")
        self._journal.record(self.summary)

    def resume(self, one_step: bool = False) -> None:
        if self.state is State.WAITING and self._start_paused and not one_step:
            self._start_paused = False
            return
        self._require(State.PAUSED)
        self.debugger.set_stepping(one_step)
        self._enter(State.RUNNING)
        if not one_step:
            self._log.info("Mission resumed")

    def abort(self, why: str) -> None:
        """A later abort gives up on clean-ups, which a paused simulator could hold for ever."""
        self._require(State.WAITING, State.RUNNING, State.PAUSED, State.STOPPING)
        if self.state is State.STOPPING:
            self._stopping.abort()
        else:
            self._stop(State.ABORTED, why)

    def shut_down(self, why: str, seconds: float) -> None:
        """Abort, and be finished within `seconds` of steady time whatever the robot does."""
        self._stopping.end_within(seconds)
        if self.state is State.WAITING:
            self._stop_waiting(State.ABORTED, why)
        elif self.state.may_become(State.STOPPING):
            self._stop(State.ABORTED, why)

    def crash(self, why: str) -> None:
        """Fail for a cause outside the tree."""
        if self.state.may_become(State.STOPPING):
            self._stop(State.FAILED, why)

    def set_breakpoints(self, names: Iterable[str]) -> None:
        """Each is a node's name, or `#` and its position in the tree."""
        wanted = set(names)
        self.debugger.set_breakpoints(
            node
            for node in self.tree.nodes
            if not wanted.isdisjoint((node.name, f"#{node.bt_index}"))
        )

    def _require(self, *states: State) -> None:
        if self.state not in states:
            raise RefusedError(
                f"the mission is {self.state}" if not self.finished else "no mission is running"
            )

    def _enter(self, state: State, message: str = "") -> None:
        if not self.state.may_become(state):
            raise RuntimeError(f"a mission cannot go from {self.state} to {state}")
        self.state, self.finished = state, state in FINISHED
        self._say(message)

    def _say(self, message: str) -> None:
        self.message = message
        # A new object tells the journal and the viewers that something changed.
        self.summary = self._summarise(self.state, message)

    def _summarise(self, state: State, message: str) -> dict[str, Any]:
        verdict = self._verdict and (self._verdict.state.value, self._verdict.message)
        return {
            "state": state.value,
            "message": message,
            "verdict": verdict,
            "failure": self.failure,
        }

    def _start_when_ready(self) -> None:
        awaited = self._readiness.awaited()
        if awaited and self._readiness.overdue():
            self._stop_waiting(State.FAILED, f"gave up waiting for {awaited}")
        elif awaited:
            if self.message != f"waiting for {awaited}":
                self._say(f"waiting for {awaited}")
            if self._readiness.worth_saying(awaited):
                self._log.info(f"Waiting for {awaited}")
        elif self._verdict is not None:
            self._enter(State.STOPPING, self._verdict.message)
        else:
            self._enter(State.PAUSED if self._start_paused else State.RUNNING)
            self._log.info(printable(f"Mission started: {self.tree.name}"))

    def _stop_waiting(self, verdict: State, why: str) -> None:
        """Nothing has been ticked, so a run that was to be resumed stays as it is, resumable."""
        if self._journal.resumed:
            self._verdict = Verdict(verdict, f"{why}; the run can still be resumed")
            self.tree.cleanups.clear()
            self._enter(State.STOPPING, why)
            self._journal.close()
        else:
            self._stop(verdict, why)

    def _tick(self) -> None:
        started = time.perf_counter()
        try:
            status = self.debugger.tick()
        except TickError as error:
            return self._fail_by_exception(error)
        self.tick_seconds = time.perf_counter() - started
        self.ticks += 1
        if self.tree.problems:
            self._stopping.report_cleanups()
        if status is None:
            held = self.debugger.held_at
            self._suspend(f"before {held.bt_label} ({held.bt_source})" if held else "after a step")
        elif status is FAILURE:
            self._fail_in_tree()
        elif status is not RUNNING:
            self._stop(
                State.SUCCEEDED, "" if status.name == "SUCCESS" else "the whole tree was skipped"
            )

    def _suspend(self, where: str) -> None:
        try:
            self.tree.suspend()
        except TickError as error:
            return self._fail_by_exception(error)
        self._enter(State.PAUSED, where)
        self._log.info(printable(f"Mission paused {where}".strip()))

    def _fail_by_exception(self, error: TickError) -> None:
        lines = traceback.format_exception(error.__cause__ or error)
        self._log.error(printable_lines("".join(lines).rstrip()))
        self._fail_in_tree()

    def _fail_in_tree(self) -> None:
        self.failure = failure_report(self.tree.failure or Failure.below(self.tree.root))
        self._stop(State.FAILED, self.failure["text"])

    def _fail_by_journal(self, why: str) -> None:
        self._log.error(printable(why))
        if self.state is State.STOPPING:
            assert self._verdict is not None
            self._verdict = self._verdict.spoilt_by(why)
            self._say(self._verdict.message)
        else:
            # Goals and calls that the journal does not know must not be sent.
            self._connections.discard_unsent_calls()
            self.crash(why)

    def _stop(self, verdict: State, message: str) -> None:
        self._verdict = Verdict(verdict, message)
        self._enter(State.STOPPING, message)
        self.debugger.set_breakpoints(())
        self.debugger.set_stepping(False)
        self._stopping.halt()

    def _finish(self) -> None:
        assert self._verdict is not None
        self._readiness.close()
        self._stopping.shut_tree_down()
        # Before the state is entered, since a journal that fails changes the verdict.
        self._journal.record(self._summarise(*self._verdict))
        self._journal.close()
        self._bridge.detach()
        self._enter(*self._verdict)
