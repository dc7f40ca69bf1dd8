"""Reads what earlier releases stored: their names for our classes, and journal format 1."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Mapping
from typing import Any

from bt_mission.engine.node import Node
from bt_mission.engine.origins import is_shipped
from bt_mission.engine.state import EntryState, NodeState, Snapshot, Stored
from bt_mission.engine.status import CURRENT, RUNNING, Status
from bt_mission.engine.tree import Tree

# Format 2 named our classes by module, and so did a queue's kept keys. This table never changes.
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

# Format 1 stored a node's fields by position.
# The fields in their order, and the classes that had them. This table never changes.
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
    fields = dict(zip(names, place, strict=bool(place)))
    fields.pop("handed_over_until", None)  # The run's `cleanups` say the same.
    deadlines = [(name, fields.pop(name, None)) for name in node.bt_deadlines]
    progress = {name: Stored(_text(value)) for name, value in fields.items()}
    if not place and Status[state] is RUNNING:
        lost = Stored(None, "it held a value that could not be stored")
        progress = {name: lost for name in names if name in _LISTS} or dict.fromkeys(names, lost)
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
