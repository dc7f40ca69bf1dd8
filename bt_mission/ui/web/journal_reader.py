"""The program that reads journals for the console: a task on stdin, the answer on stdout."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any

from bt_mission.engine.errors import InputError
from bt_mission.history.recording import Recording
from bt_mission.history.report import Report, make_report
from bt_mission.history.report_tables import report_csv
from bt_mission.history.why import explanation
from bt_mission.protocol.wire import to_json, to_plain
from bt_mission.ui.web.operator_text import cause_in_words, reason_in_words, step_in_words
from bt_mission.ui.web.picture import picture_of


def read(what: str, paths: list[str], since: float) -> object:
    """A journal's `why` or `replay`, or state folders' `report` or `csv`. Raises InputError."""
    if what == "why":
        return {"lines": [line.plain for line in explanation(Recording(paths[0]))]}
    if what == "replay":
        return _replay(Recording(paths[0]))
    report = make_report(map(Path, paths), since)
    return {"csv": report_csv(report)} if what == "csv" else _with_words(report)


def _replay(recording: Recording) -> dict[str, Any]:
    """The page applies the first `events`, up to one of the `moments`, to an idle tree."""
    events = [
        [round(event.time, 3), event.kind, event.key or event.node, event.value, event.reason]
        for event in recording.events
    ]
    failure = recording.failure
    return {
        "tree": picture_of(recording.outline),
        "events": events,
        "moments": recording.moments,
        "failed_at": failure and failure.node,
        "notes": recording.notes,
    }


def _with_words(report: Report) -> dict[str, Any]:
    figures = to_plain(report)
    for mission in figures["missions"]:
        for reason in mission["other_reasons"]:
            reason["words"] = reason_in_words(reason["text"])
    for leaf in figures["leaves"]:
        leaf["words"] = step_in_words(leaf["label"])
        for reason in leaf["reasons"]:
            reason["words"] = cause_in_words(reason["text"])
    return figures


if __name__ == "__main__":
    os.nice(10)  # It may share the robot's processor.
    try:
        print(to_json(read(**json.load(sys.stdin))))
    except InputError as error:
        print(to_json({"error": str(error)}))
