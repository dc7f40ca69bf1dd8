"""Fixtures for tests of a mission process against scripted servers, over real DDS."""

import pytest
import yaml
from nav2_msgs.action import NavigateToPose

from support.operating import Operator, tree_text
from support.scripted import SpinningNode

# So that a loaded machine never trips a deadline that a test is not about.
PATIENT = {"server": 60, "acknowledge": 60, "cancel": 60, "response": 60}


@pytest.fixture
def robot(ros_domain):
    spinning = SpinningNode()
    yield spinning
    spinning.close()


@pytest.fixture
def operator(robot):
    return Operator(robot)


@pytest.fixture
def navigation(robot):
    return robot.action(NavigateToPose, "navigate_to_pose")


@pytest.fixture
def mission(spawn, robot, tmp_path):
    """Start `bt-mission run` on a tree's body, or with `stay=True` `bt-mission node`."""
    started = []

    def start(body, *arguments, extra="", stay=False, parameters=(), prefix=(), **config):
        (tmp_path / "tree.xml").write_text(tree_text(body, extra))
        config["timeouts"] = {**PATIENT, **config.get("timeouts", {})}
        (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
        given = {"tree": "tree.xml", "config": "config.yaml"} if stay else {}
        command = ["node"] if stay else ["run", "tree.xml", "--config", "config.yaml"]
        ros_args = [f"{name}:={value}" for name, value in {**given, **dict(parameters)}.items()]
        ros_args = [word for assignment in ros_args for word in ("-p", assignment)]
        program = prefix or ("bt-mission",)
        words = [*program, *command, *map(str, arguments)]
        if ros_args:
            words += ros_args if "--ros-args" in words else ["--ros-args", *ros_args]
        started.append(spawn(*words, cwd=tmp_path))
        return started[-1]

    yield start
    # While the servers are still there to confirm the cancels.
    for process in started:
        process.stop()
