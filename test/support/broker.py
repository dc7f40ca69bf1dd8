"""An MQTT broker on the loopback interface."""

import os
import shutil
import signal
import socket

import pytest

from support.processes import Process


def find_program(name):
    # Debian has mosquitto in a folder that is only on root's PATH.
    return shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))


def require(is_there, missing):
    """Skip a test for want of a tool. CI installs them all, so there it fails instead."""
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)


class Broker:
    """mosquitto, on a port that it keeps when it is started again. It stores nothing."""

    host = "127.0.0.1"

    def __init__(self, folder):
        self._config = folder / "mosquitto.conf"
        # Bound but not listening, so that no other program gets the port during an outage.
        self._reservation = socket.socket()
        self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._reservation.bind((self.host, 0))
        self.port = self._reservation.getsockname()[1]
        self.url = f"mqtt://{self.host}:{self.port}"
        # As root, it would change to a user that a network namespace of ours does not have.
        self._config.write_text(
            f"listener {self.port} {self.host}\n"
            "allow_anonymous true\nset_tcp_nodelay true\nuser root\n"
        )
        self.start()

    def start(self):
        self._process = Process(find_program("mosquitto"), "-c", self._config)
        self._process.wait_for_line(" running")

    def kill(self):
        self._process.send_signal(signal.SIGKILL)
        self._process.wait()

    def close(self):
        self.kill()
        self._reservation.close()
