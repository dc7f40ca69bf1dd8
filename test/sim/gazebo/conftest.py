"""Gazebo's tests run where it is installed or can be. In CI they never skip."""

import os

import pytest

from bt_mission.portable.gazebo import prepare_gazebo, why_gazebo_cannot_be_had
from support.gazebo import GazeboTools
from support.simulated import READY


@pytest.fixture(scope="session")
def gazebo():
    if cause := why_gazebo_cannot_be_had():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(cause)
    return prepare_gazebo()


@pytest.fixture
def start(spawn, gazebo):
    def start(*arguments, ready=True, **options):
        sim = spawn("bt-mission", "sim", "--gazebo", *arguments, **options)
        tools = GazeboTools(gazebo, sim.wait_for_line("GZ_PARTITION"))
        if ready:
            sim.wait_for_line(READY, timeout=150)
        return sim, tools

    return start
