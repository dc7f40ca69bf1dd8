"""Jobs, queues and questions in a few words, which every viewer gives alike. Needs no ROS."""

from __future__ import annotations

import json
import math
import re
import time
from collections.abc import Mapping, Sequence
from typing import Any

from bt_mission.protocol.jobs import Job, JobList, JobState
from bt_mission.protocol.status import MissionStatus, OpenQuestion
from bt_mission.protocol.wire import display_text
from bt_mission.tables import table_lines

_MAX_VALUES = 60
# A time from the wire may be beyond what a date can hold.
_MAX_SECONDS = 2**37
# Before the file's name in a reason. `--json` and `why` have them.
_FOLDERS = re.compile(r"^/\S*/(?=[^/\s]+:\d+: )")


def values_text(values: Mapping[str, Any]) -> str:
    """Inputs or outputs as `key=value`, cut to fit a column."""
    pairs = (f"{k}={v if isinstance(v, str) else json.dumps(v)}" for k, v in values.items())
    text = display_text(" ".join(pairs))
    return text if len(text) <= _MAX_VALUES else text[: _MAX_VALUES - 3] + "..."


def note(job: Job) -> str:
    """What there is to say beyond the job's state."""
    notes = [_FOLDERS.sub("", job.reason), values_text(job.outputs)]
    for asked in job.questions:
        which = f" (node {asked.node})" if len(job.questions) > 1 else ""
        notes.append(f"asks{which}: {asked.question} [{', '.join(asked.choices)}]")
    if job.state == JobState.QUEUED:
        notes.append(job.schedule)
        # The schedule of a job that runs once says when it is due.
        if job.at is not None and (job.every or not job.schedule):
            notes.append(f"due {_time_text(job.at)}")
    return "; ".join(filter(None, notes))


def job_cells(job: Job) -> tuple[str, ...]:
    """A job's row in a table: its id, state, priority, mission, inputs and note."""
    priority = f"{job.priority} pre-empts" if job.preempt else str(job.priority)
    return job.id, job.state, priority, job.mission, values_text(job.inputs), note(job)


def job_table(jobs: Sequence[Job], with_times: bool = False) -> str:
    """The table that `bt-mission jobs` prints."""
    if not jobs:
        return "There are no jobs."
    rows = [("ID", "STATE", "PRIORITY", "MISSION", "INPUTS", "NOTE"), *map(job_cells, jobs)]
    if with_times:
        times = [("STARTED", "ENDED")]
        times += [(_time_text(job.started), _time_text(job.ended)) for job in jobs]
        rows = [(*row[:2], *pair, *row[2:]) for row, pair in zip(rows, times, strict=True)]
    return "\n".join(table_lines(rows))


def _time_text(moment: float | None) -> str:
    if moment is None or moment >= _MAX_SECONDS:
        return ""
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment))


def hold_text(held: str) -> str:
    """Why the queue is held, and how to end that."""
    return f"The queue is held ({held}): call mission/resume to go on"


def tally(queue: JobList) -> str:
    """How many jobs are in each state."""
    counts = ((queue.counts.get(state.value), state) for state in JobState)
    return ", ".join(f"{count} {state}" for count, state in counts if count) or "none yet"


def queue_length(queue: JobList | None) -> str:
    """The queue in a few words, for an overview. Empty for a robot that serves no jobs."""
    if queue is None:
        return ""
    notes = [f"{queue.counts.get(JobState.QUEUED.value, 0)} queued"]
    if queue.held:
        notes.append("held")
    if queue.problems:
        notes.append("problems")
    return ", ".join(notes)


def time_left(asked: OpenQuestion, status: MissionStatus) -> str:
    """The time left to answer, by the tree's clock, which stands still during a pause."""
    if asked.deadline is None:
        return ""
    seconds = max(math.ceil(round(asked.deadline - status.time, 1)), 0)
    return f"{seconds} s left" if seconds < 60 else f"{seconds // 60}:{seconds % 60:02} min left"
