"""Unit tests for missions, without ROS: scripted leaves and a manual clock."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from bt_mission.analysis.check.checker import check
from bt_mission.analysis.dry_run import PERIOD, TICKS, DryRunner
from bt_mission.analysis.rules import read_rules
from bt_mission.analysis.scenario import LeafScript, Scenario, read_scenario
from bt_mission.analysis.verify import verifier
from bt_mission.analysis.verify.machine import Subject
from bt_mission.analysis.verify.report import Report
from bt_mission.analysis.verify.search import Limits
from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.clock import ManualClock
from bt_mission.engine.status import RUNNING, Status
from bt_mission.engine.tree import Tree
from bt_mission.factory import Factory
from bt_mission.loading.factory import BaseFactory, FilePath, Reading
from bt_mission.loading.models import read_models
from bt_mission.ros.settings import Config
from bt_mission.runtime.config import read_config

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
        factory, settings = _configured(factory, config)
        self._scenario = Scenario() if scenario is None else read_scenario(scenario)
        self._scenario.leaves |= {name: LeafScript(given) for name, given in (leaves or {}).items()}
        first_values = {**settings.blackboard, **self._scenario.blackboard}
        self._scenario.blackboard = {**first_values, **(blackboard or {})}
        known = read_models(models, factory)
        read = _reading(factory, tree)
        self._run = DryRunner(factory, read, self._scenario, known, period, seed, main_tree)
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
        script = LeafScript(outcomes)
        self._run.check_script(leaf, script)
        self._scenario.leaves[leaf] = script

    def answer(self, choice: str) -> None:
        """Answer the open question, whose Ask is scripted as "running". Raises ValueError."""
        self.tree.bt_answer(choice)

    def tick(self) -> Status:
        """Tick once, then move the clock on by the period."""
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
    found = check(factory, read, known, {*settings.provided_keys, *inputs}, settings.consumed_keys)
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
    pauses: bool = False,
    restarts: bool = False,
    max_states: int = Limits.states,
    max_seconds: float = Limits.seconds,
    max_memory: float = Limits.megabytes,
) -> Report:
    """What `bt-mission verify` finds. `rules` is a file, or what one would hold.

    The report is true only if everything was proved, and its text is the command's.
    """
    factory, settings = _configured(factory, config)
    subject = Subject(
        factory,
        _reading(factory, tree),
        None if rules is None else read_rules(rules),
        read_models(models, factory),
        main_tree,
        defaults=settings.blackboard,
        inputs=blackboard or {},
        pauses=pauses,
        restarts=restarts,
    )
    return verifier.verify(subject, Limits(max_states, max_seconds, max_memory))


def _configured(factory: Factory | None, config: FilePath | None) -> tuple[Factory, Config]:
    factory = factory or Factory()
    return factory, Config() if config is None else read_config(os.fspath(config), factory)


def _reading(factory: BaseFactory, tree: FilePath) -> Reading:
    if isinstance(tree, str) and any(mark in tree for mark in "<{\n"):
        return factory.bt_text_reading(tree)
    return factory.bt_file_reading(tree)
