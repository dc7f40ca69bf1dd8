"""Journals of trees that run on a manual clock, without ROS."""

import sqlite3
from contextlib import closing

from bt_mission import Factory, Status
from bt_mission.engine.clock import ManualClock
from bt_mission.journal.opening import JournalOpener
from bt_mission.protocol.failure import failure_report
from support.operating import tree_text


class RecordedRun:
    def __init__(self, folder, body, **values):
        self.path = folder / "run.db"
        (folder / "tree.xml").write_text(tree_text(body))
        self.clock = ManualClock()
        self.tree = Factory().create_tree_from_file(folder / "tree.xml", clock=self.clock)
        self.tree.blackboard.update(values)
        self.recorder = JournalOpener(self.tree, (), print).start(self.path, False).recorder
        self._enter("running")

    def tick(self, count=1, seconds=0.1, tick_follows=False):
        for _ in range(count):
            self.clock.advance(seconds)
            status = self.tree.tick()
            self.recorder.record(self._summary, list, tick_follows)
        return status

    def finish(self):
        """Tick to the end, and give the journal's path."""
        while (status := self.tick()) is Status.RUNNING:
            pass
        if status is Status.FAILURE:
            failure = failure_report(self.tree.failure)
            self._enter("failed", failure["text"], failure)
        else:
            self._enter("succeeded")
        self.recorder.close()
        return self.path

    def _enter(self, state, message="", failure=None):
        self._summary = {"state": state, "message": message, "failure": failure}
        self.recorder.record(self._summary, list)


def resume(tree, path):
    """Put a fresh tree at the journal's place, and give the warnings. A refusal is raised."""
    warnings = []
    opened = JournalOpener(tree, (), warnings.append).resume(path)
    opened.recorder.record(opened.run, list)
    opened.recorder.close()
    return warnings


def counting(rounds):
    """A tree with several changes on each of that many ticks."""
    return (
        f'<Repeat num_cycles="{rounds}"><Sequence>'
        '<Script code="count += 1"/><Sleep msec="50"/>'
        "</Sequence></Repeat>"
    )


ROUNDS = (
    '<OnEvent event="alarm"><Repeat num_cycles="2"><Sequence><Sleep name="fetch" msec="200"/>'
    '<Fallback><AlwaysFailure name="look"/><AlwaysSuccess name="release"/></Fallback>'
    '</Sequence></Repeat><Sleep name="handle" msec="300"/></OnEvent>'
)


def interrupted_in_second_round(folder):
    """A run of ROUNDS in which `handle` is running, and `fetch` is suspended."""
    run = RecordedRun(folder, ROUNDS)
    run.tick(3, seconds=0.11)
    run.tree.fire("alarm")
    run.tick()
    return run


def database_from(dump, path):
    """Make the SQLite file that was dumped, and give its path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("PRAGMA synchronous = OFF;" + dump.read_text())
    return path
