"""The missions on offer. An edit is taken up while the node runs; a broken one changes nothing."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from bt_mission.analysis.check.slips import Outside, slips_of
from bt_mission.config.schema import Item, kind_of
from bt_mission.config.yaml_reader import read_yaml
from bt_mission.engine.errors import InputError, Source, suggest
from bt_mission.engine.origins import is_shipped
from bt_mission.engine.tree import Tree
from bt_mission.jobs.interfaces import MissionFiles
from bt_mission.jobs.settings import JobSettings
from bt_mission.loading.factory import BaseFactory
from bt_mission.loading.inputs import MissionInputs
from bt_mission.loading.library import Library
from bt_mission.loading.mission_port import spelt
from bt_mission.protocol.requests import MissionInfo, MissionInput
from bt_mission.ros.messages.storing import untagged
from bt_mission.ros.transport.connections import Connections
from bt_mission.skills.places import Places
from bt_mission.treefile.problems import printable

_LOOK_SECONDS = 1.0
_RELEASE_SECONDS = 3600.0
_MAX_PROBLEMS = 20


class MissionCatalog:
    """The missions that a node serves, and the places that they may name."""

    def __init__(
        self, paths: Sequence[str], factory: BaseFactory, connections: Connections, config: str
    ) -> None:
        self.settings: JobSettings = factory.bt_sections.settings[JobSettings]
        self.codec = factory.bt_blackboard().store.codec
        self.revision = 0
        self._paths, self._factory, self._connections = paths, factory, connections
        self._presets = connections.config.presets(self.settings.keep)
        self._log = connections.node.get_logger()
        self._places = LivePlaces(config, factory)
        self._errors: list[str] = []
        # Each mission by its name, with the newest library in which it was sound.
        self._sound: dict[str, Library] = {}
        # The missions whose files are sound but which cannot run here, each with the reason.
        self._refusals: dict[str, str] = {}
        self._looked_at = 0.0
        self._release_at = time.monotonic() + _RELEASE_SECONDS
        self._take(self._read())

    @property
    def names(self) -> list[str]:
        return sorted(self._sound)

    @property
    def places(self) -> Places:
        return self._places.poses

    @property
    def problems(self) -> list[str]:
        """The edits that could not be taken up."""
        problems = [self._places.problem] if self._places.problem else []
        return [*problems, *self._errors][:_MAX_PROBLEMS]

    def require_usable(self, has_jobs: bool) -> None:
        """Refuse to start with nothing to run. Accepted jobs go on without their files."""
        if not self._sound and not has_jobs:
            problem = f"there is no mission that can run in {', '.join(self._paths)}"
            raise InputError("\n".join([problem, *self.problems]))
        idle = self.settings.idle
        if idle and idle not in self._newest.missions and not self._errors:
            raise InputError(f"jobs.idle: there is no mission '{idle}'.{suggest(idle, self.names)}")

    def refresh_if_due(self) -> None:
        if time.monotonic() - self._looked_at >= _LOOK_SECONDS:
            self.refresh()

    def refresh(self) -> None:
        """Take up any edits to the missions and the places."""
        self._looked_at = time.monotonic()
        library, has_new_places = self._newest, self._places.refresh()
        if library.has_changed():
            try:
                library = self._read()
            except InputError as error:
                self._report([str(error)])
        if library is self._newest and not has_new_places:
            return
        # A place may be renamed in the configuration and in its missions, in either order.
        if self._places.edited is not None or has_new_places:
            self._take_places(library)
        has_new_missions = library is not self._newest
        self._take(library)
        if has_new_missions:
            self._log.info(printable(f"Reloaded the missions: {', '.join(self.names)}"))

    def accept(self, name: str, inputs: Mapping[str, Any]) -> MissionFiles:
        """The mission's files as they are now. Raises InputError if the inputs do not fit."""
        self.refresh()
        if name in self._refusals and name not in self._sound:
            raise InputError(f"the mission '{name}' cannot run here: {self._refusals[name]}")
        library = self._sound.get(name, self._newest)
        library.check_inputs(name, _with_messages(inputs))
        return library.source_of(name)

    def newest_files(
        self, name: str, inputs: Mapping[str, Any], accepted: MissionFiles
    ) -> MissionFiles:
        """The files for a job that is about to start. An edit that refuses it does not lose it.

        Raises InputError if one of its places has gone, rather than find that out on the way.
        """
        try:
            return self.accept(name, inputs)
        except InputError as error:
            self._library_of(accepted).check_inputs(name, _with_messages(inputs))
            self._log.warning(printable(f"A job runs '{name}' as it was when accepted: {error}"))
            return accepted

    def create(
        self, files: MissionFiles, inputs: Mapping[str, Any], kept: Mapping[str, Any]
    ) -> tuple[Tree, dict[str, Any]]:
        """The tree and its first values: inputs, kept keys, the configuration, the defaults."""
        name, library = files["mission"], self._library_of(files)
        typed = library.inputs_of(name).accepted_values(_with_messages(inputs))
        values = {**typed, **kept, **{key: typed[key] for key in inputs}}
        return library.create_tree(name, clock=self._connections.clock), values

    def outputs_of(self, files: MissionFiles) -> tuple[str, ...]:
        with suppress(InputError):
            return tuple(self._library_of(files).mission(files["mission"]).outputs)
        return ()

    def described(self) -> tuple[MissionInfo, ...]:
        """The missions that can be submitted now."""
        self.refresh()
        described = []
        for name in self.names:
            inputs = self._sound[name].inputs_of(name)
            ports = tuple(_described(inputs, port) for port in inputs.ports)
            described.append(MissionInfo(name, ports, tuple(inputs.outputs)))
        return tuple(described)

    def connect(self) -> None:
        """Have the shipped leaves make their clients now, so that no job waits for discovery."""
        for name, library in self._sound.items():
            self._set_up(name, library)

    def release_unused_if_due(self) -> None:
        """Drop the clients for names that only some job's inputs gave. Only between jobs."""
        if time.monotonic() >= self._release_at:
            self._release_at = time.monotonic() + _RELEASE_SECONDS
            self.connect()
            self._connections.release_unused()

    def _library_of(self, files: MissionFiles) -> Library:
        name = files["mission"]
        library = self._sound.get(name)
        if library is not None and library.source_of(name) == files:
            return library
        return Library.from_source(files, self._factory, self._presets)

    def _set_up(self, name: str, library: Library) -> str:
        """Why no job of the mission could start here, as for a missing package; else empty."""
        # Whatever else fails here fails again when a job needs it, and is reported then.
        with suppress(Exception):
            tree = library.create_tree(name, clock=self._connections.clock)
            tree.resources = {"node": self._connections.node, "connections": self._connections}
            for node in tree.nodes:
                if _has_shipped_setup(type(node)):
                    try:
                        node.setup(**tree.resources)
                    except ValueError as error:
                        return f"{node.bt_source}: {node.bt_label}: {error}"
                    node.shutdown()
        return ""

    def _read(self) -> Library:
        library = Library.read(self._paths, self._factory, self._presets)
        for problem in library.problems:
            if not problem.is_error and not problem.is_slip:
                self._log.warning(str(problem))
        return library

    def _slips(self, name: str, library: Library, is_main: bool = True) -> list[str]:
        """They are sought here and not for each job, so that an accepted job runs all the same."""
        provided = {*self._presets.keys, *library.mission(name).inputs}
        settings = self._factory.bt_sections.settings
        outside = Outside(settings, provided, self._connections.config.consumed_keys, is_main)
        return [str(slip) for slip in slips_of(library.examined_tree(name), outside)]

    def _take(self, library: Library) -> None:
        broken = [str(problem) for problem in library.problems if problem.is_error]
        built = [name for name, mission in library.missions.items() if not mission.errors]
        errors, called = list(broken), library.called()
        self._refusals = {}
        for name in built:
            if slips := self._slips(name, library):
                self._refusals[name] = "\n".join(slips)
                # A tree that relies on its caller is no mission, but nothing is wrong with it.
                errors += self._slips(name, library, is_main=False) if name in called else slips
            elif why := self._set_up(name, library):
                self._refusals[name] = why
                errors.append(why)
        # A mission that is missing beside a broken file may well have been in that file.
        old = {n: each for n, each in self._sound.items() if broken or n in self._refusals}
        self._sound = old | {name: library for name in built if name not in self._refusals}
        self._newest = library
        self._report(list(dict.fromkeys(errors)))

    def _take_places(self, library: Library) -> None:
        """Use the edited places, unless a mission on offer would have a slip with them."""
        self._places.take(lambda: self._first_new_slip(library))
        self.revision += 1
        if self._places.problem:
            self._log.error(printable(f"The old places stay in use: {self._places.problem}"))
        else:
            self._log.info("Reloaded the places. The configuration's other keys need a restart")

    def _first_new_slip(self, library: Library) -> str:
        is_broken = any(problem.is_error for problem in library.problems)
        for name, sound in self._sound.items():
            newest = library.missions.get(name)
            is_deleted = newest is None and not is_broken
            is_sound = newest is not None and not newest.errors and not self._slips(name, library)
            if not is_deleted and not is_sound and (slips := self._slips(name, sound)):
                return slips[0]
        return ""

    def _report(self, errors: list[str]) -> None:
        for error in errors:
            if error not in self._errors:
                self._log.error(
                    printable(f"{error} (the last sound version, if any, stays in use)")
                )
        if errors != self._errors or not errors:
            self.revision += 1
        self._errors = errors


def _has_shipped_setup(cls: type) -> bool:
    """Whether its `setup` is ours. A user's own may do anything, so it runs only for a job."""
    return is_shipped(next(base for base in cls.__mro__ if "setup" in vars(base)))


def _with_messages(inputs: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return {name: untagged(value) for name, value in inputs.items()}
    except ValueError as error:
        raise InputError(f"an input is not the message that it names: {error}") from None


def _described(inputs: MissionInputs, name: str) -> MissionInput:
    port, default = inputs.ports[name], inputs.default_of(name)
    return MissionInput(
        name,
        port.type,
        port.required,
        None if default is None else spelt(default),
        port.description,
        choices=tuple(map(spelt, port.choices)),
        min=port.min,
        max=port.max,
        places=tuple(inputs.places_for(name)),
    )


class LivePlaces:
    """The configuration's `places`, read again whenever its file changes."""

    def __init__(self, config: str, factory: BaseFactory) -> None:
        self.problem = ""
        # Those of the file, for as long as they are not in use.
        self.edited: Places | None = None
        self._path, self._factory = config, factory
        self._seen = self._stamp()

    @property
    def poses(self) -> Places:
        places: Places = self._factory.bt_sections.settings[Places]
        return places

    def refresh(self) -> bool:
        """Read the places into `edited`. True if the file has changed."""
        seen, self._seen = self._seen, self._stamp()
        if seen == self._seen:
            return False
        self.edited = None
        try:
            top = Item(read_yaml(self._path), "the configuration", Source(self._path))
            # An editor that has only begun to write leaves an empty file.
            if top.names():
                self.edited = kind_of(Places).read(top["places"])
            self.problem = ""
        except InputError as error:
            self.problem = str(error)
        return True

    def take(self, objection: Callable[[], str]) -> None:
        """Give new trees the edited places, unless there is an `objection` once they have them."""
        if self.edited is None:
            return
        old = self.poses
        self._factory.configure(self.edited)
        self.problem = objection()
        if self.problem:
            self._factory.configure(old)
        else:
            self.edited = None

    def _stamp(self) -> tuple[int, ...]:
        with suppress(OSError):
            found = os.stat(self._path)
            return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
        return ()
