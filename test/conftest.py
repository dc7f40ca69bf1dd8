"""Keeps the tests away from real robots and from each other."""

import functools
import os
import re
import signal
import uuid

import pytest

from bt_mission.ros.transport.udp import prefer_udp
from support.domains import reserved_domain
from support.processes import Process
from support.workspace import colcon_workspace

if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
# It would double the processes of hundreds of tests. Those that are about it ask for it.
os.environ["BT_MISSION_WATCHDOG"] = "false"
os.environ["GZ_IP"] = "127.0.0.1"
os.environ["QT_QPA_PLATFORM"] = "offscreen"
for _way_out in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
    os.environ.pop(_way_out, None)
# The tests kill programs, and their own servers should come to no harm by that.
prefer_udp()
# The tests start the product hundreds of times, and it should be compiled only once.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A shell's `&` and nohup ignore these. Children would inherit that, but not a handler.
for _number in (signal.SIGINT, signal.SIGHUP):
    if signal.getsignal(_number) == signal.SIG_IGN:
        signal.signal(_number, lambda *_: None)

_ROS_FIXTURES = {"spawn", "robot"}
# Messages count too, as they differ between distributions.
_ROS_WORDS = re.compile(
    r"rclpy|ros_domain|_msgs\b|bt_mission\.(ros|runtime|skills)|support\.scripted"
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that may use DDS, so that `-m dds` repeats them on another distribution."""
    for item in items:
        if _ROS_FIXTURES & set(item.fixturenames) or _mentions_ros(item.path):
            item.add_marker("dds")


@functools.cache
def _mentions_ros(path):
    return bool(_ROS_WORDS.search(path.read_text()))


@pytest.fixture(scope="session", autouse=True)
def _ros_log_folder(tmp_path_factory):
    os.environ["ROS_LOG_DIR"] = str(tmp_path_factory.mktemp("ros-log"))


def _own_domain():
    with reserved_domain() as domain, pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROS_DOMAIN_ID", str(domain))
        yield domain


@pytest.fixture(scope="session", autouse=True)
def _session_domain():
    """Fixtures that outlive a test start in this domain, never in the user's."""
    yield from _own_domain()


@pytest.fixture(autouse=True)
def ros_domain(tmp_path_factory):
    """This test's own ROS domain. It is in ROS_DOMAIN_ID, for rclpy and for child processes."""
    # A console remembers a domain's robots there, and those of another test must not be among them.
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.getbasetemp() / uuid.uuid4().hex)
    yield from _own_domain()


@pytest.fixture
def spawn(ros_domain):
    """Start a program, as in `spawn("bt-mission", "sim")`. It is ended after the test."""
    started = []

    def start(*command, **options):
        started.append(Process(*command, **options))
        return started[-1]

    yield start
    for process in reversed(started):
        process.stop()
        print(process)


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    """A colcon workspace in which the package has been built."""
    return colcon_workspace(tmp_path_factory.mktemp("workspace"))
