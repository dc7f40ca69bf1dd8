"""When the `idle` mission runs: once each time that the robot has nothing to do."""

import math
import time
from contextlib import suppress
from pathlib import Path

from bt_mission.journal.file import delete_journal
from bt_mission.protocol.states import MissionState

# So that it does not set off between two jobs that are submitted one after the other.
_DELAY_SECONDS = 1.0
RETRY_SECONDS = 30.0


class Idle:
    def __init__(self, mission: str, folder: Path) -> None:
        self.mission = mission
        # It serves only to cancel the mission's goals after a crash, and to explain a failure.
        self.journal = folder / "idle.db"
        self._due_at = time.monotonic() + _DELAY_SECONDS

    def is_due(self) -> bool:
        return bool(self.mission) and time.monotonic() >= self._due_at

    def after_a_job(self) -> None:
        self._due_at = time.monotonic() + _DELAY_SECONDS

    def ended(self, state: MissionState) -> None:
        failed = state is MissionState.FAILED
        self._due_at = time.monotonic() + (RETRY_SECONDS if failed else math.inf)

    def forget_journal(self) -> None:
        with suppress(OSError):  # Making the next one reports it.
            delete_journal(self.journal)
