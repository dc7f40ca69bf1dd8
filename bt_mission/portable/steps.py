"""Set-up steps that are done once, one process at a time, and are safe to interrupt."""

import contextlib
import fcntl
import hashlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

_LINES_SHOWN_ON_FAILURE = 25
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGHUP)


class SetupError(Exception):
    """Set-up cannot go on. The message gives the cause and the remedy."""


def fingerprint(*parts: str | Path) -> str:
    """Digest texts, and the contents of files."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.read_bytes() if isinstance(part, Path) else os.fsencode(part))
        digest.update(b"\0")
    return digest.hexdigest()[:16]


def is_done(stamp: Path, version: str) -> bool:
    """Tell whether `once` has finished this version of a step."""
    try:
        return stamp.read_text() == version
    except OSError:
        return False


def once(stamp: Path, version: str, title: str, work: Callable[[], object]) -> None:
    """Do `work` unless `stamp` says that this version of it was finished.

    Steps whose stamps share a folder exclude each other. The stamp is written last, so an
    interrupted step is done again.
    """
    if is_done(stamp, version):
        return
    with _locked(stamp.parent):
        if is_done(stamp, version):
            return
        stamp.unlink(missing_ok=True)
        started = time.monotonic()
        print(f"Set-up: {title} ...", file=sys.stderr, flush=True)
        work()
        stamp.write_text(version)
        print(f"Set-up: done in {time.monotonic() - started:.0f} s", file=sys.stderr, flush=True)


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / "lock").open("w")
    except OSError as error:
        raise SetupError(f"Set-up must write to {folder}: {error.strerror}.") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print("Set-up: waiting for another set-up to finish ...", file=sys.stderr, flush=True)
            fcntl.flock(lock, fcntl.LOCK_EX)
        # If this process is killed, the step's programs hold the lock for as long as they write.
        os.set_inheritable(lock.fileno(), True)
        deadly = [n for n in _STOP_SIGNALS if signal.getsignal(n) == signal.SIG_DFL]
        for number in deadly:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
        try:
            yield
        finally:
            for number in deadly:
                signal.signal(number, signal.SIG_DFL)
            fcntl.flock(lock, fcntl.LOCK_UN)


def run_quietly(command: Sequence[str | Path], env: Mapping[str, str], remedy: str) -> None:
    """Run a program, and show the end of its output only if it fails."""
    with (
        tempfile.TemporaryFile("w+", errors="replace") as output,
        # A killed pip or compiler cannot remove its own temporary files.
        tempfile.TemporaryDirectory(prefix="bt_mission-", ignore_cleanup_errors=True) as scratch,
    ):
        process = subprocess.Popen(
            command,
            env={**env, "TMPDIR": scratch},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            close_fds=False,
            start_new_session=True,
        )
        try:
            process.wait()
        except BaseException:
            _kill_session(process.pid)
            process.wait()
            raise
        if process.returncode:
            output.seek(0)
            ending = "".join(output.readlines()[-_LINES_SHOWN_ON_FAILURE:])
            raise SetupError(f"{remedy} It ended with:\n{ending.rstrip()}")


def _kill_session(leader: int) -> None:
    """The leader's process group is not enough: ninja gives each of its jobs another."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)
    for pid in (int(entry.name) for entry in Path("/proc").glob("[0-9]*")):
        with contextlib.suppress(OSError):
            if os.getsid(pid) == leader:
                os.killpg(os.getpgid(pid), signal.SIGKILL)
