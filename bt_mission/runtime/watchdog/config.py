"""Reads the `watchdog` section alone. The others are the mission's, and may need its plugins."""

from bt_mission.engine.errors import ConfigError, Source, nearest
from bt_mission.parsing.schema import Item, Record
from bt_mission.parsing.yaml_reader import read_yaml
from bt_mission.ros.watchdog_settings import WatchdogSettings

_SECTION = "watchdog"


def read_settings(path: str | None) -> WatchdogSettings:
    """Raises InputError, also for a stop call whose type is not installed."""
    if not path:
        return WatchdogSettings()
    top = Item(read_yaml(path), "the configuration", Source(path))
    name = nearest(_SECTION, top.names(), cutoff=0.85)
    if name and name != _SECTION:
        raise top[name].error(f"unknown key '{name}'. Did you mean '{_SECTION}'?")
    settings: WatchdogSettings = Record(WatchdogSettings).read(top[_SECTION])
    for call in settings.stop:
        try:
            call.message()
        except ValueError as error:
            raise ConfigError(f"a stop call cannot be made: {error}", call.source) from None
    return settings
