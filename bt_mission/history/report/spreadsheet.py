"""A report as one CSV table, with a row for each mission and for each leaf."""

from __future__ import annotations

import csv
import io
from collections.abc import Sequence
from typing import Any

from bt_mission.history.report.figures import Durations, Reason, Report

_COLUMNS = (
    *("kind", "name", "file", "line", "runs", "succeeded", "failed", "cancelled", "unfinished"),
    *("ended", "recovered", "routine", "waiting_median", "waiting_p95"),
    *("working_median", "working_p95", "seconds", "reasons"),
)
_MOST_REASONS = 10


def report_csv(report: Report) -> str:
    output = io.StringIO()
    # Text is quoted, so that a spreadsheet which splits at semicolons starts no cell inside it.
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for mission in report.missions:
        waiting = _times("waiting", mission.waiting)
        writer.writerow(_row(mission, mission.other_reasons, kind="mission", **waiting))
    for leaf in report.leaves:
        writer.writerow(_row(leaf, leaf.reasons, kind="leaf", name=leaf.label))
    return output.getvalue()


def _row(figures: Any, reasons: Sequence[Reason], **more: Any) -> list[Any]:
    listed = " | ".join(f"{reason.count} x {reason.text}" for reason in reasons[:_MOST_REASONS])
    cells = {**vars(figures), **_times("working", figures.working), "reasons": listed, **more}
    return [_cell(cells.get(column, "")) for column in _COLUMNS]


def _times(name: str, times: Durations | None) -> dict[str, Any]:
    return {f"{name}_median": times.median, f"{name}_p95": times.p95} if times else {}


def _cell(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"  # A spreadsheet would run it as a formula.
    return round(value, 3) if isinstance(value, float) else value
