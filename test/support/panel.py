"""Using the Qt panel as a person does, and reading what it shows."""

from collections import Counter
from importlib import import_module

from bt_mission.ui.panel.qt import BINDING, QApplication, QRectF, Qt
from bt_mission.ui.panel.theme import Theme
from support.waiting import wait_until

QTest = import_module(f"{BINDING}.QtTest").QTest
LOOKS = (
    "idle",
    "running",
    "success",
    "failure",
    "paused",
    "skipped",
    "suspended",
    "earlier success",
    "earlier failure",
    "earlier skipped",
)


def until(predicate, what=None, timeout=60.0):
    """Like `wait_until`, with Qt running meanwhile."""
    __tracebackhide__ = True

    def after_events():
        QApplication.processEvents()
        return predicate()

    return wait_until(after_events, timeout, what, interval=0.003)


def until_banner(panel, title, text=""):
    __tracebackhide__ = True
    banner = panel.banner
    until(
        lambda: banner.title == title and text in banner.text and is_whole(panel),
        lambda: f"{title!r} and {text!r}, not {banner.title!r} and {banner.text!r}",
    )


def is_whole(panel):
    """A status and its tree come on two topics."""
    return panel.scene.has_tree or panel.scene.status.run is None


def click(button):
    until(button.isEnabled, f"the button {button.accessibleName()!r} to be enabled")
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def press(panel, command):
    click(panel.controls.buttons[command])


def offered(panel):
    return [name for name, button in panel.controls.buttons.items() if button.isEnabled()]


def enter(field, text):
    field.clear()
    QTest.keyClicks(field, text)


def index_of(panel, name):
    return next(node.index for node in panel.scene.nodes if node.name == name)


def card_of(panel, name):
    """Where the node is in the graph's widget."""
    card = panel.graph.picture.cards[index_of(panel, name)]
    return panel.graph.transform().mapRect(card)


def in_sight(panel, name):
    shown = index_of(panel, name) in panel.graph.picture.cards
    return shown and QRectF(panel.graph.rect()).contains(card_of(panel, name))


def click_node(panel, name):
    QTest.mouseClick(
        panel.graph, Qt.MouseButton.LeftButton, pos=card_of(panel, name).center().toPoint()
    )


def painted_look(panel, name):
    """The status whose colour fills the node's card on the screen."""
    image = panel.graph.grab(card_of(panel, name).toRect()).toImage()
    pixels = (image.pixel(x, y) for x in range(image.width()) for y in range(image.height()))
    commonest = Counter(pixels).most_common(1)[0][0]
    theme = Theme(panel.graph.palette())
    return next((look for look in LOOKS if theme.tint(look).rgb() == commonest), None)


def listed(view):
    """The rows of a list that are neither hidden nor folded away, as tuples of their cells."""
    rows, item = [], view.topLevelItem(0)
    while item is not None and not item.isHidden():
        rows.append(tuple(item.text(column) for column in range(view.columnCount())))
        item = view.itemBelow(item)
    return rows


def blackboard(panel):
    return {key: value for key, value, _ in listed(panel.blackboard.table)}
