"""The mission that runs once each time that the robot has nothing to do."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from bt_mission.engine.errors import InputError, printable
from bt_mission.jobs.interfaces import Catalog, Log, Runner
from bt_mission.jobs.kept_keys import KeptKeys
from bt_mission.jobs.queue import JobQueue
from bt_mission.jobs.record import JobRecord
from bt_mission.jobs.recovery import CLEANUP_NOT_RUN, IDLE_JOURNAL
from bt_mission.journal.file import delete_journal
from bt_mission.protocol.states import MissionState

if TYPE_CHECKING:
    from bt_mission.mission.mission import Mission, Supervisor

# So that it does not set off between two jobs that are submitted in a row.
_DELAY_SECONDS = 1.0
_RETRY_SECONDS = 30.0
# How long a job waits for it to put its load down, or to end its clean-ups.
_PATIENCE_SECONDS = 600.0


class IdleMission:
    """When the idle mission starts, how long a job waits for it, and what it leaves behind."""

    def __init__(
        self,
        queue: JobQueue,
        runner: Runner,
        catalog: Catalog,
        keys: KeptKeys,
        log: Log,
        steady_clock: Callable[[], float],
    ) -> None:
        self._queue, self._runner, self._catalog, self._keys = queue, runner, catalog, keys
        self._log, self._now = log, steady_clock
        self._journal = queue.store.folder / IDLE_JOURNAL
        self._deadline = math.inf
        self.start_soon()

    def start_soon(self) -> None:
        """A job has had the robot, so the idle mission is due once more."""
        self._start_at = self._now() + _DELAY_SECONDS

    def start_if_due(self, supervisor: Supervisor) -> None:
        """The robot is free, and no job can start."""
        queue = self._queue
        is_due = queue.settings.idle and self._now() >= self._start_at
        if not is_due or queue.held or queue.unfinished() or queue.reserved is not None:
            return
        self.delete_journal()
        try:
            files = self._catalog.accept(queue.settings.idle, {})
            tree, values = self._catalog.create(files, {}, self._keys.values())
            place, loads = queue.robot.place, queue.robot.loads
            mission = self._runner.start_job("", tree, values, self._journal, False, supervisor)
            mission.take_over(place, loads)
        except InputError as error:
            self._start_at = self._now() + _RETRY_SECONDS
            self._log.warning(printable(f"The idle mission cannot start: {error}"))

    def abort_if_overdue(self, mission: Mission, waiting: JobRecord | None) -> None:
        """Let no job wait for ever, unless the mission says so with an Uninterruptible."""
        if waiting is None or mission.tree.bt_is_uninterruptible():
            self._deadline = math.inf
        elif self._now() < self._deadline:
            self._deadline = min(self._deadline, self._now() + _PATIENCE_SECONDS)
        else:
            self._deadline = math.inf
            with self._runner.held():
                self._runner.tick_soon()
                mission.abort(f"the job '{waiting.id}' has waited too long")

    def note_end(self, mission: Mission) -> None:
        """Decide when it runs again."""
        self._deadline = math.inf
        if mission.tree.cleanups:
            self._log.warning("The idle mission's clean-ups are dropped, since the robot is paused")
        if mission.preempted or mission.state is MissionState.SUSPENDED:
            self.start_soon()
        elif mission.state is MissionState.FAILED:
            self._start_at = self._now() + _RETRY_SECONDS
        else:
            self._start_at = math.inf

    def store_end(self, mission: Mission) -> None:
        """Store its keys and loads, and a hold if it has left work undone. Raises QueueError."""
        tree, queue = mission.tree, self._queue
        problems = tree.bt_failed_cleanups()
        if tree.cleanups:
            problems.append(CLEANUP_NOT_RUN)
        has_succeeded = mission.state is MissionState.SUCCEEDED
        taken = [load for load in tree.robot.loads if not (load.is_handed_over or has_succeeded)]
        with queue.store.transaction():
            self._keys.save(dict(tree.blackboard))
            queue.store.remember("idle_run", mission.id)
            queue.hold_for_leftovers("the idle mission has ended", problems, taken)
            queue.robot.set_owed("", False)
            queue.robot.hand_over()

    def delete_journal(self) -> None:
        with suppress(OSError):  # Making the next one reports it.
            delete_journal(self._journal)
