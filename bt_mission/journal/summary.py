"""What a journal says of its run, without its tree."""

from __future__ import annotations

import time
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from bt_mission.journal.file import DAMAGE, GoalRow, JournalError, JournalFile, explained, read_run
from bt_mission.journal.state_tables import read_entries


class RunSummary(NamedTuple):
    run: dict[str, Any]
    # Goals that an earlier process may have left running.
    goals: list[GoalRow]
    # Seconds since that process last wrote.
    age: float


class RunEnd(NamedTuple):
    summary: RunSummary
    # The history's last row in which a node ended. It grows as the run gets further.
    last_step: int
    # The main tree's blackboard, as the codec's text.
    values: dict[str, str]


def read_summary(file: JournalFile) -> RunSummary:
    with explained(file.path, "read"):
        try:
            run = read_run(file.connection)
            goals = file.connection.execute("SELECT * FROM goals").fetchall()
            missing = {"id", "state", "fingerprint"} - set(run)
            # An all-zero UUID in a cancel request means every goal of the server.
            if missing or not all(len(uuid) == 16 and any(uuid) for uuid, _, _, _ in goals):
                raise ValueError("its record of the run is incomplete")
        except DAMAGE as error:
            raise JournalError(f"the journal is damaged: {error}", file.path) from None
    written = run.get("written")
    return RunSummary(
        run, goals, max(0.0, time.time() - written) if type(written) is float else 0.0
    )


def read_end(path: Path) -> RunEnd:
    """Where a run of this release's format stopped. Raises JournalError."""
    steps = "SELECT max(id) FROM history WHERE kind = 'node' AND value IN ('S', 'F')"
    with closing(JournalFile(path)) as file, explained(path, "read"):
        (last_step,) = file.connection.execute(steps).fetchone()
        own = (each for each in read_entries(file.connection) if each.board == 0)
        by_key = {each.key: each.value.text for each in own if each.value.text is not None}
        return RunEnd(read_summary(file), last_step or 0, by_key)
