"""A factory with everything that the command line, the configuration and entry points add."""

from collections.abc import Sequence

from bt_mission.engine.errors import ConfigError, InputError
from bt_mission.factory import Factory
from bt_mission.ros.settings import Config
from bt_mission.runtime.config import read_config
from bt_mission.runtime.inputs import parse_inputs

__all__ = ["parse_inputs", "prepare_factory"]


def prepare_factory(config_path: str | None, plugins: Sequence[str]) -> tuple[Factory, Config]:
    config = read_config(config_path) if config_path else Config()
    factory = Factory()
    factory.load_entry_points()
    for plugin, source in config.plugins:
        try:
            factory.load_plugin(plugin)
        except InputError as error:
            raise ConfigError(str(error), source) from None
    for plugin in plugins:
        factory.load_plugin(plugin)
    for name, (leaf, source) in config.leaves.items():
        try:
            factory.register(name, leaf)
        except InputError as error:
            raise ConfigError(error.message, source) from None
    return factory, config
