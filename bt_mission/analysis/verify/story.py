"""A run in plain words, and as a scenario that `dry-run` replays."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, fields
from itertools import groupby
from typing import Any

from bt_mission.analysis.facts import Observer
from bt_mission.analysis.rules import DISTURBANCES, Effects, Rule, names_of
from bt_mission.analysis.stand_ins import StandIn
from bt_mission.analysis.unlisted import Unlisted, concrete
from bt_mission.analysis.verify.graph import Choice, Edge, Graph, Run
from bt_mission.analysis.verify.machine import Machine
from bt_mission.analysis.verify.outside import Step
from bt_mission.engine.errors import NOWHERE, Source
from bt_mission.engine.node import Node
from bt_mission.engine.robot import Place
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SKIPPED, SUCCESS, Status
from bt_mission.engine.store import EMPTY

_VERBS = {"started": "starts", "succeeded": "succeeds", "failed": "fails", "halted": "is halted"}
_RESULTS = {SUCCESS: "succeeds", FAILURE: "fails", SKIPPED: "is skipped"}
_ENDINGS = {**_RESULTS, IDLE: "has stopped"}


@dataclass(frozen=True)
class Story:
    """One run: as lines for a reader, and as the content of a scenario file."""

    lines: tuple[str, ...]
    scenario: dict[str, Any]
    # Those that it cannot do without, as nouns.
    disturbances: tuple[str, ...]


def _stated(entry: Effects | Rule, kind: type[Effects | Rule]) -> dict[str, Any]:
    terms = {each.name: getattr(entry, each.name) for each in fields(kind) if each.name != "source"}
    return {k: list(v) if isinstance(v, tuple) else v for k, v in terms.items() if v}


def _shown(value: Any) -> str:
    return "some value" if type(value) is Unlisted else f"{value!r:.80}"


def tell(machine: Machine, graph: Graph, run: Run, ending: str = "", rule: str = "") -> Story:
    """The story of a run. `ending` is its last line, and its scenario holds the named `rule`."""
    replay = _Replay(machine, graph)
    with machine.facts.observed_by(replay):
        return replay.story(run, ending, rule)


class _Replay(Observer):
    """Makes a run's choices once more, from the start, and notes what happens."""

    def __init__(self, machine: Machine, graph: Graph) -> None:
        self._machine, self._graph = machine, graph
        self._picks: Iterator[int] = iter(())
        self._ticks: list[list[tuple[Source, str, Step | None]]] = []
        self._answers: dict[str, list[tuple[Status, dict[str, Any] | None]]] = {}
        self._first_values = dict(machine.first_values)
        self._steps: list[tuple[int, Step]] = []
        self._draws: list[int] = []
        self._values: dict[str, str] = {}

    def story(self, run: Run, ending: str, rule: str) -> Story:
        machine = self._machine
        machine.states.cells.enter(0)
        machine.robot.forget_news()
        self._note_values()
        self._play(run.edges)
        first = len(self._ticks)
        self._play(run.loop or [])
        lines = [*self._lines(0, first)]
        if run.loop:
            lines += ["Then this repeats for ever:", *self._lines(first, len(self._ticks))]
            # A second round shows the scenario's reader that it is one.
            self._play(run.loop)
        came = {name for _, step in self._steps for name in step}
        came |= {"preempt"} if "job_waits" in came else set()
        nouns = tuple(noun for name, (noun, _) in DISTURBANCES.items() if name in came)
        return Story((*lines, ending) if ending else tuple(lines), self._scenario(rule), nouns)

    def choose(self, choice: Choice, owner: Hashable) -> Any:
        return choice.options[next(self._picks)]

    def _play(self, edges: list[Edge]) -> None:
        self._picks = (edge[2] for edge in edges if edge[2] is not None)
        for _ in range(sum(edge[0] in self._graph.rests for edge in edges)):
            machine, first_phase = self._machine, 1 if self._ticks else 0
            self._ticks.append([])
            for phase in range(first_phase, len(machine.phases)):
                machine.run_phase(phase, self)
            self._note_values()
            if machine.result in _ENDINGS:
                self._say(NOWHERE, f"the mission {_ENDINGS[machine.result]}")

    def _say(self, source: Source, text: str, step: Step | None = None) -> None:
        self._note_values()
        self._ticks[-1].append((source, text, step))

    def _note_values(self) -> None:
        entries = self._machine.tree.blackboard.local.items()
        values = {key: _shown(e.value) for key, e in entries if e.value is not EMPTY}
        for key in self._values | values:
            if self._ticks and values.get(key) != self._values.get(key):
                self._ticks[-1].append((NOWHERE, f"{key} becomes {values.get(key, 'unset')}", None))
        self._values = values
        if self._ticks:
            self._ticks[-1] += [(NOWHERE, line, None) for line in self._machine.robot.news()]

    def on_start(self, values: Mapping[str, Any]) -> None:
        self._first_values |= {key: concrete(value) for key, value in values.items()}
        for key, value in values.items():
            self._values[key] = _shown(value)
            if type(value) is not Unlisted and self._machine.has_choice_of(key):
                self._ticks[-1].append((NOWHERE, f"the input {key} is {_shown(value)}", None))

    def on_way_back(self, step: Node, place: Place, status: Status, is_start: bool) -> None:
        if is_start:
            self._say(
                step.bt_source, f"the robot drives back to '{place.name}', for {step.bt_label}"
            )
        if status is not RUNNING or not is_start:
            verb = "keeps running" if status is RUNNING else _RESULTS[status]
            self._say(NOWHERE, f"the drive back {verb}")

    def on_fact(self, node: Node, fact: str) -> None:
        # A stand-in's other facts are told with its answer.
        if fact == "halted" or not isinstance(node, StandIn):
            self._say(node.bt_source, f"{node.bt_label} {_VERBS[fact]}")
        if fact == "halted":
            self._ticks[-1] += [(NOWHERE, line, None) for line in self._machine.robot.news(node)]

    def on_answer(self, leaf: Any, status: Status, outputs: Mapping[str, Any] | None) -> None:
        written = None if outputs is None else {port: concrete(v) for port, v in outputs.items()}
        self._answers.setdefault(self._key(leaf), []).append((status, written))
        if outputs is None:
            return
        verb = _RESULTS.get(status, "keeps running" if leaf.bt_at_work else "starts running")
        self._say(leaf.bt_source, f"{leaf.bt_label} {verb}")

    def on_draw(self, number: int) -> None:
        self._draws.append(number)
        self._say(NOWHERE, f"a random choice takes its option {number + 1}")

    def on_step(self, step: Step, text: str, source: Source) -> None:
        self._steps.append((len(self._ticks), step))
        self._say(source, text, step)

    def on_remark(self, source: Source, text: str) -> None:
        self._say(source, text)

    def _lines(self, begin: int, end: int) -> Iterator[str]:
        for told, alike in groupby(range(begin, end), self._ticks.__getitem__):
            first, *others = (index + 1 for index in alike)
            yield f"ticks {first}-{others[-1]}, each" if others else f"tick {first}"
            for source, text, step in told or [(NOWHERE, "no leaf is asked", None)]:
                payload = (step or {}).get("payload")
                carried = "" if payload is None else f", with {payload!r}"
                place = f"  ({source})" if source.file else ""
                yield f"  {text}{carried}{place}"

    def _scenario(self, rule: str) -> dict[str, Any]:
        machine, rules = self._machine, self._machine.rules
        leaves: dict[str, Any] = {self._key(node): "running" for node in machine.tree.askers}
        leaves |= {self._key(leaf): self._script(leaf) for leaf in machine.stand_ins}
        effects = {name: _stated(leaf, Effects) for name, leaf in rules.leaves.items()}
        scenario = {
            "ticks": len(self._ticks),
            "clock": "stopped",
            "blackboard": self._first_values,
            "leaves": leaves,
            "at": [{"tick": tick, **step} for tick, step in self._steps],
            "draws": self._draws,
            "effects": effects if any(effects.values()) else {},
            "rules": {name: _stated(r, Rule) for name, r in rules.rules.items() if name == rule},
        }
        return {key: value for key, value in scenario.items() if value}

    def _key(self, leaf: Node) -> str:
        """Its name, unless a script of that name would also reach a leaf of another kind."""
        namesakes = self._machine.names.nodes[leaf.name]
        is_alone = all(node.bt_type == leaf.bt_type or node.children for node in namesakes)
        exact, plain, _ = names_of(leaf.name, leaf.bt_type)
        return plain if is_alone else exact

    def _script(self, leaf: StandIn) -> Any:
        answers = self._answers.get(self._key(leaf), [(SUCCESS, {})])
        runs = [(s.name.lower(), len(list(same))) for s, same in groupby(a[0] for a in answers)]
        script = {
            "outcomes": ", ".join(word if n == 1 else f"{word}*{n}" for word, n in runs),
            "keeps_result": leaf.bt_keeps_result,
        }
        if any(outputs for _, outputs in answers):
            script["outputs_by_call"] = [outputs for _, outputs in answers if outputs is not None]
        return script
