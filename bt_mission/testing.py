"""Unit tests for missions, without ROS: scripted leaves and a manual clock."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from bt_mission.analysis.check.checker import check
from bt_mission.analysis.dry_run import PERIOD, TICKS, DryRunner
from bt_mission.analysis.harness import Subject
from bt_mission.analysis.rules import read_rules
from bt_mission.analysis.scenario import LeafScript, Scenario, read_scenario
from bt_mission.analysis.verify import verifier
from bt_mission.analysis.verify.report import Report
from bt_mission.analysis.verify.search import Limits
from bt_mission.config.general import Config
from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.clock import ManualClock
from bt_mission.engine.status import RUNNING, Status
from bt_mission.engine.tree import Tree
from bt_mission.factory import Factory, presets_of, read_config
from bt_mission.loading.factory import BaseFactory, FilePath, Reading
from bt_mission.loading.models import read_models

__all__ = ["DryRun", "check_tree", "verify"]


class DryRun:
    """Runs a tree in a unit test, without ROS. Unknown leaves and ROS leaves are scripted.

    `tree` is a file or text. `leaves` gives outcomes by a leaf's name or type, such as
    "running*2,success"; a scripted leaf without any succeeds at once. `leaves` and `blackboard`
    override the `scenario` file. `config` is a configuration file, as for `--config`. It gives
    the factory its plugins, trees and declared leaves, and the blackboard its first values.

    Attributes:
        tree: The `Tree`, for its `fire` and `failure`.
        blackboard: The main tree's `Blackboard`.
        clock: The tree's `ManualClock`. Each tick moves it on by `period` seconds.
    """

    def __init__(
        self,
        tree: FilePath,
        leaves: Mapping[str, Any] | None = None,
        *,
        blackboard: Mapping[str, Any] | None = None,
        scenario: FilePath | None = None,
        config: FilePath | None = None,
        factory: Factory | None = None,
        models: Iterable[FilePath] = (),
        period: float = PERIOD,
        seed: int = 0,
        main_tree: str = "",
    ) -> None:
        given = Scenario() if scenario is None else read_scenario(scenario)
        given.leaves |= {name: LeafScript(script) for name, script in (leaves or {}).items()}
        subject = _subject(tree, factory, config, models, main_tree, blackboard)
        self._run = DryRunner(subject, given, period, seed)
        self.tree: Tree = self._run.tree
        self.blackboard: Blackboard = self.tree.blackboard
        self.clock: ManualClock = self._run.clock

    @property
    def called(self) -> list[str]:
        """The names of the leaves that the last tick reached, in order."""
        return list(self._run.called)

    @property
    def started(self) -> list[str]:
        """The names of the leaves started so far, in order."""
        return list(self._run.started)

    @property
    def halted(self) -> list[str]:
        """The names of the leaves interrupted so far, in order."""
        return list(self._run.halted)

    def inputs(self, leaf: str) -> list[dict[str, Any]]:
        """What the scripted leaves of this name or type read: for each start, values by port.

        A value has its port's type, where that is known. A port without a value is left out.
        """
        named = self._run.scripted_leaves(leaf)
        return [dict(values) for node, values in self._run.starts if node in named]

    def script(self, leaf: str, outcomes: Any) -> None:
        """From now on, a scripted leaf gives these outcomes."""
        self._run.script(leaf, LeafScript(outcomes))

    def answer(self, choice: str) -> None:
        """Answer the open question, whose Ask is scripted as "running". Raises ValueError."""
        self.tree.bt_answer(choice)

    def tick(self) -> Status:
        """Tick once, then move the clock on by the period. IDLE ends a cancelled run."""
        return self._run.tick()

    def run(self, ticks: int = TICKS) -> Status:
        """Tick until the tree ends. RUNNING if it has not after that many ticks."""
        for _ in range(ticks):
            if (status := self.tick()) is not RUNNING:
                return status
        return RUNNING


def check_tree(
    tree: FilePath,
    *,
    config: FilePath | None = None,
    factory: Factory | None = None,
    models: Iterable[FilePath] = (),
    inputs: Iterable[str] = (),
) -> list[str]:
    """The errors and warnings of `bt-mission check`. `inputs` are keys written from outside."""
    factory, settings = _configured(factory, config)
    read, known = _reading(factory, tree), read_models(models, factory)
    presets = presets_of(factory, settings)
    provided = {*presets.keys, *inputs}
    found = check(factory, read, known, provided, settings.consumed_keys, presets=presets)
    return [str(problem) for problem in found]


def verify(
    tree: FilePath,
    rules: FilePath | Mapping[str, Any] | None = None,
    *,
    blackboard: Mapping[str, Any] | None = None,
    config: FilePath | None = None,
    factory: Factory | None = None,
    models: Iterable[FilePath] = (),
    main_tree: str = "",
    undisturbed: bool = False,
    pauses: bool = False,
    restarts: bool = False,
    max_states: int = Limits.states,
    max_seconds: float = Limits.seconds,
    max_memory: float = Limits.megabytes,
) -> Report:
    """What `bt-mission verify` finds. `rules` is a file, or what one would hold.

    The report is true only if everything was proved, and its text is the command's. With
    `undisturbed`, nothing interrupts the mission, except for `pauses` and `restarts` if asked for.
    """
    subject = _subject(tree, factory, config, models, main_tree, blackboard)
    given = None if rules is None else read_rules(rules)
    disturbances = verifier.disturbances_for(undisturbed, pauses, restarts)
    limits = Limits(max_states, max_seconds, max_memory)
    return verifier.verify(subject, given, disturbances, limits)


def _subject(
    tree: FilePath,
    factory: Factory | None,
    config: FilePath | None,
    models: Iterable[FilePath],
    main_tree: str,
    inputs: Mapping[str, Any] | None,
) -> Subject:
    factory, settings = _configured(factory, config)
    read, known = _reading(factory, tree), read_models(models, factory)
    return Subject(factory, read, known, main_tree, presets_of(factory, settings), inputs or {})


def _configured(factory: Factory | None, config: FilePath | None) -> tuple[Factory, Config]:
    factory = factory or Factory()
    return factory, Config() if config is None else read_config(os.fspath(config), factory)


def _reading(factory: BaseFactory, tree: FilePath) -> Reading:
    if isinstance(tree, str) and any(mark in tree for mark in "<{\n"):
        return factory.bt_text_reading(tree)
    return factory.bt_file_reading(tree)
