"""What the graph, the outline and the details all show: a moment, and the user's place in it."""

from __future__ import annotations

from collections.abc import Callable

from bt_mission.protocol.outline import NodeInfo
from bt_mission.protocol.status import MissionStatus
from bt_mission.protocol.values import NO_VALUES
from bt_mission.ui.panel.folding import Folding
from bt_mission.ui.panel.history import Moment
from bt_mission.ui.panel.qt import QObject, Signal
from bt_mission.ui.panel.theme import outcome_look


class Scene(QObject):
    tree_changed = Signal()
    folds_changed = Signal()
    changed = Signal()
    # The node that the action has moved to, or that the user wants to see.
    focus_moved = Signal(int)
    revealed = Signal(int)
    following_changed = Signal(bool)
    breakpoint_toggled = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.nodes: tuple[NodeInfo, ...] = ()
        self.status = MissionStatus("")
        self.values = NO_VALUES
        self.breakpoints: frozenset[int] = frozenset()
        self.can_break = False
        self.stale = False
        self.selected: int | None = None
        self.focus: int | None = None
        self.matches: frozenset[int] | None = None
        self.following = True
        self.folding = Folding(())
        # Between two missions there is briefly no tree. The user's place outlasts that.
        self.has_tree = False

    def show(
        self, moment: Moment, breakpoints: frozenset[int] = frozenset(), stale: bool = False
    ) -> None:
        nodes = moment.outline.nodes if moment.outline else self.nodes
        had_tree, self.has_tree = self.has_tree, moment.outline is not None
        before, self.status = self.status, moment.status or MissionStatus("")
        self.values, self.breakpoints, self.stale = moment.values, breakpoints, stale
        if nodes is not self.nodes and nodes != self.nodes:
            self.nodes, self.folding = nodes, Folding(nodes)
            self.selected = self.focus = self.matches = None
            had_tree = False
            self.tree_changed.emit()
        self.nodes = nodes
        if self.has_tree:
            self._move_focus()
            culprit, earlier = _culprit(self.status), _culprit(before) if had_tree else None
            if culprit != earlier and self._exists(culprit):
                self.select(culprit)
            elif culprit != earlier and self.selected == earlier:
                self.selected = None
        self.changed.emit()

    def look(self, index: int) -> str:
        if index == self.status.held_at:
            return "paused"
        return outcome_look(self.status.letter(index))

    def ancestors(self, index: int) -> list[int]:
        """From the parent up to the root."""
        found = []
        while (parent := self.nodes[index].parent) is not None:
            found.append(index := parent)
        return found

    def select(self, index: int | None) -> None:
        self.selected = index
        if index is not None:
            hiding = self.folding.folded.intersection(self.ancestors(index))
            self._refold(lambda: self.folding.choose(hiding, folded=False))
            self.revealed.emit(index)
        self.changed.emit()

    def fold(self, index: int, folded: bool) -> None:
        if self.nodes[index].children:
            self._refold(lambda: self.folding.choose([index], folded))

    def fold_all(self, folded: bool) -> None:
        self._refold(lambda: self.folding.fold_all(folded))

    def follow(self, following: bool) -> None:
        if following != self.following:
            self.following, self.focus = following, None
            self.following_changed.emit(following)
            self._move_focus()

    def search(self, text: str) -> None:
        """A node matches if each word is in its name, its type or one of its attributes."""
        words = text.casefold().split()
        matching = (node.index for node in self.nodes if _has_words(node, words))
        self.matches = frozenset(matching) if words else None
        self.changed.emit()

    def _move_focus(self) -> None:
        focus = _culprit(self.status)
        if focus is None:
            leaves = [leaf.node for leaf in self.status.running]
            running = [node for node in leaves if self.look(node) != "suspended"] or leaves
            focus = self.focus if self.focus in running else next(iter(running), None)
        if focus is None or focus == self.focus or not self._exists(focus):
            return
        self.focus = focus
        if self.following:
            path = self.ancestors(focus)
            self._refold(lambda: self.folding.open_path(path))
            self.focus_moved.emit(focus)

    def _exists(self, index: int | None) -> bool:
        return index is not None and index < len(self.nodes)

    def _refold(self, change: Callable[[], None]) -> None:
        before = self.folding.folded
        change()
        if self.folding.folded != before:
            self.folds_changed.emit()


def _culprit(status: MissionStatus) -> int | None:
    """The node that the mission failed in, or that it is held before."""
    return status.failure.node if status.failure else status.held_at


def _has_words(node: NodeInfo, words: list[str]) -> bool:
    attributes = (f"{name}={value}" for name, value in node.attributes.items())
    text = " ".join([node.name, node.type, *attributes]).casefold()
    return all(word in text for word in words)
