"""Groot2's protocol has no marks."""

from bt_mission.node.groot import Responder
from support.recorded import interrupted_in_second_round


def test_suspending_and_resuming_are_no_transitions(tmp_path):
    run, responder = interrupted_in_second_round(tmp_path), Responder()
    responder.show(run.tree)
    responder.reply([b"\x02r1234", b"start"])
    run.tree.suspend()
    run.tick(seconds=0)
    assert responder.reply([b"\x02t1234"])[1] == b""
