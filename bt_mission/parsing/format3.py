"""Files of BehaviorTree.CPP 3: how to tell them, and their remapping in format 4's terms."""

import re
from collections.abc import Container, Iterable

from bt_mission.engine.ports import reference
from bt_mission.nodes.registry import BTCPP_NODES, FORMAT_3_NODES
from bt_mission.parsing.description import Element

# What format 4 has in place of each name that only format 3 knows.
SUCCESSORS = {
    "SequenceStar": "SequenceWithMemory",
    "SubTreePlus": "SubTree",
    "RetryUntilSuccesful": "RetryUntilSuccessful",
    "success_threshold": "success_count",
    "failure_threshold": "failure_count",
    "__shared_blackboard": "_autoremap",
    "__autoremap": "_autoremap",
    **{f"BlackboardCheck{kind}": "Precondition" for kind in ("Int", "Double", "String", "Bool")},
}
# Of BehaviorTree.CPP's nodes, those that format 3 lacks. Its projects may use these names.
NEW_IN_FORMAT_4 = frozenset(
    (
        *("AsyncFallback", "AsyncSequence", "ParallelAll", "SequenceWithMemory", "TryCatch"),
        *("LoopBool", "LoopDouble", "LoopInt", "LoopString", "Precondition", "RunOnce"),
        *("Script", "ScriptCondition", "Sleep", "UnsetBlackboard"),
        *("SkipUnlessUpdated", "WaitValueUpdate", "WasEntryUpdated"),
    )
)
_FLAGS = ("true", "false")
_OWN_NODES = {*FORMAT_3_NODES, "SubTreePlus"} - {*BTCPP_NODES}
_OWN_ATTRIBUTES = {
    "Parallel": {"success_threshold", "failure_threshold", "threshold"},
    "SubTree": {"__shared_blackboard", "__autoremap"},
}


def shows_format_3(elements: Iterable[Element], registered: Container[str]) -> bool:
    """Whether any element uses something that only format 3 has."""
    return any(
        (element.type in _OWN_NODES and element.type not in registered)
        or not _OWN_ATTRIBUTES.get(element.type, set()).isdisjoint(element.attributes)
        for element in elements
    )


def bare_remappings(call: Element) -> list[str]:
    """The ports of a SubTree that name a key in format 3, but hold text in format 4."""
    return [
        port
        for port, value in call.attributes.items()
        if not port.startswith("_") and value.isidentifier() and value.lower() not in _FLAGS
    ]


def modernize(element: Element) -> None:
    """Rewrite an element's attributes, so that format 4's rules give format 3's meaning."""
    attributes = element.attributes
    attributes.pop("ID", None)
    for port, value in attributes.items():
        if value == "=":
            attributes[port] = "{=}"
        elif value.startswith("${") and value.endswith("}"):
            attributes[port] = value[1:]
    if element.type == "SubTreePlus":
        element.type = "SubTree"
    elif element.type == "SubTree":
        remap_bare_words(element)
    if element.type == "SubTree" and "__autoremap" in attributes:
        attributes["_autoremap"] = attributes.pop("__autoremap")
    if element.type == "Parallel" and re.fullmatch("[0-9]{1,6}", attributes.get("threshold", "")):
        # The first releases had one threshold, and failed once it was out of reach.
        needed = attributes.pop("threshold")
        attributes.setdefault("success_threshold", needed)
        attributes.setdefault("failure_threshold", str(len(element.children) - int(needed) + 1))


def remap_bare_words(call: Element) -> None:
    for port, value in list(call.attributes.items()):
        if port.startswith("_"):
            continue
        if not value:
            del call.attributes[port]
        elif reference(value, port) is None:
            call.attributes[port] = f"{{{value}}}"


def make_call(element: Element) -> None:
    """Format 3 also calls a tree as `<ItsName/>`."""
    element.calls, element.type = element.type, "SubTree"
    remap_bare_words(element)
