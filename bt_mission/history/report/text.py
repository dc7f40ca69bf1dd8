"""A report as tables for a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from bt_mission.history.report.figures import Durations, LeafFigures, Reason, Report

_MOST_LEAVES, _MOST_REASONS = 10, 3
# A row of cells, and the lines that go below it.
_Row = tuple[Sequence[object], Sequence[str]]


def report_text(report: Report) -> str:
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
    shown = [([word.replace("_", " ") for word in head.split()], ()), *rows[:most]]
    texts = [list(map(str, cells)) for cells, _ in shown]
    first, *widths = (max(map(len, column)) for column in zip(*texts, strict=True))
    yield title
    for (name, *cells), (_, below) in zip(texts, shown, strict=True):
        yield "  ".join(["", name.ljust(first), *map(str.rjust, cells, widths)])
        yield from (f"      {line}" for line in below)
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
