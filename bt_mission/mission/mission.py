"""One run of a tree on a robot, from waiting for the robot to having stopped it."""

from __future__ import annotations

import time
import traceback
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, NamedTuple, Protocol
from uuid import uuid4

from bt_mission.engine.debugger import Debugger
from bt_mission.engine.errors import TickError, printable_lines
from bt_mission.engine.failure import Failure
from bt_mission.engine.robot import Load, Place, what_is_left
from bt_mission.engine.status import FAILURE, RUNNING
from bt_mission.engine.tree import Tree
from bt_mission.journal.disk import Disk
from bt_mission.journal.opening import OpenJournal
from bt_mission.mission.bridge import Bridge
from bt_mission.mission.journal_writer import JournalWriter
from bt_mission.mission.readiness import Readiness
from bt_mission.mission.stopping import Stopping, Verdict
from bt_mission.protocol.failure import failure_report
from bt_mission.protocol.requests import RefusedError
from bt_mission.protocol.states import FINISHED
from bt_mission.protocol.states import MissionState as State
from bt_mission.protocol.status import RobotStatus
from bt_mission.ros.transport.connections import Connections
from bt_mission.treefile.problems import printable


class MissionContext(NamedTuple):
    """The parts of the node that every mission on it uses."""

    connections: Connections
    bridge: Bridge
    disk: Disk
    # Whether the mission may command the robot. It may call `Mission.lose_lease`.
    check_lease: Callable[[], bool]
    # Whether the tree has asked for another tick, ahead of the timer.
    is_woken: Callable[[], bool]


class Supervisor(Protocol):
    """The scheduler of jobs, as the missions that it starts see it."""

    @property
    def crash_marker(self) -> AbstractContextManager[None]:
        """Entered for each tick of a job."""

    def mission_changed(self, mission: Mission) -> None:
        """The mission has entered a state, and has not yet been ticked in it."""

    def robot_changed(self, mission: Mission) -> None:
        """The robot's place or loads have changed, or whether the mission owes a clean-up."""

    def mission_paused(self, why: str) -> None:
        """The robot has been stopped, and must not move until someone asks."""

    def mission_finished(self, mission: Mission) -> None:
        """The mission's journal is closed and its last status is published."""


class Mission:
    """One run of a tree: waiting, running or paused, stopping, and then its result.

    One that is to `persist` is suspended by a shutdown, and remembers a pause. One with a
    `supervisor` is a job, or without a `job` the idle mission. It can be pre-empted, and a pause
    holds its clean-ups too.
    """

    def __init__(
        self,
        tree: Tree,
        context: MissionContext,
        journal: OpenJournal | None,
        persist: bool = False,
        job: str = "",
        supervisor: Supervisor | None = None,
    ) -> None:
        connections, bridge, self._disk, self._check_lease, self._is_woken = context
        self.tree = tree
        self.job, self.supervisor = job, supervisor
        # Whether it has stopped, or is stopping, for another job.
        self.preempted = False
        # Why its journal could not be written, if that suspended it.
        self.journal_problem = ""
        # Whether it is a job whose journal failed when only the result was left to store.
        self.journal_lacks_result = False
        # Where the robot is and what it holds, for viewers. It is replaced when that changes.
        self.robot = RobotStatus()
        # The request that gave the last answer, so that its repeat answers no later question.
        self.answered_by: str = journal.run.get("answered_by", "") if journal else ""
        self.debugger = Debugger(tree)
        self.id: str = journal.run["id"] if journal else uuid4().hex
        self.state = State.WAITING
        self.finished = False
        # True from when the robot has stopped, which is before the journal is closed.
        self.has_stopped = False
        self._is_commit_due = False
        self.message = ""
        self.failure: dict[str, Any] | None = None
        self.tick_seconds = 0.0
        self.ticks = 0
        self._connections = connections
        self._bridge = bridge
        self._log = connections.node.get_logger()
        self._journal = JournalWriter(journal, connections, self._fail_by_journal)
        self._readiness = Readiness(tree, connections, bridge, self._journal.heard_before)
        self._stopping = Stopping(tree, connections)
        self._persist = persist
        self._is_stored = journal is not None
        # Why it is paused, or will start paused; None if neither.
        self._pause: str | None = None
        if journal and persist and supervisor is None:  # A job's pause is the queue's hold.
            self._pause = journal.run.get("paused")
        # Why it is to stop for another job; empty while none is waiting.
        self._preemption = ""
        self._around_tick = supervisor.crash_marker if supervisor and job else nullcontext()
        # Where the robot stands while the tree does not know: before it moves, and as it leaves.
        self._standing_at: Place | None = None
        self._facts: object = None
        self._suspension: Verdict | None = None
        self.verdict: Verdict | None = None
        if journal and journal.run.get("verdict"):
            self.verdict = Verdict(State(journal.run["verdict"][0]), journal.run["verdict"][1])
            self.failure = journal.run.get("failure")
        tree.bt_is_idle_mission = self.is_idle
        tree.now.stop()
        bridge.attach(tree.blackboard)
        self._say("")

    def advance(self) -> None:
        """Do what is due: at most one tick, then the journal, then the calls that it made."""
        self._preempt_if_possible()
        if self.supervisor and self.state is State.STOPPING and self._pause is not None:
            # The clean-ups stay in the journal, and run once someone resumes the queue.
            self.suspend(f"paused {self._pause}".strip())
        if self.state is State.WAITING:
            self._start_when_ready()
        leased = self._check_lease()
        if leased and self.state is State.RUNNING:
            with self._around_tick:
                self._tick()
            self._preempt_if_possible()
        elif leased and self.state is State.STOPPING and not self._suspension:
            self._stopping.clean_up()
        # What is stored of the robot must be there before a goal goes.
        if self._is_stored:
            self._follow_robot()
        self._commit_and_send(end_follows=self._is_over())
        self._connections.flush()
        if self._check_lease():
            self._bridge.publish_changes()
        if self._is_over():
            self._finish()

    def update_viewers(self) -> None:
        """Due after a series of ticks, so that it comes between no result and the next goal."""
        if not self._is_stored:
            self._follow_robot()

    @property
    def is_paused(self) -> bool:
        """Whether it is paused, or waits and will start paused."""
        return self._pause is not None and self.state in (State.WAITING, State.PAUSED)

    @property
    def is_idle(self) -> bool:
        """Whether it is the mission that a robot runs while it has no job."""
        return self.supervisor is not None and not self.job

    @property
    def place(self) -> Place | None:
        """Where the robot's last motion ended, in this run or before it."""
        robot = self.tree.robot
        if robot.last_motion is None or (self.preempted and not self.is_idle):
            return self._standing_at
        return robot.place

    def take_over(self, place: Place | None, loads: Iterable[Load]) -> None:
        """Learn where an earlier mission left the robot, and with what.

        The tree is not told the place: its first steps belong nowhere.
        """
        self._standing_at = place
        self.tree.robot.take_over(loads)
        self._follow_robot()

    def commit(self) -> None:
        """Write the journal without a tick: now, or else as soon as its checkpoint is over."""
        if not self._journal.is_in_checkpoint:
            self._journal.record(self.summary)
        elif not self._is_commit_due:
            self._is_commit_due = True
            self._disk.then(self._commit_after_checkpoint)

    def answer(self, choice: str, node: int | None, request: str) -> None:
        """Answer an open question, and store that. Raises RefusedError."""
        self._require(State.WAITING, State.RUNNING, State.PAUSED)
        if not request or request != self.answered_by:
            try:
                self.tree.bt_answer(choice, node)
            except ValueError as error:
                raise RefusedError(str(error)) from None
            self.answered_by = request
            self._say(self.message)
        self.commit()

    def request_preemption(self, why: str) -> bool:
        """Have a job suspended, or the idle mission aborted, once nothing bars that.

        An empty `why` takes that back. True if the request is news, and so needs a tick.
        """
        is_news = bool(why) != bool(self._preemption)
        self._preemption = why
        self.tree.bt_wants_interruption = bool(why) and self.state is not State.STOPPING
        return is_news

    def suspend(self, why: str) -> None:
        """Stop the robot as a pause does, with no clean-up, and end. The run can be resumed."""
        if self.state.may_become(State.STOPPING):
            try:
                self.tree.suspend()
            except TickError as error:
                return self._fail_by_exception(error)
            self._suspension = Verdict(State.SUSPENDED, why)
            self._enter(State.STOPPING, why)
        elif self.state is State.STOPPING and self.tree.cleanups and not self._suspension:
            self._stopping.suspend_cleanups()
            self._suspension = Verdict(State.SUSPENDED, why)

    def pause(self, why: str = "") -> None:
        """Stop the running leaves, and keep every place. Raises RefusedError."""
        if self.supervisor and self.state is State.STOPPING:
            self._pause = why
            return
        self._require(State.RUNNING, State.WAITING)
        if self.state is State.WAITING:
            self._pause = why
            self._say(self.message)
        else:
            self._pause_now(why)

    def lose_lease(self, why: str) -> None:
        """The watchdog has stopped the robot, which must not move again until someone asks."""
        if self.supervisor and self.state is State.STOPPING:
            self._pause = why
            self.suspend(f"paused {why}")
        self._connections.discard_unsent_calls(keep_halted=True)
        if self.state is State.RUNNING:
            self.pause(why)
        elif self.state is State.PAUSED:
            self._say(why)
        if self.state is State.STOPPING and not self._suspension:
            self._stopping.give_up_cleanups(f"was cut short {why}")
        self.commit()
        if self.supervisor:
            self.supervisor.mission_paused(why)

    def resume(self, one_step: bool = False) -> None:
        """Go on after a pause. Raises RefusedError."""
        if self.state is State.WAITING and self._pause is not None and not one_step:
            self._pause = None
            return self._say(self.message)
        self._require(State.PAUSED)
        self._pause = None
        self.debugger.set_stepping(one_step)
        self._enter(State.RUNNING)
        if not one_step:
            self._log.info("Mission resumed")

    def abort(self, why: str) -> None:
        """Halt the tree, and run its clean-ups. Raises RefusedError.

        If it has its result already, this ends the clean-ups, which have no limit of their own.
        """
        self._require(State.WAITING, State.RUNNING, State.PAUSED, State.STOPPING)
        if self.journal_problem:
            return  # Its clean-ups have to wait for the journal.
        if self.verdict is not None and (self.supervisor or self.state is State.STOPPING):
            self.end_cleanups("was aborted")
        elif self.supervisor and self.state is State.WAITING:
            self._abort_waiting_job(why)
        elif self._suspension:
            self.preempted = False
            self._suspension, self.verdict = None, Verdict(State.ABORTED, why)
            self._say(why)
            self._halt()
        else:
            self._stop(State.ABORTED, why)

    def end_cleanups(self, why: str) -> None:
        """Halt the clean-ups of a mission that has its result. `why` follows each one's name."""
        if self.verdict is None or self.journal_problem:
            return
        self._suspension = None
        self._stopping.give_up_cleanups(why)
        if self.state is State.WAITING:
            self._enter(State.STOPPING, self.verdict.message)

    def shut_down(self, why: str, seconds: float) -> None:
        """Abort or suspend, and be finished within `seconds` whatever the robot does."""
        self._stopping.end_within(seconds)
        if self._persist:
            self.suspend(why)
        elif self.state is State.WAITING:
            self._stop_waiting(State.ABORTED, why)
        elif self.state.may_become(State.STOPPING):
            self._stop(State.ABORTED, why)

    def crash(self, why: str) -> None:
        """Fail for a cause outside the tree."""
        if self.state.may_become(State.STOPPING):
            self._stop(State.FAILED, why)

    def set_breakpoints(self, names: Iterable[str]) -> None:
        """Pause before these nodes. Each is a name, or `#` and its position in the tree."""
        wanted = set(names)
        self.debugger.set_breakpoints(
            node
            for node in self.tree.nodes
            if not wanted.isdisjoint((node.name, f"#{node.bt_index}"))
        )

    def _is_over(self) -> bool:
        return self.state is State.STOPPING and self._stopping.is_over(bool(self._suspension))

    def _commit_and_send(self, end_follows: bool = False) -> None:
        """Commit the journal. Once that is on the disk, send what the tree has asked for."""
        if self._journal.is_in_checkpoint:
            return self.commit()
        self._journal.record(self.summary, self._is_woken(), end_follows)
        if asked := self._connections.take_asked():
            self._disk.linger()
            self._disk.then(partial(self._send, asked))

    def _commit_after_checkpoint(self, _: str) -> None:
        self._is_commit_due = False
        if not self._journal.is_in_checkpoint:
            self.commit()
        # The replies that were given during the checkpoint rest on this commit.
        self._disk.hold_back()
        self._commit_and_send()

    def _send(self, asked: Sequence[Callable[[], None]], problem: str) -> None:
        if problem:
            self._journal.give_up(problem)
        # The tick or the disk may have held the thread up.
        self._check_lease()
        for send in asked:
            send()

    def _require(self, *states: State) -> None:
        if self.state not in states:
            raise RefusedError(
                f"the mission is {self.state}" if not self.finished else "no mission is running"
            )

    def _enter(self, state: State, message: str = "") -> None:
        if not self.state.may_become(state):
            raise RuntimeError(f"a mission cannot go from {self.state} to {state}")
        self.state, self.finished = state, state in FINISHED or state is State.SUSPENDED
        self._say(message)
        if self.supervisor:
            if state is State.PAUSED:
                self.supervisor.mission_paused(message)
            self.supervisor.mission_changed(self)

    def _say(self, message: str) -> None:
        self.message = message
        # A new object tells the journal and the viewers that something changed.
        self.summary = self._summarise(self.state, message)

    def _summarise(self, state: State, message: str) -> dict[str, Any]:
        verdict = (self.verdict.state.value, self.verdict.message) if self.verdict else None
        return {
            "state": state.value,
            "message": message,
            "verdict": verdict,
            "failure": self.failure,
            "paused": self._pause,
            "answered_by": self.answered_by,
            "failed_cleanups": self.tree.bt_failed_cleanups(),
        }

    def _start_when_ready(self) -> None:
        awaited = self._readiness.awaited()
        # A job waits for its robot without a limit, or else each job in turn would fail.
        if awaited and not self.job and self._readiness.overdue():
            self._stop_waiting(State.FAILED, f"gave up waiting for {awaited}")
        elif awaited:
            if self.message != f"waiting for {awaited}":
                self._say(f"waiting for {awaited}")
            if self._readiness.worth_saying(awaited):
                self._log.info(f"Waiting for {awaited}")
        else:
            self._start()

    def _start(self) -> None:
        if self.verdict is not None:
            # A job that has only clean-ups left goes on waiting while it is paused.
            if self.supervisor is None or self._pause is None:
                self._enter(State.STOPPING, self.verdict.message)
        elif self._pause is not None:
            self._enter(State.PAUSED, self._pause)
            self._log.info(printable(f"Mission started, and paused: {self.tree.name}"))
        else:
            self._enter(State.RUNNING)
            if not self.job:  # The queue logs a job's start and end.
                self._log.info(printable(f"Mission started: {self.tree.name}"))

    def _stop_waiting(self, verdict: State, why: str) -> None:
        """Nothing has been ticked, so a run that was to be resumed stays as it is, resumable."""
        if self._journal.resumed:
            self.verdict = Verdict(verdict, f"{why}; the run can still be resumed")
            self.tree.cleanups.clear()
            self._enter(State.STOPPING, why)
            self._journal.close()
        else:
            self._stop(verdict, why)

    def _abort_waiting_job(self, why: str) -> None:
        """Its clean-ups wait for the robot to be ready, as any step does."""
        self.verdict = Verdict(State.ABORTED, why)
        self._halt()
        self.tree.now.stop()
        if self.tree.cleanups:
            self._say(self.message)
        else:
            self._enter(State.STOPPING, why)

    def _preempt_if_possible(self) -> None:
        if not self._preemption or self.verdict is not None or self._pause is not None:
            return
        if self.state in (State.WAITING, State.RUNNING) and not self.tree.bt_preemption_bar():
            self._standing_at, self.preempted = self.place, True
            if self.is_idle:
                self.abort(self._preemption)
            else:
                self.suspend(self._preemption)
                self.tree.robot.leave()

    def _follow_robot(self) -> None:
        """Tell the viewers, the journal and the queue what has changed of the robot."""
        tree = self.tree
        place, loads, drive = self.place, tree.robot.loads, tree.steps.whereabouts()
        if self._suspension:
            drive = ""
        facts = place, loads, drive, tree.bt_owes_cleanup()
        if facts == self._facts:
            return
        self._facts = facts
        if (robot := RobotStatus.of(place, loads, drive)) != self.robot:
            self.robot = robot
            self._journal.note_robot(robot)
        if self.supervisor:
            self.supervisor.robot_changed(self)

    def _tick(self) -> None:
        started = time.perf_counter()
        try:
            status = self.debugger.tick()
        except TickError as error:
            return self._fail_by_exception(error)
        self.tick_seconds = time.perf_counter() - started
        self.ticks += 1
        if status is None:
            held = self.debugger.held_at
            self._pause_now(
                f"before {held.bt_label} ({held.bt_source})" if held else "after a step"
            )
        elif status is FAILURE:
            self._fail_in_tree()
        elif status is not RUNNING:
            self._stop(
                State.SUCCEEDED, "" if status.name == "SUCCESS" else "the whole tree was skipped"
            )

    def _pause_now(self, where: str) -> None:
        try:
            self.tree.suspend()
        except TickError as error:
            return self._fail_by_exception(error)
        self._pause = where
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
        if self.job and self.verdict is not None and not (self.tree.cleanups or self._suspension):
            self.journal_lacks_result = True
            return
        if self._persist:
            # The journal would not know of a clean-up, and the resumed run would go on without.
            self._connections.discard_unsent_calls()
            self.suspend("stopped")
        # A run that persists goes on from its journal, even if it had its result here.
        if self._suspension or (self._persist and not self.job):
            self.journal_problem = why
            self._suspension = Verdict(State.SUSPENDED, why)
        elif self.state is State.STOPPING:
            assert self.verdict is not None
            self.verdict = self.verdict.spoilt_by(why)
            self._say(self.verdict.message)
        else:
            # Goals and calls that the journal does not know must not be sent.
            self._connections.discard_unsent_calls()
            self.crash(why)

    def _stop(self, verdict: State, message: str) -> None:
        self.verdict = Verdict(verdict, message)
        self._enter(State.STOPPING, message)
        self._halt()

    def _halt(self) -> None:
        self.tree.bt_wants_interruption = False
        self.debugger.set_breakpoints(())
        self.debugger.set_stepping(False)
        self._stopping.halt()

    def _finish(self) -> None:
        self._follow_robot()
        self._stopping.shut_tree_down()
        # Closing the journal waits for the disk, and that silence must be no alarm.
        self.has_stopped = True
        self._check_lease()
        self._disk.wait()
        # Before the state is entered, since a journal that fails changes the verdict.
        self._journal.record(self._summarise(*self._ending()))
        self._journal.close()
        self._bridge.detach()
        self._enter(*self._ending())

    def _ending(self) -> Verdict:
        """The last state, with a message that also says what the run leaves for a person."""
        if self._suspension:
            return self._suspension
        assert self.verdict is not None
        state, message = self.verdict
        # A mission that succeeds with a load meant to.
        loads = [] if state is State.SUCCEEDED else self.tree.robot.loads
        left = what_is_left(self.tree.bt_failed_cleanups(), loads)
        return Verdict(state, "; ".join(filter(None, [message, left])))
