"""The broker's address, and the connection to one that refuses, lies or is late."""

import json
import socket
import threading

import pytest

from bt_mission.config.vda5050 import Address, Vda5050Settings
from bt_mission.engine.errors import InputError
from bt_mission.vda5050.broker import Broker
from support.certificates import self_signed
from support.waiting import wait_until

CONNACK = b"\x20\x02\x00"


class OneAnswer:
    """Answers each CONNECT with the next of its return codes, and keeps what it is sent."""

    def __init__(self, codes, tls=None):
        self.received, self._codes, self._tls = b"", codes, tls
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self):
        with self._listener:
            for code in self._codes:
                peer = self._listener.accept()[0]
                try:
                    peer = self._tls.wrap_socket(peer, server_side=True) if self._tls else peer
                    self.received += peer.recv(4096)
                    peer.sendall(CONNACK + bytes([code]))
                    while not code and (more := peer.recv(4096)):
                        self.received += more
                except OSError:
                    pass
                finally:
                    peer.close()


@pytest.fixture
def connect():
    brokers = []

    def start(url, password="", **settings):
        brokers.append(
            Broker(Vda5050Settings(url, serial="r1", **settings), password, lambda: None)
        )
        brokers[-1].start()
        return brokers[-1]

    yield start
    for broker in brokers:
        broker._client.disconnect()
        broker._client.loop_stop()


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("plant", "mqtt://plant:1883"),
        (" mqtts://ada@plant/ ", "mqtts://plant:8883"),
        ("MQTT://[::1]:99", "mqtt://[::1]:99"),
    ],
)
def test_addresses(url, shown):
    assert str(Address.of(url)) == shown


@pytest.mark.parametrize(
    "url",
    ["mqtt://ada:secret@plant", "ada:secret@plant", "ws://secret", "mqtt://ada:secret/1@plant"],
)
def test_a_url_that_is_refused_is_not_repeated(url):
    with pytest.raises(InputError) as error:
        Address.of(url)
    assert "secret" not in str(error.value)


def test_a_name_that_would_widen_the_topics_is_refused():
    with pytest.raises(InputError, match="serial"):
        Broker(Vda5050Settings("plant", serial="#"), "", lambda: None)


def test_a_broker_that_refuses_is_tried_again_and_is_left_a_will_on_a_v2_topic(connect):
    server = OneAnswer([5, 0])
    broker = connect(f"mqtt://ada@127.0.0.1:{server.port}", "secret")
    wait_until(lambda: "refuses" in broker.problem)
    assert "secret" not in broker.problem
    wait_until(lambda: b"ONLINE" in server.received)
    assert b"uagv/v2/bt_mission/r1/connection" in server.received
    will = server.received[server.received.index(b'{"') :].partition(b"}")[0] + b"}"
    assert json.loads(will)["connectionState"] == "CONNECTIONBROKEN"


@pytest.mark.parametrize(
    ("name", "is_trusted", "problem"),
    [("IP:127.0.0.1", True, ""), ("IP:127.0.0.1", False, "verify"), ("DNS:other", True, "match")],
)
def test_tls_checks_the_certificate_and_its_name(connect, tmp_path, name, is_trusted, problem):
    tls, certificate = self_signed(tmp_path, name)
    server = OneAnswer([0], tls)
    url, trusted = f"mqtts://ada@127.0.0.1:{server.port}", str(certificate) if is_trusted else ""
    broker = connect(url, "secret", ca_file=trusted)
    wait_until(lambda: problem in broker.problem if problem else broker.connections)
    assert (b"secret" in server.received) == (not problem)
