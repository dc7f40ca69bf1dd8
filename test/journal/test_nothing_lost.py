"""What a journal cannot store is restored after all, or refused by name. No work is skipped."""

import shutil
import sqlite3
import threading
from collections import deque
from contextlib import closing
from dataclasses import dataclass

import numpy
import pytest
from sensor_msgs.msg import JointState

from bt_mission import Status, TickError
from bt_mission.journal.file import JournalError
from bt_mission.journal.opening import JournalOpener
from support.trees import Bench

RUN = {"state": "running", "message": ""}


class Route(list):
    pass


class Journaled:
    def __init__(self, folder, body, values=(), **leaves):
        self.path, self.warnings = folder / "run.db", []
        self._make = lambda **more: Bench(body, **{"Work": "RS", **leaves}, **more)
        self.bench = self._make(values=values)
        self.recorder = self._opener().start(self.path, False).recorder

    def _opener(self):
        return JournalOpener(self.bench.tree, (), self.warnings.append)

    def tick(self, count=1):
        for _ in range(count):
            line = self.bench.tick()
            self.recorder.record(dict(RUN), list)
        return line

    def resume(self, **values):
        self.recorder.close()
        self.bench = self._make(values=values)
        self.recorder = self._opener().resume(self.path).recorder

    def notes(self):
        while self.bench.tree.tick() is Status.RUNNING:
            pass
        return [call for call in self.bench.calls if not str(call).startswith(("Work:", "Last:"))]


STEP = '<Sequence><Work/><Note value="{stop}"/></Sequence>'
LOOPS = [
    f'<LoopInt name="stops" queue="{{route}}" value="{{stop}}">{STEP}</LoopInt>',
    f'<ForEach name="stops" items="{{route}}" item="{{stop}}">{STEP}</ForEach>',
]


@pytest.mark.parametrize("literal", ["Ward 3: bed 12", '{"a": 1}', "007x"])
def test_a_subtrees_literal_is_still_there(tmp_path, literal):
    call = f"<SubTree ID='S' note='{literal}'/></BehaviorTree><BehaviorTree ID='S'>"
    run = Journaled(tmp_path, call + '<Sequence><Work/><Note value="{note}"/></Sequence>')
    run.tick()
    run.resume()
    assert (run.notes(), run.warnings) == ([literal], [])


@pytest.mark.parametrize("loop", LOOPS)
def test_a_loop_over_a_numpy_array_goes_on(tmp_path, loop):
    run = Journaled(tmp_path, loop, {"route": numpy.array([1, 2, 3])})
    while "1" not in run.tick():
        pass
    run.resume()
    assert (run.notes(), run.warnings) == ([2, 3], [])


@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.parametrize("route", [Route([1, 2]), list(range(100_001))], ids=["subclass", "long"])
@pytest.mark.parametrize("ticks", [1, 2], ids=["before it", "in it"])
def test_a_loop_whose_list_is_lost_refuses_the_resume(tmp_path, loop, route, ticks):
    body = f"<Sequence><Work/>{loop}</Sequence>"
    run = Journaled(tmp_path, body, {"route": route})
    run.tick(ticks)
    assert "cannot store the blackboard entry 'route'" in " ".join(run.warnings)
    run.recorder.close()
    before = run.path.read_bytes()
    with pytest.raises(JournalError, match=r"cannot be resumed: <text>:1: \w+ 'stops'"):
        JournalOpener(Bench(body, Work="S").tree, (), print).resume(run.path)
    assert run.path.read_bytes() == before


def test_a_finished_loop_needs_no_list_unless_it_runs_again(tmp_path):
    body = f'<Repeat num_cycles="2"><Sequence>{LOOPS[0]}<Last/></Sequence></Repeat>'
    run = Journaled(tmp_path, body, {"route": Route([1])}, Last="RS")
    assert run.tick(3) == "R Last:start"
    run.resume()
    assert "'route' is not restored" in run.warnings[-1]
    with pytest.raises(TickError, match="'route' was lost when the run was resumed"):
        run.notes()


@pytest.mark.parametrize(
    "listener",
    [
        '<OnEvent name="orders" event="e" backlog="2"><Work/><Work/></OnEvent>',
        '<StateMachine name="orders" transitions="Work -> Work on e"><Work/></StateMachine>',
    ],
)
def test_a_waiting_event_that_is_lost_refuses_the_resume(tmp_path, listener):
    run = Journaled(tmp_path, listener, Work="R")
    run.tick()
    assert run.bench.tree.fire("e", threading.Lock())
    run.recorder.record(RUN, list)
    with pytest.raises(JournalError, match="'orders' cannot go on without its 'waiting': a lock"):
        run.resume()


def test_a_list_that_a_leaf_changes_in_place_is_stored_with_the_next_step(tmp_path):
    def add(route):
        route.append(3)

    body = f'<Sequence><Work/><Add route="{{route}}"/>{LOOPS[1]}</Sequence>'
    run = Journaled(tmp_path, body, {"route": [1, 2]}, Add=add)
    run.tick(2)
    run.resume()
    assert run.notes() == [1, 2, 3]


def test_an_input_that_the_run_removed_stays_removed_and_a_new_one_is_kept(tmp_path):
    run = Journaled(tmp_path, '<Sequence><UnsetBlackboard key="a"/><Work/></Sequence>', {"a": 1})
    run.tick()
    run.resume(a=1, b=2)
    assert dict(run.bench.blackboard) == {"b": 2}


def test_keys_that_come_and_go_leave_nothing_behind(tmp_path):
    run = Journaled(tmp_path, "<Work/>", Work="R")
    board = run.bench.blackboard
    for number in range(10_000):
        board[f"key{number}"] = [number]
        board.pop(f"key{number - 50}", None)
        if number % 100 == 0:
            run.tick()
    board.clear()
    run.tick()
    assert not (board.local or board.store.written or run.recorder._previews)
    run.recorder.close()
    with closing(sqlite3.connect(run.path)) as connection:
        assert connection.execute("SELECT count(*) FROM entries").fetchone() == (0,)


def test_a_long_loop_writes_its_list_once(tmp_path):
    run = Journaled(tmp_path, LOOPS[0], {"route": list(range(1000))})
    run.tick(2)
    statements = []
    run.recorder.file.connection.set_trace_callback(statements.append)
    run.tick(4)
    assert any("INTO progress" in each for each in statements)
    assert not any("998" in each and "progress" in each for each in statements)


@pytest.mark.parametrize(
    "mishap",
    [
        lambda path: path.unlink(),
        lambda path: path.with_name("run.db-wal").unlink(),
        lambda path: shutil.copy(path.rename(path.with_name("moved.db")), path),
        lambda path: shutil.rmtree(path.parent),
    ],
    ids=["deleted", "log deleted", "replaced", "folder deleted"],
)
def test_a_journal_that_is_taken_away_fails_its_next_write(tmp_path, mishap):
    run = Journaled(tmp_path / "journals", "<Work/>")
    run.tick()
    mishap(run.path)
    with pytest.raises(JournalError, match="deleted, moved or replaced"):
        run.tick()
    run.recorder.close()


def test_an_input_that_was_filled_in_place_with_the_unstorable_refuses_the_resume(tmp_path):
    body = f'<Sequence><Work/><Add route="{{route}}"/>{LOOPS[1]}</Sequence>'
    run = Journaled(tmp_path, body, {"route": []}, Add=lambda route: route.append(object()))
    run.tick(2)
    with pytest.raises(JournalError, match="'stops' needs 'route'"):
        run.resume(route=[])


def test_a_list_that_grows_in_place_is_followed_at_any_size_and_inside_a_tuple(tmp_path):
    run = Journaled(tmp_path, "<Work/>", {"log": ("name", [])}, Work="R")
    run.tick()
    for _ in range(5):
        run.bench.blackboard["log"][1].extend(["x" * 100] * 100)
        run.tick()
    run.resume()
    assert len(run.bench.blackboard["log"][1]) == 500


@dataclass
class Stops:
    names: list


@dataclass
class Unpicklable(Stops):
    def __reduce__(self):
        raise RuntimeError("not this one")


@pytest.mark.parametrize(
    ("make", "change"),
    [
        (list, lambda value: value.pop(0)),
        (list, lambda value: value.__setitem__(1500, "other")),
        (list, list.reverse),
        (deque, lambda value: value.append("more")),
        (set, set.pop),
        (lambda names: {name: [1] for name in names}, lambda v: v["shelf_7"].__setitem__(0, 1.0)),
        (lambda names: (1, names), lambda value: value[1].clear()),
        (Stops, lambda value: value.names.pop()),
        (Unpicklable, lambda value: value.names.pop()),
        (lambda names: numpy.zeros(9000), lambda value: value.put(4000, 1)),
        (lambda names: JointState(name=names), lambda value: value.name.pop()),
    ],
)
def test_a_large_value_that_changes_in_place_is_right_after_a_restart(tmp_path, make, change):
    value = make([f"shelf_{number}" for number in range(3000)])

    def leaf():
        change(value)

    body = "<Sequence><Work/><Change/><Last/></Sequence>"
    run = Journaled(tmp_path, body, {"v": value}, Change=leaf, Last="R")
    encode = run.bench.blackboard.store.codec.encode
    run.tick()
    before = encode(value)
    run.tick()
    run.resume()
    assert (encode(run.bench.blackboard["v"]), run.warnings) == (encode(value), [])
    assert encode(value) != before


def test_many_small_values_that_change_in_place_are_all_stored(tmp_path):
    lists = {f"k{number}": list(range(100)) for number in range(200)}
    run = Journaled(tmp_path, "<Work/>", lists, Work="R")
    run.tick()
    for each in lists.values():
        each.pop()
    run.tick()
    run.resume()
    assert dict(run.bench.blackboard) == lists


def test_an_item_that_is_put_back_in_a_long_queue_is_there_after_a_restart(tmp_path):
    queue = deque(range(100))
    run = Journaled(tmp_path, "<Work/>", {"q": queue}, Work="R")
    run.tick()
    first = queue.popleft()
    run.tick()
    queue.appendleft(first)
    run.tick()
    run.resume()
    assert run.bench.blackboard["q"] == deque(range(100))
