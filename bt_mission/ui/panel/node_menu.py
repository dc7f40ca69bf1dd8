"""What can be done to a node, in the graph and in the outline alike."""

from __future__ import annotations

from bt_mission.ui.panel.qt import QApplication, QMenu, QPoint, Qt, QWidget
from bt_mission.ui.panel.scene import Scene


def open_node_menu(scene: Scene, index: int, parent: QWidget, at: QPoint) -> None:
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
    """True if the key is one of the menu's."""
    index = scene.selected
    if index is None or not scene.has_tree or key not in (Qt.Key.Key_F9, Qt.Key.Key_Space):
        return False
    if key == Qt.Key.Key_F9:
        scene.breakpoint_toggled.emit(index)
    else:
        scene.fold(index, index not in scene.folding.folded)
    return True
