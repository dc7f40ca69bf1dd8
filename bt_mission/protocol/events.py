"""The robot's feed of events: what someone who is not watching must come to know."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

from bt_mission.engine.user_types import stored_as
from bt_mission.protocol.jobs import Job, Values


class EventKind(str, Enum):
    """What an event tells of. The values are those on the wire and in the queue's file."""

    JOB_ENDED = "job_ended"
    JOB_ASKS = "job_asks"
    SERIES_WAITS = "series_waits"
    QUEUE_HELD = "queue_held"
    WATCHDOG_STOPPED = "watchdog_stopped"
    ROBOT_STUCK = "robot_stuck"
    ROBOT_SILENT = "robot_silent"
    JOB_UNLOADABLE = "job_unloadable"
    EVENTS_LOST = "events_lost"
    # Only the console gives this one, since the robot cannot store it.
    DISK_FAILING = "disk_failing"

    def __str__(self) -> str:
        return self.value


@stored_as("RobotEvent")
@dataclass(frozen=True)
class RobotEvent:
    """Something that happened on a robot that serves jobs. It never changes.

    Attributes:
        id: Unique among all robots. It is also the cursor for the events that follow.
        kind: `job_ended`, `job_asks`, `series_waits`, `queue_held`, `watchdog_stopped`,
            `robot_stuck`, `robot_silent`, `job_unloadable` or `events_lost`. Later releases may
            add kinds.
        time: Seconds since the epoch, on the robot.
        message: What happened, in a sentence for people.
        job: The job that it is about, as that was then.
        details: Further facts for programs, which depend on the kind.
    """

    id: str
    kind: str
    time: float = 0.0
    message: str = ""
    job: Job | None = None
    details: Values = field(default_factory=dict)
