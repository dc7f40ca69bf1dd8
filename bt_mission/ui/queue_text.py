"""A robot's queue and questions in a few words, which every viewer gives alike. Needs no ROS."""

from __future__ import annotations

import math

from bt_mission.protocol.jobs import JobList, JobState
from bt_mission.protocol.status import MissionStatus, OpenQuestion


def tally(queue: JobList) -> str:
    counts = ((queue.counts.get(state.value), state) for state in JobState)
    return ", ".join(f"{count} {state}" for count, state in counts if count) or "none yet"


def queue_length(queue: JobList | None) -> str:
    """For an overview; empty for a robot that serves no jobs."""
    if queue is None:
        return ""
    notes = [
        f"{queue.counts.get(JobState.QUEUED.value, 0)} queued",
        "held" * bool(queue.held),
        "problems" * bool(queue.problems),
    ]
    return ", ".join(filter(None, notes))


def time_left(asked: OpenQuestion, status: MissionStatus) -> str:
    """By the tree's clock, which stands still during a pause."""
    if asked.deadline is None:
        return ""
    seconds = max(math.ceil(round(asked.deadline - status.time, 1)), 0)
    return f"{seconds} s left" if seconds < 60 else f"{seconds // 60}:{seconds % 60:02} min left"
