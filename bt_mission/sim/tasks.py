"""What navigation and the gripper have in common: work done one control period at a time."""

from collections.abc import Iterator
from typing import Protocol


class TaskError(Exception):
    """The task cannot be done; `code` is the result's, or the name of one of its constants."""

    def __init__(self, message: str, code: int | str = 0) -> None:
        super().__init__(message)
        self.code = code


class Task(Protocol):
    """Each generator yields once a control period, and may raise TaskError."""

    def run(self) -> Iterator[None]:
        """Do the work."""

    def halt(self) -> Iterator[None]:
        """Come to rest, after `run` has ended or been given up."""
