"""Entries, ports, conversions and clocks."""

import pytest

from bt_mission import Action, Input, ManualClock, Status, TickError
from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.clock import ForwardClock
from bt_mission.engine.store import Store
from bt_mission.engine.values import Converter
from support.trees import Bench


def test_a_new_write_cancels_an_expiry():
    clock = ManualClock()
    blackboard = Blackboard(Store(clock))
    blackboard.set("kept", 1, lifetime=1)
    blackboard.set("stale", 1, lifetime=1, fallback=0)
    blackboard["kept"] = 2
    clock.advance(5)
    assert dict(blackboard) == {"kept": 2, "stale": 0}
    assert blackboard.age("kept") == 5


def test_an_expiry_to_nothing_is_not_an_update():
    bench = Bench('<WasEntryUpdated entry="k"/>')
    bench.blackboard.set("k", 1, lifetime=1)
    assert [bench.tick(), bench.tick(after=2)] == ["S", "F"]


def test_keys_resolve_through_every_level():
    root = Blackboard()
    middle = Blackboard(parent=root, remapping={"b": "a"})
    inner = Blackboard(parent=middle, autoremap=True)
    inner.update({"b": 1, "_own": 2, "@top": 3, "shared": 4})
    assert (dict(root), dict(middle), dict(inner)) == (
        {"a": 1, "top": 3},
        {"shared": 4},
        {"_own": 2},
    )


@pytest.mark.parametrize(
    ("value", "kind", "expected"),
    [
        ("3", int, 3),
        (3.0, int, 3),
        ("TRUE", bool, True),
        (2.0, str, "2"),
        ("1;2", list[int], [1, 2]),
    ],
)
def test_conversions(value, kind, expected):
    converted = Converter()(value, kind)
    assert (converted, type(converted)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("value", "kind"),
    [("3.5", int), (3.5, int), ("yes", bool), (2, bool), ("1_0", float), (None, float), ({}, str)],
)
def test_a_value_that_does_not_fit_is_refused(value, kind):
    with pytest.raises(ValueError, match="is not"):
        Converter()(value, kind)


def test_a_port_error_names_the_port_and_the_key():
    class Use(Action):
        speed = Input(float)

        def on_start(self):
            return Status.SUCCESS if self.speed else Status.FAILURE

    bench = Bench('<Use speed="{v}"/>', Use=Use)
    with pytest.raises(TickError, match="port 'speed' has no value: nothing is stored under 'v'"):
        bench.tick()
    bench.blackboard["v"] = "fast"
    with pytest.raises(TickError, match="port 'speed' reads 'v', but 'fast' is not a number"):
        bench.tick()


def test_a_literal_reaches_the_blackboard_as_plain_text():
    bench = Bench('<SetBlackboard output_key="k" value="a: 1"/>')
    bench.tick()
    assert type(bench.blackboard["k"]) is str


def test_a_script_port_follows_its_key():
    bench = Bench('<ScriptCondition code="{rule}"/>', values={"rule": "1 > 2"})
    assert (bench.tick(), bench.why) == ("F", 'ScriptCondition: "1 > 2" is false')
    bench.blackboard["rule"] = "false"
    assert (bench.tick(), bench.why) == ("F", 'ScriptCondition: "false" is false')
    bench.blackboard["rule"] = "2 > 1"
    assert bench.tick() == "S"


def test_the_forward_clock_counts_neither_the_first_reading_nor_a_step_back():
    readings = iter([0, 0, 1200, 1201, 1141, 1143])
    clock = ForwardClock(lambda: next(readings))
    assert [clock() for _ in range(5)] == [0, 0, 1, 1, 3]


def test_keys_that_are_set_and_deleted_are_not_kept():
    bench = Bench('<SetBlackboard output_key="{key}" value="1"/>')
    board = bench.blackboard
    for number in range(10_000):
        board["key"] = key = f"made{number}"
        board.set(f"set{number}", number, lifetime=9)
        bench.tick()
        del board[key], board[f"set{number}"]
    assert (list(board.local), len(board.store.written), board.store.expiring) == (["key"], 1, {})


def test_keys_that_have_expired_are_not_kept():
    bench = Bench("<AlwaysSuccess/>")
    bench.blackboard.set("seen", 1, lifetime=1)
    bench.tick(after=2)
    assert not (bench.blackboard.local or bench.blackboard.store.written)
