"""What the queue knows of its robot from job to job: the place, the loads, and clean-ups owed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from bt_mission.engine.robot import Load, Place
from bt_mission.jobs.store import JobStore


class RobotRecord:
    """Rows of the queue's table `robot`. Every method raises QueueError.

    The mission under way writes each change here, so that it is known without that mission's
    journal. Where a restart finds that the two differ, the journal decides.
    """

    def __init__(self, store: JobStore) -> None:
        self._store = store

    @property
    def is_new(self) -> bool:
        """Whether no release that knew of loads has had this queue."""
        return self._store.remembered("loads", None) is None

    @property
    def place(self) -> Place | None:
        """Where the robot's last motion ended; None if it did not arrive."""
        return Place.of(self._store.remembered("place", None))

    @property
    def loads(self) -> list[Load]:
        return [Load.of(stored) for stored in self._store.remembered("loads", [])]

    def owes_cleanup(self, job_id: str) -> bool:
        """Whether the job, or for an empty id the idle mission, has a clean-up still to do."""
        return job_id in self._store.remembered("cleanups_owed", [])

    def follow(
        self, job_id: str, place: Place | None, loads: Sequence[Load], owes_cleanup: bool
    ) -> None:
        """Store what the mission that has the robot now knows."""
        known = self.place, self.loads, self.owes_cleanup(job_id)
        if known == (_as_stored(place), list(loads), owes_cleanup) and not self.is_new:
            return
        # A power cut that damages the journal must not take the news of a load with it.
        has_taken = not {load.holder for load in loads} <= {load.holder for load in self.loads}
        with self._store.transaction(durable=has_taken):
            self.set_place(place)
            self.set_loads(loads)
            self.set_owed(job_id, owes_cleanup)

    def set_place(self, place: Place | None) -> None:
        if _as_stored(place) != self.place:
            self._store.remember("place", _as_stored(place))

    def set_loads(self, loads: Iterable[Load]) -> None:
        loads = list(loads)
        if self.is_new or loads != self.loads:
            self._store.remember("loads", loads)

    def set_owed(self, job_id: str, owes_cleanup: bool) -> None:
        if owes_cleanup != self.owes_cleanup(job_id):
            others = [
                each for each in self._store.remembered("cleanups_owed", []) if each != job_id
            ]
            self._store.remember("cleanups_owed", [*others, job_id] if owes_cleanup else others)

    def hand_over(self) -> None:
        """The mission that had the robot is over, so its loads are the next one's."""
        self.set_loads(load.handed_over() for load in self.loads)


def _as_stored(place: Place | None) -> Place | None:
    """Without the leaf that led there, which means nothing to another tree."""
    return place and Place(place.name, pose=place.pose)
