"""Alerts: what is wrong with a robot now, and needs a person. They are part of `mission/status`."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum


class AlertKind(str, Enum):
    """What an alert is about, the gravest first. The values are those on the wire."""

    ROBOT_SILENT = "robot_silent"
    WATCHDOG_STOPPED = "watchdog_stopped"
    ROBOT_STUCK = "robot_stuck"
    DISK_FAILING = "disk_failing"
    QUEUE_HELD = "queue_held"
    JOB_UNLOADABLE = "job_unloadable"
    EDIT_NOT_IN_FORCE = "edit_not_in_force"

    def __str__(self) -> str:
        return self.value


# `mission/jobs` tells of these too, as its `held` and its `problems`.
OF_THE_QUEUE = (
    AlertKind.DISK_FAILING,
    AlertKind.QUEUE_HELD,
    AlertKind.JOB_UNLOADABLE,
    AlertKind.EDIT_NOT_IN_FORCE,
)


@dataclass(frozen=True)
class Alert:
    """One thing that is wrong. It is listed for as long as its cause lasts."""

    # The value of an `AlertKind`. Later releases may add kinds.
    kind: str
    # A sentence for people.
    message: str = ""
