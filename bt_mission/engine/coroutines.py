"""Leaves written as coroutines, and their blocking work. Ticks drive them, with no event loop."""

from __future__ import annotations

import types
from collections.abc import Callable, Coroutine, Generator
from concurrent.futures import Future
from contextvars import ContextVar
from threading import Thread
from typing import Any, ParamSpec, TypeVar

from bt_mission.engine.leaves import Action
from bt_mission.engine.status import RUNNING, Status, status_of

_running_leaf: ContextVar[AsyncAction] = ContextVar("running_leaf")
_NEXT_TICK = object()
_NO_EVENT_LOOP = "no running event loop"
_INSTEAD_OF_ASYNCIO = (
    "a leaf has no asyncio loop. Await bt_mission.sleep in place of asyncio.sleep, "
    "and bt_mission.in_thread for work that blocks or needs a loop"
)


class AsyncAction(Action):
    """Subclass this for an `Action` that is written as one coroutine. Define `run`.

    The leaf is RUNNING while `run` awaits. Ticks drive it; there is no asyncio loop.
    A halt closes the coroutine where it waits: its `finally` blocks run, but cannot await.
    """

    bt_coroutine: Coroutine[Any, None, Any] | None = None
    bt_awaited: object = None

    async def run(self) -> Status | bool | None:
        """Starts on the first tick, and again from its beginning after a suspension.

        Returning nothing is SUCCESS. Raise `Failed` to fail with a reason.
        """
        raise NotImplementedError("an AsyncAction must define run()")

    def on_start(self) -> Status:
        self.bt_coroutine = self.run()
        return self.on_running()

    def on_running(self) -> Status:
        assert self.bt_coroutine is not None
        token = _running_leaf.set(self)
        try:
            awaited = self.bt_coroutine.send(None)
        except StopIteration as end:
            self.bt_coroutine = self.bt_awaited = None
            status = status_of(end.value)
            if status is RUNNING:
                raise TypeError("a coroutine stays RUNNING by awaiting, not by returning") from None
            return status
        except RuntimeError as error:
            if str(error).endswith(_NO_EVENT_LOOP):
                raise RuntimeError(_INSTEAD_OF_ASYNCIO) from error
            raise
        finally:
            _running_leaf.reset(token)
        if awaited is not _NEXT_TICK:
            self.bt_wake_when_done(awaited or _future_behind(self.bt_coroutine))
        return RUNNING

    def bt_wake_when_done(self, future: Any) -> None:
        if future is not self.bt_awaited and hasattr(future, "add_done_callback"):
            self.bt_awaited = future
            future.add_done_callback(lambda _: self.tree.wake())

    def on_halted(self) -> None:
        coroutine, self.bt_coroutine, self.bt_awaited = self.bt_coroutine, None, None
        if coroutine is not None:
            token = _running_leaf.set(self)
            try:
                coroutine.close()
            finally:
                _running_leaf.reset(token)


def running_leaf() -> AsyncAction:
    """The async leaf whose coroutine is being run."""
    try:
        return _running_leaf.get()
    except LookupError:
        raise RuntimeError("this can only be used inside an async leaf of a tree") from None


@types.coroutine
def next_tick() -> Generator[object, None, None]:
    """Await this to go on in the next tick."""
    yield _NEXT_TICK


def _future_behind(awaiting: Any) -> Any:
    """An rclpy future yields nothing, so it is found as the owner of the innermost `__await__`."""
    while inner := getattr(awaiting, "cr_await", None) or getattr(awaiting, "gi_yieldfrom", None):
        awaiting = inner
    frame = getattr(awaiting, "gi_frame", None)
    return frame and frame.f_locals.get("self")


async def until(condition: Callable[[], object]) -> None:
    """In an `async` leaf, wait until `condition()` is true. It is called on every tick."""
    while not condition():
        await next_tick()


async def sleep(seconds: float) -> None:
    """In an `async` leaf, wait for `seconds` of the tree's clock. The tree goes on ticking."""
    now = running_leaf().tree.now
    deadline = now() + seconds
    await until(lambda: now() >= deadline)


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
