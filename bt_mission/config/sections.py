"""The table of the configuration's sections, to which plugins add their own."""

from collections.abc import Collection, Mapping
from dataclasses import is_dataclass
from typing import Any

from bt_mission.config import skills
from bt_mission.config.actions import ServedActions
from bt_mission.config.jobs import JobSettings
from bt_mission.config.json_schema import Schema, class_docstring, described
from bt_mission.config.leaves import DeclaredLeaves
from bt_mission.config.schema import Item, Kind, Record, kind_of
from bt_mission.config.vda5050 import Vda5050Settings
from bt_mission.config.watchdog import WatchdogSettings
from bt_mission.engine.errors import ConfigError

# The other keys at the top of a configuration are the fields of `general.Config`.
SHIPPED_SECTIONS: dict[str, type] = {
    "places": skills.Places,
    "navigation": skills.NavigationSettings,
    "battery": skills.BatterySettings,
    "docking": skills.DockingSettings,
    "gripper": skills.GripperSettings,
    "arm": skills.ArmSettings,
    "leaves": DeclaredLeaves,
    "watchdog": WatchdogSettings,
    "jobs": JobSettings,
    "actions": ServedActions,
    "vda5050": Vda5050Settings,
}


class Sections:
    """The sections that a configuration may have, with their settings.

    `settings` holds each section's value by its class, beginning with the defaults.
    A plugin's section takes the place of a `shipped` one of its name, whose defaults then hold.
    So a release may ship any name.
    """

    def __init__(
        self, shipped: Mapping[str, type] | None = None, reserved: Collection[str] = ()
    ) -> None:
        self.kinds: dict[str, Kind] = {}
        self.settings: dict[type, Any] = {}
        self._classes: set[type] = set()
        self._owners: dict[str, type] = {}
        self._taken: set[str] = set()
        for name, cls in (shipped or {}).items():
            self.add(name, cls)
        self._taken = set(reserved)
        # Whether the settings are a robot's own, rather than the defaults alone.
        self.is_configured = False

    def add(self, name: str, cls: type) -> None:
        if not isinstance(name, str) or not name.isidentifier():
            raise ConfigError(f"{name!r} cannot be the name of a section")
        if name in self._taken:
            raise ConfigError(f"the configuration already has '{name}'; choose another name")
        if not isinstance(cls, type) or not (is_dataclass(cls) or hasattr(cls, "bt_schema")):
            raise ConfigError(f"the section '{name}' needs a dataclass, not {cls!r}")
        if cls in self._classes:
            raise ConfigError(f"{cls.__name__} already has a section; give '{name}' a subclass")
        try:
            kind = kind_of(cls)
        except (TypeError, NameError, RecursionError) as error:
            raise ConfigError(f"the section '{name}' has an unfit field: {error}") from None
        if not (isinstance(kind, Record) and kind.required):
            self.settings[cls] = kind.read(Item(None, f"'{name}'"))
        self.kinds[name] = kind
        self._classes.add(cls)
        self._owners[name] = cls
        self._taken.add(name)

    def set(self, settings: object) -> None:
        if type(settings) not in self._classes:
            raise ConfigError(f"{settings!r:.80} is not an instance of a registered section")
        self.settings[type(settings)] = settings
        self.is_configured = True

    def read(self, configuration: Item) -> None:
        """Take the sections that a configuration has."""
        self.is_configured = True
        for name in configuration.names():
            if name in self.kinds:
                self.set(self.kinds[name].read(configuration[name]))

    def json_schemas(self) -> dict[str, Schema]:
        return {
            name: described(kind.json_schema(), class_docstring(self._owners[name]))
            for name, kind in self.kinds.items()
        }
