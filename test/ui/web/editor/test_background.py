"""A proof that nobody wants any more takes no core."""

import http.client
import json
import os
import signal
from contextlib import closing, suppress
from pathlib import Path

from support.editing import start_editor
from support.waiting import wait_until

# Each counter has 50 values, and all their combinations can be reached.
COUNTER = """
<Repeat num_cycles="50"><Sequence><Sleep msec="5"/><Ask question="Go on?"/></Sequence></Repeat>"""
ENDLESS = f"""\
<root BTCPP_format="4">
  <BehaviorTree ID="Main"><Parallel>{COUNTER * 8}</Parallel></BehaviorTree>
</root>
"""


def living():
    """Each process's parent."""
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, parent, *_ = stat.read_text().rpartition(")")[2].split()
            if state != "Z":
                parents[int(stat.parent.name)] = int(parent)
    return parents


def children(*pids):
    return {pid for pid, parent in living().items() if parent in pids}


def test_a_proof_ends_with_the_next_edit_with_its_request_and_with_the_server(tmp_path):
    (path := tmp_path / "main.xml").write_text(ENDLESS)
    server = start_editor(path, state=tmp_path)
    pid, file = server.process.pid, {"file": "main.xml"}

    def begin_proof():
        connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
        connection.request("POST", "/api/edit/prove", json.dumps(file | {"thorough": True}))
        # The server's own children only start processes, and clean up after them.
        return closing(connection), wait_until(lambda: children(*children(pid)), 120)

    def wait_for_end(pids):
        wait_until(lambda: pids.isdisjoint(living()), 20)

    try:
        top = server.request("POST", "/api/edit/view", file).json["nodes"][1]["id"]
        request, proof = begin_proof()
        with request as connection:
            edit = {"edit": "set", "node": top, "name": "name", "value": "all"}
            assert server.request("POST", "/api/edit/edit", file | edit).status == 200
            assert connection.getresponse().read() == b"null"
            wait_for_end(proof)

        request, proof = begin_proof()
        with request:
            assert proof <= living().keys()
        wait_for_end(proof)

        request, proof = begin_proof()
        with request:
            family = proof | children(pid)
            os.kill(pid, signal.SIGKILL)
            wait_for_end(family)
    finally:
        server.process.stop()
