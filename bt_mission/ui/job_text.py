"""Jobs in a few words, which every viewer gives alike. Needs no ROS."""

import json
import re
import time
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from bt_mission.protocol.jobs import Job, JobState
from bt_mission.protocol.wire import display_text

_MAX_VALUES = 60
# Before the file's name in a reason. `--json` and `why` have them.
_FOLDERS = re.compile(r"^/\S*/(?=[^/\s]+:\d+: )")


def values_text(values: Mapping[str, Any]) -> str:
    pairs = (f"{k}={v if isinstance(v, str) else json.dumps(v)}" for k, v in values.items())
    text = display_text(" ".join(pairs))
    return text if len(text) <= _MAX_VALUES else text[: _MAX_VALUES - 3] + "..."


def note(job: Job) -> str:
    """What there is to say beyond the job's state."""
    notes = [_FOLDERS.sub("", job.reason), values_text(job.outputs)]
    for asked in job.questions:
        which = f" (node {asked.node})" if len(job.questions) > 1 else ""
        notes.append(f"asks{which}: {asked.question} [{', '.join(asked.choices)}]")
    if job.state == JobState.QUEUED and job.at is not None and job.at < 2**37:
        notes.append(time.strftime("due %Y-%m-%d %H:%M:%S", time.localtime(job.at)))
    if job.every is not None and job.every < 2**37:
        notes.append(f"every {timedelta(seconds=round(job.every))}")
    return "; ".join(filter(None, notes))


def job_table(jobs: Sequence[Job]) -> str:
    if not jobs:
        return "There are no jobs."
    rows = [("ID", "STATE", "PRIORITY", "MISSION", "INPUTS", "NOTE")]
    for job in jobs:
        priority = f"{job.priority}{' pre-empts' * job.preempt}"
        rows.append((job.id, job.state, priority, job.mission, values_text(job.inputs), note(job)))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
