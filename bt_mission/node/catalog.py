"""The missions on offer. An edit is taken up while the node runs; a broken one changes nothing."""

from __future__ import annotations

import gc
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from bt_mission.config.jobs import JobSettings
from bt_mission.config.skills import Places
from bt_mission.engine.errors import InputError, suggest
from bt_mission.engine.node import Node
from bt_mission.engine.origins import is_shipped
from bt_mission.engine.tree import Tree
from bt_mission.jobs.interfaces import MissionFiles
from bt_mission.loading.factory import BaseFactory
from bt_mission.loading.inputs import MissionInputs
from bt_mission.loading.library import Library
from bt_mission.loading.loader import collector_paused
from bt_mission.loading.mission_port import spelt
from bt_mission.messages.storing import untagged
from bt_mission.node.edits import Edit, Edits
from bt_mission.protocol.orders import ORDER_MISSION, ActionTraits
from bt_mission.protocol.requests import MissionInfo, MissionInput
from bt_mission.ros.transport.connections import Connections
from bt_mission.share import share_path
from bt_mission.treefile.problems import printable

_LOOK_SECONDS = 1.0
_RELEASE_SECONDS = 3600.0
_MAX_PROBLEMS = 20
_MAX_RETIRED = 10
_SLICE_SECONDS = 0.002
# A tick gives up the interpreter at each call into ROS, and must get it back at once.
_SWITCH_SECONDS = 0.0001


class MissionCatalog:
    """The missions that a node serves, and the places that they may name."""

    def __init__(
        self,
        paths: Sequence[str],
        factory: BaseFactory,
        connections: Connections,
        config: str,
        is_ticking: Callable[[], bool],
    ) -> None:
        """While `is_ticking`, no method waits for a reload."""
        self.settings: JobSettings = factory.bt_sections.settings[JobSettings]
        self.codec = factory.bt_blackboard().store.codec
        self.revision = 0
        self._paths, self._factory, self._connections = paths, factory, connections
        self._is_ticking = is_ticking
        self._log = connections.node.get_logger()
        self._edits = Edits(paths, factory, connections.config, config)
        self._errors: list[str] = []
        self._not_in_force: list[str] = []
        # Each mission by its name, with the newest library in which it was sound.
        self._sound: dict[str, Library] = {}
        # The missions whose files are sound but which cannot run here, each with the reason.
        self._refusals: dict[str, str] = {}
        # The missions for a master control. One of the user's with the same name goes first.
        self._shipped: dict[str, Library] = {}
        self._traits: tuple[int, ActionTraits] | None = None
        self._looked_at = 0.0
        self._release_at = time.monotonic() + _RELEASE_SECONDS
        # A reload is read on another thread, and then taken up on this one, a little at a time.
        self._reader = ThreadPoolExecutor(1, "reload")
        self._reading: Future[Edit] | None = None
        self._taking: Iterator[None] | None = None
        self._next_slice = connections.node.create_guard_condition(self._go_on)
        # Freeing a large library takes longer than a tick may wait.
        self._retired: list[Library] = []
        first = self._edits.read(None, {})
        self._newest = first.library
        self._warn_of(first.library)
        for _ in self._take(first):
            pass

    @property
    def names(self) -> list[str]:
        return sorted(self._sound)

    @property
    def places(self) -> Places:
        places: Places = self._factory.bt_sections.settings[Places]
        return places

    @property
    def problems(self) -> list[str]:
        """The edits that are not in force, and why."""
        problems = [self._edits.places_problem, *self._not_in_force, *self._errors]
        return list(filter(None, problems))[:_MAX_PROBLEMS]

    @property
    def is_reloading(self) -> bool:
        return self._reading is not None or self._taking is not None

    def require_usable(self, has_jobs: bool) -> None:
        """Refuse to start with nothing to run. Accepted jobs go on without their files."""
        if not self._sound and not has_jobs:
            problem = f"there is no mission that can run in {', '.join(self._paths)}"
            raise InputError("\n".join([problem, *self.problems]))
        idle = self.settings.idle
        if idle and idle not in self._newest.missions and not self._errors:
            raise InputError(f"jobs.idle: there is no mission '{idle}'.{suggest(idle, self.names)}")

    def offer_shipped(self) -> None:
        """Add the order's mission and the standard's actions, for a master control."""
        if not self._shipped:
            paths = [share_path("config/vda5050")]
            library = Library.read(paths, self._factory, self._edits.presets)
            self._shipped = {n: library for n, each in library.missions.items() if not each.errors}
            self.revision += 1
            self._set_up_all(self._shipped)

    def traits(self) -> ActionTraits:
        """Which missions move the robot, and which handle a load."""
        if self._traits is None or self._traits[0] != self.revision:
            moving, loading = [], []
            for name, library in (self._shipped | self._sound).items():
                tree = library.examined_tree(name)
                if tree.steps.has_motion or any(node.bt_puts_back for node in tree.nodes):
                    moving.append(name)
                if any(node.bt_takes for node in tree.nodes):
                    loading.append(name)
            self._traits = self.revision, ActionTraits(tuple(moving), tuple(loading))
        return self._traits[1]

    def update(self) -> None:
        """Due about ten times a second."""
        if time.monotonic() - self._looked_at >= _LOOK_SECONDS:
            self.look_for_edits()
        self._go_on()

    def look_for_edits(self) -> None:
        """Begin a reload if a file has changed. While nothing is ticked, finish it too."""
        self._looked_at = time.monotonic()
        if not self.is_reloading:
            self._note_edits_not_in_force()
            if self._edits.are_there(self._newest):
                self._reading = self._reader.submit(self._read, self._newest, dict(self._sound))
        while self.is_reloading and not self._is_ticking():
            if self._reading is not None:
                self._reading.exception()
            self._go_on()

    def accept(self, name: str, inputs: Mapping[str, Any]) -> MissionFiles:
        """The mission's files as they are now. Raises InputError if the inputs do not fit."""
        if not self._is_ticking():
            self.look_for_edits()
        if name in self._refusals and name not in self._sound:
            raise InputError(f"the mission '{name}' cannot run here: {self._refusals[name]}")
        library = self._sound.get(name, self._newest)
        if name not in library.missions:
            library = self._shipped.get(name, library)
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

    def described(self, with_shipped: bool = False) -> tuple[MissionInfo, ...]:
        """The missions that can be submitted now."""
        described, libraries = [], self._shipped | self._sound if with_shipped else self._sound
        for name in sorted(libraries.keys() - {ORDER_MISSION}):
            inputs = libraries[name].inputs_of(name)
            ports = tuple(_described(inputs, port) for port in inputs.ports)
            described.append(MissionInfo(name, ports, tuple(inputs.outputs)))
        return tuple(described)

    def release_unused_if_due(self) -> None:
        """Free old libraries, and the clients that only some job's inputs named. Between jobs."""
        if self._retired and not self.is_reloading:
            self._free_retired()
        if time.monotonic() >= self._release_at:
            self._release_at = time.monotonic() + _RELEASE_SECONDS
            self._set_up_all(self._shipped | self._sound)
            self._connections.release_unused()

    def _set_up_all(self, missions: Mapping[str, Library]) -> None:
        for name, library in missions.items():
            for leaf in _shipped_leaves(library.examined_tree(name)):
                self._set_up(leaf)

    def _library_of(self, files: MissionFiles) -> Library:
        name = files["mission"]
        library = self._sound.get(name) or self._shipped.get(name)
        if library is not None and library.source_of(name) == files:
            return library
        return Library.from_source(files, self._factory, self._edits.presets)

    def _read(self, library: Library, sound: Mapping[str, Library]) -> Edit:
        """On the reader's thread."""
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            with collector_paused():
                edit = self._edits.read(library, sound)
                # The collector would hold every thread up, to look through all that is new.
                if edit.library is not library:
                    gc.freeze()
        finally:
            sys.setswitchinterval(usual)
        return edit

    def _go_on(self) -> None:
        if self._reading is not None and self._reading.done():
            reading, self._reading = self._reading, None
            if error := reading.exception():
                # A plugin's, most likely. It must not end the node, nor the mission under way.
                self._report([f"the missions cannot be read again: {error!a}"])
            else:
                self._taking = self._reload(reading.result())
        if self._taking is None:
            return
        end = time.monotonic() + _SLICE_SECONDS
        for _ in self._taking:
            if time.monotonic() >= end:
                self._next_slice.trigger()
                return
        self._taking = None

    def _reload(self, edit: Edit) -> Iterator[None]:
        old_library, old_places = self._newest, self.places
        yield from self._take(edit)
        # A folder that has gone is looked for again and again, and gives no new library.
        if edit.library is not old_library:
            self._retired.append(old_library)
        if len(self._retired) > _MAX_RETIRED:
            self._free_retired()
        if self._edits.places_problem:
            self._log.error(printable(f"The old places stay in use: {self._edits.places_problem}"))
        elif edit.places is not old_places:
            self._log.info("Reloaded the places")
        if edit.library is not old_library:
            self._warn_of(edit.library)
            self._log.info(printable(f"Reloaded the missions: {', '.join(self.names)}"))
        self._note_edits_not_in_force()
        self.revision += 1

    def _take(self, edit: Edit) -> Iterator[None]:
        """Put an edit in force. It yields after each small piece, and changes nothing before."""
        library = edit.library
        broken = [str(problem) for problem in library.problems if problem.is_error]
        built = [name for name, mission in library.missions.items() if not mission.errors]
        errors, refusals = [*edit.errors, *broken], {}
        for name in built:
            if name in edit.slips:
                refusals[name] = "\n".join(edit.slips[name][0])
                errors += edit.slips[name][1]
                continue
            for leaf in _shipped_leaves(library.examined_tree(name)):
                if why := self._set_up(leaf):
                    refusals[name] = why
                    errors.append(why)
                    break
                yield
            yield
        # A mission that is missing beside a broken file may well have been in that file.
        old = {name: each for name, each in self._sound.items() if broken or name in refusals}
        self._sound = old | {name: library for name in built if name not in refusals}
        self._newest, self._refusals = library, refusals
        self._factory.configure(edit.places)
        self._report(list(dict.fromkeys(errors)))

    def _set_up(self, leaf: Node) -> str:
        """Have a leaf make its clients now, so that no job waits for discovery.

        Gives why no job with it could start here, as for a missing package; else an empty text.
        """
        leaf.tree.resources = {"node": self._connections.node, "connections": self._connections}
        # Whatever else fails here fails again when a job needs it, and is reported then.
        with suppress(Exception):
            try:
                leaf.setup(**leaf.tree.resources)
            except ValueError as error:
                return f"{leaf.bt_source}: {leaf.bt_label}: {error}"
            leaf.shutdown()
        return ""

    def _free_retired(self) -> None:
        self._retired.clear()
        gc.unfreeze()
        gc.collect()

    def _warn_of(self, library: Library) -> None:
        for problem in library.problems:
            if not problem.is_error and not problem.is_slip:
                self._log.warning(str(problem))

    def _note_edits_not_in_force(self) -> None:
        known, self._not_in_force = self._not_in_force, self._edits.not_in_force()
        for edit in self._not_in_force:
            if edit not in known:
                self._log.warning(printable(edit))

    def _report(self, errors: list[str]) -> None:
        for error in errors:
            if error not in self._errors:
                self._log.error(
                    printable(f"{error} (the last sound version, if any, stays in use)")
                )
        if errors != self._errors or not errors:
            self.revision += 1
        self._errors = errors


def _shipped_leaves(tree: Tree) -> list[Node]:
    """The nodes with a `setup` of ours. A user's own may do anything, so it runs only for a job."""
    classes = {cls for cls in set(map(type, tree.nodes)) if _has_shipped_setup(cls)}
    return [node for node in tree.nodes if type(node) in classes]


def _has_shipped_setup(cls: type) -> bool:
    owner = next(base for base in cls.__mro__ if "setup" in vars(base))
    return owner is not Node and is_shipped(owner)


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
