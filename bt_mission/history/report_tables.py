"""A report as tables: for a terminal, and as CSV for a spreadsheet."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Sequence
from typing import Any

from bt_mission.history.report import Durations, LeafFigures, Reason, Report
from bt_mission.tables import table_lines

_MOST_LEAVES, _MOST_REASONS = 10, 3
# A row of cells, and the lines that go below it.
_Row = tuple[Sequence[object], Sequence[str]]
_COLUMNS = (
    *("kind", "name", "file", "line", "runs", "succeeded", "failed", "cancelled", "unfinished"),
    *("ended", "recovered", "routine", "waiting_median", "waiting_p95"),
    *("working_median", "working_p95", "seconds", "reasons"),
)
_MOST_REASONS_IN_CSV = 10


def report_text(report: Report) -> str:
    """The report as tables for a terminal, with the first ten leaves in each."""
    if not report.missions:
        return "There are no runs."
    sections = [_missions(report), _failures(report), _time(report), _guards(report)]
    texts = ["\n".join(section) for section in sections]
    if report.without_journal:
        texts.append(
            f"Jobs without a journal: {report.without_journal}. "
            "They count by mission, but not by leaf or in the time worked."
        )
    return "\n\n".join(filter(None, texts))


def _missions(report: Report) -> Iterator[str]:
    rows: list[_Row] = []
    for each in report.missions:
        counts = each.runs, each.succeeded, each.failed, each.cancelled, each.unfinished
        cells = each.name, *counts, _spread(each.waiting), _spread(each.working)
        rows.append((cells, _reasons(each.other_reasons)))
    head = "MISSION RUNS SUCCEEDED FAILED CANCELLED UNFINISHED WAITING WORKING"
    return _table("Missions (times are the median / the 95th percentile)", head, rows, len(rows))


def _failures(report: Report) -> Iterator[str]:
    rows = [
        ((_name(each), each.runs, each.failed, each.ended, each.recovered), _reasons(each.reasons))
        for each in report.leaves
        if each.failed
    ]
    return _table("What failed", "LEAF RUNS FAILED ENDED_A_RUN RECOVERED", rows)


def _time(report: Report) -> Iterator[str]:
    work, rows = sum(mission.seconds for mission in report.missions), []
    for each in sorted(report.leaves, key=lambda each: -each.seconds):
        if each.seconds and work:
            times = _span(each.seconds), f"{100 * each.seconds / work:.0f} %", _spread(each.working)
            rows.append(((_name(each), each.runs, *times), ()))
    return _table(
        f"Where the time went ({_span(work)} of work)", "LEAF RUNS TOTAL SHARE EACH", rows
    )


def _guards(report: Report) -> Iterator[str]:
    guards = sorted((each for each in report.leaves if each.routine), key=lambda e: -e.routine)
    rows = [((_name(each), each.routine), _reasons(each.routine_reasons)) for each in guards]
    return _table("Guards that said no (not counted as faults)", "LEAF TIMES", rows)


def _table(title: str, head: str, rows: Sequence[_Row], most: int = _MOST_LEAVES) -> Iterator[str]:
    if not rows:
        return
    headings = [word.replace("_", " ") for word in head.split()]
    shown = rows[:most]
    heading, *lines = table_lines([headings, *(cells for cells, _ in shown)], numbers=True)
    yield title
    yield f"  {heading}"
    for line, (_, below) in zip(lines, shown, strict=True):
        yield f"  {line}"
        yield from (f"      {remark}" for remark in below)
    if len(rows) > most:
        yield f"  and {len(rows) - most} more, which --csv lists"


def _name(leaf: LeafFigures) -> str:
    return f"{leaf.label} ({leaf.source})" if leaf.source else leaf.label


def _reasons(reasons: Sequence[Reason]) -> list[str]:
    lines = [f"{reason.count} x {reason.text}" for reason in reasons[:_MOST_REASONS]]
    others = sum(reason.count for reason in reasons[_MOST_REASONS:])
    return [*lines, f"{others} x other reasons"] if others else lines


def _spread(durations: Durations | None) -> str:
    return "-" if durations is None else f"{_span(durations.median)} / {_span(durations.p95)}"


def _span(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def report_csv(report: Report) -> str:
    """The report as one CSV table, with a row for each mission and for each leaf."""
    output = io.StringIO()
    # Text is quoted, so that a spreadsheet which splits at semicolons starts no cell inside it.
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for mission in report.missions:
        waiting = _times("waiting", mission.waiting)
        writer.writerow(_csv_row(mission, mission.other_reasons, kind="mission", **waiting))
    for leaf in report.leaves:
        writer.writerow(_csv_row(leaf, leaf.reasons, kind="leaf", name=leaf.label))
    return output.getvalue()


def _csv_row(figures: Any, reasons: Sequence[Reason], **more: Any) -> list[Any]:
    listed = " | ".join(f"{each.count} x {each.text}" for each in reasons[:_MOST_REASONS_IN_CSV])
    cells = {**vars(figures), **_times("working", figures.working), "reasons": listed, **more}
    return [_cell(cells.get(column, "")) for column in _COLUMNS]


def _times(name: str, times: Durations | None) -> dict[str, Any]:
    return {f"{name}_median": times.median, f"{name}_p95": times.p95} if times else {}


def _cell(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"  # A spreadsheet would run it as a formula.
    return round(value, 3) if isinstance(value, float) else value
