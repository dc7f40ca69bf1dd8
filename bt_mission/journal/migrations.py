"""Reads what earlier releases stored.

Format 1 stored a node's fields by position, and format 2 named our classes by module. Neither
stored the text of the tree.
"""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import product
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from bt_mission.engine.clock import Clock
from bt_mission.engine.errors import Source, TreeError
from bt_mission.engine.node import Node
from bt_mission.engine.origins import is_shipped
from bt_mission.engine.state import EntryState, NodeState, Snapshot, Stored
from bt_mission.engine.status import CURRENT, RUNNING, Status
from bt_mission.engine.tree import Tree
from bt_mission.journal.file import FILES_TABLE, FORMAT_VERSION, add_tree_files
from bt_mission.loading.factory import BaseFactory

# As format 2 and a queue's kept keys have them. This table never changes.
RENAMED_CLASSES = {
    "bt_mission.engine.errors:errors.py:Source": "Source",
    "bt_mission.engine.listeners:listeners.py:Question": "Question",
    "bt_mission.engine.status:status.py:Mark": "Mark",
    "bt_mission.protocol.jobs:jobs.py:Job": "Job",
    "bt_mission.protocol.jobs:jobs.py:JobState": "JobState",
    "bt_mission.protocol.requests:requests.py:MissionInfo": "MissionInfo",
    "bt_mission.protocol.requests:requests.py:MissionInput": "MissionInput",
    "bt_mission.protocol.states:states.py:MissionState": "MissionState",
    "bt_mission.protocol.status:status.py:OpenQuestion": "OpenQuestion",
    "bt_mission.ros.messages.poses:poses.py:Pose2D": "Pose2D",
    "bt_mission.ros.messages.spatial:spatial.py:Pose3D": "Pose3D",
}

# Format 1's fields in their order, and the classes that had them. This table never changes.
_CLASSES = {
    "active": "Switch2",
    "began body_result handed_over_until": "Finally",
    "chosen": "HighestScore RandomChoice",
    "current result waiting": "StateMachine",
    "deadline": "Cooldown Delay RateController Sleep Timeout Wait",
    "done": "Loop Repeat RetryUntilSuccessful",
    "furthest": "PipelineSequence",
    "is_open": "Precondition",
    "order position": "RandomFallback RandomSequence",
    "phase position skipped": "TryCatch",
    "position": "IfThenElse",
    "position busy": "ForEach",
    "position busy copy": "LoopBool LoopDouble LoopInt LoopString",
    "position skipped": "AsyncFallback AsyncSequence Fallback Filter Sequence SequenceWithMemory",
    "position tried": "RoundRobin",
    "recovering retries": "RecoveryNode",
    "result": "RunOnce",
    "seen": "WasEntryUpdated",
    "seen is_open": "SkipUnlessUpdated WaitValueUpdate",
    "successes failures": "Parallel Parallel3 ParallelAll",
    "waiting since transferred used body_result": "OnEvent",
}
_FIELDS = {name: fields.split() for fields, names in _CLASSES.items() for name in names.split()}
# The only fields that could hold a value which format 1 was unable to store.
_LISTS = ("copy", "waiting")


def upgrade(connection: sqlite3.Connection, tree: Tree) -> None:
    """Bring a journal to today's format. The caller writes the state anew in this transaction."""
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version < 3:
        connection.execute(FILES_TABLE)
        add_tree_files(connection, tree.bt_files)
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def has_fingerprint(tree: Tree, fingerprint: str) -> bool:
    """Whether a run with that fingerprint is of `tree`. Format 1 hashed JSON's lists otherwise."""
    return fingerprint in (tree.fingerprint, tree.bt_earlier_fingerprint or None)


def tree_from_outline(
    outline: Mapping[str, Any], fingerprint: str, factory: BaseFactory, clock: Clock
) -> Tree:
    """Make a tree again from its outline, for a journal without its text. Raises TreeError.

    An outline does not say which format the file had, nor whether a node's name was written
    out. So each reading is tried, and only one with the run's fingerprint is taken.
    """
    for dialect, writes_names in product("43", (False, True)):
        with suppress(TreeError):
            text = _as_xml(outline, dialect, writes_names)
            tree = factory.create_tree_from_text(text, main_tree=outline["name"], clock=clock)
            if tree.fingerprint == fingerprint:
                # The made-up text has none of the files' lines, so it is neither cited nor stored.
                for node, stored in zip(tree.nodes, outline["nodes"], strict=True):
                    node.bt_source = Source(stored["file"], stored["line"])
                tree.bt_files, tree.warnings = None, []
                return tree
    raise TreeError("the journal holds only an outline, from which it cannot be made exactly")


def _as_xml(outline: Mapping[str, Any], dialect: str, writes_names: bool) -> str:
    root = Element("root", BTCPP_format=dialect)
    parents: dict[int | None, Element] = {
        None: SubElement(root, "BehaviorTree", ID=outline["name"])
    }
    defined = {outline["name"]}
    for index, node in enumerate(outline["nodes"]):
        element = SubElement(parents[node["parent"]], node["type"], node["attributes"])
        parents[index] = element
        if node["kind"] == "SubTree":
            # A call without a name of its own is named after its tree.
            element.set("ID", node["name"])
            parents[index] = Element("BehaviorTree", ID=node["name"])
            if node["name"] not in defined:
                defined.add(node["name"])
                root.append(parents[index])
        elif node["kind"] == "Condition":
            element.tag = "Condition"
            element.set("ID", node["type"])
        if writes_names or node["name"] != element.get("ID", node["type"]):
            element.set("name", node["name"])
    return tostring(root, "unicode")


def read_format_1(connection: sqlite3.Connection, run: Mapping[str, Any], tree: Tree) -> Snapshot:
    """The stored state. Only the tree tells what the positions of a node's fields meant."""
    now = float(run.get("time", 0))
    rows = connection.execute("SELECT * FROM progress").fetchall()
    return Snapshot(
        time=now,
        nodes=tuple(_node(tree.nodes[index], json.loads(saved), now) for index, saved in rows),
        entries=tuple(_entry(*row) for row in connection.execute("SELECT * FROM entries")),
        cleanups=tuple((node, deadline - now) for node, deadline in run.get("cleanups", ())),
        held_result=Status[run["held_result"]] if run.get("held_result") else None,
        chance=(tree.random.first_seed, 0),
    )


def _fields_of(node: Node) -> list[str]:
    """The names of the node's fields, in the order that format 1 stored them."""
    shipped = [cls for cls in type(node).__mro__ if is_shipped(cls)]
    skills = [cls for cls in shipped if getattr(cls, "bt_needs_ros", False)]
    built_in = (cls for cls in shipped if cls not in skills)
    own = next((_FIELDS[cls.__name__] for cls in built_in if cls.__name__ in _FIELDS), None)
    # A node with attached scripts had one more field, after its own.
    attached = ["bt_skipped"] if "bt_skipped" in node.bt_progress else []
    fields = type(node).bt_progress if own is None else own
    # No skill had any field.
    added = {name for cls in skills for name in getattr(cls, "bt_progress", ())}
    return [*(name for name in fields if name not in added), *attached]


def _node(node: Node, saved: list[Any], now: float) -> NodeState:
    state, outcome, reason, cause, place = saved
    names = _fields_of(node)
    fields = dict(zip(names, place, strict=True)) if place else {}
    fields.pop("handed_over_until", None)  # The run's `cleanups` say the same.
    deadlines = [(name, fields.pop(name, None)) for name in node.bt_deadlines]
    progress = {name: Stored(_text(value)) for name, value in fields.items()}
    if not place and Status[state] is RUNNING:
        lost = Stored(None, "it held a value that could not be stored")
        lists = [name for name in names if name in _LISTS]
        progress = dict.fromkeys(lists or names, lost)
    timers = tuple((name, deadline - now) for name, deadline in deadlines if deadline is not None)
    shown = Status[state], Status[outcome], CURRENT, reason, cause
    return NodeState(node.bt_index, *shown, tuple(progress.items()), timers)


def _text(tagged: Any) -> str:
    return json.dumps({"tuple": tagged} if isinstance(tagged, list) else tagged)


def _entry(board: int, key: str, value: str | None, details_text: str) -> EntryState:
    details = json.loads(details_text)
    return EntryState(
        board,
        key,
        Stored(value, details.get("lost", "")),
        details.get("type", "port" if details["declared"] else ""),
        details["declared"],
        details["writes"],
        lifetime=details["expires"] - time.time() if "expires" in details else None,
        fallback=Stored(details.get("fallback")),
    )
