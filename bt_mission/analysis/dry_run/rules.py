"""The rules and leaves' effects that a rules file states, and that a scenario may repeat."""

from dataclasses import dataclass
from typing import Annotated, Any

from bt_mission.engine.errors import NOWHERE, Source
from bt_mission.parsing.schema import Anything, Converted


def _as_script(value: Any) -> str:
    if not isinstance(value, (str, bool)) or value == "":
        raise ValueError(f"it must be a script in quotes, not {value!r:.80}")
    return str(value).lower() if isinstance(value, bool) else value


Script = Annotated[str, Converted(Anything(), _as_script)]


@dataclass(frozen=True)
class Rule:
    never: Script = ""
    """A condition that must never hold."""
    possible: Script = ""
    """A condition that some run must reach."""
    after: Script = ""
    """With `eventually`: the condition from which the wait begins."""
    eventually: Script = ""
    """A condition that every run must come to."""
    source: Source = NOWHERE

    def __post_init__(self) -> None:
        if self.after and not self.eventually:
            raise ValueError("'after' needs 'eventually'")
        if sum(map(bool, (self.never, self.possible, self.eventually))) != 1:
            raise ValueError("a rule has exactly one of 'never', 'possible' and 'eventually'")

    def __str__(self) -> str:
        terms = ("never", "possible", "after", "eventually")
        return ", ".join(f'{t} "{getattr(self, t)}"' for t in terms if getattr(self, t))


@dataclass(frozen=True)
class Effects:
    """Scripts on the root's blackboard."""

    requires: Script = ""
    """A condition that must hold whenever the leaf starts."""
    on_success: Script = ""
    """A script that runs when the leaf succeeds."""
    on_failure: Script = ""
    """A script that runs when the leaf fails."""
    on_halted: Script = ""
    """A script that runs when the leaf is halted."""
    source: Source = NOWHERE
