"""Compares what a command printed with what a page shows. Both are lists of lines."""

import re
from difflib import SequenceMatcher

ANY_LINES = "..."
_VARYING = re.compile(
    r"\[\d+\.\d+\]"  # a stamp in ROS's log
    r"|\[(\d+min )?[\d.]+s\]"  # colcon's duration
    r"|\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d)?"
    r"|(?<!for )(?<![\d.])\d+(\.\d+)? ?(ms|s|simulated seconds)\b"
    r"|\b[0-9a-f]{8,}\b"  # an id
    r"|(?<=127\.0\.0\.1:)\d+"
)
# These depend on what is installed, and on how busy the machine is.
_ASIDES = re.compile(r"py_trees_ros is not installed|^\[WARN\]|\]: Waiting for |RTPS_TRANSPORT_SHM")


def lines_of(printed):
    return [line.rstrip() for line in printed.splitlines() if not _ASIDES.search(line)]


def matches(shown, printed, more_may_follow=False):
    # The log leaves out a leaf that has already ended, as it may have on a busy machine.
    parts = [_pattern(line, optional=line.endswith(" is running")) for line in shown[:-1]]
    pattern = "".join([*parts, *map(_pattern, shown[-1:])])
    compare = re.match if more_may_follow else re.fullmatch
    return bool(compare(pattern, "".join(f"{_masked(line)}\n" for line in printed)))


def renewed(shown, printed):
    """What the page should show now. It keeps the lines that are still right, and each `...`."""
    masked = ([_masked(line) for line in lines] for lines in (shown, printed))
    result = []
    for change, *ends in SequenceMatcher(None, *masked, autojunk=False).get_opcodes():
        old, new = shown[ends[0] : ends[1]], printed[ends[2] : ends[3]]
        result += old if change == "equal" or old == [ANY_LINES] else new
    return result


def _pattern(line, optional=False):
    if line == ANY_LINES:
        return r"(?:.*\n)*?"
    return f"(?:{re.escape(_masked(line))}\n){'?' * optional}"


def _masked(line):
    return " ".join(_VARYING.sub("#", line).split())
