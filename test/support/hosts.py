"""Two hosts, which are network namespaces with a link called `wire` between them."""

import os
import shutil
import subprocess

import pytest

from support.waiting import wait_until

ADDRESSES = ("10.77.0.1", "10.77.0.2")

# Shared memory would carry the traffic past the link; SUBNET reaches only the namespaces' own link.
OVER_THE_LINK = {
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET",
    "ROS_LOCALHOST_ONLY": None,
    "FASTDDS_BUILTIN_TRANSPORTS": "UDPv4",
}


def ip(*words):
    return subprocess.run(["ip", *words], check=True, capture_output=True, text=True).stdout


def on(host):
    """The start of a command line that runs on this host."""
    return "ip", "netns", "exec", host


@pytest.fixture
def hosts():
    if shutil.which("ip") is None:
        pytest.skip("iproute2 is not installed")
    names = [f"bt_mission_{role}_{os.getpid()}" for role in ("mission", "robot")]
    made = []
    try:
        try:
            for name in names:
                ip("netns", "add", name)
                made.append(name)
            other_end = ("peer", "wire", "netns", names[1])
            ip("-n", names[0], "link", "add", "wire", "type", "veth", *other_end)
        except subprocess.CalledProcessError as error:
            pytest.skip(f"network namespaces cannot be made here: {error.stderr.strip()}")
        for name, address in zip(names, ADDRESSES, strict=True):
            ip("-n", name, "address", "add", f"{address}/24", "dev", "wire")
            ip("-n", name, "link", "set", "lo", "up")
            ip("-n", name, "link", "set", "wire", "up")
        # The kernel takes up to a second, and DDS uses only what is up when it starts.
        wait_until(lambda: all("state UP" in ip("-n", name, "link", "show") for name in names))
        yield names
    finally:
        for name in made:
            ip("netns", "delete", name)
