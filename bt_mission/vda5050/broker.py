"""One robot's connection to the MQTT broker, which is tried again for as long as it takes."""

from __future__ import annotations

import json
import queue
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timezone
from typing import Any, NamedTuple

from paho.mqtt import client as mqtt

from bt_mission.config.vda5050 import PASSWORD_VARIABLE, Address, Vda5050Settings
from bt_mission.engine.errors import InputError
from bt_mission.vda5050.state import Message

ORDER, INSTANT_ACTIONS = "order", "instantActions"
_KEEP_ALIVE_SECONDS = 15
_LONGEST_RETRY_SECONDS = 2
_LEAVING_SECONDS = 2.0
# While so many messages wait to be read, the broker has to keep the rest.
_INBOX = 100


class Received(NamedTuple):
    """A message on `order` or `instantActions`."""

    topic: str
    payload: bytes
    is_retained: bool = False


class _Client(mqtt.Client):
    """paho tries again by itself, but tells no one why it has to."""

    def __init__(self, client_id: str, on_problem: Callable[[str], None]) -> None:
        versions = getattr(mqtt, "CallbackAPIVersion", None)  # From paho 2 on.
        options: dict[str, Any] = {"callback_api_version": versions.VERSION2} if versions else {}
        super().__init__(client_id=client_id, **options)
        self._tell = on_problem

    def reconnect(self) -> Any:
        try:
            return super().reconnect()
        except OSError as error:
            self._tell(str(error))
            raise


class Broker:
    """Writes a robot's topics, with their headers, and collects what a master control sends.

    `wake` is called on paho's thread whenever there is news. Nothing connects before `start`.
    """

    def __init__(self, settings: Vda5050Settings, password: str, wake: Callable[[], None]) -> None:
        """Raises InputError."""
        self.address = Address.of(settings.broker)
        self.topic = _topic_of(settings)
        # How often it has connected, and why it is not connected now. Empty while it is.
        self.connections = 0
        self.problem = "it has not been tried yet"
        self._settings, self._wake = settings, wake
        self._inbox: queue.Queue[Received] = queue.Queue(_INBOX)
        self._is_closing = False
        self._lock = threading.Lock()
        self._header_ids: Counter[str] = Counter()
        self._stamp = 0.0
        # The broker then ends the session of a process that has died, before this one begins.
        client = self._client = _Client(self.topic, self._note_problem)
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_message = self._on_message
        client.reconnect_delay_set(1, _LONGEST_RETRY_SECONDS)
        if self.address.user:
            client.username_pw_set(self.address.user, password or None)
        elif password:
            raise InputError(f"{PASSWORD_VARIABLE} needs a user's name, as in mqtts://USER@HOST")
        self._set_up_tls()

    def start(self) -> None:
        self._leave_will()
        self._client.connect_async(self.address.host, self.address.port, _KEEP_ALIVE_SECONDS)
        self._client.loop_start()

    def take(self) -> list[Received]:
        """The messages that have come, oldest first."""
        return [self._inbox.get() for _ in range(self._inbox.qsize())]

    def publish(self, name: str, message: Message, retain: bool = False) -> None:
        """Without a connection, the message is dropped."""
        if not self.problem:
            self._client.publish(f"{self.topic}/{name}", self._text(name, message), retain=retain)

    def close(self) -> None:
        """Say that the robot leaves on purpose."""
        self._is_closing = True
        self.take()
        if not self.problem:
            sent, deadline = self._announce("OFFLINE"), time.monotonic() + _LEAVING_SECONDS
            with suppress(RuntimeError):  # The connection has just been lost.
                while not sent.is_published() and time.monotonic() < deadline:
                    time.sleep(0.01)
                if sent.is_published():  # Or else the will must speak.
                    self._client.disconnect()
                    self._client.loop_stop()

    def _set_up_tls(self) -> None:
        settings = self._settings
        files = settings.ca_file, settings.cert_file, settings.key_file
        if self.address.scheme != "mqtts":
            if any(files):
                raise InputError("certificates are configured, so the broker must be mqtts://")
            return
        try:
            self._client.tls_set(files[0] or None, files[1] or None, files[2] or None)
        except (OSError, TypeError, ValueError) as error:
            named = ", ".join(filter(None, files))
            raise InputError(f"the files for TLS cannot be used ({named}): {error}") from None

    def _text(self, name: str, message: Message) -> str:
        with self._lock:
            number = self._header_ids[name]
            self._header_ids[name] += 1
            # A master control may drop a message that is older than the last.
            stamp = self._stamp = max(time.time(), self._stamp + 0.001)
        moment = datetime.fromtimestamp(stamp, timezone.utc).isoformat(timespec="milliseconds")
        header = {
            "headerId": number % 2**32,
            "timestamp": moment.replace("+00:00", "Z"),
            "version": self._settings.version,
            "manufacturer": self._settings.manufacturer,
            "serialNumber": self._settings.serial,
        }
        return json.dumps({**header, **message}, allow_nan=False, separators=(",", ":"))

    def _announce(self, state: str) -> Any:
        text = self._text("connection", {"connectionState": state})
        return self._client.publish(f"{self.topic}/connection", text, qos=1, retain=True)

    def _leave_will(self) -> None:
        text = self._text("connection", {"connectionState": "CONNECTIONBROKEN"})
        self._client.will_set(f"{self.topic}/connection", text, qos=1, retain=True)

    # On paho's thread

    def _on_connect(self, client: Any, _data: Any, _flags: Any, code: Any, *_: Any) -> None:
        if code != 0:
            cause = mqtt.connack_string(code) if isinstance(code, int) else code
            return self._note_problem(f"it refuses the robot: {cause}")
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        # Before the announcement, which a master control may answer at once.
        client.subscribe([(f"{self.topic}/{name}", 0) for name in (ORDER, INSTANT_ACTIONS)])
        self._announce("ONLINE")
        self.problem = ""
        self.connections += 1
        self._wake()

    def _on_disconnect(self, *_: Any) -> None:
        if not self.problem:
            self._leave_will()
            self._note_problem("the connection was lost")
        elif not self.problem.startswith("it refuses"):
            self._note_problem("it has closed the connection without an answer")

    def _on_message(self, _client: Any, _data: Any, message: Any) -> None:
        if not self._is_closing:
            name = message.topic.rpartition("/")[2]
            self._inbox.put(Received(name, message.payload, bool(message.retain)))
            self._wake()

    def _note_problem(self, problem: str) -> None:
        self.problem = problem
        if not self._is_closing:
            self._wake()


def _topic_of(settings: Vda5050Settings) -> str:
    levels = {"manufacturer": settings.manufacturer, "serial": settings.serial}
    for name, text in {"interface": settings.interface.replace("/", ""), **levels}.items():
        if not text or not text.isprintable() or any(sign in text for sign in "/+#$"):
            raise InputError(f"the {name} is part of a topic: it needs text without / + # or $")
    return f"{settings.interface.strip('/')}/v2/{settings.manufacturer}/{settings.serial}"
