"""Serves Groot2, by version 2 of BehaviorTree.CPP's protocol, without hooks."""

from __future__ import annotations

import ipaddress
import re
import struct
import time
import uuid
from collections import deque
from collections.abc import Iterable
from itertools import islice
from typing import Any
from xml.etree import ElementTree

import msgpack
import zmq
from rclpy.clock import Clock, ClockType
from rclpy.node import Node as RosNode

from bt_mission.engine.errors import InputError
from bt_mission.engine.node import Node
from bt_mission.engine.status import CURRENT, FAILURE, IDLE, RUNNING, SKIPPED, SUCCESS
from bt_mission.engine.tree import Change, Tree
from bt_mission.engine.values import SpeltFloat
from bt_mission.loading.models import models_section
from bt_mission.mission.mission import Mission
from bt_mission.node.watchers import MAX_SHOWN, CpuBudget, first_entries, short
from bt_mission.protocol.values import preview
from bt_mission.treefile.problems import printable

MAX_NODES = 0xFFFF
STATUS_CODES = {IDLE: 0, RUNNING: 1, SUCCESS: 2, FAILURE: 3, SKIPPED: 4}
# Added to the result of a node that its parent has since reset.
_IDLE_AFTER = 10
_NOT_IN_XML_NAMES = re.compile(r"[^A-Za-z0-9_.-]|^(?![A-Za-z_])|^(?=xmlns$)")


def uid(node: Node) -> int:
    """A node's number in the protocol, which counts from 1."""
    return node.bt_index + 1


class GrootTree:
    """A tree as Groot2 wants it: XML with a block for each instance of a subtree, and statuses."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._document = ElementTree.Element("root", BTCPP_format="4")
        main = _text(tree.name)
        self._boards = {main: tree.blackboard}
        self._sources_of_ids: dict[str, object] = {main: None}
        self._add_nodes(ElementTree.SubElement(self._document, "BehaviorTree", ID=main))
        classes = {_xml_name(node.bt_type): type(node) for node in tree.nodes}
        self._document.append(models_section(classes))
        self.xml: bytes = ElementTree.tostring(self._document, encoding="utf-8")
        self._document.clear()
        self._statuses = bytearray(b"".join(struct.pack("<HB", uid(n), 0) for n in tree.nodes))

    def statuses(self) -> bytes:
        self._statuses[2::3] = bytes(map(_status_code, self.tree.nodes))
        return bytes(self._statuses)

    def blackboards(self, names: Iterable[str]) -> dict[str, dict[str, Any]]:
        """Those that are named and exist; with no names, all."""
        dump: dict[str, dict[str, Any]] = {}
        room = MAX_SHOWN
        for name in islice(names or self._boards, MAX_SHOWN):
            if name in self._boards and name not in dump:
                entries, omitted = first_entries([self._boards[name]], room)
                room -= len(entries)
                dump[name] = {short(entry.key): _plain(entry.value) for entry in entries}
                if omitted:
                    dump[name]["…"] = f"{omitted} more"
        return dump

    def _add_nodes(self, main: ElementTree.Element) -> None:
        main.set("_fullpath", "")
        # For each node: the element that takes its children, and their subtree's path.
        inside: dict[Node | None, tuple[ElementTree.Element, str]] = {None: (main, "")}
        for node in self.tree.nodes:
            parent, path = inside[node.parent]
            attributes = {
                _xml_name(name): _text(given) if isinstance(given, str) else preview(given)
                for name, given in node.bt_attributes.items()
            }
            attributes["_uid"] = str(uid(node))
            if node.bt_kind != "SubTree":
                attributes["name"] = _text(node.name)
                element = ElementTree.SubElement(parent, _xml_name(node.bt_type), attributes)
                inside[node] = element, path
                continue
            name = self._subtree_id(node)
            path = f"{path}{'/' if path else ''}{name}::{uid(node)}"
            call = {"ID": name, "_fullpath": path}
            ElementTree.SubElement(parent, "SubTree", attributes | call)
            inside[node] = ElementTree.SubElement(self._document, "BehaviorTree", call), path
            self._boards[path] = node.children[0].blackboard

    def _subtree_id(self, call: Node) -> str:
        """The call's name, made unique if it is also the name of a different tree."""
        # A request separates the names of blackboards with semicolons.
        name, source = _text(call.name).replace(";", ","), call.children[0].bt_source
        is_free = self._sources_of_ids.setdefault(name, source) == source
        return name if is_free else f"{name}_{uid(call)}"


def _status_code(node: Node) -> int:
    outcome = node.bt_outcome
    if outcome is IDLE:
        return 0
    was_reset = node.bt_state is IDLE and (outcome is SUCCESS or outcome is FAILURE)
    return STATUS_CODES[outcome] + (_IDLE_AFTER if was_reset else 0)


def _plain(value: Any) -> Any:
    if type(value) in (bool, float, SpeltFloat) or (type(value) is int and abs(value) < 2**63):
        return value
    return short(value) if type(value) is str else preview(value)


def _text(text: str) -> str:
    return printable(re.sub(r"\s", " ", text))


def _xml_name(name: str) -> str:
    return _NOT_IN_XML_NAMES.sub("_", name)


_PROTOCOL = b"\x02"
# The protocol's version, the request's letter, and four bytes that identify the request.
_HEADER_SIZE = 6
_MAX_TRANSITIONS = 1000


class _RequestError(Exception):
    """Its text goes to the viewer."""


class Responder:
    """Makes the reply to each of Groot2's requests."""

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
                if outcome is RUNNING:
                    self._running.add(node)
                else:
                    self._running.discard(node)
                self._transitions.append(
                    stamp + struct.pack("<HB", uid(node), STATUS_CODES[outcome])
                )


_POLL_SECONDS = 0.02
_TURN_SECONDS = 0.001
_VIEWER_GONE_SECONDS = 3.0
_MAX_FRAME_BYTES = 2**20
_MAX_FRAMES = 16
_MAX_QUEUED = 8

_ports_of_this_process: set[int] = set()


class GrootServer:
    """Answers Groot2 between ticks, on the thread that ticks, and never waits for a viewer."""

    def __init__(self, node: RosNode, host: str, port: int) -> None:
        """Raises InputError if the port cannot be had. Further robots take the next ports."""
        while port in _ports_of_this_process:
            port += 2  # Groot2 also connects to the port above the one that it is given.
        self._context: zmq.Context[zmq.Socket[bytes]] = zmq.Context()
        try:
            self._socket = _listen(self._context, host, port)
        except InputError:
            self._context.destroy(linger=0)
            raise
        self._port = port
        _ports_of_this_process.add(port)
        self._log = node.get_logger()
        self._responder = Responder()
        self._budget = CpuBudget()
        self._frames: list[bytes] = []
        self._heard_at = 0.0
        # Runs only while a viewer is asking, to answer sooner than `update` would.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._timer = node.create_timer(_POLL_SECONDS, self.update, clock=steady)
        self._timer.cancel()
        self._log.info(f"Groot2 can connect to {host}, port {port}")

    def follow(self, mission: Mission) -> None:
        if problem := self._responder.show(mission.tree):
            self._log.warning(f"Groot2 cannot show this mission: {problem}")

    def update(self) -> None:
        if self._budget.spent:
            return
        now = time.monotonic()
        if self._socket.poll(0):
            self._heard_at = now
            if self._timer.is_canceled():
                self._timer.reset()
            with self._budget.spending():
                self._serve(now + _TURN_SECONDS)
        elif now - self._heard_at > _VIEWER_GONE_SECONDS:
            self._timer.cancel()

    def close(self) -> None:
        _ports_of_this_process.discard(self._port)
        self._timer.cancel()
        self._context.destroy(linger=0)

    def _serve(self, deadline: float) -> None:
        # Frame by frame, since nothing limits how many of them a request has.
        while True:
            try:
                frame = self._socket.recv(zmq.NOBLOCK, copy=False)
            except zmq.Again:
                return
            if len(self._frames) < _MAX_FRAMES:
                self._frames.append(frame.bytes)
            if not frame.more:
                frames, self._frames = self._frames, []
                self._answer(frames)
            is_short_so_far = 0 < len(self._frames) < _MAX_FRAMES
            if not is_short_so_far and time.monotonic() > deadline:
                return

    def _answer(self, frames: list[bytes]) -> None:
        # The way back ends with an empty frame, or is just the sender if there is none.
        start = frames.index(b"") + 1 if b"" in frames else 1
        try:
            reply = self._responder.reply(frames[start:])
        except Exception as error:
            # Raised from the timer, it would end the mission.
            reply = [b"error", ascii(error).encode()]
        # A router drops what a full or vanished peer cannot take.
        self._socket.send_multipart(frames[:start] + reply, zmq.NOBLOCK, copy=False)


def _listen(context: zmq.Context[zmq.Socket[bytes]], host: str, port: int) -> zmq.Socket[bytes]:
    try:
        address = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        raise InputError(
            f"Groot2's host must be an IP address of this machine, or 0.0.0.0 for all, not {host!r}"
        ) from None
    if port > 0xFFFF:
        raise InputError(f"cannot serve Groot2 on port {port}: the highest port is 65535")
    socket = context.socket(zmq.ROUTER)
    socket.maxmsgsize = _MAX_FRAME_BYTES
    socket.sndhwm = socket.rcvhwm = _MAX_QUEUED
    socket.ipv6 = address.version == 6
    try:
        socket.bind(f"tcp://[{address}]:{port}" if socket.ipv6 else f"tcp://{address}:{port}")
    except zmq.ZMQError as error:
        socket.close()
        cause = zmq.strerror(error.errno or 0)
        hint = " Choose another port." if error.errno == zmq.EADDRINUSE else ""
        raise InputError(f"cannot serve Groot2 on {host}, port {port}: {cause}.{hint}") from None
    return socket
