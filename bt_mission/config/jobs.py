"""The configuration's `jobs` section."""

from dataclasses import dataclass
from typing import Annotated

from bt_mission.config.schema import ListOf, Number, Text

_Count = Annotated[int, Number(whole=True, least=1)]


@dataclass(frozen=True)
class JobSettings:
    """How `serve` runs its queue."""

    idle: str = ""
    """A mission that runs once whenever the robot has nothing to do."""
    keep: Annotated[tuple[str, ...], ListOf(Text(), or_one=True)] = ()
    """Blackboard keys that pass from each job to the next, and across restarts."""
    hold_on_failure: bool = False
    """After a failed job, start nothing until mission/resume."""
    max_failures: _Count = 3
    """After this many failed jobs in a row, start nothing until mission/resume."""
    resume_after_reboot: bool = False
    """After a reboot, let a job that has begun go on without mission/resume."""
    max_queued: _Count = 20_000
    """Jobs beyond this number are refused."""
    max_crashes: _Count = 3
    """A job fails when the process has died this often while running it."""
    keep_journals: Annotated[int, Number(whole=True, least=0)] = 1000
    """The journals of this many finished jobs are kept."""
    keep_events: _Count = 100_000
    """This many of the latest events are kept, for a webhook or a poller that is behind."""
