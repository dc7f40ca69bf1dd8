"""Finds each element's class, and holds the element to that class's rules."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.errors import LocatedError, Source, nearest, suggest
from bt_mission.engine.node import Node
from bt_mission.engine.origins import is_shipped
from bt_mission.engine.ports import KEY_NAME, Port, is_json, keys_in_text, reference
from bt_mission.engine.store import EMPTY
from bt_mission.loading.description import FORMAT_3, FORMAT_4, JSON, Element
from bt_mission.loading.format3 import SUCCESSORS
from bt_mission.loading.json_reader import STRUCTURE
from bt_mission.nodes.attachments import ATTACHMENTS
from bt_mission.nodes.registry import BTCPP_NODES, EXTRA_NODES, FORMAT_3_NODES, JSON_NODES
from bt_mission.script import Program
from bt_mission.treefile.problems import Problem, Problems, quoted

NODE_ADVICE = " Register it in a --plugin or, to check the tree, give its model with --models."
TREE_ADVICE = " Define it, or <include> its file, or give its folder with --trees."


def misspelling(name: str, choices: Iterable[str], cutoff: float = 0.82) -> str:
    """As `suggest`, but only for a slip of the keys: most unknown names are meant as they are."""
    return _misspelling(name[:100].lower(), tuple(choices), cutoff)


# A project has the same unknown names in file after file.
@lru_cache(maxsize=1024)
def _misspelling(word: str, choices: tuple[str, ...], cutoff: float) -> str:
    if len(word) >= 3:
        # In a short name, one wrong or swapped letter would already fall below the cutoff.
        cutoff = min(cutoff, 0.99 - 1 / len(word))
    meant = nearest(word, choices, cutoff)
    return f" Did you mean '{meant}'?" if meant else ""


def successor(name: str) -> str:
    """Advice for a name that only format 3 has; empty for any other."""
    if name not in SUCCESSORS:
        return ""
    return f" That is format 3: use '{SUCCESSORS[name]}', or put BTCPP_format=\"3\" on <root>."


NodeClasses = Mapping[str, type[Node]]
Substitute = Callable[[Element, type[Node] | None], type[Node] | None]
"""Given an element and its class, if it has one, gives the class to use."""

_BUILT_IN = frozenset(
    cls
    for table in (BTCPP_NODES, EXTRA_NODES, FORMAT_3_NODES, JSON_NODES)
    for cls in table.values()
)
# Groot2 and BehaviorTree.CPP's exporter write these.
_ANNOTATIONS = ("_description", "_uid", "_fullpath")
_CALL_FLAGS = ("_autoremap", "__shared_blackboard")
# "guard" and "post" are ordinary words, which may well be a subtree's keys.
_WITHOUT_UNDERSCORE = {name[1:] for name in ATTACHMENTS} - {"guard", "post"}
_SCRIPT_OPERATOR = re.compile(r"\w\s*(?:[=!:<>]=|&&|\|\|)\s*[\w'!(-]")
_SHAPES = {"Control": (1, None), "Decorator": (1, 1)}


class Rules:
    """Finds each element's class, and checks its children, ports and conditions.

    A `registered` node comes first, then one of the file's dialect, then a `shipped` one.
    """

    def __init__(
        self,
        shipped: NodeClasses,
        registered: NodeClasses,
        problems: Problems,
        substitute: Substitute | None = None,
        scratch: Blackboard | None = None,
    ) -> None:
        """Literals are tried on the blackboard `scratch`."""
        self._scratch = scratch
        self._problems = problems
        self._shipped = shipped
        self._substitute = substitute
        self._classes = {
            FORMAT_4: {**shipped, **registered},
            FORMAT_3: {**shipped, **FORMAT_3_NODES, **registered},
            JSON: {**shipped, **JSON_NODES, **registered},
        }
        # For each file: where it first has an attribute of some editor's, and all their names.
        self._ignored: dict[str, tuple[Source, list[str]]] = {}

    def knows(self, element: Element) -> bool:
        """Whether its type is a node's, even if a tree has that name too."""
        cls = self._classes[element.dialect].get(element.type)
        if cls is None:
            return False
        is_shipped = cls is self._shipped.get(element.type)
        return not (is_shipped and cls.bt_yields_to_trees)

    def check_shape(self, element: Element) -> None:
        """The little that BehaviorTree.CPP asks of a tree that is never called."""
        if (cls := self._find_class(element)) is not None:
            self._check_children(element, _SHAPES.get(cls.bt_kind, (0, 0)))

    def resolve(self, element: Element) -> None:
        for source, message in element.slips:
            self._problems.slip(source, message)
        cls = element.node_class = element.node_class or self._find_class(element)
        if cls is None:
            self._parse_attachments(element)
            return
        fits = self._check_children(element, (0, 0) if element.calls else cls.bt_child_range)
        if element.spare:
            element.attributes = _with_spare_ports(element, cls)
            report_near_misses(element, cls, self._problems)
        if element.attributes:
            if element.dialect == FORMAT_3:
                element.attributes = _ports_of_format_3(element, cls)
            if "" in element.attributes.values():
                element.attributes = element.without(*self._unfilled(element, cls))
            self._check_attributes(element, cls)
            report_braces(element, cls, self._problems)
            self._parse_attachments(element)
        if cls.bt_ports:
            fits &= self._check_required(element, cls)
        if fits:
            children = []
            for child in element.children:
                children.append((child.type, child.label))
            for message in cls.bt_check(element.attributes, children):
                named = message.startswith(element.type)
                self._problems.error(
                    element.source, message if named else f"{element.written_type}: {message}"
                )

    def _find_class(self, element: Element) -> type[Node] | None:
        classes = self._classes[element.dialect]
        cls = classes.get(element.type)
        if element.kind == "Condition" and cls is not None:
            cls = getattr(cls, "bt_as_condition", cls)
        if self._substitute is not None and element.type:
            cls = self._substitute(element, cls)
        if cls is None and element.type:
            self._report_unknown(element, classes)
        elif element.type == "SubTree" and not element.calls:
            self._problems.error(element.source, 'a subtree is called as <SubTree ID="..."/>')
            return None
        return cls

    def _report_unknown(self, element: Element, classes: NodeClasses) -> None:
        name = element.type
        hint = successor(name) or misspelling(name, classes) or NODE_ADVICE
        message = f"unknown node {quoted(name)}.{hint}"
        self._problems.add(Problem(element.source, message, True, topic=f"node {name}"))

    def _unfilled(self, element: Element, cls: type[Node]) -> Iterator[str]:
        """The attributes that Groot2 has saved as empty text, since nobody filled them in."""
        scratch = Blackboard() if self._scratch is None else self._scratch
        for name, given in element.attributes.items():
            if given != "":
                continue
            if name in cls.bt_ports:
                if is_unfilled(cls.bt_ports[name], scratch):
                    yield name
            elif name in ATTACHMENTS or name in _CALL_FLAGS:
                yield name

    def _check_children(self, element: Element, allowed: tuple[int, int | None]) -> bool:
        count, (least, most) = len(element.children), allowed
        if count >= least and (most is None or count <= most):
            return True
        if most == 0:
            wanted, fix = "no children", "Move them out."
        else:
            if most is None:
                amount = f"at least {least}"
            elif most == least:
                amount = f"exactly {least}"
            else:
                amount = f"{least} to {most}"
            wanted = f"{amount} {'child' if (most or least) == 1 else 'children'}"
            fix = f"Add {least - count}." if count < least else "Group them in a Sequence."
        message = f"{element.type} takes {wanted}, but has {count}. {fix}"
        self._problems.error(element.source, message)
        return False

    def _check_attributes(self, element: Element, cls: type[Node]) -> None:
        for name in element.attributes:
            if name in cls.bt_ports or name in ATTACHMENTS or name in _ANNOTATIONS:
                continue
            if not names_a_port(name):
                self._report_ignored(element, name, cls)
            elif not element.calls:
                self._report_port(element, name, cls)
            elif name in _WITHOUT_UNDERSCORE:
                message = f"{name} is taken for a key of the subtree. Did you mean '_{name}'?"
                self._problems.slip(element.source_of(name), f"{message} Else rename the key.")

    def _report_port(self, element: Element, name: str, cls: type[Node]) -> None:
        known, ports = [*cls.bt_ports, *ATTACHMENTS, "name"], ", ".join(cls.bt_ports)
        if element.type == "Parallel" and name in SUCCESSORS:
            hint = successor(name)
        elif ports:
            hint = suggest(name, known) or f" Its ports: {ports}."
        else:
            hint = suggest(name, known) or " It has no ports."
        message = f"{element.type} has no port {quoted(name)}.{hint}"
        if misspelling(name, (each for each in known if each not in element.attributes)):
            self._problems.error(element.source_of(name), message)
        else:
            self._problems.gap(element.source_of(name), message, "It is ignored.", message)

    def _report_ignored(self, element: Element, name: str, cls: type[Node]) -> None:
        """An attribute that is no port: a misspelt condition, or else an editor's own."""
        flags: tuple[str, ...] = ()
        if element.calls:
            flags = _CALL_FLAGS if element.dialect == FORMAT_3 else ("_autoremap",)
        if name in flags or not self._problems.takes_slips:
            return
        hint = ""
        if not _is_prefixed(name):
            unused = (port for port in cls.bt_ports if port not in element.attributes)
            hint = successor(name) or misspelling(name, [*ATTACHMENTS, *flags], cutoff=0.75)
            hint = hint or misspelling(name.lstrip("_"), unused)
            if not hint and _SCRIPT_OPERATOR.search(str(element.attributes[name])[:200]):
                hint = f" A script goes in one of {', '.join(ATTACHMENTS)}."
        if hint:
            message = f"the unknown attribute {quoted(name)} is ignored.{hint}{_own_name(name)}"
            self._problems.slip(element.source_of(name), message)
        else:
            self._note_ignored(element, name)

    def _note_ignored(self, element: Element, name: str) -> None:
        _, noted = self._ignored.get(element.source.file, (element.source, []))
        if name in noted or not self._problems.takes_warnings:
            return
        place = element.source_of(name)
        # An editor puts its own on every node, so a file gets one warning for all of them.
        first, noted = self._ignored.setdefault(place.file, (place, []))
        noted.append(name)
        names = ", ".join(map(quoted, noted[:20]))
        subject = f"attributes {names} are" if noted[1:] else f"attribute {names} is"
        self._problems.warning(first, f"the unknown {subject} ignored.", f"attributes {place.file}")

    def _check_required(self, element: Element, cls: type[Node]) -> bool:
        missing = [name for name in required_ports(cls) if name not in element.attributes]
        # In a program of the user's own, a leaf may expect MissingInput and deal with it.
        is_fatal = bool(missing) and not _BUILT_IN.isdisjoint(cls.__mro__)
        for name in missing:
            message = f"{element.type} needs its port '{name}': add {name}=\"...\""
            if is_fatal:
                # A project's own node of this name lacks it wherever it is used.
                topic = message if unknown_ports(element, cls) else ""
                self._problems.add(Problem(element.source, message, True, topic=topic))
            elif is_shipped(cls):
                self._problems.slip(element.source, message)
            else:
                advice = "If the leaf can do without, give the port a default."
                self._problems.slip(element.source, f"{message}. {advice}")
        return not is_fatal

    def _parse_attachments(self, element: Element) -> None:
        for name, text in element.attributes.items():
            if name in ATTACHMENTS:
                try:
                    element.programs = {**element.programs, name: Program.from_text(str(text))}
                except ValueError as error:
                    self._problems.error(
                        element.source_of(name), f"{element.type}, {name}: {error}"
                    )


def _with_spare_ports(element: Element, cls: type[Node]) -> dict[str, Any]:
    """A JSON node's attributes, with those of its other keys that name a port or a condition."""
    attributes = dict(element.attributes)
    for key, value in element.spare.items():
        if key in cls.bt_ports or key in ATTACHMENTS:
            attributes.setdefault(key, value)
    return attributes


def _ports_of_format_3(element: Element, cls: type[Node]) -> dict[str, Any]:
    """The attributes in format 4's terms, which only the node's class can tell.

    In format 3 an output may be a bare word, and Groot writes every unset port as empty text.
    """
    attributes = dict(element.attributes)
    for name, port in cls.bt_ports.items():
        given = attributes.get(name)
        if given == "" and (port.type not in (str, object) or port.direction == "output"):
            del attributes[name]
        elif given and port.direction == "output" and reference(given, name) is None:
            attributes[name] = f"{{{given}}}"
    return attributes


_PLAIN_KEY = re.compile(rf"\{{{KEY_NAME}\}}")
_SPACED_KEY = re.compile(rf"\{{(?= |{KEY_NAME} ) *({KEY_NAME}) *\}}")
# Stricter than a hint's, since an editor's own keys are meant to be ignored.
_NEAR = 0.8


def report_braces(element: Element, cls: type[Node], problems: Problems) -> None:
    """Report braces that look like a key, but are not read as one."""
    for name, given in element.attributes.items():
        if not isinstance(given, str) or "{" not in given or _PLAIN_KEY.fullmatch(given):
            continue
        port = cls.bt_ports.get(name)
        if port is not None:
            is_value = port.type is not Program
        else:
            is_value = bool(element.calls) and not name.startswith("_")
        if is_value and problems.takes_slips and (cause := _wrong_braces(given, name, port)):
            problems.slip(
                element.source_of(name), f"{element.written_type}, port '{name}': {cause}"
            )


def _wrong_braces(given: str, name: str, port: Port[object] | None) -> str:
    if (spaced := _SPACED_KEY.search(given)) and not is_json(given):
        return f"{quoted(spaced[0])} has spaces in it. Did you mean '{{{spaced[1]}}}'?"
    key = reference(given, name)
    is_whole_key = key is not None and "{" not in key
    if is_whole_key or (port and port.fills_keys) or not (keys := keys_in_text(given)):
        return ""
    fix = "Build the string in a Script, which joins with '..' and keeps braces"
    return f"'{{{keys[0]}}}' is not filled in, as this port takes a whole key or a literal. {fix}."


def report_near_misses(element: Element, cls: type[Node], problems: Problems) -> None:
    """Report a JSON node's keys that nearly name a port. For a needed port that is an error."""
    known = (*cls.bt_ports, *ATTACHMENTS, *STRUCTURE)
    for key in element.spare:
        if key in element.attributes or not problems.takes_slips:
            continue
        if not _is_prefixed(key) and (name := nearest(key, known, _NEAR)):
            port = cls.bt_ports.get(name)
            hint = f"{quoted(key)}. Did you mean '{name}'?"
            is_needed = port and port.default is EMPTY and port.direction != "output"
            if is_needed and name not in element.attributes:
                problems.error(element.source_of(key), f"{element.type} has no port {hint}")
            else:
                message = f"{element.type} ignores the key {hint}{_own_name(key)}"
                problems.slip(element.source_of(key), message)


def _is_prefixed(name: str) -> bool:
    return "." in name[1:] or ":" in name[1:]


def _own_name(name: str) -> str:
    """How to write a name that only looks like one of ours."""
    return f" If it is a note of your own, call it {quoted('my.' + name.lstrip('_'))}."


def names_a_port(attribute: str) -> bool:
    """Whether an attribute is meant as a port. The others are scripts, or an editor's own."""
    return not (attribute.startswith("_") or ":" in attribute or "." in attribute)


def refusal(port: Port[Any], given: Any, scratch: Blackboard) -> str:
    """Why the port does not take this; empty if it does."""
    try:
        port.bind(given, scratch)
    # A plugin's own type may raise anything at a text that it did not expect.
    except Exception as error:
        return error.message if isinstance(error, LocatedError) else str(error) or repr(error)
    return ""


def is_unfilled(port: Port[Any], scratch: Blackboard) -> bool:
    """Whether empty text is no value for this input."""
    return port.direction != "output" and bool(refusal(port, "", scratch))


def unknown_ports(element: Element, cls: type[Node]) -> list[str]:
    """The attributes that are meant as ports, but that the class lacks."""
    return [name for name in element.attributes if name not in cls.bt_ports and names_a_port(name)]


@lru_cache(maxsize=1024)
def required_ports(cls: type[Node]) -> tuple[str, ...]:
    """The inputs that have no default."""
    inputs = (port for port in cls.bt_ports.values() if port.direction != "output")
    return tuple(port.name for port in inputs if port.default is EMPTY)
