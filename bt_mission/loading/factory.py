"""The register of node types, which makes trees from files, text and Python objects."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

from py_trees.behaviour import Behaviour

from bt_mission.config.sections import Sections
from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.chance import Chance
from bt_mission.engine.clock import Clock
from bt_mission.engine.codec import Codec
from bt_mission.engine.errors import Source, TreeError
from bt_mission.engine.node import Node
from bt_mission.engine.store import Store
from bt_mission.engine.tree import Tree
from bt_mission.engine.values import Conversion, Converter, InContext
from bt_mission.loading.builder import Builder
from bt_mission.loading.catalog import Catalog, LinkedDescription, existing
from bt_mission.loading.description import Description, Element, describe
from bt_mission.loading.json_reader import read_json
from bt_mission.loading.loader import Loader, collector_paused, prepared
from bt_mission.loading.registration import (
    blamed_on,
    find_register,
    identity_of,
    node_class,
    register_of,
)
from bt_mission.loading.rules import NodeClasses, Rules, Substitute
from bt_mission.loading.targets import PlaceRules
from bt_mission.loading.xml_reader import XmlReader
from bt_mission.nodes.registry import BTCPP_NODES, EXTRA_NODES
from bt_mission.treefile import limits
from bt_mission.treefile.document import NAME, Document
from bt_mission.treefile.files import Files, FindPackage, KeptFiles, read_text
from bt_mission.treefile.json_parser import is_json
from bt_mission.treefile.problems import Problems

FilePath = str | os.PathLike[str]
Reading = Callable[[Problems], Description]

TEXT = "<text>"
_FILES_FORMAT = 1
_TAGS = ("root", "BehaviorTree", "Action", "Condition", "Control", "Decorator", "SubTreePlus")


def _no_packages(name: str) -> Path:
    raise LookupError(f"ROS packages such as '{name}' cannot be looked up here")


class BaseFactory:
    """Knows the built-in nodes, those it is handed, and those that the user registers."""

    def __init__(
        self,
        nodes: NodeClasses | None = None,
        conversions: Iterable[Conversion] = (),
        find_package: FindPackage = _no_packages,
        sections: Sections | None = None,
        is_parsed: Callable[[str], bool] = lambda text: False,
        codec: Codec | None = None,
        in_context: InContext | None = None,
        *,
        places: PlaceRules,
    ) -> None:
        self.bt_places = places
        self._in_context = in_context
        self._is_parsed = is_parsed
        self.bt_sections = sections or Sections()
        self._codec = codec
        self._shipped = {**BTCPP_NODES, **EXTRA_NODES, **(nodes or {})}
        self._conversions = tuple(conversions)
        self._disk = Files(find_package)
        self._tree_paths: list[str] = []
        self._catalog: Catalog | None = None
        self._registered: dict[str, type[Node]] = {}
        self._enums: dict[str, int] = {}
        self._plugins: list[object] = []

    @property
    def nodes(self) -> Mapping[str, type[Node]]:
        """Every node's class, by its name in tree files."""
        return MappingProxyType({**self._shipped, **self._registered})

    def register(
        self,
        name: str,
        leaf: Callable[..., Any] | Behaviour,
        *,
        outputs: str | Sequence[str] = (),
        behaviour: bool = False,
        motion: str = "",
        takes: str = "",
        releases: str = "",
    ) -> None:
        """Make a class, a function or a py_trees behaviour available to trees as `name`.

        A function's parameters are its input ports, and `outputs` names the ports that take what
        it returns. `behaviour=True` says that the function makes a py_trees behaviour.

        `motion` says how the leaf moves the robot's base: "to_pose", "errand", "relative",
        "untracked" or "none". `takes` or `releases` names the holder of a load, such as "lift".
        """
        if not isinstance(name, str) or not re.fullmatch(NAME, name) or name in _TAGS:
            raise TreeError(f"{name!r} cannot be the name of a node")
        if name in BTCPP_NODES:
            raise TreeError(f"'{name}' is one of BehaviorTree.CPP's nodes; choose another name")
        if name in self._registered:
            raise TreeError(f"'{name}' is already registered")
        outputs = (outputs,) if isinstance(outputs, str) else tuple(outputs)
        self._registered[name] = node_class(
            name, leaf, outputs, behaviour, motion=motion, takes=takes, releases=releases
        )

    def register_enum(self, members: type[Enum] | Mapping[str, int]) -> None:
        """Let scripts and number ports use these names for whole numbers."""
        if not isinstance(members, Mapping):
            members = {name: member.value for name, member in members.__members__.items()}
        for name, value in members.items():
            if not isinstance(value, int):
                raise TreeError(f"the enum member '{name}' must be a whole number, not {value!r}")
            if self._enums.get(name, value) != value:
                raise TreeError(f"'{name}' is already registered as {self._enums[name]}")
        self._enums.update({name: int(value) for name, value in members.items()})

    def register_section(self, name: str, settings: type) -> None:
        """Let the configuration have a section `name`, whose keys are the dataclass's fields.

        Call it in a plugin's `register`. Leaves get the values from `tree.settings(settings)`.
        """
        self.bt_sections.add(name, settings)

    def configure(self, settings: object) -> None:
        """Give the trees that are made from here on this instance of a section's dataclass."""
        self.bt_sections.set(settings)

    def add_trees(self, path: FilePath) -> None:
        """Let trees call the trees of this file, or below this folder, with no `<include>`.

        A file's own trees come first, then those of the path that was added first.
        """
        self._tree_paths.append(existing(path))
        self._catalog = None

    def load_plugin(self, plugin: FilePath) -> None:
        """Call `register(factory)` of a module, given by its name or as a .py file."""
        self._run_plugin(os.fspath(plugin), find_register(os.fspath(plugin)))

    def load_entry_points(self) -> None:
        """Load the plugins that installed packages list in the group `bt_mission.plugins`."""
        from importlib.metadata import entry_points  # Slow to import, and seldom needed.

        for entry_point in entry_points(group="bt_mission.plugins"):
            with blamed_on(entry_point.value):
                register = register_of(entry_point.load())
            self._run_plugin(entry_point.value, register)

    def create_tree_from_text(
        self,
        text: str,
        *,
        main_tree: str = "",
        clock: Clock = time.monotonic,
        seed: int | None = None,
    ) -> Tree:
        """Make a tree from XML or JSON. TreeError lists every error, with its line."""
        return self.bt_create(self.bt_text_reading(text), main_tree, clock, seed)

    def create_tree_from_file(
        self,
        path: FilePath,
        *,
        main_tree: str = "",
        clock: Clock = time.monotonic,
        seed: int | None = None,
    ) -> Tree:
        """Make a tree from an XML or JSON file. TreeError lists every error, with file and line."""
        return self.bt_create(self.bt_file_reading(path), main_tree, clock, seed)

    def create_tree(
        self, root: Behaviour, *, clock: Clock = time.monotonic, seed: int | None = None
    ) -> Tree:
        """Make a tree of nodes that were put together in Python."""
        return self.bt_create(lambda _: describe(root), "", clock, seed)

    def bt_create_from_files(
        self, stored: Mapping[str, Any], *, clock: Clock = time.monotonic
    ) -> Tree:
        """Make a tree again from another's `bt_files`, without the disk. Raises TreeError."""
        if stored.get("format") != _FILES_FORMAT:
            raise TreeError(f"the stored tree has the unknown format {stored.get('format')!r}")

        def read(problems: Problems) -> Description:
            path, files = stored["path"], KeptFiles(None, stored["own"])
            description = self.bt_parse(files.text(path), path, files, problems)
            description.files, description.is_stored = files, True
            if stored["called"]:
                catalog = Catalog.from_kept(stored["called"], self.bt_parse)
                return LinkedDescription(description, lambda: catalog, self.bt_is_node, problems)
            return description

        return self.bt_create(read, stored["tree"], clock, None)

    def bt_file_reading(self, path: FilePath) -> Reading:
        return self.bt_text_reading(read_text(path, limits.MAX_BYTES, TreeError), os.fspath(path))

    def bt_text_reading(
        self,
        text: str,
        file: str = TEXT,
        catalog: Catalog | None = None,
        parsed: Document | None = None,
    ) -> Reading:
        """Other trees are looked up in `catalog`, or else in the paths of `add_trees`.

        `parsed` is the document of an XML text, if the caller has it already.
        """
        if len(text) > limits.MAX_BYTES:
            limit = f"the limit of {limits.MAX_BYTES // 2**20} MB"
            raise TreeError(f"the text is larger than {limit}", Source(file))

        def read(problems: Problems) -> Description:
            files = KeptFiles(catalog.texts if catalog else self._disk)
            files.keep(file, text)
            description = self.bt_parse(text, file, files, problems, parsed)
            description.files = files
            if catalog or self._tree_paths:
                others = cache(lambda: catalog or self._current_catalog())
                return LinkedDescription(description, others, self.bt_is_node, problems)
            return description

        return read

    def bt_parse(
        self, text: str, file: str, files: Files, problems: Problems, parsed: Document | None = None
    ) -> Description:
        """The description of a file's text and of what it includes. Raises TreeError."""
        if is_json(text, file):
            return read_json(text, file, problems)
        return XmlReader(problems, files, self._registered).read(text, file, parsed)

    def bt_read_catalog(
        self, first: Iterable[str] = (), drafts: Mapping[str, str] | None = None
    ) -> Catalog:
        return Catalog.read([*first, *self._tree_paths], self.bt_parse, self._disk, drafts or {})

    def _current_catalog(self) -> Catalog:
        if self._catalog is None or self._catalog.has_changed():
            self._catalog = self.bt_read_catalog()
        return self._catalog

    def bt_is_node(self, element: Element) -> bool:
        return Rules(self._shipped, self._registered, Problems()).knows(element)

    def bt_is_registered(self, name: str) -> bool:
        return name in self._registered

    def bt_blackboard(self, clock: Clock = time.monotonic) -> Blackboard:
        convert = Converter(self._conversions, dict(self._enums), self._is_parsed, self._in_context)
        return Blackboard(Store(clock, convert, self._codec))

    def bt_loader(
        self, description: Description, problems: Problems, substitute: Substitute | None
    ) -> Loader:
        rules = Rules(self._shipped, self._registered, problems, substitute, self.bt_blackboard())
        return Loader(description, rules, problems)

    @collector_paused()
    def bt_create(
        self,
        read: Reading,
        main_tree: str,
        clock: Clock,
        seed: int | Chance | None,
        stand_ins: Callable[[Description, Problems], Substitute] | None = None,
        problems: Problems | None = None,
    ) -> Tree:
        problems = problems or Problems()
        try:
            description = read(problems)
            substitute = stand_ins(description, problems) if stand_ins else None
            loader = self.bt_loader(description, problems, substitute)
            name = loader.main_tree(main_tree)
            blackboard = self.bt_blackboard(clock)
            root = loader.build(name, blackboard)
            if not problems.is_tolerant and not description.is_stored:
                loader.check_unreached_shapes()
            if root is None and not problems.has_errors:
                raise TreeError(f"the tree '{name}' is empty: add a node", description.source)
        except TreeError as error:
            problems.fatal(error)
            raise problems.as_error() from None
        if root is None or problems.has_errors:
            raise problems.as_error()
        tree = prepared(lambda: Tree(root, blackboard, name=name, seed=seed), description)
        tree.bt_settings = dict(self.bt_sections.settings)
        found = problems.in_order()
        tree.warnings = [str(problem) for problem in found]
        tree.bt_slips = [(problem.source, problem.message) for problem in found if problem.is_slip]
        tree.bt_model = description.ports_of(name)
        if description.source.file:
            tree.fingerprint, tree.bt_earlier_fingerprint = loader.fingerprints()
        if not problems.is_tolerant:
            tree.bt_files = _stored_files(description, name)
        return tree

    @collector_paused()
    def bt_create_again(self, first: Tree, description: Description, clock: Clock) -> Tree:
        """Another tree from the description that `first` was made of, which is checked already."""
        problems, blackboard = Problems(), self.bt_blackboard(clock)
        top = description.trees[first.name]
        assert top is not None
        root = Builder(problems).build(top, blackboard)
        if problems.has_errors:
            raise problems.as_error()
        tree = prepared(lambda: Tree(root, blackboard, name=first.name), description)
        tree.bt_settings = dict(self.bt_sections.settings)
        tree.warnings, tree.fingerprint = list(first.warnings), first.fingerprint
        tree.bt_slips = first.bt_slips
        return tree

    @property
    def bt_plugin_files(self) -> list[str]:
        """The files of the plugins that have been loaded."""
        return [identity[0] for identity in self._plugins if isinstance(identity, tuple)]

    def _run_plugin(self, name: str, register: Callable[[Any], object]) -> None:
        # The same plugin may be named on the command line, in the config and as an entry point.
        if (identity := identity_of(register)) not in self._plugins:
            with blamed_on(name):
                register(self)
            self._plugins.append(identity)


def _stored_files(description: Description, tree: str) -> dict[str, Any] | None:
    if description.files is None:
        return None
    path = description.source.file
    return {
        "format": _FILES_FORMAT,
        "path": path,
        "tree": tree,
        "own": description.files.kept([path]),
        "called": description.linked_files(),
    }
