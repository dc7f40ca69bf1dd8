"""What the graph, the outline and the details all show: a moment, and the user's place in it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Sequence

from bt_mission.protocol.outline import NodeInfo
from bt_mission.protocol.status import MissionStatus
from bt_mission.protocol.values import NO_VALUES
from bt_mission.ui.panel.qt import QApplication, QMenu, QObject, QPoint, Qt, QWidget, Signal
from bt_mission.ui.panel.theme import outcome_look
from bt_mission.ui.panel.timeline import Moment

_SHOWN_WHOLE = 60
_SHOWN_OF_LARGE = 12


class Folding:
    """Which nodes hide their children.

    A large tree starts folded, and opens along the path to the action. The user overrules.
    """

    def __init__(self, nodes: Sequence[NodeInfo]) -> None:
        self._parents = [node.index for node in nodes if node.children]
        self._by_default = _beyond_first_levels(nodes)
        self._chosen: dict[int, bool] = {}
        self._path: frozenset[int] = frozenset()
        self.folded = self._by_default

    def choose(self, nodes: Iterable[int], folded: bool) -> None:
        """Fold or unfold nodes, as the user asked."""
        self._chosen.update(dict.fromkeys(nodes, folded))
        self._settle()

    def fold_all(self, folded: bool) -> None:
        self._by_default = frozenset(self._parents[1:] if folded else ())
        self._chosen, self._path = {}, frozenset()
        self._settle()

    def open_path(self, nodes: Iterable[int]) -> None:
        """Unfold these nodes. The path that was open before closes again."""
        self._path = frozenset(nodes)
        self._settle()

    def _settle(self) -> None:
        closed = {node for node, folded in self._chosen.items() if folded}
        self.folded = self._by_default.difference(self._path, self._chosen) | closed


def _beyond_first_levels(nodes: Sequence[NodeInfo]) -> frozenset[int]:
    if len(nodes) <= _SHOWN_WHOLE:
        return frozenset()
    folded = {node.index for node in nodes[1:] if node.children}
    waiting, shown = deque(nodes[0].children), 1 + len(nodes[0].children)
    while waiting:
        node = nodes[waiting.popleft()]
        if node.kind != "SubTree" and shown + len(node.children) <= _SHOWN_OF_LARGE:
            folded.discard(node.index)
            shown += len(node.children)
            waiting.extend(node.children)
    return frozenset(folded)


class Scene(QObject):
    """The model that the panel's views share. They redraw on its signals."""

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
        """Show another moment. The selection and the folds stay while the tree is the same."""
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
            stopped_at, earlier = (
                _stopped_at(self.status),
                _stopped_at(before) if had_tree else None,
            )
            if stopped_at != earlier and self._exists(stopped_at):
                self.select(stopped_at)
            elif stopped_at != earlier and self.selected == earlier:
                self.selected = None
        self.changed.emit()

    def look(self, index: int) -> str:
        """The name of a node's colour and symbol."""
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
        """Select a node, and unfold what hides it."""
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
        """Start or stop keeping the running node in sight."""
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
        focus = _stopped_at(self.status)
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


def _stopped_at(status: MissionStatus) -> int | None:
    """The node that the mission failed in, or that it is held before."""
    return status.failure.node if status.failure else status.held_at


def _has_words(node: NodeInfo, words: list[str]) -> bool:
    attributes = (f"{name}={value}" for name, value in node.attributes.items())
    text = " ".join([node.name, node.type, *attributes]).casefold()
    return all(word in text for word in words)


def open_node_menu(scene: Scene, index: int, parent: QWidget, at: QPoint) -> None:
    """Show what can be done to a node, in the graph and in the outline alike."""
    scene.select(index)
    node, folded = scene.nodes[index], index in scene.folding.folded
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.setPalette(parent.palette())
    # The index would mean another node in the next mission's tree.
    scene.tree_changed.connect(menu.close)
    if scene.can_break:
        text = "Remove breakpoint" if index in scene.breakpoints else "Pause before this node"
        menu.addAction(f"{text}\tF9", lambda: scene.breakpoint_toggled.emit(index))
    if node.children:
        text = "Unfold" if folded else "Fold"
        menu.addAction(f"{text}\tSpace", lambda: scene.fold(index, not folded))
    menu.addAction("Copy file and line", lambda: QApplication.clipboard().setText(node.source))
    menu.popup(at)


def handle_node_key(scene: Scene, key: int) -> bool:
    """Act on one of the menu's keys, and return whether it was one."""
    index = scene.selected
    if index is None or not scene.has_tree or key not in (Qt.Key.Key_F9, Qt.Key.Key_Space):
        return False
    if key == Qt.Key.Key_F9:
        scene.breakpoint_toggled.emit(index)
    else:
        scene.fold(index, index not in scene.folding.folded)
    return True
