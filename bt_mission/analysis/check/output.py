"""What `check` prints: lines for people, or JSON for editors and CI."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from bt_mission.analysis.check.files import CheckedFiles
from bt_mission.loading.hints import NODE_ADVICE
from bt_mission.parsing.problems import Problem

# A warning in more places than this gets one line.
_MOST_REPEATS = 3


def as_lines(checked: CheckedFiles) -> Iterator[str]:
    """Of several files, what is missing in many places gets one line."""
    found = _one_warning_a_topic(checked.found)
    sums_up = checked.project.has_several_files
    shown = _summed_up(found) if sums_up else found
    yield from map(str, shown)
    if sums_up and (unknown := {p.topic for p in found if p.topic.startswith("node ")}):
        yield (
            f"{_counted(len(unknown), 'unknown node')}. Register yours in a --plugin, or give "
            "their --models. For a first models file, add --write-models FILE."
        )
    if not checked.unusable:
        errors = sum(problem.is_error for problem in shown)
        results = f"{_counted(errors, 'error')}, {_counted(len(shown) - errors, 'warning')}"
        yield f"Checked {_counted(checked.count, 'file')}: {results}"


def as_json(checked: CheckedFiles) -> str:
    """It has every place, since an editor marks each."""
    found = _one_warning_a_topic(checked.found)
    errors = sum(problem.is_error for problem in found)
    problems = [
        {
            "file": problem.source.file,
            "line": problem.source.line,
            "severity": "error" if problem.is_error else "warning",
            "message": problem.message,
        }
        for problem in found
    ]
    counts = {"files": checked.count, "errors": errors, "warnings": len(found) - errors}
    unknown = checked.project.foreign.names
    return json.dumps({**counts, "problems": problems, "unknown_nodes": unknown}, indent=2)


def _one_warning_a_topic(found: Iterable[Problem]) -> list[Problem]:
    """Such a warning is about a whole file, of which each caller sees a part. The longest wins."""
    kept: dict[Problem | str, Problem] = {}
    for problem in found:
        key = problem if problem.is_error or not problem.topic else problem.source.file
        kept[key] = max(kept.get(key, problem), problem, key=lambda each: len(each.message))
    return list(kept.values())


def _summed_up(found: Iterable[Problem]) -> list[Problem]:
    places: dict[str, list[Problem]] = defaultdict(list)
    for problem in found:
        places[problem.message].append(problem)
    shown = []
    for alike in places.values():
        is_common = not alike[0].is_error and len(alike) > _MOST_REPEATS
        shown += [_sum_of(alike)] if alike[0].topic or is_common else alike
    return sorted(shown, key=lambda problem: problem.source)


def _sum_of(alike: Sequence[Problem]) -> Problem:
    first, sources = min(alike), {problem.source for problem in alike}
    message = first.message.removesuffix(NODE_ADVICE)
    if len(sources) > 1:
        files = _counted(len({source.file for source in sources}), "file")
        message += f" ({len(sources)} places in {files})"
    return first._replace(message=message)


def _counted(number: int, word: str) -> str:
    return f"{number} {word}{'s' * (number != 1)}"
