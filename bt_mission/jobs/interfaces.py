"""What the scheduler needs of the mission node. These keep ROS out of this package."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from bt_mission.engine.codec import Codec
from bt_mission.engine.tree import Tree
from bt_mission.journal.file import GoalRow

if TYPE_CHECKING:
    from bt_mission.mission.mission import Mission, Supervisor

# A mission's name and the text of its files, as the queue stores them.
MissionFiles = dict[str, Any]


class Log(Protocol):
    """The node's log."""

    def info(self, text: str, /) -> object: ...

    def warning(self, text: str, /) -> object: ...

    def error(self, text: str, /) -> object: ...


class Runner(Protocol):
    """Runs one mission at a time on the robot."""

    closing: bool

    @property
    def active(self) -> Mission | None:
        """The mission that is under way, if there is one."""

    def start_job(
        self,
        job_id: str,
        tree: Tree,
        values: dict[str, Any],
        journal: Path,
        resume: bool,
        supervisor: Supervisor,
        earlier: Tree | None = None,
    ) -> Mission:
        """Load a job, or with an empty id the idle mission. Raises InputError.

        A job that is resumed takes its state from `earlier`, its last tree, if that is given.
        """

    def held(self) -> AbstractContextManager[None]:
        """No tick happens inside this."""

    def tick_soon(self) -> None:
        """Have the mission ticked, once the caller has returned."""


class Catalog(Protocol):
    """The missions that can be submitted."""

    codec: Codec
    # It changes whenever the missions or the places do.
    revision: int

    def accept(self, name: str, inputs: Mapping[str, Any]) -> MissionFiles:
        """The mission's files as they are now. Raises InputError if the inputs do not fit."""

    def newest_files(
        self, name: str, inputs: Mapping[str, Any], accepted: MissionFiles
    ) -> MissionFiles:
        """The files for a job that is about to start: the newest that take its inputs."""

    def create(
        self, files: MissionFiles, inputs: Mapping[str, Any], kept: Mapping[str, Any]
    ) -> tuple[Tree, dict[str, Any]]:
        """A new tree, and the first values for its blackboard."""

    def outputs_of(self, files: MissionFiles) -> tuple[str, ...]:
        """The names of the mission's outputs."""

    def release_unused_if_due(self) -> None:
        """Drop the ROS clients that no mission needs. It is called only between jobs."""


class Goals(Protocol):
    """The action goals that outlast their job, as at a server that was lost."""

    def cancel(self, goals: Iterable[GoalRow], age: float) -> None:
        """Cancel goals that a journal names. It was last written `age` seconds ago."""

    def cancel_remembered(self) -> None:
        """Cancel the goals that the queue's file names."""

    def remember(self) -> None:
        """Store the open goals in the queue's file. Due whenever no journal is open."""
