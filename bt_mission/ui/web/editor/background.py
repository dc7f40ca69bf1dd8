"""Work in a process of its own, which can be ended at any moment and holds up no edit."""

from __future__ import annotations

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar, cast

from bt_mission.engine.errors import InputError

T = TypeVar("T")

# Each process is forked from one that has done the imports, and has no threads and no ROS.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["bt_mission.ui.web.editor.trials"])


class Superseded(Exception):
    """Later work has taken the place of this."""


class Background:
    """Runs one function at a time. A new one ends the last, whose result nobody wants any more."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._ticket = 0
        self._process: BaseProcess | None = None

    async def run(self, function: Callable[..., T], *arguments: Any) -> T:
        """Raises Superseded, and InputError if the function does or its process dies."""
        self.stop()
        ticket = self._ticket
        async with self._turn:
            if ticket != self._ticket:
                raise Superseded
            ours, theirs = _PROCESSES.Pipe(duplex=False)
            process = _PROCESSES.Process(
                target=_work, args=(theirs, function, arguments), daemon=True
            )
            with theirs:
                await asyncio.to_thread(process.start)
            self._process = process
            try:
                answer = await asyncio.to_thread(_receive, ours) if ticket == self._ticket else None
            finally:
                self._process = None
                process.kill()
        if answer is None and ticket != self._ticket:
            raise Superseded
        result, error = answer or (None, "its process has ended early; see the editor's terminal")
        if error:
            raise InputError(error)
        return cast(T, result)

    def stop(self) -> None:
        """End what runs now."""
        self._ticket += 1
        if self._process is not None:
            self._process.kill()


def _receive(connection: Connection) -> Any:
    with connection:
        try:
            return connection.recv()
        except (EOFError, OSError):
            return None


def _work(connection: Connection, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    # Ctrl-C reaches every process of the terminal, and the server ends this one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_server, daemon=True).start()
    # On a robot, the mission comes first.
    os.nice(5)
    try:
        connection.send((function(*arguments), ""))
    except InputError as error:
        connection.send((None, str(error)))


def _end_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)
