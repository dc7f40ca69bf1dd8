"""A job as the queue stores it."""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from bt_mission.protocol.jobs import Job, JobState


class JobRecord(NamedTuple):
    """One row of the table `jobs`. `request`, `inputs` and `outputs` are JSON."""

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
    # A repeating job stays queued, and makes a job `ID@n` for each of its `runs`.
    runs: int = 0
    # Not yet due.
    waits: bool = False
    state: str = JobState.QUEUED.value
    reason: str = ""
    outputs: str = "{}"
    started: float | None = None
    ended: float | None = None
    has_journal: bool = False
    # Its journal is unfinished. A cancelled job stays open until its clean-ups have run.
    is_open: bool = False
    # It was suspended for another job, and so at a point where that is allowed.
    gave_way: bool = False
    cancelling: bool = False
    # The process is loading or ticking it, so a crash counts against it.
    at_work: bool = False
    # The crashes while its own code ran.
    crashes: int = 0
    # All crashes since it last finished a step, and that step's row in the journal's history.
    crashes_in_a_row: int = 0
    last_step: int = 0

    def journal_in(self, folder: Path) -> Path:
        return folder / "journals" / f"{self.id}.db"

    def shown(self, folder: Path) -> Job:
        return Job(
            id=self.id,
            mission=self.mission,
            state=self.state,
            priority=self.priority,
            inputs=json.loads(self.inputs),
            outputs=json.loads(self.outputs),
            reason=self.reason,
            preempt=bool(self.preempt),
            at=self.at,
            every=self.every,
            submitted=self.submitted,
            started=self.started,
            ended=self.ended,
            journal=str(self.journal_in(folder)) if self.has_journal else "",
        )
