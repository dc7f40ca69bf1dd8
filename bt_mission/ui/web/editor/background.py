"""Work in a process of its own, which can be ended at any moment and holds up no edit."""

from __future__ import annotations

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar, cast

from bt_mission.engine.errors import InputError

T = TypeVar("T")

# Each process is forked from one that has done the imports, and has no threads and no ROS.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["bt_mission.ui.web.editor.trials"])
_LOOK_SECONDS = 0.03


class Superseded(Exception):
    """Nobody wants this work's result any more."""


class Background:
    """Runs one function at a time. A new one ends the last, whose result nobody wants any more."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._ticket = 0
        self._process: BaseProcess | None = None

    async def run(
        self, is_wanted: Callable[[], bool], function: Callable[..., T], *arguments: Any
    ) -> T:
        """The function's result. Its process is ended as soon as that is not wanted.

        Raises Superseded, and InputError if the function does or its process dies.
        """
        if not is_wanted():
            raise Superseded
        self.stop()
        ticket = self._ticket

        def require_wanted() -> None:
            if ticket != self._ticket or not is_wanted():
                raise Superseded

        async with self._turn:
            require_wanted()
            ours, theirs = _PROCESSES.Pipe()
            with ours:
                process = self._process = await asyncio.to_thread(
                    _start, theirs, function, arguments
                )
                try:
                    while not ours.poll():
                        require_wanted()
                        await asyncio.sleep(_LOOK_SECONDS)
                    result, error = await asyncio.to_thread(ours.recv)
                except (EOFError, OSError):
                    require_wanted()
                    error = "its process has ended early; see the editor's terminal"
                finally:
                    self._process = None
                    process.kill()
        if error:
            raise InputError(error)
        return cast(T, result)

    def stop(self) -> None:
        """End what runs now."""
        self._ticket += 1
        if self._process is not None:
            self._process.kill()


def _start(
    connection: Connection, function: Callable[..., Any], arguments: tuple[Any, ...]
) -> BaseProcess:
    process = _PROCESSES.Process(target=_work, args=(connection, function, arguments), daemon=True)
    with connection:
        process.start()
    return process


def _work(connection: Connection, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    # Ctrl-C reaches every process of the terminal, and the server ends this one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(connection,), daemon=True).start()
    # On a robot, the mission comes first.
    os.nice(5)
    try:
        answer = function(*arguments), ""
    except InputError as error:
        answer = None, str(error)
    with suppress(ConnectionError):
        connection.send(answer)


def _end_with(connection: Connection) -> None:
    """The server sends nothing, so this wakes when it hangs up or dies."""
    connection.poll(None)
    os._exit(1)
