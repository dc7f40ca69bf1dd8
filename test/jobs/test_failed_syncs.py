"""After a sync has failed, nothing counts as stored until it really is."""

import os
import shutil
from contextlib import closing, suppress
from pathlib import Path

import pytest

from bt_mission.config.jobs import JobSettings
from bt_mission.jobs.queue import JobQueue
from bt_mission.jobs.store import QueueError
from bt_mission.journal.disk import BackgroundDisk
from bt_mission.protocol.requests import Submit


class Device:
    """What is really on the disk of a log. As on Linux, a sync takes only the bytes that were
    written since the last, even if that failed. It sees a rewrite by the file's position."""

    def __init__(self):
        self.fails, self.log, self._offered = False, b"", 0

    def sync(self, descriptor):
        cached = Path(f"/proc/self/fd/{descriptor}").read_bytes()
        start = 0 if os.lseek(descriptor, 0, os.SEEK_CUR) else self._offered
        self._offered = len(cached)
        if self.fails:
            raise OSError(5, "Input/output error")
        self.log = self.log[:start].ljust(start, b"\0") + cached[start:]

    def jobs_after_a_power_cut(self, folder):
        copy = shutil.copytree(folder, folder.with_name("cut"))
        (copy / "jobs.db-shm").unlink()
        (copy / "jobs.db-wal").write_bytes(self.log)
        with closing(JobQueue(copy, JobSettings()).store) as store:
            return [job.id for job in store.ready(9)]


@pytest.fixture
def device(monkeypatch):
    made = Device()
    monkeypatch.setattr(os, "fdatasync", made.sync)
    return made


@pytest.fixture
def disk():
    with closing(BackgroundDisk(lambda: None)) as made:
        yield made


def submit(queue, disk, job_id):
    """Gives the problem that its reply would have."""
    queue.submit(Submit("M", id=job_id), "", dict)
    disk.wait()
    problems = []
    disk.then(problems.append)
    return problems[0]


@pytest.mark.parametrize("restarts", [False, True])
def test_what_is_confirmed_after_a_failed_sync_outlasts_a_power_cut(
    tmp_path, device, disk, restarts
):
    folder = tmp_path / "state"
    queue = JobQueue(folder, JobSettings(), disk=disk)
    assert submit(queue, disk, "a") == ""
    device.fails = True
    assert "Input/output error" in submit(queue, disk, "b")
    # A repeat writes nothing, and is no safer for that.
    assert "Input/output error" in submit(queue, disk, "b")
    for _ in range(2):
        with pytest.raises(QueueError, match=r"^[^:]*: the job queue cannot be written: Input"):
            submit(queue, disk, "c")
    device.fails = False
    if restarts:
        folder = shutil.copytree(folder, tmp_path / "killed")
        queue.store.close()
        queue = JobQueue(folder, JobSettings(), disk=disk)
    else:
        with suppress(QueueError):
            queue.store.sync_again()
        disk.wait()
    assert submit(queue, disk, "c") == ""
    assert device.jobs_after_a_power_cut(folder) == ["a", "b", "c"]
    queue.store.close()
