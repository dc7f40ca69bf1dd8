"""What the check of one file knows of the files that are checked with it."""

from dataclasses import dataclass, field

from bt_mission.analysis.check.first_models import ForeignUses
from bt_mission.parsing.problems import Problem, Problems


class _WithoutRepeats(Problems):
    """Errors on one topic are summed up later, so they count as one against the limit."""

    def __init__(self) -> None:
        super().__init__()
        self._topics: set[str] = set()

    def add(self, problem: Problem) -> None:
        if problem.is_error and problem.topic and problem.topic in self._topics:
            self._errors[problem] = None
        else:
            self._topics.add(problem.topic)
            super().add(problem)


@dataclass
class Project:
    """By default, a file that is checked alone."""

    main_tree: str = ""
    has_several_files: bool = False
    # The trees that some file calls, although it does not define them itself.
    called: set[str] = field(default_factory=set)
    foreign: ForeignUses = field(default_factory=ForeignUses)

    def new_problems(self) -> Problems:
        return _WithoutRepeats() if self.has_several_files else Problems()
