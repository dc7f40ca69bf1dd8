"""The scripts that any node can carry: guards, pre-conditions and post-conditions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.node import Node
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SKIPPED, SUCCESS, Status
from bt_mission.script import Program

# In the order in which they are tested: the truth at which each fires, and the result it forces.
CONDITIONS = {
    "_guard": (False, FAILURE),
    "_failureIf": (True, FAILURE),
    "_successIf": (True, SUCCESS),
    "_skipIf": (True, SKIPPED),
    "_while": (False, SKIPPED),
}
ATTACHMENTS = (*CONDITIONS, "_onSuccess", "_onFailure", "_post", "_onHalted")

_Test = tuple[Callable[[], bool], bool, Status, str]


def attach(node: Node, programs: Mapping[str, Program], blackboard: Blackboard) -> None:
    """Wrap this one node's tick and halt in its scripts, which `programs` gives by attribute."""
    if programs:
        scripts = _Attached(node, programs, blackboard)
        overrides = {
            "bt_tick": scripts.tick,
            "bt_halt": scripts.halt,
            "bt_wrap_tick": scripts.wrap_tick,
            "bt_progress": (*node.bt_progress, "bt_skipped"),
        }
        for name, value in overrides.items():
            setattr(node, name, value)


def has_scripts(node: Node) -> bool:
    """Whether scripts are attached to the node."""
    return "bt_skipped" in node.bt_progress


class _Attached:
    """A node's tick and halt, wrapped in its scripts."""

    def __init__(self, node: Node, programs: Mapping[str, Program], blackboard: Blackboard) -> None:
        self._node = node
        self._tick = node.bt_tick
        self._halt = node.bt_halt
        tests: dict[str, _Test] = {
            name: (
                programs[name].bind_condition(blackboard),
                fires_at,
                result,
                f'{name}="{programs[name]}" is {str(fires_at).lower()}',
            )
            for name, (fires_at, result) in CONDITIONS.items()
            if name in programs
        }
        self._when_idle = list(tests.values())
        self._when_running = [tests[name] for name in ("_guard", "_while") if name in tests]
        self._when_finished = [tests[name] for name in ("_guard",) if name in tests]

        def bound(*names: str) -> list[Callable[[], Any]]:
            return [programs[name].bind(blackboard) for name in names if name in programs]

        self._on_success = bound("_onSuccess", "_post")
        self._on_failure = bound("_onFailure", "_post")
        self._on_halted = bound("_onHalted")

    def wrap_tick(self, wrap: Callable[[Callable[[], Status]], Callable[[], Status]]) -> None:
        self._tick = wrap(self._tick)

    def tick(self) -> Status:
        node = self._node
        try:
            status = self._forced_result()
            if status is None:
                node.bt_skipped = False
                status = self._tick()
                # A control that returns SKIPPED stays marked RUNNING, though nothing in it runs.
                node.bt_skipped = status is SKIPPED and node.bt_state is RUNNING
            if status is SUCCESS or status is FAILURE:
                for script in self._on_success if status is SUCCESS else self._on_failure:
                    script()
        except Exception as error:
            return node.bt_settle(node.bt_raised(error))
        return status

    def _forced_result(self) -> Status | None:
        node = self._node
        if node.bt_state is IDLE or node.bt_skipped:
            tests = self._when_idle
        elif node.bt_state is RUNNING:
            tests = self._when_running
        else:
            tests = self._when_finished
        for test, fires_at, result, reason in tests:
            if test() is fires_at:
                if node.bt_state is RUNNING:
                    node.bt_halt()
                return node.bt_settle(node.fail(reason) if result is FAILURE else result)
        return None

    def halt(self) -> None:
        node = self._node
        skipped, node.bt_skipped = node.bt_skipped, False
        self._halt()
        if skipped:
            return
        try:
            for script in self._on_halted:
                script()
        except Exception as error:
            node.bt_raised(error)
