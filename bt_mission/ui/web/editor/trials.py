"""What the editor runs in the background: a proof, a dry run, and the check of every file.

Each function takes and gives plain data. A remark is a text with the place that it is about.
"""

from __future__ import annotations

import io
import re
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Any, NamedTuple

from bt_mission.analysis.dry_run import TICKS, DryRunner
from bt_mission.analysis.harness import Subject
from bt_mission.analysis.rules import DISTURBANCES, read_rules
from bt_mission.analysis.scenario import Scenario, ScenarioStep
from bt_mission.analysis.stand_ins import Answer, StandIn
from bt_mission.analysis.verify.search import Limits
from bt_mission.analysis.verify.story import Story
from bt_mission.analysis.verify.verifier import verify
from bt_mission.engine.errors import NOWHERE, InputError, Source, TickError
from bt_mission.engine.node import Node
from bt_mission.engine.origins import is_shipped
from bt_mission.engine.state import take_snapshot
from bt_mission.engine.status import IDLE, RUNNING, Status
from bt_mission.engine.store import EMPTY
from bt_mission.engine.values import as_written
from bt_mission.loading.description import Element
from bt_mission.loading.mission_port import read_value
from bt_mission.nodes import Ask
from bt_mission.treefile.problems import Problem
from bt_mission.ui.web.editor.project import Options, Project, Texts

_MEGABYTES = 1000
_STORY_LINE = re.compile(r"  (?P<text>.*?)(?:  \((?P<file>.+):(?P<line>\d+)\))?", re.DOTALL)
# How a story's line leaves the node that it is about, by its last words.
_ENDINGS = {
    "succeeds": "success",
    "fails": "failure",
    "running": "running",
    "starts": "running",
    "halted": "halted",
    "skipped": "skipped",
}
_MOST_LINES = 300


class Trial(NamedTuple):
    """One tree of a file, with all that another process needs to load it."""

    options: Options
    texts: Texts
    path: str
    tree: str
    rules: str | None

    def subject(self) -> Subject:
        return Project(self.options).subject(self.path, self.tree, self.texts)


def check_all(options: Options, texts: Texts) -> list[Problem]:
    return Project(options).check_all(texts)


def prove(trial: Trial, seconds: float) -> dict[str, Any]:
    """What `verify` finds. Raises InputError."""
    rules = read_rules(trial.rules) if trial.rules else None
    limits = Limits(seconds=seconds, megabytes=_MEGABYTES)
    report = verify(trial.subject(), rules, list(DISTURBANCES), limits)
    verdicts = [
        {
            "name": each.name,
            "says": each.says,
            "word": each.word,
            "advice": each.advice,
            "story": _steps(each.story),
        }
        for each in report.verdicts
    ]
    findings = [
        {**_remark(each.message, each.source), "kind": each.kind, "story": _steps(each.story)}
        for each in report.findings
        # The page has these from `check`.
        if each.kind != "load"
    ]
    return {"states": report.states, "limit": report.limit, "rules": verdicts, "findings": findings}


def _remark(text: str, source: Source = NOWHERE, **more: Any) -> dict[str, Any]:
    return {"text": text, "source": source, **more}


def _steps(story: Story | None) -> list[dict[str, Any]]:
    if not story:
        return []
    steps, heading = [], ""
    for line in story.lines:
        told = _STORY_LINE.fullmatch(line)
        if told is None and line.startswith("tick"):
            heading = line
        elif told is None:
            steps.append(_remark(line, tick="", status=""))
        else:
            source = Source(told["file"], int(told["line"])) if told["file"] else NOWHERE
            status = _ENDINGS.get(told["text"].rpartition(" ")[2], "")
            steps.append(_remark(told["text"], source, tick=heading, status=status))
    return steps


class Reply(NamedTuple):
    """What the user has let a leaf answer."""

    status: Status
    outputs: Mapping[str, str]


class _Asked(BaseException):
    """Leaves a tick at the leaf that has no reply yet. The engine would catch an Exception."""


class _ClickedRun(DryRunner):
    """A dry run in which the user answers for every leaf that would act on the world.

    It is played again from the start for each click, so that any answer can be taken back.
    """

    def __init__(self, subject: Subject, scenario: Scenario, replies: Sequence[Reply]) -> None:
        self._replies = list(reversed(replies))
        self._last_step = max((step.tick for step in scenario.at), default=0)
        self.trace: list[str] = []
        self.asked: Node | None = None
        self.picture: dict[str, Any] = {}
        super().__init__(subject, scenario)

    def replaces(self, element: Element, cls: type[Node]) -> bool:
        return cls is Ask or not is_shipped(cls)

    def answer(self, leaf: Node) -> Answer:
        if not self._replies:
            # Taken now, as leaving the tick may reset nodes.
            self.asked, self.picture = leaf, self.state()
            raise _Asked
        status, outputs = self._replies.pop()
        return status, {port: read_value(text) for port, text in outputs.items() if text}

    def play(self) -> str:
        """Tick until the user is needed. Gives how the run has ended, if it has."""
        for leaf in self.stand_ins:
            leaf.bt_expect(can_run=leaf.bt_kind != "Condition" and leaf.bt_is_kind_known)
        before = None
        while self.ticks < TICKS:
            try:
                status = self.tick()
            except _Asked:
                return ""
            except TickError as error:
                return f"The tree has raised an error: {error.message}"
            finally:
                self.trace += [f"tick {self.ticks}: {line}" for line in self.lines]
            if status is not RUNNING:
                failure = f": {self.tree.failure}" if self.tree.failure else ""
                return "The mission has stopped" if status is IDLE else status.name + failure
            now = (take_snapshot(self.tree), len(self._replies))
            if now == before and self.ticks >= self._last_step:
                return ""
            before = now
        return f"Still RUNNING after {TICKS:,} ticks"

    def state(self) -> dict[str, Any]:
        """How each node stands, the values of the keys, and what could come from outside."""
        # A parent comes last, so that it stands for the leaf which it implies on its own line.
        nodes = [node for node in reversed(self.tree.nodes) if node.bt_outcome is not IDLE]
        entries = self.tree.blackboard.local.items()
        return {
            "nodes": [
                _remark(n.bt_label, n.bt_source, status=n.bt_outcome.name.lower()) for n in nodes
            ],
            "values": {key: reprlib.repr(e.value) for key, e in entries if e.value is not EMPTY},
            "timers": [{"name": each.name, "label": each.label} for each in self.timers.pending()],
            "events": sorted({event for node in self.tree.listeners for event in node.bt_events()}),
        }

    def input_fields(self) -> Iterator[dict[str, Any]]:
        for name, port in self.inputs.ports.items():
            choices = self.inputs.places_for(name) or list(map(str, port.choices))
            value = self.first_values.get(name)
            items = value if isinstance(value, list) else [value]
            shown = ";".join(as_written(each) for each in items if each is not None)
            yield {"name": name, "choices": choices, "value": shown}


def dry_run(
    trial: Trial, inputs: Mapping[str, str], replies: Sequence[Reply], steps: Sequence[ScenarioStep]
) -> dict[str, Any]:
    """Where a run stands after these replies, and steps from outside. Raises InputError."""
    subject = trial.subject()
    given = {name: read_value(text) for name, text in inputs.items() if text}
    subject = replace(subject, inputs={**subject.inputs, **given})
    values = read_rules(trial.rules).blackboard if trial.rules else {}
    scenario = Scenario(blackboard=values, at=tuple(steps), clock="stopped")
    with redirect_stdout(io.StringIO()):
        try:
            run = _ClickedRun(subject, scenario, replies)
        except TickError as error:
            raise InputError(f"{error.message}, in its setup", error.source) from None
        ending = run.play()
    return {
        **(run.picture or run.state()),
        "tick": run.ticks,
        "ending": ending,
        "asked": run.asked and _question(run.asked),
        "inputs": list(run.input_fields()),
        "trace": run.trace[-_MOST_LINES:],
    }


def _question(leaf: Node) -> dict[str, Any]:
    bound = ((port, entry) for port, entry in leaf.bt_entries.items() if entry.key)
    is_stand_in = isinstance(leaf, StandIn)
    return _remark(
        leaf.bt_label,
        leaf.bt_source,
        canRun=leaf.bt_kind != "Condition",
        question=leaf.text if isinstance(leaf, Ask) else "",
        choices=leaf.offered if isinstance(leaf, Ask) else (),
        outputs=[port.name for port, _ in bound if is_stand_in and port.direction != "input"],
    )
