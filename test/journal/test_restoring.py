"""Restoring a snapshot and ticking on equals never having stopped, on seeded random trees."""

import random
import shutil
from types import SimpleNamespace

import pytest

from bt_mission import Status
from bt_mission.engine.state import restore, take_snapshot
from bt_mission.journal import state_tables
from bt_mission.journal.opening import JournalOpener
from support.odd_values import same
from support.random_trees import BUILT_IN, SHAPES, RandomRun, random_moves

# Each kind of node is the root of two trees, and is met in many more.
ROOTS = dict(enumerate([*SHAPES] * 2))
RUN = {"state": "running", "message": ""}


def assert_alike(broken, plain):
    assert broken.answers == plain.answers
    assert str(broken.tree.failure) == str(plain.tree.failure)
    boards = (run.tree.blackboard.store.boards for run in (broken, plain))
    for one, other in zip(*boards, strict=True):
        assert same(dict(one), dict(other))


def facts(tree):
    """A resumed tree is suspended, and only one that is watched marks earlier rounds."""
    snapshot = take_snapshot(tree)
    nodes = [node._replace(mark=None) for node in snapshot.nodes]
    return {*nodes, *snapshot.entries, snapshot._replace(nodes=(), entries=())}


def test_through_a_snapshot_into_a_new_tree_or_back_into_the_same():
    restored_while_busy = set()
    for seed, root in ROOTS.items():
        plain, broken = (RandomRun(seed, root, depth=3) for _ in range(2))
        chance = random.Random(seed)
        for move in random_moves(seed):
            if move == "tick" and chance.random() < 0.4:
                snapshot, step = take_snapshot(broken.tree), broken.step
                assert hash(snapshot) == hash(take_snapshot(broken.tree))
                if chance.random() < 0.5:
                    broken.rebuild(fresh=False)
                else:
                    for detour in random_moves(seed + step)[:5]:
                        broken.take(detour)
                    broken.step, broken.answers = step, list(plain.answers)
                restore(broken.tree, snapshot)
                assert take_snapshot(broken.tree) == snapshot, seed
                busy = (node for node in broken.tree.nodes if node.bt_outcome is not Status.IDLE)
                restored_while_busy |= set(map(type, busy))
            assert broken.take(move) == plain.take(move), seed
            assert_alike(broken, plain)
    assert not BUILT_IN - restored_while_busy


def test_through_the_journal_of_a_killed_process(tmp_path, monkeypatch):
    restored_while_busy = set()
    for seed, root in ROOTS.items():
        plain, broken = (RandomRun(seed, root, depth=3) for _ in range(2))
        chance = random.Random(seed)
        # The calendar follows the unbroken run's clock, so that the crash itself takes no time.
        monkeypatch.setattr(state_tables, "time", SimpleNamespace(time=plain.bench.clock))
        path = tmp_path / f"{seed}.db"
        recorder = JournalOpener(broken.tree, (), pytest.fail).start(path, False).recorder
        for move in random_moves(seed):
            recorder.record(dict(RUN), list)
            if move == "tick" and chance.random() < 0.2:
                left = path.with_name(f"{seed}-{broken.step}.db")
                for suffix in ("", "-wal"):
                    shutil.copy(f"{path}{suffix}", f"{left}{suffix}")
                recorder.close()
                broken.rebuild(fresh=False)
                path = left
                recorder = JournalOpener(broken.tree, (), pytest.fail).resume(path).recorder
                assert facts(broken.tree) == facts(plain.tree), seed
                busy = (node for node in broken.tree.nodes if node.bt_outcome is not Status.IDLE)
                restored_while_busy |= set(map(type, busy))
            assert broken.take(move) == plain.take(move), seed
            assert_alike(broken, plain)
        recorder.close()
    assert not BUILT_IN - restored_while_busy
