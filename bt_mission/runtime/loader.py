"""From a tree file and its inputs to a mission that is ready to start."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from bt_mission.engine.errors import InputError, TickError, TreeError
from bt_mission.engine.tree import Tree
from bt_mission.journal.file import JournalError
from bt_mission.journal.opening import JournalOpener, OpenJournal
from bt_mission.loading.factory import BaseFactory
from bt_mission.loading.inputs import declared_defaults, parse_inputs
from bt_mission.ros.transport.connections import Connections
from bt_mission.runtime.bridge import Bridge
from bt_mission.runtime.earlier_missions import as_the_run_began
from bt_mission.runtime.job_mission import JobMission
from bt_mission.runtime.left_goals import cancel_left_goals
from bt_mission.runtime.mission import Mission


class Order(NamedTuple):
    """What to run. But for `job`, each field is also a parameter of the node."""

    tree: str | Tree
    inputs: Iterable[str] | dict[str, Any] = ()
    journal: str = ""
    resume: bool = False
    start_over: bool = False
    breakpoints: Iterable[str] = ()
    persist: bool = False
    job: str | None = None
    main_tree: str = ""


def load_mission(
    order: Order, factory: BaseFactory, connections: Connections, bridge: Bridge
) -> Mission:
    """Raises InputError, before anything has been sent to the robot."""
    if not order.tree:
        raise InputError("no tree file is given: set the parameter 'tree'")
    if (order.resume or order.start_over) and not order.journal:
        raise InputError("--resume and --start-over need the run's --journal")
    if order.persist and not order.journal:
        raise InputError("--persist needs a --journal, in which the run is kept")
    if order.resume and order.start_over:
        raise InputError("--resume and --start-over exclude each other")
    given = order.inputs if isinstance(order.inputs, dict) else parse_inputs(order.inputs)
    inputs = {**deepcopy(connections.config.blackboard), **given}
    tree = order.tree if isinstance(order.tree, Tree) else _read(order, factory, connections)
    for key, value in inputs.items():
        _set_input(tree, key, value)
    try:
        _set_up(tree, connections)
        journal = _open_journal(order, tree, connections) if order.journal else None
    except InputError:
        with suppress(TickError):
            tree.shutdown()
        connections.transforms.stop()
        raise
    kind = Mission if order.job is None else JobMission
    mission = kind(tree, connections, bridge, journal, order.persist, order.job)
    mission.set_breakpoints(order.breakpoints)
    # The next job may well need what this one does not, and discovery takes time.
    if order.job is None:
        connections.release_unused()
    return mission


def _read(order: Order, factory: BaseFactory, connections: Connections) -> Tree:
    read = partial(
        factory.create_tree_from_file, main_tree=order.main_tree, clock=connections.clock
    )
    tree = read(str(order.tree))
    if (order.resume or order.persist) and not order.start_over:
        tree = as_the_run_began(tree, Path(os.path.expanduser(order.journal)), read)
    for warning in tree.warnings:
        connections.node.get_logger().warning(warning)
    tree.blackboard.update(declared_defaults(tree))
    return tree


def _set_up(tree: Tree, connections: Connections) -> None:
    connections.asked_topics.clear()
    try:
        tree.setup(node=connections.node, connections=connections)
    except TickError as error:
        raise TreeError(error.message, error.source) from None


def _set_input(tree: Tree, key: str, value: Any) -> None:
    entry = tree.blackboard.find(key)
    if entry is not None and entry.type is not None and value is not None:
        try:
            tree.blackboard.store.convert(value, entry.type)
        except ValueError as error:
            raise InputError(
                f"the input '{key}' does not fit the port that reads it: {error}"
            ) from None
    tree.blackboard[key] = value


def _open_journal(order: Order, tree: Tree, connections: Connections) -> OpenJournal:
    def warn(text: str) -> None:
        connections.node.get_logger().warning(text)

    path = Path(os.path.expanduser(order.journal))
    opener = JournalOpener(tree, connections.config.bridged_keys, warn)
    if order.resume:
        opened = opener.resume(path)
    elif order.persist and not order.start_over:
        opened = opener.resume_or_start(path)
    else:
        opened = opener.start(path, order.start_over)
    for problem in cancel_left_goals(connections, opened.orphans, opened.age):
        if opened.resumed:
            opened.recorder.close()
            raise JournalError(problem, path)
        warn(f"{path}: {problem}")
    return opened
