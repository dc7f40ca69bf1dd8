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
from bt_mission.jobs.schedule import date_text
from bt_mission.jobs.store import FILE_NAME, explained
from bt_mission.journal.file import JournalError, RunEnd, lacks_its_log, read_end
from bt_mission.journal.reader import read_journal
from bt_mission.journal.robot_history import loads_in_journal
from bt_mission.protocol.events import EventKind
from bt_mission.protocol.jobs import HoldKind, JobState
from bt_mission.protocol.states import FINISHED, MissionState

# It serves only to cancel the idle mission's goals after a crash, and to explain a failure.
IDLE_JOURNAL = "idle.db"
CLEANUP_NOT_RUN = "its clean-up was not run"
# Linux makes it anew at each boot. A container has its host's.
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_MOST_NAMED = 10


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
    # In words, where the robot let go of its last load.
    set_down: str = ""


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
            if not job.phase.is_preempted and not self._has_lost_steps(job):
                with suppress(JournalError):  # `square` fails that job.
                    ends.append(read_end(job.journal_in(self._store.folder)))
        for end in ends:
            if end is not None:
                self._goals.cancel(end.summary.goals, end.summary.age)

    def square(self) -> Iterator[tuple[str, Ending]]:
        """Suspend the jobs that can go on. Gives the id and the ending of each that is over."""
        self._adopt_lost_jobs()
        idle = self._unknown_idle_end()
        if idle is not None and idle.values:
            self._keys.save(self._keys.decoded(idle.values, self._keys.names))
        self._square_robot()
        for job in self._store.cancelled_but_queued():
            self._queue.cancel(job.id, job.reason)
        unsettled = {job.id: job for job in (*self._store.opened(), *self._store.at_work())}
        for job in unsettled.values():
            if self._has_lost_steps(job):
                yield from self._give_up(job)
                continue
            ending = self._ending_of(job)
            if ending is None:
                self._queue.interrupt(job.id)
            else:
                yield job.id, ending
        if self._store.remembered("behind", False):
            with self._store.transaction():
                self._store.remember("behind", False)
                self._store.remember("backed_up", 0)
        self._hold_after_reboot()
        self._store.drop_unused_sources()

    def _square_robot(self) -> None:
        robot, job = self._queue.robot, self._queue.unfinished()
        if robot.is_new:
            robot.set_loads(self._loads_under_earlier_release())
        if job is not None and self._has_lost_steps(job):
            return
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
            if not job.source or self._has_lost_steps(job):
                continue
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

    def _adopt_lost_jobs(self) -> None:
        """Hold a queue whose file is older than its folder, and enter the jobs that it forgot."""
        is_behind = self._store.remembered("behind", False)
        lost = list(self._unknown_starts(is_behind))
        if not lost and not is_behind:
            return
        why = (
            f"{FILE_NAME} has lost its latest changes, as when it is copied without "
            f"{FILE_NAME}-wal. Jobs and cancels may be missing, so check the list of jobs"
        )
        if backed_up := self._store.remembered("backed_up", 0):
            why = (
                f"this is a backup of {date_text(backed_up)}. Its unfinished jobs may have run "
                "since, and later ones are missing, so check the list of jobs"
            )
        if lost:
            names = ", ".join(job_id for job_id, _, _ in lost[:_MOST_NAMED])
            why += f". Jobs that only their journals knew to have started ({len(lost)}): {names}"
        with self._store.transaction():
            self._store.remember("behind", True)
            for job_id, mission, started in lost:
                self._queue.adopt(job_id, mission, started)
            self._queue.hold(HoldKind.LOST_CHANGES, why)
            if self._queue.held != why:  # A graver hold stands, but this must be told too.
                self._store.add_event(EventKind.QUEUE_HELD, why)

    def _unknown_starts(self, is_behind: bool) -> Iterator[tuple[str, str, float]]:
        """The id, mission and start of each job that may have run without the queue knowing."""
        for path in sorted((self._store.folder / "journals").glob("[!.]*.db")):
            job = self._store.find(path.stem)
            if job is not None and job.state != JobState.QUEUED:
                continue
            try:
                journal = read_journal(path)
            except JournalError:
                if is_behind:
                    yield path.stem, "", time.time()
                continue
            # A start that was cut short leaves a journal too, in which no node has run.
            if is_behind or any(row.kind == "node" for row in journal.history):
                name = journal.outline.get("name", "") if isinstance(journal.outline, dict) else ""
                started = journal.run.get("started")
                yield path.stem, str(name), started if type(started) is float else time.time()

    def _has_lost_steps(self, job: JobRecord) -> bool:
        """Whether the job's journal was in use, and was then parted from its write-ahead log."""
        path = job.journal_in(self._store.folder)
        was_in_use = job.state == JobState.RUNNING or Path(f"{path}-shm").exists()
        in_doubt = was_in_use or self._store.remembered("behind", False)
        return job.phase.is_open and in_doubt and lacks_its_log(path)

    def _give_up(self, job: JobRecord) -> Iterator[tuple[str, Ending]]:
        path = job.journal_in(self._store.folder)
        why = f"it cannot go on: {path}-wal is missing, so it is not known which steps are done"
        yield job.id, Ending(MissionState.FAILED, why)
        # Only now, since reading the journal makes it look whole.
        with suppress(JournalError):
            summary = read_end(path).summary
            self._goals.cancel(summary.goals, summary.age)

    def _unknown_idle_end(self) -> RunEnd | None:
        """Where the idle mission stopped, if the queue never came to know of its end."""
        with suppress(JournalError):
            end = read_end(self._store.folder / IDLE_JOURNAL)
            if end.summary.run["id"] != self._store.remembered("idle_run", ""):
                return end
        return None

    def _ending_of(self, job: JobRecord) -> Ending | None:
        end = None
        is_behind = self._store.remembered("behind", False)
        if job.phase.is_open and (is_behind or not job.phase.is_preempted):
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
        if not job.source:
            return Ending(MissionState.FAILED, f"it cannot go on: {FILE_NAME} has lost its request")
        if job.at_work:
            self._marker.clear()
            last_step = end.last_step if end else 0
            if why := self._queue.count_crash(job.id, self._marker.was_set, last_step):
                return self._with_values(job, end, Ending(MissionState.FAILED, why))
        return None

    def _with_values(self, job: JobRecord, end: RunEnd | None, ending: Ending) -> Ending:
        if end is None or not end.values or not job.source:
            return ending
        outputs = self._catalog.outputs_of(self._store.source(job.source))
        values = self._keys.decoded(end.values, [*outputs, *self._keys.names])
        return ending._replace(values=values, outputs=outputs)
