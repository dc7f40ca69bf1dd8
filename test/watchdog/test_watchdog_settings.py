"""The `watchdog` section, as the watchdog and the other commands read it."""

import pytest

from bt_mission.engine.errors import InputError
from bt_mission.factory import prepare_factory
from bt_mission.watchdog.process import read_settings

TWIST = "topic: cmd_vel, type: geometry_msgs/msg/Twist"


@pytest.fixture
def config(tmp_path):
    def write(text):
        (tmp_path / "robot.yaml").write_text(text)
        return str(tmp_path / "robot.yaml")

    return write


@pytest.mark.parametrize(
    ("section", "problem"),
    [
        ("timeout: 0.1", "0.5"),
        ("timout: 2", "Did you mean 'timeout'"),
        ("lock_topic: a b", "not a ROS name"),
        ("stop: [{type: std_srvs/srv/Trigger}]", "either 'topic' or 'service'"),
        (f"stop: [{{{TWIST}, service: a}}]", "either 'topic' or 'service'"),
        ("stop: [{topic: a, type: geometry_msgs/msg/Twst}]", "Did you mean 'Twist'"),
        (f"stop: [{{{TWIST}, fields: {{liner.x: 0}}}}]", "Did you mean 'linear'"),
    ],
)
@pytest.mark.parametrize("read", [read_settings, lambda path: prepare_factory(path, [])])
def test_a_mistake_is_refused_with_its_line(config, read, section, problem):
    with pytest.raises(InputError, match=f"robot.yaml:2.*{problem}"):
        read(config(f"watchdog:\n  {section}"))


def test_only_the_watchdog_needs_a_stop_calls_type(config):
    path = config("watchdog:\n  stop: [{service: a, type: absent_msgs/srv/Halt}]")
    prepare_factory(path, [])
    with pytest.raises(InputError, match=r"robot\.yaml:2.*not installed"):
        read_settings(path)


def test_plugins_and_their_sections_are_left_alone_but_a_misspelt_section_is_not(config):
    assert read_settings(config("plugins: [absent]\narm: 1\nwatchdog: {timeout: 2}")).timeout == 2
    assert read_settings(config("places: {}")) == read_settings(None)
    with pytest.raises(InputError, match="Did you mean 'watchdog'"):
        read_settings(config("wachdog: {timeout: 2}"))
