"""The reader of configuration files. It hands each section to its owner."""

from collections.abc import Sequence
from pathlib import Path

from bt_mission.engine.errors import ConfigError, InputError, Source
from bt_mission.factory import Factory
from bt_mission.parsing.schema import Item, Record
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
    top.names([*sections.kinds, *_CONFIG.kinds], _PLUGIN_ADVICE)
    config: Config = _CONFIG.read_known(top, leave=sections.kinds)
    sections.read(top)
    for path, source in config.trees:
        try:
            factory.add_trees(Path(source.file).parent / Path(path).expanduser())
        except InputError as error:
            raise ConfigError(f"'trees': {error}", source) from None
    for name, (leaf, source) in sections.settings[DeclaredLeaves].items():
        try:
            factory.register(name, leaf)
        except InputError as error:
            raise ConfigError(error.message, source) from None
    return config


def _load_plugins(top: Item, factory: Factory) -> None:
    if "plugins" not in top.names() or top["plugins"].value is None:
        return
    for name, source in _CONFIG.kinds["plugins"].read(top["plugins"]):
        try:
            factory.load_plugin(Path(source.file).parent / name if name.endswith(".py") else name)
        except InputError as error:
            raise ConfigError(str(error), source) from None
