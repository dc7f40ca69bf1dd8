"""Whatever is published, the panel stays up, and shows it as text."""

import dataclasses
import json
import random
from contextlib import closing

import pytest
from rclpy.duration import Duration
from std_msgs.msg import String

from bt_mission.config.general import Qos
from bt_mission.protocol.status import MissionStatus
from bt_mission.ros.transport.qos import LATCHED, advertise
from bt_mission.ui.panel.qt import (
    QApplication,
    QEvent,
    QHelpEvent,
    QLabel,
    Qt,
    QTextDocument,
    QToolTip,
)
from support.panel import blackboard, card_of, click_node, listed, until, until_banner
from support.scripted import SpinningNode

MARKUP = "<b>bold</b> &amp; <img src='x'>"


@pytest.fixture
def spinning(ros_domain):
    with closing(SpinningNode()) as node:
        yield node


@pytest.fixture
def publish(spinning):
    publishers = {
        topic: spinning.call(advertise, spinning.node, String, f"mission/{topic}", LATCHED)
        for topic in ("status", "tree", "blackboard")
    }

    def send(topic, content):
        text = content if isinstance(content, str) else json.dumps(content)
        publishers[topic].publish(String(data=text))

    return send


def deliver(panel, publish, topic, content, arrived):
    """Again and again, as a real node does: the blackboard's topic is not latched."""

    def sent():
        publish(topic, content)
        return arrived()

    until(sent, f"the panel to show {content}")


def shown_tooltip(widget, at):
    QApplication.sendEvent(widget, QHelpEvent(QEvent.Type.ToolTip, at, widget.mapToGlobal(at)))
    document = QTextDocument()
    document.setHtml(QToolTip.text())
    QToolTip.hideText()
    return document.toPlainText()


def test_markup_and_escapes_are_shown_as_text(panel, publish):
    texts = dict.fromkeys(("name", "type", "kind", "file"), MARKUP)
    publish("tree", {"run": "r", "nodes": [{**texts, "attributes": {MARKUP: MARKUP}}]})
    status = {"run": "r", "state": "failed", "tree": MARKUP, "message": "\x1b[2J" + MARKUP}
    status |= {"outcomes": "F", "reasons": {"0": MARKUP}}
    deliver(panel, publish, "status", status, lambda: panel.scene.has_tree)
    entries = {"run": "r", "entries": [{"key": MARKUP, "value": MARKUP}]}
    deliver(panel, publish, "blackboard", entries, lambda: blackboard(panel))
    deliver(panel, publish, "status", status, lambda: panel.banner.title == "Failed")

    assert panel.banner.text == "\\x1b[2J" + MARKUP
    assert listed(panel.outline.list) == [(MARKUP,)]
    assert blackboard(panel) == {MARKUP: MARKUP}
    click_node(panel, MARKUP)
    # As the name, the reason, a port, its value, and the file.
    assert panel.details.toPlainText().count(MARKUP) == 5
    labels = [label for label in panel.findChildren(QLabel) if "<" in label.text()]
    assert [label.textFormat() for label in labels] == [Qt.TextFormat.PlainText]
    table = panel.blackboard.table
    for widget, at in (
        (panel.graph, card_of(panel, MARKUP).center().toPoint()),
        (table.viewport(), table.visualItemRect(table.topLevelItem(0)).center()),
        (panel.banner, panel.banner.rect().center()),
    ):
        assert MARKUP in shown_tooltip(widget, at)


def test_malformed_messages_do_not_end_it(panel, publish):
    chance = random.Random(1)
    odd = [None, -1, 0, 1, 7, 10**30, 1e308, float("nan"), "", "R" * 9, "\ud800", [], {}, [9, "x"]]
    odd += [[{"node": 0}], [{"node": 99}], {"node": 99, "path": [{"node": 50}]}, {"99": "x"}]
    fields = [field.name for field in dataclasses.fields(MissionStatus)]
    nodes = [{"name": "root"}, {"name": "leaf", "parent": 0, "attributes": {"a": "{"}}]
    tree = {"run": "r", "nodes": nodes}
    deliver(panel, publish, "status", "idle", lambda: panel.banner.title == "Unreadable")
    deliver(panel, publish, "status", {"state": "idle"}, lambda: panel.banner.title == "Idle")

    for text in ("", "null", "[" * 100_000, '{"state": 5}', '{"nodes": [{}, {"parent": 1}]}'):
        for topic in ("status", "tree", "blackboard"):
            publish(topic, text)
    before = panel.robot.malformed
    deliver(panel, publish, "status", "{", lambda: panel.robot.malformed > before)
    publish("tree", tree)
    for number in range(1, 40):
        status = {field: chance.choice(odd) for field in fields}
        status |= {"run": "r", "state": chance.choice(["running", "failed", "?"]), "ticks": number}
        deliver(panel, publish, "status", status, lambda n=number: panel.scene.status.ticks == n)
        panel.repaint()

    publish("status", {"run": "r", "state": "succeeded"})
    until_banner(panel, "Succeeded")
    assert listed(panel.outline.list) == [("root",), ("leaf",)]


def test_a_backlog_is_skipped_rather_than_painted_one_by_one(panel, spinning):
    qos = Qos("reliable", "transient_local", 20)
    publisher = spinning.call(advertise, spinning.node, String, "mission/status", qos)
    publisher.publish(String(data='{"state": "idle"}'))
    until(lambda: panel.scene.status.state == "idle", "the first status")
    for ticks in range(1, 16):
        publisher.publish(String(data=json.dumps({"state": "running", "ticks": ticks})))
    assert publisher.wait_for_all_acked(Duration(seconds=60))
    shown = []
    panel.scene.changed.connect(lambda: shown.append(panel.scene.status.ticks))
    until(lambda: 15 in shown, "the last status")
    assert len(shown) < 8


@pytest.mark.parametrize("saved", [None, 5, "{", "[]", '{"body": [1, "x", 3], "robot": "a b/~"}'])
def test_damaged_settings_are_ignored(panel, saved):
    sizes = panel.body.sizes()
    panel.restore(saved)
    assert panel.body.sizes() == sizes
    assert panel.picker.count() == 0
