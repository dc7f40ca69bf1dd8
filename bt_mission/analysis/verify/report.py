"""The result of a verification, as text, as JSON and as scenario files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from bt_mission.analysis.verify.story import Story
from bt_mission.engine.errors import NOWHERE, InputError, Source
from bt_mission.loading.factory import FilePath
from bt_mission.treefile.problems import printable

HOLDS, BROKEN, UNKNOWN = "holds", "broken", "unknown"
# The kind of a finding that may be an error, depending on a value that is not listed.
DOUBT = "unknown"
_PREFIXES = {"error": "the tree can raise an error", DOUBT: "unknown"}
_HEADING = "# A counterexample of `bt-mission verify`, for `bt-mission dry-run TREE --scenario`.\n"
_STYLE: dict[str, Any] = {"sort_keys": False, "default_flow_style": None, "width": 120}
_MOST_NAMED = 8


class _Dumper(yaml.SafeDumper):
    """Writes plain YAML, with no anchors."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


# Such as a number that remembers how a file spelt it.
_Dumper.add_multi_representer(float, lambda dumper, value: dumper.represent_float(float(value)))
_Dumper.add_multi_representer(str, lambda dumper, value: dumper.represent_str(str(value)))


@dataclass(frozen=True)
class Verdict:
    """Whether one rule holds, with a run that breaks it, or `advice` if that is not known."""

    name: str
    says: str
    source: Source
    word: str
    story: Story | None
    advice: tuple[str, ...]


@dataclass(frozen=True)
class Finding:
    """An error or a warning that needs no rule."""

    kind: str
    message: str
    source: Source = NOWHERE
    story: Story | None = None

    def __str__(self) -> str:
        return f"{self.source}: {self.message}" if self.source.file else self.message


@dataclass(frozen=True, repr=False)
class Report:
    """What `verify` returns. It is true if `ok` is, and its text is the command's output.

    Only the members in the API reference are public.

    Attributes:
        states: How many states the search reached.
        chance_of_success: From 0 to 1, if the rules give chances; else None.
    """

    states: int
    chance_of_success: float | None
    # Why the search is not complete, if it is not.
    limit: str
    verdicts: list[Verdict]
    findings: list[Finding]
    unseen: dict[str, list[str]]
    cost: dict[str, float]

    @property
    def complete(self) -> bool:
        """Whether the search reached every state, rather than stop at a limit."""
        return not self.limit

    @property
    def rules(self) -> dict[str, str]:
        """Each rule's verdict: "holds", "broken" or "unknown"."""
        return {verdict.name: verdict.word for verdict in self.verdicts}

    @property
    def errors(self) -> list[str]:
        """The errors that the mission can raise, as text."""
        return [str(each) for each in self.findings if each.kind == "error"]

    @property
    def warnings(self) -> list[str]:
        """The other findings, as text. They do not change `ok`."""
        return [str(each) for each in self.findings if each.kind not in _PREFIXES]

    @property
    def unlisted(self) -> list[str]:
        """What to list or to give a value, where a verdict or an error depends on that."""
        doubts = [str(each) for each in self.findings if each.kind == DOUBT]
        return list(dict.fromkeys([*(a for each in self.verdicts for a in each.advice), *doubts]))

    @property
    def exit_code(self) -> int:
        if self.errors or BROKEN in self.rules.values():
            return 1
        return (
            0 if self.complete and not self.unlisted and UNKNOWN not in self.rules.values() else 3
        )

    @property
    def ok(self) -> bool:
        """Whether the search was complete, every rule holds, and no error can be raised."""
        return not self.exit_code

    def __bool__(self) -> bool:
        return self.ok

    def as_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        plain = ("complete", "states", "rules", "chance_of_success", "errors", "warnings")
        return {name: getattr(self, name) for name in plain} | {
            "unlisted": self.unlisted,
            "limit": self.limit or None,
            "stories": {name: story.lines for name, story in self._stories().items()},
            "outcomes_never_given": self.unseen,
            "cost": self.cost,
        }

    def _stories(self) -> dict[str, Story]:
        stories = {verdict.name: verdict.story for verdict in self.verdicts if verdict.story}
        for finding in self.findings:
            if finding.story:
                stories[_unused(finding.kind, {*stories, *self.rules})] = finding.story
        return stories

    def write_counterexamples(self, folder: FilePath) -> dict[str, Path]:
        """Write a scenario for each story. Gives the files, by rule or by kind of finding."""
        files: dict[str, Path] = {}
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
            # Any other file is the user's own, and may well be named after a rule.
            taken = {p.stem for p in Path(folder).glob("*.yaml") if not _is_a_counterexample(p)}
            for name, story in self._stories().items():
                stem = _unused(re.sub(r"\W+", "_", name)[:80], taken)
                taken.add(stem)
                files[name] = Path(folder, f"{stem}.yaml")
                text = yaml.dump(story.scenario, Dumper=_Dumper, **_STYLE)
                files[name].write_text(_HEADING + text, encoding="utf-8")
        except (OSError, yaml.YAMLError) as error:
            cause = getattr(error, "strerror", error)
            raise InputError(f"cannot be written: {cause}", Source(str(folder))) from None
        return files

    def __repr__(self) -> str:
        return "\n".join(map(printable, self._lines()))

    def _lines(self) -> Iterator[str]:
        for each in self.verdicts:
            yield f"{each.word:8}{each.name}: {each.says}"
        for each in self.verdicts:
            place = f"{each.source}: " if each.source.file else ""
            if each.word == BROKEN:
                how = "The shortest way:" if each.story else "No run makes it true."
                heading = f"{place}'{each.name}' is broken{_by(each.story)}. {how}"
                yield from ("", heading, *_told(each.story))
            elif each.advice:
                yield from ("", f"{place}'{each.name}' depends on a value that is not known.")
                yield from (f"  {advice}" for advice in each.advice)
        for finding in self.findings:
            kind = _PREFIXES.get(finding.kind, "warning")
            yield from ("", f"{kind}: {finding}", *_told(finding.story))
        if self.verdicts or self.findings:
            yield ""
        for outcome, leaves in self.unseen.items():
            more = f", and {len(leaves) - _MOST_NAMED} more" if leaves[_MOST_NAMED:] else ""
            yield f"Never answered {outcome}: {', '.join(leaves[:_MOST_NAMED])}{more}"
        if self.chance_of_success is not None:
            yield f"Chance of success: {self.chance_of_success:.10g}"
        words = list(self.rules.values())
        tally = ", ".join(f"{w}: {words.count(w)}" for w in (HOLDS, BROKEN, UNKNOWN) if w in words)
        searched = self.limit or f"Searched all {self.states:,} states."
        yield f"{searched} {f'Rules: {tally}' if tally else 'No rules were given'}."


def _by(story: Story | None) -> str:
    return f" by {' and '.join(story.disturbances)}" if story and story.disturbances else ""


def _told(story: Story | None) -> list[str]:
    return [f"  {line}" for line in story.lines] if story else []


def _unused(name: str, taken: set[str]) -> str:
    names = (name if n == 1 else f"{name}_{n}" for n in range(1, len(taken) + 2))
    return next(each for each in names if each not in taken)


def _is_a_counterexample(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(_HEADING.encode())
