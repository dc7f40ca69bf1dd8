"""After a restart: cancels the goals that were left, and squares the queue with the journals."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from bt_mission.engine.errors import InputError
from bt_mission.engine.robot import Load, RobotState
from bt_mission.jobs.interfaces import Catalog, Goals
from bt_mission.jobs.kept_keys import KeptKeys
from bt_mission.jobs.queue import JobQueue
from bt_mission.jobs.record import JobRecord
from bt_mission.jobs.store import explained
from bt_mission.journal.file import JournalError, RunEnd, read_end
from bt_mission.journal.robot_history import loads_in_journal
from bt_mission.protocol.jobs import HoldKind
from bt_mission.protocol.states import FINISHED, MissionState

# It serves only to cancel the idle mission's goals after a crash, and to explain a failure.
IDLE_JOURNAL = "idle.db"
CLEANUP_NOT_RUN = "its clean-up was not run"
# Linux makes it anew at each boot. A container has its host's.
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


class Ending(NamedTuple):
    """How a job's mission stopped, as the mission itself or its journal tells."""

    state: MissionState
    message: str
    # The mission's blackboard; None if nothing is known of it.
    values: Mapping[str, Any] | None = None
    # The names of the mission's outputs.
    outputs: tuple[str, ...] = ()
    preempted: bool = False
    # What went wrong in its clean-ups; None if it ends without its tree.
    failed_cleanups: Sequence[str] | None = None


class CrashMarker:
    """Tells a job that kills the process from one that merely ran when the process was killed.

    A byte in a file is set while a job's own code runs, and so stays set if that is the end.
    """

    def __init__(self, folder: Path) -> None:
        path = folder / "ticking"
        with explained(path, "opened"):
            self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
            # When a job was last ticked, by the calendar.
            self.written_at = os.fstat(self._file).st_mtime
            self.was_set = os.pread(self._file, 1, 0) == b"1"

    def __enter__(self) -> None:
        self._write(b"1")

    def __exit__(self, *_: object) -> None:
        self.clear()

    def clear(self) -> None:
        self._write(b"0")

    def close(self) -> None:
        os.close(self._file)

    def _write(self, value: bytes) -> None:
        with suppress(OSError):
            os.pwrite(self._file, value, 0)


class Recovery:
    """Takes over from the process that had the state folder before. It raises InputError."""

    def __init__(
        self, queue: JobQueue, catalog: Catalog, goals: Goals, keys: KeptKeys, marker: CrashMarker
    ) -> None:
        self._queue, self._store = queue, queue.store
        self._catalog, self._goals, self._keys, self._marker = catalog, goals, keys, marker

    def stop_robot(self) -> None:
        """Cancel every goal that the earlier process may have left running."""
        self._goals.cancel_remembered()
        ends = [self._unknown_idle_end()]
        for job in self._store.opened():
            if not job.phase.is_preempted:
                with suppress(JournalError):  # `square` fails that job.
                    ends.append(read_end(job.journal_in(self._store.folder)))
        for end in ends:
            if end is not None:
                self._goals.cancel(end.summary.goals, end.summary.age)

    def square(self) -> Iterator[tuple[str, Ending]]:
        """Suspend the jobs that can go on. Gives the id and the ending of each that is over."""
        idle = self._unknown_idle_end()
        if idle is not None and idle.values:
            self._keys.save(self._keys.decoded(idle.values, self._keys.names))
        self._square_robot()
        for job in self._store.cancelled_but_queued():
            self._queue.cancel(job.id, job.reason)
        unsettled = {job.id: job for job in (*self._store.opened(), *self._store.at_work())}
        for job in unsettled.values():
            ending = self._ending_of(job)
            if ending is None:
                self._queue.interrupt(job.id)
            else:
                yield job.id, ending
        self._hold_after_reboot()
        self._store.drop_unused_sources()

    def _square_robot(self) -> None:
        robot, job = self._queue.robot, self._queue.unfinished()
        if robot.is_new:
            robot.set_loads(self._loads_under_earlier_release())
        if job is not None:
            with suppress(JournalError):  # The queue's own record then stands.
                stored = read_end(job.journal_in(self._store.folder)).summary.run.get("robot")
                if stored is not None:
                    robot.set_loads(load for load in RobotState.of(stored).loads if not load.lost)
            return
        # So the idle mission had the robot last, if any mission did not come to its end.
        taken = [load for load in robot.loads if not load.is_handed_over]
        unrun = [CLEANUP_NOT_RUN] if robot.owes_cleanup("") else []
        with self._store.transaction():
            self._queue.hold_for_leftovers("the idle mission was cut off", unrun, taken)
            robot.set_owed("", False)
            robot.hand_over()

    def _loads_under_earlier_release(self) -> list[Load]:
        """What the begun jobs had taken. That release let an urgent job take the robot anyway."""
        loads: dict[str, Load] = {}
        for job in self._store.opened():
            with suppress(InputError):  # Then the job cannot be loaded either, and waits.
                files = self._store.source(job.source)
                tree, _ = self._catalog.create(files, json.loads(job.inputs), {})
                for load in loads_in_journal(job.journal_in(self._store.folder), tree):
                    is_certain = load.is_certain and not job.phase.is_preempted
                    loads[load.holder] = load.handed_over()._replace(is_certain=is_certain)
        return list(loads.values())

    def _hold_after_reboot(self) -> None:
        """A robot that was switched off may have been carried elsewhere."""
        with explained(_BOOT_ID, "told of a reboot"):
            boot = _BOOT_ID.read_text().strip()
        last_boot, begun = self._store.remembered("boot", ""), self._store.opened()
        if boot == last_boot:
            return
        # An earlier release stored no boot, so the time of its last tick has to tell.
        booted_at = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
        has_rebooted = bool(last_boot) or self._marker.written_at < booted_at
        with self._store.transaction():
            self._store.remember("boot", boot)
            if has_rebooted:
                self._queue.robot.set_place(None)
            if has_rebooted and begun and not self._queue.settings.resume_after_reboot:
                why = "paused after a reboot, since the robot may have been moved"
                self._queue.hold(HoldKind.REBOOT, why)

    def _unknown_idle_end(self) -> RunEnd | None:
        """Where the idle mission stopped, if the queue never came to know of its end."""
        with suppress(JournalError):
            end = read_end(self._store.folder / IDLE_JOURNAL)
            if end.summary.run["id"] != self._store.remembered("idle_run", ""):
                return end
        return None

    def _ending_of(self, job: JobRecord) -> Ending | None:
        end = None
        if job.phase.is_open and not job.phase.is_preempted:
            try:
                end = read_end(job.journal_in(self._store.folder))
            except JournalError as error:
                if error.may_pass:
                    raise
                # To start it anew could do its steps twice.
                return Ending(MissionState.FAILED, f"it cannot go on: {error}")
            run = end.summary.run
            if run["state"] in FINISHED:
                _, message = run.get("verdict") or (None, run.get("message", ""))
                problems = run.get("failed_cleanups", ())
                ending = Ending(MissionState(run["state"]), str(message), failed_cleanups=problems)
                return self._with_values(job, end, ending)
        if job.at_work:
            self._marker.clear()
            last_step = end.last_step if end else 0
            if why := self._queue.count_crash(job.id, self._marker.was_set, last_step):
                return self._with_values(job, end, Ending(MissionState.FAILED, why))
        return None

    def _with_values(self, job: JobRecord, end: RunEnd | None, ending: Ending) -> Ending:
        if end is None or not end.values:
            return ending
        outputs = self._catalog.outputs_of(self._store.source(job.source))
        values = self._keys.decoded(end.values, [*outputs, *self._keys.names])
        return ending._replace(values=values, outputs=outputs)
