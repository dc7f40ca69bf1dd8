"""Random choices that someone else makes."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from bt_mission.engine.chance import Chance


class Draws(Chance):
    """`pick` gets the weight of each option, and gives the number of one."""

    def __init__(self, pick: Callable[[Sequence[float]], int], seed: int = 0) -> None:
        super().__init__(seed)
        self._pick = pick

    def __new__(cls, *_: Any) -> "Draws":
        return super().__new__(cls)

    def _randbelow(self, count: int) -> int:
        """`choice`, `randrange`, `sample` and `shuffle` all come here."""
        return self._pick((1.0,) * count) if count > 1 else 0

    def choices(
        self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        if cum_weights is not None:
            weights = [high - low for low, high in pairwise((0, *cum_weights))]
        weights = (1.0,) * len(population) if weights is None else tuple(weights)
        return [population[self._pick(weights)] for _ in range(k)]
