import random
import re
import socket
import struct
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from xml.etree import ElementTree

import pytest
import zmq

from bt_mission import Factory
from bt_mission.engine.errors import InputError
from bt_mission.node import groot
from bt_mission.node.groot import Responder
from support.simulated import READY, mission_command
from support.waiting import wait_until

btview = pytest.importorskip("btview.client", reason="btview is only on PyPI")

WAIT = '<Sleep name="wait" msec="3600000"/>'
SUBTREES = f"""
<BehaviorTree ID="Quick"><Script name="count" code="n := 7"/></BehaviorTree>
<BehaviorTree ID="Slow"><Sequence><SubTree ID="Quick"/>{WAIT}</Sequence></BehaviorTree>"""
MAIN = """<Sequence name="all">
  <Fallback><AlwaysFailure name="no"/><SubTree ID="Quick"/></Fallback>
  <AlwaysSuccess name="passed over" _skipIf="true"/>
  <SubTree ID="Slow" label="shelf"/>
  <AlwaysSuccess name="later"/>
</Sequence>"""


def header(letter):
    return struct.pack("<BcI", 2, letter.encode(), 0xABCD)


def responder_for(body):
    xml = f'<root BTCPP_format="4"><BehaviorTree ID="Main">{body}</BehaviorTree></root>'
    tree, responder = Factory().create_tree_from_text(xml), Responder()
    responder.show(tree)
    return tree, responder


@pytest.fixture
def client(port):
    with closing(btview.Groot2Client("127.0.0.1", port, timeout_ms=60_000)) as client:
        yield client


@pytest.fixture
def ask(stage):
    """Make a blocking call while the mission runs."""
    with ThreadPoolExecutor(1) as pool:

        def ask(call, *arguments):
            future = pool.submit(call, *arguments)
            stage.wait(future.done)
            return future.result()

        yield ask


@pytest.fixture
def dealer(port):
    """Unlike a viewer's socket, it can send anything, and need not read the replies."""
    context = zmq.Context()
    dealer = context.socket(zmq.DEALER)
    dealer.rcvtimeo = 60_000
    dealer.connect(f"tcp://127.0.0.1:{port}")
    yield dealer
    context.destroy(linger=0)


def test_btview_snapshot_shows_the_running_leaf_of_the_default_mission(spawn, port):
    spawn("bt-mission", "sim", "--speed", "0.5").wait_for_line(READY)
    spawn(*mission_command(), "-p", f"groot_port:={port}").wait_for_line("Mission started")
    # Whichever leaf it is by then: a slow machine could miss any one of them.
    running = re.compile(r"(Gripper|fetch|carry|release|Recharge) .*RUNNING")
    outputs = []

    def shows_a_running_leaf():
        options = ("--port", port, "--timeout", "30", "--no-color")
        snapshot = spawn(sys.executable, "-m", "btview", "snapshot", *options)
        assert snapshot.wait() == 0
        outputs.append(snapshot.stdout)
        return running.search(snapshot.stdout)

    wait_until(shows_a_running_leaf, what=lambda: outputs[-1])
    assert len(running.findall(outputs[-1])) == 1


def test_the_tree_its_statuses_and_its_blackboards(stage, port, client, ask):
    stage.start(stage.node(groot_port=port), MAIN, SUBTREES).tree.blackboard["on"] = True
    tree, statuses = ask(client.fetch_tree), ask(client.poll).statuses
    shown = [(n.name or n.subtree_id, statuses[n.uid].raw) for n in tree.walk()]
    # 12 and 13 are "idle after success" and "idle after failure".
    assert shown == [
        *[("all", 1), ("Fallback", 2), ("no", 13), ("Quick", 12), ("count", 12)],
        *[("passed over", 4), ("Slow", 1), ("Sequence", 1), ("Quick", 2), ("count", 12)],
        *[("wait", 1), ("later", 0)],
    ]
    assert tree.node(11).ports == {"msec": "3600000"}
    assert tree.registry.keys() >= {"Sleep", "Sequence"}
    paths = [node.path for node in tree.walk() if node.path]
    assert paths == ["Quick::4", "Slow::7", "Slow::7/Quick::9"]
    assert ask(client.fetch_blackboard, ["Main", *paths[1:], "unknown"]) == {
        "Main": {"on": True},
        "Slow::7": {"label": "shelf"},
        "Slow::7/Quick::9": {"n": 7},
    }
    assert list(ask(client.fetch_blackboard)) == ["Main", *paths]


def test_it_follows_from_no_mission_to_one_and_to_the_next(stage, port, client, ask):
    node = stage.node(groot_port=port)
    with pytest.raises(btview.ProtocolError, match="no mission has been started"):
        ask(client.fetch_tree)
    stage.start(node, MAIN, SUBTREES)
    assert len(ask(client.poll).statuses) == 12
    first_id = client.tree_uuid
    stage.start(node, WAIT)
    assert [each.name for each in ask(client.fetch_tree).walk()] == ["wait"]
    assert client.tree_uuid != first_id


def test_a_lock_and_a_point_cloud_arrive_as_previews(stage, port, client, ask, awkward_values):
    blackboard = stage.start(stage.node(groot_port=port), WAIT).tree.blackboard
    blackboard.update(awkward_values, huge=10**30, text="\x1b[2J\ud800")
    blackboard.update({f"key{n}": n for n in range(1000)})
    shown = ask(client.fetch_blackboard, ["Main"])["Main"]
    assert (shown["lock"], shown["huge"]) == ("<lock>", str(10**30))
    assert shown["text"] == r"\x1b[2J\ud800"
    assert "width=250000" in shown["cloud"] and len(shown["cloud"]) <= 200
    assert shown["…"] == "805 more"
    assert not awkward_values["probe"].touches


def test_malformed_requests_get_errors_and_harm_nothing(stage, port, dealer, client, ask):
    mission = stage.start(stage.node(groot_port=port), WAIT)
    noise = random.Random(1)
    requests = [[b""], [header("S") + b"x"], [header("B")], [header("?")], [header("r"), b"\xff"]]
    requests += [[header("S"), *[b"more"] * 500], *([noise.randbytes(size)] for size in (1, 5, 99))]
    for request in requests:
        dealer.send_multipart([b"", *request])
        _, first, cause = ask(dealer.recv_multipart)
        assert first == b"error" and cause
    with socket.create_connection(("127.0.0.1", port)) as stranger:
        stranger.sendall(b"GET / HTTP/1.1\r\n\r\n")
        assert ask(client.poll).statuses[1].raw == 1
    assert mission.state == "running"


def test_a_viewer_that_never_reads_holds_up_nobody(stage, port, dealer, client, ask):
    leaves = f'<AlwaysSuccess name="{"x" * 200}"/>' * 500
    mission = stage.start(stage.node(groot_port=port), f"<Sequence>{WAIT}{leaves}</Sequence>")
    # The replies come to far more than every buffer on the way holds.
    dealer.rcvhwm = 1
    for _ in range(900):
        dealer.send_multipart([b"", header("T")])
    stage.wait(lambda: dealer.poll(0))
    stage.wait_for_ticks(mission, 5)
    assert len(ask(client.poll).statuses) == 502
    dealer.close(linger=0)
    assert len(ask(client.poll).statuses) == 502


@pytest.mark.parametrize(("host", "refused"), [(None, "127.0.0.2"), ("127.0.0.2", "127.0.0.1")])
def test_it_listens_on_loopback_or_where_it_is_asked_to(stage, port, host, refused):
    stage.node(groot_port=port, groot_host=host)
    socket.create_connection((host or "127.0.0.1", port)).close()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((refused, port))


def test_a_second_robot_in_the_process_is_two_ports_up(stage, port, ask):
    stage.node("one", groot_port=port)
    stage.start(stage.node("other", groot_port=port), WAIT)
    with closing(btview.Groot2Client("127.0.0.1", port + 2, timeout_ms=60_000)) as client:
        assert ask(client.poll).statuses[1].raw == 1


def test_it_is_off_by_default(stage):
    assert "GrootServer" not in [type(watcher).__name__ for watcher in stage.node().runner.watchers]


@pytest.mark.parametrize("host", ["", "my robot"])
def test_a_host_that_is_no_address_is_refused(stage, port, host):
    with pytest.raises(InputError, match="must be an IP address"):
        stage.node(groot_port=port, groot_host=host)


def test_a_port_in_use_is_an_error_before_the_mission_starts(spawn, tmp_path):
    tree = tmp_path / "tree.xml"
    tree.write_text(f'<root BTCPP_format="4"><BehaviorTree ID="A">{WAIT}</BehaviorTree></root>')
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        run = spawn("bt-mission", "run", tree, "--groot-port", port)
        assert run.wait() == 2
    assert f"cannot serve Groot2 on 127.0.0.1, port {port}: Address already in use" in run.stderr
    assert "Traceback" not in run.output and "Mission started" not in run.output


def test_hooks_cannot_be_set_and_there_are_none():
    _, responder = responder_for(WAIT)
    for letter in "IRU":
        first, cause = responder.reply([header(letter), b"{}"])
        assert first == b"error" and b"hooks are not supported" in cause
    assert responder.reply([header("D")])[1:] == [b"[]"]
    for letter in "AX":
        (reply,) = responder.reply([header(letter)])
        assert reply[:6] == header(letter) and len(reply) == 22


def test_transitions_are_kept_only_while_recording():
    tree, responder = responder_for(f"<Sequence><AlwaysSuccess/>{WAIT}</Sequence>")
    assert int(responder.reply([header("r"), b"start"])[1]) > 0
    tree.tick()
    records = struct.iter_unpack("<6xHB", responder.reply([header("t")])[1])
    assert sorted(records) == [(1, 1), (2, 2), (3, 1)]
    responder.reply([header("r"), b"stop"])
    tree.halt()
    assert responder.reply([header("t")])[1] == b""
    assert not tree.observers


def test_names_are_text():
    tree, responder = responder_for(WAIT)
    tree.root.name, tree.root.bt_attributes = "<b>\x1b[2J", {"odd key": "a\nb", "1": [1, 2]}
    responder.show(tree)
    leaf = ElementTree.fromstring(responder.reply([header("T")])[1]).find(".//Sleep")
    assert leaf.attrib == {"name": r"<b>\x1b[2J", "odd_key": "a b", "_1": "[1, 2]", "_uid": "1"}


def test_a_tree_beyond_the_protocols_size_is_refused_with_the_reason(monkeypatch):
    monkeypatch.setattr(groot, "MAX_NODES", 1)
    _, responder = responder_for(f"<Inverter>{WAIT}</Inverter>")
    assert responder.reply([header("S")]) == [
        b"error",
        b"the tree has 2 nodes, and Groot2's protocol allows 1",
    ]
