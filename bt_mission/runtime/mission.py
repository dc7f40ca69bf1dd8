"""One run of a tree on a robot, from waiting for the robot to having stopped it."""

from __future__ import annotations

import math
import time
import traceback
from collections.abc import Iterable
from typing import Any
from uuid import uuid4

from bt_mission.engine.debugger import Debugger
from bt_mission.engine.errors import TickError
from bt_mission.engine.failure import Failure
from bt_mission.engine.status import FAILURE, RUNNING
from bt_mission.engine.tree import Tree
from bt_mission.journal.file import GoalRow, JournalError
from bt_mission.journal.opening import OpenJournal
from bt_mission.parsing.problems import printable
from bt_mission.protocol.failure import failure_report
from bt_mission.protocol.states import FINISHED
from bt_mission.ros.transport.connections import Connections
from bt_mission.runtime.bridge import Bridge
from bt_mission.runtime.readiness import Readiness

# The part of a shutdown's time that is kept for cancelling the clean-ups' own goals.
_LAST_CANCEL_SECONDS = 0.8
# An abort this soon after the halt is a double click, not a wish to give up the clean-ups.
_CLEAN_UP_SECONDS = 3.0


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
        self.state = "waiting"
        self.message = ""
        self.failure: dict[str, Any] | None = None
        self.tick_seconds = 0.0
        self.ticks = 0
        self._connections = connections
        self._bridge = bridge
        self._log = connections.node.get_logger()
        self._recorder = journal.recorder if journal else None
        self._resumed = journal is not None and journal.resumed
        heard = journal.run.get("heard", []) if journal and journal.resumed else None
        self._readiness = Readiness(connections, bridge, heard)
        # The topics that have delivered in this run; a resumed one waits to hear them again.
        self._heard: set[str] = set(heard or ())
        self._halted_at = 0.0
        self._start_paused = False
        # The state and the message that the mission ends with, once it has stopped.
        self._verdict: tuple[str, str] | None = None
        self._goals_deadline = self._exit_deadline = math.inf
        if journal and journal.run.get("verdict"):
            self._verdict = journal.run["verdict"][0], journal.run["verdict"][1]
            self.failure = journal.run.get("failure")
        tree.now.stop()
        bridge.attach(tree.blackboard)
        self._enter("waiting")

    @property
    def finished(self) -> bool:
        return self.state in FINISHED

    def advance(self) -> None:
        """Do what is due: at most one tick, then the journal, then the calls that it made."""
        if self.state == "waiting":
            self._start_when_ready()
        if self.state == "running":
            self._tick()
        elif self.state == "stopping":
            self._clean_up()
        self._record()
        self._connections.flush()
        self._bridge.publish_changes()
        if self.state == "stopping" and not self.tree.cleanups:
            self._finish_when_stopped()

    def pause(self) -> None:
        self._require("running", "waiting")
        if self.state == "waiting":
            self._start_paused = True
        else:
            self._suspend("")

    def resume(self, one_step: bool = False) -> None:
        if self.state == "waiting" and self._start_paused and not one_step:
            self._start_paused = False
            return
        self._require("paused")
        self.debugger.set_stepping(one_step)
        self._enter("running")
        if not one_step:
            self._log.info("Mission resumed")

    def abort(self, why: str) -> None:
        """A later abort gives up on clean-ups, which a paused simulator could hold for ever."""
        self._require("waiting", "running", "paused", "stopping")
        if self.state != "stopping":
            self._stop("aborted", why)
        elif time.monotonic() - self._halted_at >= _CLEAN_UP_SECONDS:
            self._give_up_cleanups("was aborted")

    def shut_down(self, why: str, seconds: float) -> None:
        """Abort, and be finished within `seconds` of steady time whatever the robot does."""
        self._exit_deadline = min(self._exit_deadline, time.monotonic() + seconds)
        if self.state == "waiting":
            self._stop_waiting("aborted", why)
        elif not self.finished and self.state != "stopping":
            self._stop("aborted", why)

    def crash(self, why: str) -> None:
        """Fail for a cause outside the tree."""
        if not self.finished and self.state != "stopping":
            self._stop("failed", why)

    def set_breakpoints(self, names: Iterable[str]) -> None:
        """Each is a node's name, or `#` and its position in the tree."""
        wanted = set(names)
        self.debugger.set_breakpoints(
            node
            for node in self.tree.nodes
            if not wanted.isdisjoint((node.name, f"#{node.bt_index}"))
        )

    def _require(self, *states: str) -> None:
        if self.state not in states:
            raise RefusedError(
                f"the mission is {self.state}" if not self.finished else "no mission is running"
            )

    def _enter(self, state: str, message: str = "") -> None:
        self.state, self.message = state, message
        # A new object tells the journal and the viewers that something changed.
        self.summary = {
            "state": state,
            "message": message,
            "verdict": self._verdict,
            "failure": self.failure,
            "heard": sorted(self._heard),
        }

    def _start_when_ready(self) -> None:
        awaited = self._readiness.awaited()
        if awaited and self._readiness.overdue():
            self._stop_waiting("failed", f"gave up waiting for {awaited}")
        elif awaited:
            if self.message != f"waiting for {awaited}":
                self._enter("waiting", f"waiting for {awaited}")
            if self._readiness.worth_saying(awaited):
                self._log.info(f"Waiting for {awaited}")
        elif self._verdict is not None:
            self._enter("stopping", self._verdict[1])
        else:
            self._enter("paused" if self._start_paused else "running")
            self._log.info(printable(f"Mission started: {self.tree.name}"))

    def _stop_waiting(self, verdict: str, why: str) -> None:
        """Nothing has been ticked, so a run that was to be resumed stays as it is, resumable."""
        if self._resumed:
            self._close_journal()
            self._verdict = (verdict, f"{why}; the run can still be resumed")
            self.tree.cleanups.clear()
            self._enter("stopping", why)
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
        if self.tree.cleanup_problems:
            self._report_cleanups()
        if status is None:
            held = self.debugger.held_at
            self._suspend(f"before {held.bt_label} ({held.bt_source})" if held else "after a step")
        elif status is FAILURE:
            self._fail_in_tree()
        elif status is not RUNNING:
            self._stop(
                "succeeded", "" if status.name == "SUCCESS" else "the whole tree was skipped"
            )

    def _suspend(self, where: str) -> None:
        try:
            self.tree.suspend()
        except TickError as error:
            return self._fail_by_exception(error)
        self._enter("paused", where)
        self._log.info(printable(f"Mission paused {where}".strip()))

    def _fail_by_exception(self, error: TickError) -> None:
        self._log.error("".join(traceback.format_exception(error.__cause__ or error)).rstrip())
        self._fail_in_tree()

    def _fail_in_tree(self) -> None:
        self.failure = failure_report(self.tree.failure or Failure.below(self.tree.root))
        self._stop("failed", self.failure["text"])

    def _stop(self, verdict: str, message: str) -> None:
        self._verdict, self._halted_at = (verdict, message), time.monotonic()
        self._enter("stopping", message)
        self.debugger.set_breakpoints(())
        self.debugger.set_stepping(False)
        self.tree.now.start()
        try:
            self.tree.halt()
        except TickError as error:
            self._log.error(f"While halting: {error}")

    def _clean_up(self) -> None:
        try:
            self.tree.clean_up()
        except TickError as error:
            self._log.error(f"While cleaning up: {error}")
        if time.monotonic() > self._exit_deadline - _LAST_CANCEL_SECONDS:
            self._give_up_cleanups("was cut short by the shutdown")
        self._report_cleanups()

    def _give_up_cleanups(self, why: str) -> None:
        try:
            self.tree.abandon_cleanups(why)
        except TickError as error:
            self._log.error(f"While halting a clean-up: {error}")

    def _report_cleanups(self) -> None:
        while self.tree.cleanup_problems:
            self._log.warning(printable(self.tree.cleanup_problems.pop(0)))

    def _finish_when_stopped(self) -> None:
        assert self._verdict is not None
        now = time.monotonic()
        self._goals_deadline = min(
            self._goals_deadline, now + self._connections.config.timeouts.cancel
        )
        unsettled = [tracker for tracker in self._connections.trackers if tracker.abandoned_goals()]
        can_end = any(not tracker.lost for tracker in unsettled)
        if can_end and now < min(self._goals_deadline, self._exit_deadline):
            return
        for tracker in unsettled:
            self._log.warning(tracker.unsettled_warning())
        self._readiness.close()
        try:
            self.tree.shutdown()
        except TickError as error:
            self._log.error(f"While shutting down: {error}")
        self.tree.now.stop()
        self._enter(*self._verdict)
        self._record()
        self._close_journal()
        self._bridge.detach()
        self._announce()

    def _announce(self) -> None:
        text = printable(f"Mission {self.state}{': ' if self.message else ''}{self.message}")
        if self.state == "succeeded":
            self._log.info(text)
        elif self.state == "aborted":
            self._log.warning(text)
        else:
            self._log.error(text)

    def _record(self) -> None:
        if self._recorder is None:
            return
        if not self._connections.heard <= self._heard:
            self._heard |= self._connections.heard
            self._enter(self.state, self.message)
        try:
            self._recorder.record(self.summary, self._goal_rows)
        except Exception as error:  # Whatever it is, it would recur, and keep the robot waiting.
            why = (
                str(error) if isinstance(error, JournalError) else f"the journal failed: {error!a}"
            )
            self._close_journal()
            self._log.error(why)
            # Goals and calls that the journal does not know must not be sent.
            if self.state != "stopping":
                self._connections.discard_unsent_calls()
            self.crash(why)

    def _goal_rows(self) -> list[GoalRow]:
        trackers = self._connections.trackers
        return [
            (g.uuid, tracker.name, tracker.type_name, g.accepted)
            for tracker in trackers
            for g in tracker.goals()
        ]

    def _close_journal(self) -> None:
        recorder, self._recorder = self._recorder, None
        if recorder is not None:
            recorder.close()
