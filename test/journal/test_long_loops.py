"""A loop's work and its journal grow in step with its items."""

from collections import deque

import pytest

from bt_mission import Status
from bt_mission.engine.codec import Codec
from bt_mission.journal.opening import JournalOpener
from bt_mission.nodes import loops
from support.trees import Bench

RUN = {"state": "running", "message": ""}
LOOP = '<LoopString queue="%s" value="{v}"><Note value="{v}"/></LoopString>'


@pytest.fixture(autouse=True)
def commit_on_every_tick(monkeypatch):
    monkeypatch.setattr("bt_mission.journal.recorder._VALUES_SECONDS", 0)


def names(count):
    return [f"stop_{number:04}" for number in range(count)]


@pytest.mark.parametrize("by_key", [False, True])
def test_for_each_splits_its_string_once(monkeypatch, by_key):
    splits, split = [], loops.list_items
    monkeypatch.setattr(loops, "list_items", lambda *a, **k: splits.append(a) or split(*a, **k))
    text = ";".join(map(str, range(10_000)))
    body = f'<ForEach items="{"{all}" if by_key else text}"><A/></ForEach>'
    bench = Bench(body, A="S", values={"all": text})
    while bench.tree.tick() is Status.RUNNING:
        pass
    assert (len(bench.calls), len(splits)) == (10_000, 1)


def test_for_each_does_not_copy_a_sequence():
    class Counted(tuple):
        def __iter__(self):
            raise AssertionError("it was copied")

    bench = Bench('<ForEach items="{all}"><A/></ForEach>', A="S", values={"all": Counted("abc")})
    assert bench.results(3) == "RRS"


class Run:
    def __init__(self, path, body, **values):
        self._path, self._body = path, body
        self.bench = Bench(body, values=values)
        self.recorder = JournalOpener(self.bench.tree, (), pytest.fail).start(path, False).recorder

    def tick(self, count):
        for _ in range(count):
            self.bench.tree.tick()
            self.recorder.record(RUN, list)

    def resume(self):
        self.recorder.close()
        self.bench = Bench(self._body)
        self.recorder = JournalOpener(self.bench.tree, (), pytest.fail).resume(self._path).recorder
        return self.bench.blackboard


@pytest.mark.parametrize("held_as", [None, ";".join, list, deque])
def test_the_journal_grows_in_step_with_the_items(tmp_path, monkeypatch, held_as):
    encoded, encode = [], Codec.encode
    monkeypatch.setattr(Codec, "encode", lambda *a: encoded.append(t := encode(*a)) or t)
    items = names(3_000)
    body = LOOP % ("{q}" if held_as else ";".join(items))
    run = Run(tmp_path / "run.db", body, q=held_as(items) if held_as else "")
    connection, statements = run.recorder.file.connection, []
    connection.set_trace_callback(lambda statement: statements.append(len(statement)))
    run.tick(len(items) + 1)
    run.recorder.close()
    assert run.bench.calls == items
    assert sum(map(len, encoded)) < 100 * len(items)
    assert sum(statements) < 2_000 * len(items)


def test_a_consumed_queue_resumes_with_what_is_left(tmp_path):
    run = Run(tmp_path / "run.db", LOOP % "{q}", q=deque(names(100), 200))
    run.tick(10)
    writes = run.bench.blackboard.find("q").writes
    board = run.resume()
    assert (board["q"], board["q"].maxlen) == (deque(names(100)[10:]), 200)
    assert board.find("q").writes == writes
    run.tick(5)
    assert run.bench.calls == names(15)[10:]
    assert list(run.resume()["q"]) == names(100)[15:]
    run.recorder.close()


@pytest.mark.parametrize(
    "change",
    [
        lambda board: board["q"].append("more"),
        lambda board: board["q"].__setitem__(50, "other"),
        lambda board: board["q"].appendleft("first"),
        lambda board: board["q"].pop(),
        lambda board: board.set("q", deque("abcde")),
    ],
)
def test_any_other_change_of_the_queue_is_stored_too(tmp_path, change):
    run = Run(tmp_path / "run.db", LOOP % "{q}", q=deque(names(100)))
    run.tick(3)
    change(run.bench.blackboard)
    run.tick(2)
    left = run.bench.blackboard["q"]
    assert run.resume()["q"] == left
    run.recorder.close()
