"""How `draw` and `dry-run` get on with trees whose nodes and subtrees are not all at hand."""

from bt_mission.engine.node import Node
from bt_mission.loading import fit
from bt_mission.loading.models import guessed_class
from bt_mission.loading.substitutes import ModelSubstitute
from bt_mission.nodes.registry import FORMAT_3_NODES
from bt_mission.parsing.description import Element
from bt_mission.parsing.problems import Problem, Problems


class Assumptions(Problems):
    """A gap becomes a warning, at its first place, which says what is assumed."""

    is_tolerant = True

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def add(self, problem: Problem) -> None:
        if not problem.assumed:
            return super().add(problem)
        if problem.message not in self._said:
            self._said.add(problem.message)
            cause = problem.message.removesuffix(".")
            self.warning(problem.source, f"{cause}{'.' * (cause[-1] != '?')} {problem.assumed}")


class WarningsOnly(Assumptions):
    """For a picture, which helps the most when the tree is wrong."""

    def add(self, problem: Problem) -> None:
        super().add(problem._replace(is_error=False))


class ForeignNodes:
    """Takes a node at its word if it is unknown, or cannot be the shipped one of its name."""

    def __init__(self, modelled: ModelSubstitute, problems: Problems) -> None:
        self._modelled = modelled
        self._problems = problems

    def __call__(self, element: Element, known: type[Node] | None) -> type[Node]:
        cls = self._modelled(element, known) or self._of_format_3(element)
        if cls is None:
            return guessed_class(element)
        may_differ = cls is known and self._modelled.may_be_foreign(element)
        if may_differ and (difference := fit.difference(element, cls)):
            message = f"{element.type} does not fit the built-in node: {difference}"
            self._problems.gap(element.source, message, "It is taken as unknown.")
            return guessed_class(element)
        return cls

    def _of_format_3(self, element: Element) -> type[Node] | None:
        """A project that has moved to format 4 often keeps such a node as its own."""
        cls = FORMAT_3_NODES.get(element.type)
        if cls is None or fit.difference(element, cls):
            return None
        message = f"{element.type} is a node of format 3 only"
        self._problems.gap(element.source, message, "It is taken as that node.")
        return cls
