"""A job as the queue keeps it, and the phases of its life."""

from __future__ import annotations

import json
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from bt_mission.jobs.schedule import Schedule
from bt_mission.protocol.jobs import Job, JobState


class Phase(Enum):
    """Where a job is in its life. Only the methods of `JobQueue` change it."""

    # Its time has not come. A repeating job stays here, and makes a job for each of its runs.
    SCHEDULED = auto()
    # In line for the robot.
    READY = auto()
    RUNNING = auto()
    # Stopped by a pause, a signal or a crash: perhaps where nothing may pre-empt it.
    SUSPENDED = auto()
    # Stopped for an urgent job, and so at a point where that is allowed.
    PREEMPTED = auto()
    # Cancelled while it had the robot, which is now stopping.
    CANCELLING = auto()
    # The same, but the process died before the robot had stopped.
    CANCELLING_SUSPENDED = auto()
    # Cancelled while it was suspended, or pre-empted. It needs the robot for its clean-ups.
    CLEANUP_DUE = auto()
    CLEANUP_DUE_PREEMPTED = auto()
    SUCCEEDED = auto()
    FAILED = auto()
    CANCELLED = auto()

    @property
    def state(self) -> JobState:
        """What clients are told."""
        return _STATES[self]

    @property
    def is_open(self) -> bool:
        """Whether the job has an unfinished journal, from which it goes on."""
        return self in _OPEN

    @property
    def is_preempted(self) -> bool:
        """Whether other jobs may have had the robot since this one did."""
        return self in (Phase.PREEMPTED, Phase.CLEANUP_DUE_PREEMPTED)

    @property
    def is_cancelled(self) -> bool:
        """Whether a cancel has been accepted, so that at most its clean-ups will run."""
        return self in _CANCELLED


_STATES = {
    Phase.SCHEDULED: JobState.QUEUED,
    Phase.READY: JobState.QUEUED,
    Phase.RUNNING: JobState.RUNNING,
    Phase.SUSPENDED: JobState.SUSPENDED,
    Phase.PREEMPTED: JobState.SUSPENDED,
    Phase.CANCELLING: JobState.RUNNING,
    Phase.CANCELLING_SUSPENDED: JobState.SUSPENDED,
    Phase.CLEANUP_DUE: JobState.CANCELLED,
    Phase.CLEANUP_DUE_PREEMPTED: JobState.CANCELLED,
    Phase.SUCCEEDED: JobState.SUCCEEDED,
    Phase.FAILED: JobState.FAILED,
    Phase.CANCELLED: JobState.CANCELLED,
}
_CLEANING_UP = {
    Phase.CANCELLING,
    Phase.CANCELLING_SUSPENDED,
    Phase.CLEANUP_DUE,
    Phase.CLEANUP_DUE_PREEMPTED,
}
_OPEN = {Phase.RUNNING, Phase.SUSPENDED, Phase.PREEMPTED, *_CLEANING_UP}
_CANCELLED = {Phase.CANCELLED, *_CLEANING_UP}


class JobRecord(NamedTuple):
    """One row of the table `jobs`. `inputs` and `outputs` are JSON."""

    id: str
    mission: str
    # A digest of what was asked for, which tells a repeat from another request with this id.
    request: str
    inputs: str
    # The mission's files: as they were when it was accepted, and from its start as they were then.
    source: str
    submitted: float
    number: int | None = None
    reply_to: str = ""
    priority: int = 0
    preempt: bool = False
    at: float | None = None
    every: float | None = None
    # A repeating job makes a job `ID@n` for each of its `runs`.
    runs: int = 0
    reason: str = ""
    outputs: str = "{}"
    started: float | None = None
    ended: float | None = None
    has_journal: bool = False
    # The process is loading or ticking it, so a crash counts against it.
    at_work: bool = False
    # The crashes while its own code ran.
    crashes: int = 0
    # All crashes since it last finished a step, and that step's row in the journal's history.
    crashes_in_a_row: int = 0
    last_step: int = 0
    # If it has not started by then, it never does.
    until: float | None = None
    # For a job with an `until`: its wait for the robot is over, so it has started in time.
    has_ticked: bool = False
    # The JSON of its `Schedule`, from which `at` and `until` follow. Empty if it has none.
    schedule: str = ""
    # Counts the jobs in the order in which they ended, whatever the clock said.
    end_number: int | None = None
    phase: Phase = Phase.READY

    @property
    def state(self) -> str:
        """The value of its `JobState`."""
        return self.phase.state.value

    @property
    def cursor(self) -> str:
        """Its place in what `JobQueue.find` gives, which stays good if the job ends meanwhile."""
        return f"u{self.number}" if self.end_number is None else f"e{self.end_number}"

    def journal_in(self, folder: Path) -> Path:
        """Its journal's path in a state folder."""
        return folder / "journals" / f"{self.id}.db"

    def scheduled(self) -> Schedule:
        """Its `Schedule`. That of a job without one has no times."""
        if not self.schedule:
            return Schedule(self.submitted, self.submitted)
        return Schedule.from_json(self.schedule)

    def shown(self, folder: Path) -> Job:
        """The job as clients see it."""
        schedule = self.scheduled()
        has_no_more_runs = self.runs and self.until and self.at and self.at >= self.until
        return Job(
            id=self.id,
            mission=self.mission,
            state=self.state,
            priority=self.priority,
            inputs=json.loads(self.inputs),
            outputs=json.loads(self.outputs),
            reason=self.reason,
            preempt=bool(self.preempt),
            at=None if has_no_more_runs else self.at,
            every=self.every,
            submitted=self.submitted,
            started=self.started,
            ended=self.ended,
            journal=str(self.journal_in(folder)) if self.has_journal else "",
            until=self.until,
            on=schedule.on,
            schedule=schedule.sentence(self.at, self.until) if self.schedule else "",
        )
