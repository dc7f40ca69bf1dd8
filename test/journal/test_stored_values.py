"""What the journal stores of values, and how much history it keeps."""

import json
import math
import sqlite3
import sys
import threading
from contextlib import closing
from enum import Enum

import numpy
import pytest
from sensor_msgs.msg import PointCloud2
from std_srvs.srv import SetBool
from test_msgs import message_fixtures
from test_msgs.action import Fibonacci

from bt_mission import Factory, Status
from bt_mission.engine.codec import UnstorableError
from bt_mission.engine.values import SpeltFloat
from bt_mission.journal import recorder
from bt_mission.journal.opening import JournalOpener
from bt_mission.protocol.values import preview
from support.odd_values import ODD_VALUES, Parcel, same
from support.operating import tree_text

CODEC = Factory().bt_blackboard().store.codec
MESSAGES = [
    message
    for name in (
        "BasicTypes",
        "Arrays",
        "UnboundedSequences",
        "MultiNested",
        "Builtins",
        "WStrings",
    )
    for message in message_fixtures.get_test_msg(name)
]


@pytest.mark.parametrize(
    "value",
    [
        *(None, True, 2**70, -0.1, math.inf, "text \ud800", b"\0\xff", Status.SKIPPED),
        SpeltFloat("1e3"),
        [1, (2, {3}), {"message": 1, (4, 5): [None]}],
        SetBool.Response(success=True, message="lit"),
        Fibonacci.Result(sequence=[1, 2]),
        *MESSAGES,
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_come_back_equal(value):
    restored = CODEC.decode(CODEC.encode(value))
    assert type(restored) is type(value)
    assert restored == value


@pytest.mark.parametrize("value", ODD_VALUES, ids=lambda value: type(value).__name__)
def test_odd_values_come_back_the_same(value):
    assert same(CODEC.decode(CODEC.encode(value)), value)


def test_a_dataclass_that_has_gained_a_field_takes_its_default():
    stored = json.loads(CODEC.encode(Parcel("a", [1.5])))
    del stored["record"][1][1]
    assert CODEC.decode(json.dumps(stored)) == Parcel("a", [])


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        ({"record": ["this:this.py:Zen", []]}, "Zen of this.py is not loaded"),
        ({"record": ["subprocess:subprocess.py:Popen", [["args", "true"]]]}, "not a dataclass"),
        ({"enum": ["threading:threading.py:Thread", "start"]}, "has no member"),
        ({"numpy": ["|O", [1], "AAAAAAAAAAA="]}, "(?i)object"),
    ],
)
def test_stored_text_neither_imports_a_module_nor_calls_a_class(stored, cause):
    with pytest.raises(ValueError, match=cause):
        CODEC.decode(json.dumps(stored))
    assert "this" not in sys.modules


def test_unstorable_values_say_why():
    loop = []
    loop.append(loop)
    for value, cause in [
        ([threading.Lock()], "a lock is not a kind of value"),
        (type("Route", (list,), {})(), "a Route is not a kind"),
        (numpy.array([None]), "NumPy array of object"),
        (Enum("Local", "A").A, "Local is not defined at the top"),
        (list(range(100_001)), "more than 100000 items"),
        (loop, "contains itself"),
        (PointCloud2(data=bytes(1_000_000)), "more than 100000 items"),
    ]:
        with pytest.raises(UnstorableError, match=cause):
            CODEC.encode(value)


def test_previews_are_short_and_call_no_foreign_code():
    class Touchy:
        def __repr__(self):
            raise AssertionError

    assert (
        preview([Touchy(), numpy.float32(0.5), numpy.zeros(9)]) == "[<Touchy>, 0.5, <ndarray of 9>]"
    )
    assert preview(list(range(10**6))) == "[0, 1, 2, 3, 4, 5, 6, 7, … 999992 more]"
    assert len(preview("x" * 10**6)) == 200


def test_history_is_bounded_and_keeps_each_subjects_last_row(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_HISTORY_ROWS", 100)
    body = """<Sequence>
      <Script code="early := 'kept'; n := 0"/>
      <Repeat num_cycles="2500"><Script code="n += 1"/></Repeat>
    </Sequence>"""
    tree = Factory().create_tree_from_text(tree_text(body))
    journal = JournalOpener(tree, (), print).start(tmp_path / "run.db", start_over=False)
    while tree.tick() is Status.RUNNING:
        journal.recorder.record(journal.run, list)
    journal.recorder.close()
    with closing(sqlite3.connect(tmp_path / "run.db")) as connection:
        rows = connection.execute("SELECT subject, value FROM history").fetchall()
    assert len(rows) < 1200
    assert ("early", "'kept'") in rows
    assert rows[-1] == ("n", "2499")
