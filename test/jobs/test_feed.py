"""The feed of events: each is stored with its change, and no cursor makes a reader miss one."""

import shutil
from contextlib import closing

import pytest

from bt_mission.config.jobs import JobSettings
from bt_mission.engine.errors import InputError
from bt_mission.jobs.queue import JobQueue
from bt_mission.protocol.requests import Submit


def end_jobs(folder, *names, inputs=None):
    """Gives the store, which is still open."""
    queue = JobQueue(folder, JobSettings())
    for name in names:
        queue.submit(Submit("M", inputs or {}, name), "", dict)
        queue.cancel(name, "not needed")
    return closing(queue.store)


def read_all(store, cursor=""):
    events = []
    while page := store.events(events[-1].id if events else cursor):
        events += page
    return events


def test_an_end_says_what_a_receiver_needs(tmp_path):
    with end_jobs(tmp_path, "a", inputs={"to": "lab"}) as store:
        (event,) = store.events("")
        assert (event.kind, event.message) == ("job_ended", "Job a cancelled: not needed")
        assert (event.job.state, event.job.inputs) == ("cancelled", {"to": "lab"})
        assert event.time == pytest.approx(event.job.ended, abs=60)
        assert store.newest_event_id() == event.id and store.events(event.id) == []


def test_a_job_does_not_end_without_its_event(tmp_path):
    queue = JobQueue(tmp_path, JobSettings())
    with closing(queue.store) as store:
        queue.submit(Submit("M", id="a"), "", dict)
        store.connection.execute("DROP TABLE events")
        with pytest.raises(InputError):
            queue.cancel("a", "not needed")
        assert queue.get("a").state == "queued"


@pytest.mark.parametrize(("count", "size", "page"), [(130, 0, 100), (5, 60_000, 2)])
def test_pages_are_bounded_and_in_order(tmp_path, count, size, page):
    names = [str(number) for number in range(count)]
    with end_jobs(tmp_path, *names, inputs={"text": "x" * size}) as store:
        assert len(store.events("")) == page
        assert [event.job.id for event in read_all(store)] == names


def test_a_cursor_from_another_or_a_restored_folder_misses_nothing(tmp_path):
    with end_jobs(tmp_path / "state", "a"):
        pass
    shutil.copytree(tmp_path / "state", tmp_path / "backup")
    with end_jobs(tmp_path / "state", "b", "c") as store:
        seen = read_all(store)
    for folder, new in (("backup", "defg"), ("other", "xyz")):
        with end_jobs(tmp_path / folder, *new) as store:
            events = read_all(store, seen[-1].id)
        assert [event.job.id for event in events if event.id != seen[0].id] == list(new)
        assert not {event.id for event in events} & {event.id for event in seen[1:]}


def test_old_events_go_and_just_the_readers_who_lack_one_are_told(tmp_path):
    with end_jobs(tmp_path, *map(str, range(250))) as store:
        ids = [event.id for event in read_all(store)]
    queue = JobQueue(tmp_path, JobSettings(keep_events=10))
    with closing(queue.store) as store:
        for _ in range(3):
            queue.prune()
        revision = store.revision
        queue.prune()
        assert store.revision == revision
        assert store.connection.execute("SELECT count(*) FROM events").fetchone() == (11,)
        kept = read_all(store, ids[239])
        assert [event.job.id for event in kept] == [str(number) for number in range(240, 250)]
        for cursor in ("", ids[0], ids[238]):
            lost, *rest = read_all(store, cursor)
            assert (lost.kind, lost.details, rest) == ("events_lost", {"count": 240}, kept)
            assert lost.id not in ids[:239] and read_all(store, lost.id) == kept
