"""The graph and the outline, on trees of up to a thousand nodes. No ROS is involved."""

import itertools

import pytest

from bt_mission.protocol.outline import outline_from
from bt_mission.protocol.status import MissionStatus, RunningLeaf
from bt_mission.ui.panel.qt import (
    QApplication,
    QContextMenuEvent,
    QEvent,
    QMenu,
    QMouseEvent,
    QPoint,
    QPointF,
    Qt,
    QWheelEvent,
)
from bt_mission.ui.panel.theme import Theme, badge_icon
from bt_mission.ui.panel.timeline import MAX_STOPS, LiveHistory, Moment
from bt_mission.ui.panel.viewer import Viewer
from bt_mission.ui.panel.widgets import column
from support.panel import (
    LOOKS,
    QTest,
    card_of,
    click,
    click_node,
    enter,
    in_sight,
    index_of,
    listed,
    painted_look,
    until,
)


def tree(breadth, depth=3):
    """Its nodes are named by their paths: n, n0, n00 and so on."""
    nodes = []

    def add(name, parent):
        index = len(nodes)
        nodes.append({"name": name, "type": "Sequence", "parent": parent, "file": "a", "line": 7})
        for place in range(breadth if len(name) <= depth else 0):
            add(f"{name}{place}", index)

    add("n", None)
    return outline_from({"nodes": nodes})


def running(outline, name):
    outcomes = "".join("R" if name.startswith(node.name) else "I" for node in outline.nodes)
    leaf = RunningLeaf(outcomes.rindex("R"), name)
    return Moment(outline, MissionStatus("running", outcomes=outcomes, running=(leaf,)))


@pytest.fixture
def view(show):
    def of(outline, name):
        viewer = Viewer(live=False)
        column(viewer.body, into=viewer)
        show(viewer).scene.show(running(outline, name))
        return viewer

    return of


def test_a_very_deep_tree_is_shown(view):
    nodes = [{"name": "n" if n else "root", "parent": n - 1} for n in range(5000)]
    viewer = view(outline_from({"nodes": nodes}), "n")
    viewer.repaint()
    assert len(viewer.graph.picture.cards) == 5000


def test_a_thousand_nodes_open_along_the_running_path_only(view):
    outline = tree(10)
    viewer = view(outline, "n123")
    assert len(outline.nodes) == 1111
    assert len(listed(viewer.outline.list)) == len(viewer.graph.picture.cards) == 31
    assert in_sight(viewer, "n123")
    viewer.scene.show(running(outline, "n987"))
    assert len(listed(viewer.outline.list)) == 31
    assert in_sight(viewer, "n987")
    assert painted_look(viewer, "n987") == "running"
    viewer.scene.fold_all(False)
    QTest.keyClick(viewer.graph, Qt.Key.Key_0)
    assert in_sight(viewer, "n000")
    assert in_sight(viewer, "n999")


def test_a_search_finds_folded_nodes_and_enter_goes_to_them(view):
    viewer = view(tree(10), "n000")
    enter(viewer.outline.search, "N765 sequence")
    assert listed(viewer.outline.list) == [("n",), ("n7",), ("n76",), ("n765",)]
    assert viewer.outline.count.text() == "1 found"
    QTest.keyClick(viewer.outline.search, Qt.Key.Key_Return)
    assert in_sight(viewer, "n765")
    assert viewer.details.toPlainText().startswith("n765")
    enter(viewer.outline.search, "nowhere")
    assert listed(viewer.outline.list) == []
    viewer.outline.search.clear()
    assert len(listed(viewer.outline.list)) == len(viewer.graph.picture.cards)


def test_folds_and_the_selection_are_shared_by_graph_and_outline(view):
    outline = tree(2)
    viewer = view(outline, "n000")
    graph, rows = viewer.graph, viewer.outline.list
    handle = graph.transform().mapRect(graph.picture.handle(index_of(viewer, "n0")))
    QTest.mouseClick(graph, Qt.MouseButton.LeftButton, pos=handle.center().toPoint())
    viewer.scene.show(running(outline, "n011"))
    assert not in_sight(viewer, "n011")
    assert listed(rows)[:3] == [("n",), ("n0",), ("n1",)]

    at = rows.visualItemRect(rows.items[index_of(viewer, "n0")]).center()
    QTest.mouseClick(rows.viewport(), Qt.MouseButton.LeftButton, pos=at)
    QTest.keyClick(rows, Qt.Key.Key_Right)
    assert in_sight(viewer, "n011")
    click_node(viewer, "n10")
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Down):
        QTest.keyClick(graph, key)
    assert rows.currentItem().text(0) == "n110"


def test_the_wheel_zooms_about_the_pointer_and_dragging_ends_following(view):
    viewer = view(tree(2), "n000")
    graph, before = viewer.graph, card_of(viewer, "n01")
    at, no = (
        before.center(),
        (
            Qt.MouseButton.NoButton,
            Qt.KeyboardModifier.NoModifier,
            Qt.ScrollPhase.NoScrollPhase,
            False,
        ),
    )
    QApplication.sendEvent(graph, QWheelEvent(at, at, QPoint(), QPoint(0, 240), *no))
    assert card_of(viewer, "n01").width() > 1.5 * before.width()
    assert (card_of(viewer, "n01").center() - at).manhattanLength() < 1

    QTest.mousePress(graph, Qt.MouseButton.LeftButton, pos=QPoint(100, 50))
    to = QPointF(60, 50)
    held = (Qt.MouseButton.NoButton, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(graph, QMouseEvent(QEvent.Type.MouseMove, to, to, *held))
    QTest.mouseRelease(graph, Qt.MouseButton.LeftButton, pos=QPoint(60, 50))
    assert card_of(viewer, "n01").center().x() == pytest.approx(at.x() - 40, abs=1)
    assert not viewer.follow.isChecked()


def test_a_nodes_menu_copies_its_file_and_line(view):
    viewer = view(tree(2), "n000")
    at = card_of(viewer, "n101").center().toPoint()
    QApplication.sendEvent(viewer.graph, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at))
    menu = viewer.graph.findChild(QMenu)
    QTest.mouseClick(
        menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(menu.actions()[-1]).center()
    )
    assert QApplication.clipboard().text() == "a:7"


def contrast(*colours):
    """As WCAG 2 defines it."""

    def luminance(colour):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(luminance(colour.getRgbF()[:3]) for colour in colours)
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("dark", [False, True])
def test_each_status_is_readable_and_has_a_symbol_of_its_own(view, dark):
    viewer = view(tree(2), "n000")
    if dark:
        click(viewer.dark)
    theme = Theme(viewer.graph.palette())
    assert theme.dark == dark
    assert painted_look(viewer, "n000") == "running"
    for look in LOOKS:
        assert contrast(theme.colour(look), theme.base) >= 4.5
        assert contrast(theme.text, theme.tint(look)) >= 7
    theme.colour = lambda _: theme.text
    shapes = [badge_icon(look, theme).pixmap(16).toImage() for look in LOOKS]
    assert all(one != other for one, other in itertools.combinations(shapes, 2))


def test_settings_carry_over_to_the_next_panel(view):
    first, second = view(tree(2), "n000"), view(tree(2), "n000")
    click(first.dark)
    click(first.sideways)
    first.body.setSizes([400, 600, 400])
    second.restore(first.saved())
    assert Theme(second.graph.palette()).dark
    assert card_of(second, "n").right() < card_of(second, "n0").left()
    assert second.body.sizes() == first.body.sizes()


def test_the_live_history_keeps_only_changes_and_is_bounded():
    outline, history = tree(2), LiveHistory()
    for _ in range(10):
        history.record(running(outline, "n000"))
    assert len(history.stops) == 1
    for name in ["n001", "n000"] * MAX_STOPS:
        history.record(running(outline, name))
    assert len(history.stops) == MAX_STOPS
    assert history.stop_at(history.last - 1).moment().status.running[0].name == "n001"


def test_dimming_is_no_stop_of_the_timeline_but_failing_again_is():
    outline, history = tree(1, depth=1), LiveHistory()
    for dimmed in ((), (1,), ()):
        marks = {"reasons": {1: "no"}, "earlier_round": frozenset(dimmed)}
        history.record(Moment(outline, MissionStatus("running", outcomes="RF", **marks)))
    assert [stop.mark for stop in history.stops] == ["failure", "failure"]


def test_shortcuts_reach_and_clear_the_search(view):
    viewer = view(tree(2), "n000")
    search = viewer.outline.search
    viewer.graph.setFocus()
    until(viewer.graph.hasFocus)
    QTest.keyClick(viewer.graph, Qt.Key.Key_F, Qt.KeyboardModifier.ControlModifier)
    assert search.hasFocus()
    enter(search, "drive")
    QTest.keyClick(search, Qt.Key.Key_Escape)
    assert search.text() == ""
