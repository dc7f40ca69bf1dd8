"""The factory that users make, and how the command line and a configuration file set it up."""

import os
from collections.abc import Sequence
from pathlib import Path

from bt_mission.config.general import Config, Presets
from bt_mission.config.jobs import JobSettings
from bt_mission.config.json_schema import Schema
from bt_mission.config.leaves import DeclaredLeaves
from bt_mission.config.schema import Item, Record
from bt_mission.config.sections import SHIPPED_SECTIONS, Sections
from bt_mission.config.yaml_reader import read_yaml
from bt_mission.engine.codec import Codec
from bt_mission.engine.errors import ConfigError, InputError, Source
from bt_mission.journal.migrations import RENAMED_CLASSES
from bt_mission.loading.factory import BaseFactory
from bt_mission.messages.conversion import convert_message, framed_within
from bt_mission.messages.storing import MESSAGES
from bt_mission.messages.templates import has_fields
from bt_mission.orders.actions import RunOrderActions, StopOrderActions
from bt_mission.orders.driving import DriveOrder, WaitUntilMayDrive
from bt_mission.orders.standard_actions import InitPosition, StartCharging, StopCharging
from bt_mission.ros import CallService, Publish, SendGoal, WaitForMessage
from bt_mission.ros.leaves.declared import leaf_class
from bt_mission.skills import registry as skills_registry
from bt_mission.skills.targets import ConfiguredPlaces

_GENERIC_LEAVES = (CallService, Publish, SendGoal, WaitForMessage)
_ORDER_LEAVES = (
    *(RunOrderActions, StopOrderActions, WaitUntilMayDrive, DriveOrder),
    *(InitPosition, StartCharging, StopCharging),
)
_CONFIG = Record(Config)
_PLUGIN_ADVICE = " If it is a plugin's section, name the plugin in 'plugins' or with --plugin."


class Factory(BaseFactory):
    """Makes trees from files, text or Python objects.

    A new factory knows every shipped node. Register your own before you make a tree.
    A plugin's `register(factory)` is given the factory of the command that loads it.
    """

    def __init__(self) -> None:
        leaves = (*_GENERIC_LEAVES, *_ORDER_LEAVES)
        shipped = {leaf.__name__: leaf for leaf in leaves} | skills_registry.NODES
        # `plugins` is read before any plugin is there.
        sections = Sections(SHIPPED_SECTIONS, reserved=["plugins"])
        codec = Codec([MESSAGES], RENAMED_CLASSES)
        super().__init__(
            shipped,
            [convert_message],
            _find_package,
            sections,
            has_fields,
            codec,
            framed_within,
            places=ConfiguredPlaces(sections),
        )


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
    for name, declared in sections.settings[DeclaredLeaves].items():
        leaf = leaf_class(name, declared)
        try:
            factory.register(name, leaf)
        except InputError as error:
            raise ConfigError(error.message, declared.item.source) from None
    return config


def presets_of(factory: BaseFactory, config: Config) -> Presets:
    """What the configuration gives to every job, with the keys that pass from job to job."""
    return config.presets(factory.bt_sections.settings[JobSettings].keep)


def config_keys(factory: BaseFactory) -> list[str]:
    """Every key that may stand at the top of a configuration."""
    return [*factory.bt_sections.kinds, *_CONFIG.kinds]


def config_schema(factory: Factory) -> Schema:
    """The configuration's JSON Schema, with the sections of the factory's plugins."""
    schema = _CONFIG.json_schema()
    return {**schema, "properties": schema["properties"] | factory.bt_sections.json_schemas()}


def _find_package(name: str) -> Path:
    """The share folder of an installed package, for `<include ros_pkg=...>`.

    This reads the ament index directly, so that `check` needs no ROS Python modules.
    """
    for prefix in filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
        share = Path(prefix, "share")
        if name.isidentifier() and (share / "ament_index/resource_index/packages" / name).is_file():
            return share / name
    raise LookupError(f"no ROS package '{name}' is installed; source its workspace first")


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


def prepare_factory(
    config_path: str | None, plugins: Sequence[str], trees: Sequence[str] = ()
) -> tuple[Factory, Config]:
    """A factory with all that the command line, the configuration and entry points add."""
    factory = Factory()
    for path in trees:
        factory.add_trees(path)
    factory.load_entry_points()
    if config_path:
        return factory, read_config(config_path, factory, plugins)
    for plugin in plugins:
        factory.load_plugin(plugin)
    return factory, Config()
