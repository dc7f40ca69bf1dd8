"""Chooses the class that each node has in a dry run."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from bt_mission.analysis.dry_run.answers import ScriptedAsk
from bt_mission.analysis.dry_run.facts import keeps_result
from bt_mission.analysis.dry_run.scenario import LeafScript, given_for
from bt_mission.analysis.dry_run.scripted import (
    AsFallback,
    AsSequence,
    PassThrough,
    Scripted,
    Traced,
)
from bt_mission.engine.node import Node
from bt_mission.loading.models import Modelled, guessed_class
from bt_mission.loading.tolerance import ForeignNodes
from bt_mission.nodes.events import Ask
from bt_mission.parsing.description import Element

_TRIES_IN_TURN = re.compile("fallback|selector", re.IGNORECASE)


class ScriptedClasses:
    """Scripts the leaves that are unknown, need ROS or have a script; traces every leaf.

    `hooks` are the functions that the leaves' classes get as members.
    """

    def __init__(
        self,
        foreign: ForeignNodes,
        scripts: Mapping[str, LeafScript],
        hooks: Mapping[str, Callable[..., Any]],
    ) -> None:
        self._foreign = foreign
        self._scripts = scripts
        self._members: dict[str, Any] = {name: staticmethod(hook) for name, hook in hooks.items()}
        self._members["bt_scripts"] = scripts
        self._classes: dict[tuple[object, ...], type[Node]] = {}

    def __call__(self, element: Element, known: type[Node] | None) -> type[Node]:
        if element.calls and element.body is None and not element.children:
            cls = _as_a_leaf(element)
        else:
            cls = self._foreign(element, known)
        key = (cls, self._bases(element, cls), _really_keeps(element, cls))
        if key[1] and key not in self._classes:
            self._classes[key] = self._derive(*key)
        return self._classes.get(key, cls)

    def _bases(self, element: Element, cls: type[Node]) -> tuple[type[Node], ...]:
        """Of the class to take in the place of `cls`; none if that runs as it is."""
        is_foreign = issubclass(cls, Modelled)
        if element.calls or (cls.bt_child_range != (0, 0) and not is_foreign):
            return ()
        if cls.bt_kind == "Decorator":
            return (PassThrough,)
        if cls.bt_kind == "Control":
            return (AsFallback if _TRIES_IN_TURN.search(element.type) else AsSequence,)
        if cls is Ask:
            return Traced, ScriptedAsk
        is_named = given_for(element.label, element.type, self._scripts) is not None
        is_scripted = is_foreign or is_named or getattr(cls, "bt_needs_ros", False)
        return Traced, Scripted if is_scripted else cls

    def _derive(
        self, cls: type[Node], bases: tuple[type[Node], ...], keeps: bool | None
    ) -> type[Node]:
        if issubclass(bases[-1], cls):
            return type(cls.__name__, bases, self._members)
        declared = {
            "bt_kind": cls.bt_kind,
            "bt_check": staticmethod(cls.bt_check),
            "bt_really_keeps": keeps,
            "bt_is_typed": not issubclass(cls, Modelled),
        }
        derived: Any = type(cls.__name__, bases, self._members | declared)
        derived.bt_ports = cls.bt_ports
        return derived  # type: ignore[no-any-return]


def _as_a_leaf(call: Element) -> type[Node]:
    """A call to a tree that is not at hand becomes an unknown leaf, whose type is the ID."""
    call.type, call.calls = call.calls, ""
    for flag in ("_autoremap", "__shared_blackboard"):
        call.attributes.pop(flag, None)
    return guessed_class(call)


def _really_keeps(element: Element, cls: type[Node]) -> bool | None:
    if not issubclass(cls, Modelled):
        return keeps_result(cls)
    return None if cls.bt_is_guessed and not element.kind else cls.bt_kind == "Action"
