"""The program that reads journals for the console: a task on stdin, the answer on stdout."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path

from bt_mission.engine.errors import InputError
from bt_mission.history.recording import Recording
from bt_mission.history.report import make_report
from bt_mission.history.report_tables import report_csv
from bt_mission.history.why import explanation
from bt_mission.protocol.wire import to_json


def read(what: str, paths: list[str], since: float) -> object:
    """Make a journal's `why`, or the `report` or `csv` of state folders. Raises InputError."""
    if what == "why":
        return {"lines": [line.plain for line in explanation(Recording(paths[0]))]}
    report = make_report(map(Path, paths), since)
    return {"csv": report_csv(report)} if what == "csv" else report


if __name__ == "__main__":
    os.nice(10)  # It may share the robot's processor.
    try:
        print(to_json(read(**json.load(sys.stdin))))
    except InputError as error:
        print(to_json({"error": str(error)}))
