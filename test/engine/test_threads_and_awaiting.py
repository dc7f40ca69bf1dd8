"""Other threads, and what an async leaf awaits."""

import asyncio
import threading

import pytest
from rclpy.task import Future

from bt_mission import Failed, Status, TickError, in_thread
from support.trees import Bench
from support.waiting import wait_until


def test_in_thread_gives_the_result_and_wakes_the_tree():
    release, results = threading.Event(), []

    def blocking(a, b):
        release.wait()
        return a + b, threading.current_thread()

    async def leaf():
        results.append(await in_thread(blocking, 1, b=2))

    bench = Bench("<Leaf/>", Leaf=leaf)
    assert bench.results(3) == "RRR"
    release.set()
    wait_until(lambda: bench.wakes)
    assert bench.tick() == "S"
    assert results[0][0] == 3
    assert results[0][1] is not threading.current_thread()


def test_what_the_thread_raises_is_raised_in_the_leaf():
    def blocking():
        raise Failed("no camera")

    async def leaf():
        await in_thread(blocking)

    bench = Bench("<Leaf/>", Leaf=leaf)
    wait_until(lambda: bench.tick() != "R")
    assert bench.why == "Leaf: no camera"


def test_after_a_halt_the_next_call_waits_for_the_last_whose_error_is_reported():
    release, calls = threading.Event(), []

    def blocking():
        calls.append(release.is_set())
        release.wait()
        if len(calls) == 1:
            raise OSError("unplugged")

    async def leaf():
        await in_thread(blocking)

    bench = Bench("<Leaf/>", Leaf=leaf)
    bench.tick()
    wait_until(lambda: calls)
    bench.halt()
    assert bench.results(5) == "RRRRR"
    release.set()
    wait_until(lambda: bench.tick() == "S" and bench.tree.problems)
    assert calls[:2] == [False, True]
    assert "its thread raised OSError: unplugged" in bench.tree.problems[0]


def test_an_rclpy_future_wakes_the_tree_once():
    future = Future()

    async def inner():
        return await future

    async def leaf():
        return await inner()

    bench = Bench("<Leaf/>", Leaf=leaf)
    assert (bench.results(3), bench.wakes) == ("RRR", 0)
    future.set_result(True)
    assert (bench.wakes, bench.tick()) == (1, "S")


@pytest.mark.parametrize("wait", [lambda: asyncio.sleep(1), lambda: asyncio.to_thread(print)])
def test_asyncio_is_refused_with_what_to_use(wait):
    async def leaf():
        await wait()

    with pytest.raises(TickError, match=r"bt_mission\.sleep in place of asyncio\.sleep"):
        Bench("<Leaf/>", Leaf=leaf).tick()


def test_events_and_writes_from_other_threads_are_all_kept():
    body = '<OnEvent event="e" payload="{p}" backlog="9999"><Idle/><Note value="{p}"/></OnEvent>'
    bench = Bench(body, Idle="R")
    bench.tick()
    taken = []

    def send(first):
        for number in range(first, first + 500):
            taken.append(bench.tree.fire("e", number))
            bench.blackboard.set(f"key{number}", number, lifetime=1)

    threads = [threading.Thread(target=send, args=[first]) for first in (0, 500)]
    for thread in threads:
        thread.start()
    while any(thread.is_alive() for thread in threads) or bench.tree.root.waiting:
        bench.tree.tick()
    assert all(taken)
    assert sorted(call for call in bench.calls if isinstance(call, int)) == list(range(1000))
    assert len(bench.blackboard) == 1001


def test_a_leaf_may_wait_for_a_thread_that_writes_the_blackboard():
    def leaf():
        thread = threading.Thread(target=bench.blackboard.update, kwargs={"a": 1, "b": 2})
        thread.start()
        thread.join()

    bench = Bench("<Leaf/>", Leaf=leaf)
    assert bench.tree.tick() is Status.SUCCESS
    assert dict(bench.blackboard) == {"a": 1, "b": 2}
