"""The states of a mission, and which may follow which."""

from __future__ import annotations

from enum import Enum

from bt_mission.engine.user_types import stored_as


@stored_as("MissionState")
class MissionState(str, Enum):
    """A mission's state. The values are those of `mission/status` and of journals."""

    WAITING = "waiting"
    RUNNING = "running"
    PAUSED = "paused"
    STOPPING = "stopping"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    ABORTED = "aborted"
    # It has stopped the robot and ended, but its journal can be resumed.
    SUSPENDED = "suspended"

    def __str__(self) -> str:
        return self.value

    def may_become(self, state: MissionState) -> bool:
        return state in _TRANSITIONS.get(self, ())


FINISHED = (MissionState.SUCCEEDED, MissionState.FAILED, MissionState.ABORTED)

_TRANSITIONS = {
    MissionState.WAITING: (MissionState.RUNNING, MissionState.PAUSED, MissionState.STOPPING),
    MissionState.RUNNING: (MissionState.PAUSED, MissionState.STOPPING),
    MissionState.PAUSED: (MissionState.RUNNING, MissionState.STOPPING),
    MissionState.STOPPING: (*FINISHED, MissionState.SUSPENDED),
}
