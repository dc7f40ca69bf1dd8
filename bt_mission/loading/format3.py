"""Files of BehaviorTree.CPP 3: how to tell them, and their remapping in format 4's terms."""

import re
from collections.abc import Container, Iterable, Mapping

from bt_mission.engine.ports import reference
from bt_mission.loading.description import Element
from bt_mission.nodes.registry import BTCPP_NODES, FORMAT_3_NODES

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


def in_format_4(element: Element) -> tuple[str, dict[str, str]]:
    """The type and the attributes to which format 4's rules give this element's meaning."""
    attributes = {port: _with_braces(value) for port, value in element.without("ID").items()}
    if element.type == "SubTree":
        attributes = _bare_words_as_keys(attributes)
    type_name = "SubTree" if element.type == "SubTreePlus" else element.type
    if type_name == "SubTree" and "__autoremap" in attributes:
        attributes["_autoremap"] = attributes.pop("__autoremap")
    if type_name == "Parallel" and re.fullmatch("[0-9]{1,6}", attributes.get("threshold", "")):
        # The first releases had one threshold, and failed once it was out of reach.
        needed = attributes.pop("threshold")
        attributes.setdefault("success_threshold", needed)
        attributes.setdefault("failure_threshold", str(len(element.children) - int(needed) + 1))
    return type_name, attributes


def _with_braces(value: str) -> str:
    if value == "=":
        return "{=}"
    if value.startswith("${") and value.endswith("}"):
        return value[1:]
    return value


def _bare_words_as_keys(attributes: Mapping[str, str]) -> dict[str, str]:
    remapped = {}
    for port, value in attributes.items():
        if port.startswith("_") or reference(value, port) is not None:
            remapped[port] = value
        elif value:
            remapped[port] = f"{{{value}}}"
    return remapped


def make_call(element: Element) -> None:
    """Turn `<ItsName/>`, by which format 3 also calls a tree, into a SubTree."""
    element.calls, element.type = element.type, "SubTree"
    element.attributes = _bare_words_as_keys(element.attributes)
