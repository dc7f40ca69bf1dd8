import signal

import pytest
import yaml
from std_msgs.msg import Bool

from support.missions import mission, navigation, operator, robot
from support.waiting import wait_until

__all__ = ["mission", "navigation", "operator", "robot"]


@pytest.fixture
def watchdog(spawn, tmp_path, mission):
    """Start `bt-mission watchdog` with these settings."""
    started = []

    def start(*arguments, **settings):
        (tmp_path / "watchdog.yaml").write_text(yaml.safe_dump({"watchdog": settings}))
        command = ("bt-mission", "watchdog", "--config", "watchdog.yaml", *arguments)
        started.append(spawn(*command, cwd=tmp_path))
        started[-1].wait_for_line("Watchdog ready")
        return started[-1]

    yield start
    # Or each would wait for its mission to end.
    for process in started:
        process.send_signal(signal.SIGKILL)


class Lock:
    def __init__(self, robot):
        self.messages = robot.collect(Bool, "mission/lock")

    def becomes(self, locked):
        """Wait for a new message with this value."""
        seen = len(self.messages)
        wait_until(lambda: Bool(data=locked) in self.messages[seen:], what=f"the lock: {locked}")


@pytest.fixture
def lock(robot):
    return Lock(robot)
