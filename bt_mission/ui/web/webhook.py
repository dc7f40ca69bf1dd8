"""Posts every robot's events to the operator's URL: at least once, and in order for each robot."""

from __future__ import annotations

import asyncio
import hashlib
import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import aiohttp
from yarl import URL

from bt_mission.engine.errors import InputError
from bt_mission.protocol.wire import from_json, to_json
from bt_mission.ui.web.events import Events, Notice, Position, RobotEvents, shown

_ROUND_SECONDS = 0.1
_ANSWER_SECONDS = 10.0
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 1.0, 60.0
_SAVE_SECONDS = 0.25
_URL = re.compile(r"https?://[!-~]+", re.IGNORECASE)


def _checked_url(text: str) -> URL:
    """The receiver's URL. Raises InputError, which does not quote it, as it may hold a secret."""
    with suppress(ValueError):
        # As it was typed, since a signature in its query may cover the exact text.
        url = URL(text.strip(), encoded=True)
        if _URL.fullmatch(text.strip()) and url.host and url.port:
            return url.with_fragment(None)
    raise InputError(
        "the webhook must be a URL such as https://example.org/robots, in ASCII and without spaces"
    )


def _default_state_file(url: URL) -> Path:
    """A file for each receiver and ROS domain, so that no console moves another's cursors."""
    receiver = f"{os.environ.get('ROS_DOMAIN_ID') or 0} {url.with_user(None)}"
    folder = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    name = f"webhook-{hashlib.sha256(receiver.encode()).hexdigest()[:16]}.json"
    return Path(folder, "bt_mission", name)


@dataclass(frozen=True)
class _StoredRobot:
    """How far the receiver has come in one robot's events."""

    name: str
    cursor: str = ""
    # Whether its silence would be no news.
    is_silent: bool = False
    # Those that the receiver has yet to take.
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True)
class _Stored:
    """The content of the state file."""

    robots: tuple[_StoredRobot, ...]
    format: int = 1


class StateFile:
    """Keeps the webhook's cursors across restarts. A lost one costs repeats, but never an event."""

    def __init__(self, path: Path) -> None:
        """Raises InputError if the file is something else, or cannot be written."""
        self.path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            text = path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
            stored = from_json(_Stored, text) if text else _Stored(())
            if stored is None or stored.format != 1:
                raise InputError(
                    f"{path} does not hold a webhook's cursors that this release can read. "
                    "Without that file, every event is sent again"
                )
            self.stored = stored
            self.write(stored)
        except OSError as error:
            raise InputError(
                f"the webhook's cursors cannot be kept in {path}: {error.strerror}. "
                "Name another file with --webhook-state"
            ) from None

    def write(self, stored: _Stored) -> None:
        """Replace the content, so that a power cut leaves the old or the new. Raises OSError."""
        draft = self.path.with_name(f"{self.path.name}.new")
        with draft.open("w", encoding="utf-8") as file:
            file.write(to_json(stored))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.path)
        self.stored = stored


class Receiver(NamedTuple):
    """Where events are posted, and the file that says how far that has come."""

    url: URL
    file: StateFile

    @classmethod
    def of(cls, url: str, state_file: Path | None) -> Receiver:
        """Raises InputError."""
        checked = _checked_url(url)
        return cls(checked, StateFile(state_file or _default_state_file(checked)))


class Webhook:
    """Sends each robot's events one by one. The backlog stays on the robot, and not in memory."""

    def __init__(self, receiver: Receiver, events: Events) -> None:
        self._url, self._file = receiver
        self._events = events
        self._positions: dict[str, Position] = {}
        self._cannot_save = False
        self._saving = Lock()
        for stored in self._file.stored.robots:
            robot = events.of(stored.name)
            robot.is_reported_silent = stored.is_silent
            robot.notices.extend(stored.notices)
            self._positions[stored.name] = Position(stored.cursor)

    async def run(self) -> None:
        """Deliver until it is cancelled."""
        _log(f"Events go to the webhook. Its cursors are in {self._file.path}")
        senders: dict[str, asyncio.Task[None]] = {}
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=_ANSWER_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        async with session:
            try:
                while True:
                    for name, robot in self._events.by_robot.items():
                        if name not in senders:
                            senders[name] = asyncio.create_task(self._send_all(session, robot))
                    if (state := self._state()) != self._file.stored:
                        await asyncio.to_thread(self._save, state)
                    await asyncio.sleep(_SAVE_SECONDS)
            finally:
                for sender in senders.values():
                    sender.cancel()
                self._save(self._state())

    async def _send_all(self, session: aiohttp.ClientSession, robot: RobotEvents) -> None:
        position = self._positions.setdefault(robot.name, Position())
        while True:
            await asyncio.sleep(_ROUND_SECONDS)
            if not robot.has_news(position):
                continue
            steps, _ = await robot.after(position)
            for event, position in steps:
                if event is not None:
                    await self._deliver(session, shown(robot.name, event))
                self._positions[robot.name] = position

    async def _deliver(self, session: aiohttp.ClientSession, event: Mapping[str, Any]) -> None:
        """Returns once the receiver has taken the event, however long that takes."""
        pause, said, robot = _FIRST_RETRY_SECONDS, "", event["robot"]
        while problem := await self._post(session, to_json(event)):
            if problem != said:
                _log(f"The webhook did not take an event of {robot}, and is retried: {problem}")
            said = problem
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_RETRY_SECONDS)
        if said:
            _log(f"The webhook takes the events of {robot} again.")

    async def _post(self, session: aiohttp.ClientSession, body: str) -> str:
        """Why the receiver did not take it; empty if it did. No error's own text is safe to log."""
        headers = {"Content-Type": "application/json"}
        try:
            sending = session.post(self._url, data=body, headers=headers, allow_redirects=False)
            async with sending as response:
                status = response.status
        except asyncio.TimeoutError:
            return f"it did not answer in {_ANSWER_SECONDS:g} s"
        except aiohttp.ClientConnectorCertificateError as error:
            # After a comma comes the host's name.
            cause = getattr(error.certificate_error, "verify_message", "").partition(",")[0]
            return (
                f"its certificate is not trusted ({cause}). To trust an authority of your own, "
                "start the console with its certificate's file in SSL_CERT_FILE"
            )
        except aiohttp.ClientSSLError:
            return "TLS failed, as when the receiver speaks only plain HTTP"
        except aiohttp.ClientConnectorError as error:
            is_known = error.errno is not None and error.errno > 0
            return os.strerror(error.errno or 0) if is_known else "its host was not found"
        except (aiohttp.ClientError, OSError, ValueError) as error:
            return f"the request failed with {type(error).__name__}"
        if 300 <= status < 400:
            return f"it answered {status}, and a redirect is not followed"
        return "" if 200 <= status < 300 else f"it answered {status}"

    def _state(self) -> _Stored:
        robots = []
        for name, position in self._positions.items():
            robot = self._events.of(name)
            notices = tuple(each for each in robot.notices if each.number > position.notice)
            is_silent = robot.is_reported_silent or not robot.is_expected
            robots.append(_StoredRobot(name, position.event, is_silent, notices))
        return _Stored(tuple(robots))

    def _save(self, state: _Stored) -> None:
        try:
            with self._saving:
                self._file.write(state)
            self._cannot_save = False
        except OSError as error:
            if not self._cannot_save:
                _log(f"{self._file.path}: {error.strerror}. A restart may send events again.")
            self._cannot_save = True


def _log(text: str) -> None:
    with suppress(OSError):  # A log on a full disk must not end the deliveries.
        print(text, file=sys.stderr, flush=True)
