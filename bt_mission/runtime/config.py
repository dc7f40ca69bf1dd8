"""The reader of configuration files. It hands each section to its owner."""

import os
from collections.abc import Sequence
from pathlib import Path

from bt_mission.engine.errors import ConfigError, InputError, Source
from bt_mission.factory import Factory
from bt_mission.loading.factory import BaseFactory
from bt_mission.parsing.schema import Item, Record
from bt_mission.parsing.schema.json_schema import Schema
from bt_mission.parsing.yaml_reader import read_yaml
from bt_mission.ros.leaves.declared import DeclaredLeaves
from bt_mission.ros.settings import Config

_CONFIG = Record(Config)
_PLUGIN_ADVICE = " If it is a plugin's section, name the plugin in 'plugins' or with --plugin."


def read_config(path: str | Path, factory: Factory, plugins: Sequence[str] = ()) -> Config:
    """Give the factory the file's plugins, then `plugins`, then its settings and declared leaves.

    Raises InputError.
    """
    top = Item(read_yaml(path), "the configuration", Source(str(path)))
    _load_plugins(top, factory)
    for plugin in plugins:
        factory.load_plugin(plugin)
    sections = factory.bt_sections
    _refuse_ros_parameters(top)
    top.names(config_keys(factory), _PLUGIN_ADVICE)
    config: Config = _CONFIG.read_known(top, leave=sections.kinds)
    sections.read(top)
    for path, source in config.trees:
        try:
            factory.add_trees(_beside(source, path))
        except InputError as error:
            raise ConfigError(f"'trees': {error}", source) from None
    for name, (leaf, source) in sections.settings[DeclaredLeaves].items():
        try:
            factory.register(name, leaf)
        except InputError as error:
            raise ConfigError(error.message, source) from None
    return config


def config_keys(factory: BaseFactory) -> list[str]:
    return [*factory.bt_sections.kinds, *_CONFIG.kinds]


def config_schema(factory: Factory) -> Schema:
    """With the sections of the plugins that the factory has loaded."""
    schema = _CONFIG.json_schema()
    return {**schema, "properties": schema["properties"] | factory.bt_sections.json_schemas()}


def _beside(source: Source, path: str) -> Path:
    return Path(os.path.expanduser(source.file)).parent / os.path.expanduser(path)


def _refuse_ros_parameters(top: Item) -> None:
    for name in top.names():
        if isinstance(top[name].value, dict) and "ros__parameters" in top[name].value:
            raise top[name].error(
                "this is a file of ROS parameters, which goes after --ros-args --params-file. "
                "A configuration has keys such as 'places' at its top."
            )


def _load_plugins(top: Item, factory: Factory) -> None:
    if "plugins" not in top.names() or top["plugins"].value is None:
        return
    for name, source in _CONFIG.kinds["plugins"].read(top["plugins"]):
        try:
            factory.load_plugin(_beside(source, name) if name.endswith(".py") else name)
        except InputError as error:
            raise ConfigError(str(error), source) from None
