"""The replies of BehaviorTree.CPP's Groot2 protocol, version 2, without hooks."""

from __future__ import annotations

import struct
import time
import uuid
from collections import deque

import msgpack

from bt_mission.engine.node import Node
from bt_mission.engine.status import CURRENT, RUNNING
from bt_mission.engine.tree import Change, Tree
from bt_mission.runtime.streams.groot_tree import MAX_NODES, STATUS_CODES, GrootTree, uid
from bt_mission.runtime.streams.listing import MAX_SHOWN

_PROTOCOL = b"\x02"
# The protocol's version, the request's letter, and four bytes that identify the request.
_HEADER_SIZE = 6
_MAX_TRANSITIONS = 1000


class _RequestError(Exception):
    """Its text goes to the viewer."""


class Responder:
    def __init__(self) -> None:
        self._shown: GrootTree | None = None
        self._why_not_shown = "no mission has been started"
        self._tree_id = b""
        self._recording_since: float | None = None
        self._running: set[Node] = set()
        self._transitions: deque[bytes] = deque(maxlen=_MAX_TRANSITIONS)

    def show(self, tree: Tree) -> str:
        """Answer for this tree from now on. If that cannot be, the result says why."""
        self._stop_recording()
        self._transitions.clear()
        # Viewers learn from a new id that they must fetch the tree again.
        self._tree_id = uuid.uuid4().bytes
        if len(tree.nodes) > MAX_NODES:
            self._shown = None
            self._why_not_shown = (
                f"the tree has {len(tree.nodes)} nodes, and Groot2's protocol allows {MAX_NODES}"
            )
            return self._why_not_shown
        self._shown = GrootTree(tree)
        return ""

    def reply(self, request: list[bytes]) -> list[bytes]:
        try:
            if not 1 <= len(request) <= 2 or len(request[0]) != _HEADER_SIZE:
                raise _RequestError("a request is a header of 6 bytes, and at most one more part")
            header = request[0]
            body = request[1].decode(errors="replace") if len(request) == 2 else None
            content = self._content(chr(header[1]), body)
        except _RequestError as error:
            return [b"error", str(error).encode()]
        return [_PROTOCOL + header[1:] + self._tree_id, *content]

    def _content(self, letter: str, body: str | None) -> list[bytes]:
        shown = self._shown
        if shown is None:
            raise _RequestError(self._why_not_shown)
        match letter:
            case "T":
                return [shown.xml]
            case "S":
                return [shown.statuses()]
            case "B" if body is not None:
                names = [name for name in body.split(";", MAX_SHOWN) if name]
                return [msgpack.packb(shown.blackboards(names))]
            case "B":
                raise _RequestError("a blackboard request needs a second part, with names")
            case "r":
                return self._toggle_recording(shown.tree, body)
            case "t":
                transitions = b"".join(self._transitions)
                self._transitions.clear()
                return [transitions]
            # There are never any hooks, so listing, removing or disabling all of them succeeds.
            case "D":
                return [b"[]"]
            case "A" | "X":
                return []
            case "I" | "R" | "U":
                raise _RequestError(
                    "hooks are not supported: use the mission node's parameter 'breakpoints'"
                )
        raise _RequestError(f"there is no request {letter!r}")

    def _toggle_recording(self, tree: Tree, command: str | None) -> list[bytes]:
        if command not in ("start", "stop"):
            raise _RequestError("a recording request needs a second part: start or stop")
        self._stop_recording()
        if command == "stop":
            return []
        self._transitions.clear()
        self._recording_since = time.monotonic()
        self._running = set(tree.running)
        tree.observers.append(self._record)
        return [str(time.time_ns() // 1000).encode()]

    def _stop_recording(self) -> None:
        if self._shown is not None and self._recording_since is not None:
            self._shown.tree.observers.remove(self._record)
        self._recording_since = None

    def _record(self, changes: list[Change]) -> None:
        microseconds = int((time.monotonic() - (self._recording_since or 0.0)) * 1e6)
        stamp = microseconds.to_bytes(8, "little")[:6]
        # The protocol has no marks: a suspended node stays RUNNING, and an old result stands.
        for node, outcome, _, mark in changes:
            resumed = outcome is RUNNING and node in self._running
            if mark is CURRENT and not resumed:
                (self._running.add if outcome is RUNNING else self._running.discard)(node)
                self._transitions.append(
                    stamp + struct.pack("<HB", uid(node), STATUS_CODES[outcome])
                )
