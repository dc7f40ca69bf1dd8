"""The rule for ROS names, applied where rclpy may be absent."""

import re

_NAME = re.compile(r"(~/|/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)


def checked_name(name: str) -> str:
    if not _NAME.fullmatch(name) or len(name) > 200:
        raise ValueError(
            f"{name[:80]!r} is not a ROS name: it takes letters, digits, '_' and single '/', "
            "and no part starts with a digit"
        )
    return name
