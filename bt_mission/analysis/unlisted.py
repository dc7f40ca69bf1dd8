"""The value that stands for any, where nobody has listed which values a key can have."""

from collections.abc import Callable
from typing import Any, NoReturn

from bt_mission.engine.errors import UnknownValue


class Unlisted:
    """Any value at all. It can be copied, but whatever looks into it raises `UnknownValue`.

    `advice` says what to list. `sample` is one such value, for a scenario. `guess` has the search
    try each of some options, in runs that may not be real.
    """

    __slots__ = ("advice", "guess", "sample")

    def __init__(
        self, advice: str, sample: Any, guess: Callable[["Unlisted", tuple[Any, ...]], Any]
    ) -> None:
        self.advice, self.sample, self.guess = advice, sample, guess

    def __repr__(self) -> str:
        return f"<any value, {id(self)}>"

    def _refuse(self, *_: Any) -> NoReturn:
        raise UnknownValue(self, lambda: self.guess(self, (True, False)))

    # `isinstance` asks for `__class__`, so no test of its type comes out false by mistake.
    __class__ = property(_refuse)
    __eq__ = __ne__ = __bool__ = __str__ = __format__ = __float__ = __int__ = _refuse
    __iter__ = __len__ = __getitem__ = __getattr__ = _refuse
    __hash__ = object.__hash__


def concrete(value: Any) -> Any:
    """The value itself, or a sample in place of one that is not listed."""
    return value.sample if type(value) is Unlisted else value
