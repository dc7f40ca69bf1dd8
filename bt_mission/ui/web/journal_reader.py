"""The program that reads journals for the console: an order on stdin, the answer on stdout."""

from __future__ import annotations

import json
import os
import sqlite3
import sys
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bt_mission.engine.errors import InputError
from bt_mission.history.recording import Recording
from bt_mission.history.report import make_report
from bt_mission.history.report_tables import report_csv
from bt_mission.history.why import explanation
from bt_mission.jobs.file import FILE_NAME
from bt_mission.journal.reader import copy_database, is_database
from bt_mission.protocol.wire import to_json


def answer(order: dict[str, Any]) -> object:
    """Raises InputError."""
    witnesses = order["witnesses"]
    if order["what"] == "why":
        journal = _state_folder(witnesses[0]) / "journals" / f"{Path(witnesses[0]['id']).name}.db"
        return {"lines": [line.plain for line in explanation(Recording(journal))]}
    folders, skipped = [], order["skipped"]
    for witness in witnesses:
        try:
            folders.append(_state_folder(witness))
        except InputError as error:
            skipped.append(str(error))
    # A table has no place to say that a robot is missing from it.
    if skipped and (not folders or order["what"] == "csv"):
        raise InputError(skipped[0])
    report = make_report(folders, order["since"])
    if order["what"] == "csv":
        return {"csv": report_csv(report)}
    return replace(report, skipped=(*skipped, *report.skipped))


def _state_folder(witness: dict[str, Any]) -> Path:
    """Another robot may well keep its own jobs under the same path, and with the same ids."""
    for folder in map(Path, witness["folders"]):
        if _has_job(folder / FILE_NAME, witness["id"], witness["submitted"]):
            return folder
    raise InputError(
        f"the journals of the robot '{witness['robot']}' are not on the console's machine. "
        "Run bt-mission web on the robot, or give it a copy of the state folder with --state"
    )


def _has_job(queue: Path, job_id: str, submitted: float) -> bool:
    with suppress(OSError, sqlite3.Error), TemporaryDirectory(prefix="bt_mission-") as folder:
        if queue.is_file() and is_database(queue):
            copy_database(queue, copy := Path(folder, FILE_NAME))
            with closing(sqlite3.connect(copy)) as connection:
                query = "SELECT 1 FROM jobs WHERE id = ? AND submitted = ?"
                return bool(connection.execute(query, [job_id, submitted]).fetchone())
    return False


if __name__ == "__main__":
    os.nice(10)  # It may share the robot's processor.
    try:
        print(to_json(answer(json.load(sys.stdin))))
    except InputError as error:
        print(to_json({"error": str(error)}))
