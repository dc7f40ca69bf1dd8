"""Blocking work for async leaves, done on another thread."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import Any, ParamSpec, TypeVar

from bt_mission.engine.coroutines import AsyncAction, running_leaf, until

P = ParamSpec("P")
T = TypeVar("T")

# The calls that still run although their leaves were halted.
_abandoned: dict[tuple[int, str, int], Future[Any]] = {}


async def in_thread(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Call `function` on another thread, and give what it returns or raise what it raises.

    A halt cannot stop a thread: the call runs to its end, and its result is dropped. If the leaf
    starts again before that, its next call waits, so that two never overlap.
    """
    leaf = running_leaf()
    # A suspended job goes on in a new tree, so the leaf is known by its place.
    tree = leaf.tree
    place = id(tree.resources.get("node", tree)), tree.fingerprint, leaf.bt_index
    if (earlier := _abandoned.get(place)) is not None:
        await until(earlier.done)
    call: Future[T] = Future()

    def work() -> None:
        try:
            call.set_result(function(*args, **kwargs))
        except BaseException as error:
            call.set_exception(error)
        leaf.tree.wake()

    # A daemon, so that a call that hangs cannot keep the process from ending.
    Thread(target=work, name=f"in_thread of {leaf.name}", daemon=True).start()
    try:
        await until(call.done)
    except GeneratorExit:
        _abandoned[place] = call
        call.add_done_callback(lambda _: _abandoned.get(place) is call and _abandoned.pop(place))
        call.add_done_callback(lambda _: _report_late_error(leaf, call))
        raise
    return call.result()


def _report_late_error(leaf: AsyncAction, call: Future[Any]) -> None:
    if (error := call.exception()) is not None:
        cause = f"{type(error).__name__}: {error}"
        leaf.tree.note_problem(leaf, f"{leaf.bt_label}: after its halt, its thread raised {cause}")
