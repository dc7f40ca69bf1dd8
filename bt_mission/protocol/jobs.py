"""`mission/jobs`, and a job as every client sees it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Annotated, Any

from bt_mission.engine.user_types import stored_as
from bt_mission.protocol.status import OpenQuestion, RobotStatus
from bt_mission.protocol.wire import VERSION


@stored_as("JobState")
class JobState(str, Enum):
    """A job's state as clients see it. The values are those on the wire and in the queue's file."""

    QUEUED = "queued"
    RUNNING = "running"
    SUSPENDED = "suspended"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"

    def __str__(self) -> str:
        return self.value


FINISHED_JOB = (JobState.SUCCEEDED, JobState.FAILED, JobState.CANCELLED)


class HoldKind(str, Enum):
    """Why a queue is held. Of two holds, the one that is later in this list stands."""

    PAUSED = "paused"
    WATCHDOG = "watchdog"
    REBOOT = "reboot"
    FAILURES = "failures"
    CLEANUP = "clean-up"
    LOST_CHANGES = "lost-changes"
    LOAD = "load"


def _as_it_is(kind: type) -> Any:
    return lambda value: value if type(value) is kind else None


# Free JSON. Its strings have not been through `display_text`.
Values = Annotated[Mapping[str, Any], _as_it_is(dict)]


@stored_as("Job")
@dataclass(frozen=True)
class Job:
    """A job as it was when the robot answered. Times are seconds since the epoch, on the robot.

    Attributes:
        id: Its name, given or made at submission.
        mission: The ID of its tree.
        state: `queued`, `running`, `suspended`, `succeeded`, `failed` or `cancelled`.
        priority: Higher goes first.
        inputs: As submitted.
        outputs: The mission's output ports, once it has finished.
        reason: Why it failed, was cancelled, is suspended or has to wait.
        preempt: Whether it suspends a running job of lower priority.
        at: When it is due. For a repeating job, that is its next run.
        every: For a repeating job, the seconds between its runs.
        submitted: When the robot accepted it.
        started: When it first started.
        ended: When it finished.
        questions: Its open questions, each with `node`, `question`, `choices` and `deadline`.
        journal: The journal's path on the robot, for as long as it is kept.
        until: When it is too late to start it, or when a repeating job ends.
        on: The weekdays on which it repeats, such as `("mon", "fri")`, if it was given any.
        schedule: Its times for people, such as "Daily at 7:30", in the robot's time zone.
    """

    id: str
    mission: str
    state: str
    priority: Annotated[int, _as_it_is(int)] = 0
    inputs: Values = field(default_factory=dict)
    outputs: Values = field(default_factory=dict)
    reason: str = ""
    preempt: bool = False
    at: float | None = None
    every: float | None = None
    submitted: float | None = None
    started: float | None = None
    ended: float | None = None
    questions: tuple[OpenQuestion, ...] = ()
    journal: str = ""
    until: float | None = None
    on: tuple[str, ...] = ()
    schedule: str = ""

    @property
    def finished(self) -> bool:
        """Whether it has succeeded, failed or been cancelled."""
        return self.state in FINISHED_JOB


@dataclass(frozen=True)
class JobList:
    """The queue at a glance: the started jobs, the next in line, and the latest that ended."""

    counts: Mapping[str, int]
    jobs: tuple[Job, ...] = ()
    # Why no job is started; empty while the queue moves.
    held: str = ""
    # The value of that hold's `HoldKind`.
    hold_kind: str = ""
    robot: RobotStatus = field(default_factory=RobotStatus)
    # Edits that could not be taken up, and whatever else needs a person.
    problems: tuple[str, ...] = ()
    # It changes whenever the missions or the places do.
    library: int = 0
    # The state folder's path on the robot, and the id by which a copy of it is known.
    folder: str = ""
    folder_id: str = ""
    # The id of the feed's newest event. A reader with another cursor has events to ask for.
    cursor: str = ""
    # The zone of the robot's times of day, such as "+0100".
    utc_offset: str = ""
    # Whether missions, and so their journals, count in simulated time.
    sim_time: bool = False
    version: int = VERSION
