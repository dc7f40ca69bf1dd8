"""A factory with everything that the command line, the configuration and entry points add."""

from collections.abc import Sequence

from bt_mission.factory import Factory
from bt_mission.ros.settings import Config
from bt_mission.runtime.config import read_config
from bt_mission.runtime.inputs import parse_inputs

__all__ = ["parse_inputs", "prepare_factory"]


def prepare_factory(
    config_path: str | None, plugins: Sequence[str], trees: Sequence[str] = ()
) -> tuple[Factory, Config]:
    factory = Factory()
    for path in trees:
        factory.add_trees(path)
    factory.load_entry_points()
    if config_path:
        return factory, read_config(config_path, factory, plugins)
    for plugin in plugins:
        factory.load_plugin(plugin)
    return factory, Config()
