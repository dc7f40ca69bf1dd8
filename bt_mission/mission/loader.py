"""From a tree file and its inputs to a mission that is ready to start."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from bt_mission.analysis.check.slips import Outside, slips_of
from bt_mission.engine.errors import InputError, TickError, TreeError, printable
from bt_mission.engine.node import Node
from bt_mission.engine.robot import Pose
from bt_mission.engine.store import Host
from bt_mission.engine.tree import Tree
from bt_mission.journal.file import JournalError
from bt_mission.journal.opening import JournalOpener, OpenJournal
from bt_mission.journal.stored_tree import has_unfinished_run, tree_to_resume
from bt_mission.loading.factory import BaseFactory
from bt_mission.loading.inputs import MissionInputs, parse_inputs
from bt_mission.messages.poses import Pose2D
from bt_mission.mission.left_goals import cancel_left_goals
from bt_mission.mission.mission import Mission, MissionContext, Supervisor
from bt_mission.ros.transport.connections import Connections
from bt_mission.skills.dock import leave_dock
from bt_mission.skills.frames import where_drive_ended, where_is_robot
from bt_mission.treefile.problems import Problems


class MissionSpec(NamedTuple):
    """What to run. The fields before `job` are also parameters of the node."""

    tree: str | Tree
    inputs: Iterable[str] | dict[str, Any] = ()
    journal: str = ""
    resume: bool = False
    start_over: bool = False
    breakpoints: Iterable[str] = ()
    persist: bool = False
    main_tree: str = ""
    job: str = ""
    supervisor: Supervisor | None = None
    # The tree of a job that was pre-empted in this process.
    earlier: Tree | None = None


class NodeHost(Host):
    """What a mission node is to its tree."""

    def __init__(self, tree: Tree, connections: Connections) -> None:
        self._tree = tree
        self._connections = connections

    def wake(self) -> None:
        self._connections.wake()

    def report(self, problem: str) -> None:
        self._connections.node.get_logger().warning(printable(problem))

    async def prepare_to_drive(self, leaf: Node) -> None:
        await leave_dock(leaf)

    def robot_pose(self) -> Pose2D | None:
        return where_is_robot(self._tree)

    def arrival_pose(self, goal: Pose, seconds: float) -> Pose2D | None:
        return where_drive_ended(self._tree, goal, seconds)


def load_mission(
    spec: MissionSpec, factory: BaseFactory, context: MissionContext, provided: Collection[str]
) -> Mission:
    """Load the tree, set it up and open its journal. The configuration writes the `provided` keys.

    Raises InputError, before anything has been sent to the robot.
    """
    connections = context.connections
    if not spec.tree:
        raise InputError("no tree file is given: set the parameter 'tree'")
    if (spec.resume or spec.start_over) and not spec.journal:
        raise InputError("--resume and --start-over need the run's --journal")
    if spec.persist and not spec.journal:
        raise InputError("--persist needs a --journal, in which the run is kept")
    if spec.resume and spec.start_over:
        raise InputError("--resume and --start-over exclude each other")
    given = spec.inputs if isinstance(spec.inputs, dict) else parse_inputs(spec.inputs)
    if isinstance(spec.tree, Tree):
        # A job comes with all of its first values, which were checked when it was accepted.
        tree, values = spec.tree, given
    else:
        tree, values = _read(spec, factory, connections, given, provided)
    for key, value in values.items():
        _set_input(tree, key, value)
    try:
        _set_up(tree, connections)
        journal = _open_journal(spec, tree, context) if spec.journal else None
    except InputError:
        with suppress(TickError):
            tree.shutdown()
        connections.transforms.stop()
        raise
    mission = Mission(tree, context, journal, spec.persist, spec.job, spec.supervisor)
    mission.set_breakpoints(spec.breakpoints)
    # The next job may well need what this one does not, and discovery takes time.
    if spec.supervisor is None:
        connections.release_unused()
    return mission


def _read(
    spec: MissionSpec,
    factory: BaseFactory,
    connections: Connections,
    given: dict[str, Any],
    provided: Collection[str],
) -> tuple[Tree, dict[str, Any]]:
    """The tree of the file or of its journal, and the values that it starts with."""

    def warn(text: str) -> None:
        connections.node.get_logger().warning(text)

    file, clock = str(spec.tree), connections.clock
    goes_on = False
    if (spec.resume or spec.persist) and not spec.start_over:
        journal = Path(os.path.expanduser(spec.journal))
        goes_on = has_unfinished_run(journal)
        tree = tree_to_resume(journal, file, spec.main_tree, factory, clock, warn)
    else:
        tree = factory.create_tree_from_file(file, main_tree=spec.main_tree, clock=clock)
    problems = Problems()
    inputs = MissionInputs(tree, factory.bt_places, connections.config.presets(), problems)
    # A run that has begun must be able to end, although an earlier release may have begun it.
    if goes_on:
        values = inputs.merged(given)
    elif problems.has_errors:
        raise problems.as_error()
    else:
        values = inputs.for_run(given)
        _refuse_slips(tree, {*provided, *values}, connections.config.consumed_keys)
    for warning in tree.warnings:
        warn(warning)
    return tree, values


def _refuse_slips(tree: Tree, provided: Collection[str], consumed: Collection[str]) -> None:
    if slips := slips_of(tree, Outside(tree.bt_settings, provided, consumed)):
        raise TreeError("\n".join(map(str, slips)))


def _set_up(tree: Tree, connections: Connections) -> None:
    connections.asked_topics.clear()
    try:
        tree.bt_set_up(NodeHost(tree, connections), node=connections.node, connections=connections)
    except TickError as error:
        raise TreeError(error.message, error.source) from None


def _set_input(tree: Tree, key: str, value: Any) -> None:
    entry = tree.blackboard.find(key)
    if entry is not None and entry.type is not None and value is not None:
        try:
            tree.blackboard.store.convert(value, entry.type)
        except ValueError as error:
            ports = (p for node in tree.nodes for p, e in node.bt_entries.items() if e is entry)
            if not any(port.takes_any and port.type is entry.type for port in ports):
                message = f"the input '{key}' does not fit the port that reads it: {error}"
                raise InputError(message) from None
    tree.blackboard[key] = value


def _open_journal(spec: MissionSpec, tree: Tree, context: MissionContext) -> OpenJournal:
    connections = context.connections

    def warn(text: str) -> None:
        connections.node.get_logger().warning(text)

    path = Path(os.path.expanduser(spec.journal))
    opener = JournalOpener(tree, connections.config.bridged_keys, warn, context.disk)
    if spec.resume:
        opened = opener.resume(path, spec.earlier)
    elif spec.persist and not spec.start_over:
        opened = opener.resume_or_start(path)
    else:
        opened = opener.start(path, spec.start_over)
    for problem in cancel_left_goals(connections, opened.orphans, opened.age):
        if opened.resumed:
            opened.recorder.close()
            raise JournalError(problem, path, may_pass=True)
        warn(f"{path}: {problem}")
    return opened
