"""The configuration and ROS's parameter files are easily taken for each other."""

import pytest
import rclpy

from bt_mission import Factory
from bt_mission.engine.errors import InputError
from bt_mission.factory import prepare_factory, read_config
from bt_mission.node.node import MissionNode
from bt_mission.node.parameters import parameter
from bt_mission.ros.context import ros_context

PARAMETERS = """
/**:
  ros__parameters:
    tick_rate: 20
    tree: ~/tree.xml
    trees: ["~"]
    controller_frequency: 5.0
    battery: {scale: percent}
    wait_for: [amcl]
"""


def test_configuration_keys_among_the_parameters_get_a_warning(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("HOME", str(tmp_path))
    (file := tmp_path / "parameters.yaml").write_text(PARAMETERS)
    with ros_context(["--ros-args", "--params-file", str(file)]):
        node = MissionNode(prepare_factory, {})
        paths = parameter(node, "tree"), parameter(node, "trees")
        node.close()
    assert paths == (str(tmp_path / "tree.xml"), [str(tmp_path)])
    (warning,) = (line for line in capfd.readouterr().err.splitlines() if "WARN" in line)
    assert "are ignored: battery.scale, wait_for." in warning and "--config" in warning


def test_a_configuration_given_as_a_parameter_file(tmp_path):
    (file := tmp_path / "robot.yaml").write_text("places: {dock: [0, 0, 0]}")
    arguments = ["--ros-args", "--params-file", str(file)]
    with pytest.raises(InputError, match="give it with --config"), ros_context(arguments):
        pass
    assert not rclpy.ok()


def test_a_parameter_file_given_as_the_configuration(tmp_path):
    (file := tmp_path / "parameters.yaml").write_text(PARAMETERS)
    with pytest.raises(InputError, match=r":2: this is a file of ROS parameters.*--params-file"):
        read_config(file, Factory())
