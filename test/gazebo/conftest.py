"""Gazebo's tests run where it is installed or can be. In CI they never skip."""

import os

import pytest

from bt_mission.portable.gazebo import prepare_gazebo, why_gazebo_cannot_be_had


@pytest.fixture(scope="session")
def gazebo():
    if cause := why_gazebo_cannot_be_had():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(cause)
    return prepare_gazebo()
