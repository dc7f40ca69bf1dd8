"""What a master control sends and gets, without ROS and without a broker."""

import copy
import json
import random
import re
from dataclasses import replace

import pytest

from bt_mission import ManualClock
from bt_mission.config.vda5050 import Vda5050Settings
from bt_mission.engine.errors import InputError
from bt_mission.orders import rules
from bt_mission.protocol.orders import ActionTraits, Order, OrderAction, OrderState, OrderStatus
from bt_mission.protocol.requests import MissionInfo, MissionInput, Reply
from bt_mission.protocol.wire import from_plain, to_plain
from bt_mission.vda5050.adapter import Adapter
from bt_mission.vda5050.state import Readings
from support.orders import AT_START, action, as_order, order, payload, statuses

PICK = MissionInfo("pick", (MissionInput("height", "float", required=True),), ("weight",))


class Site:
    """An adapter between a node that follows the rules at once, and a list of what was sent."""

    silent = False

    def __init__(self, **settings):
        self.clock, self.sent, self.asked, self.pending = ManualClock(), [], [], []
        self.status = OrderStatus(OrderState(control="master"), is_automatic=True)
        self._settings = Vda5050Settings(**settings)
        self.restart()

    def restart(self):
        self.pending.clear()
        self.adapter = Adapter(self._settings, self, self, self, self.clock)
        self.adapter.readings = Readings(AT_START, True, charge=50.0)
        self.wait(0.5)

    def ask(self, command, fields, replied):
        self.asked.append(command)
        self.pending.append((command, json.loads(json.dumps(fields)), replied))

    def publish(self, name, message, retain=False):
        self.sent.append((name, json.loads(json.dumps(message, allow_nan=False))))

    def warning(self, text):
        assert text.isprintable()

    def wait(self, seconds):
        for _ in range(round(seconds * 100)):
            self.clock.advance(0.01)
            while self.pending:
                command, fields, replied = self.pending.pop(0)
                replied(Reply(False) if self.silent else self._answer(command, fields))
            self.adapter.note_status(self.status)
            self.adapter.update()

    def change(self, rule, *arguments):
        self.status = replace(self.status, order=rule(self.status.order, *arguments))
        self.adapter.note_status(self.status)

    def send(self, message):
        self.adapter.take_order(message if isinstance(message, bytes) else payload(message))
        self.wait(0.2)
        return self.all("state")[-1]

    def instant(self, *actions, key="actions"):
        self.adapter.take_instant_actions(payload({key: actions}))
        self.wait(0.2)
        return self.all("state")[-1]

    def all(self, topic):
        return [message for name, message in self.sent if name == topic]

    def _answer(self, command, fields):
        if command == "order":
            taken = from_plain(Order, fields["order"])
            assert to_plain(taken) == fields["order"]
            try:
                self.change(rules.accept, taken, fields["pose"], 0.5)
            except rules.Rejected as refusal:
                return Reply(True, "id", rejection=refusal.rejection)
        elif command == "instant":
            taken = from_plain(OrderAction, fields["action"])
            if taken.type == "cancelOrder":
                self.change(rules.cancel, taken)
                self.change(rules.finish_cancel)
            elif taken.id not in statuses(self.status.order):
                self.change(rules.add_instant, taken, "FINISHED")
        return Reply(True, "id", missions=(PICK,), traits=ActionTraits(loading=("pick",)))


@pytest.fixture
def site():
    return Site()


def kinds(state):
    return [error["errorType"] for error in state["errors"]]


def edited(path, value):
    message = order(2, n1=[action("a")])
    *parents, key = (int(part) if part.isdecimal() else part for part in path.split("."))
    owner = message
    for part in parents:
        owner = owner[part]
    owner[key] = value
    return message


def test_the_state_has_the_standards_names_and_no_others(site):
    state = site.send(order(2, base=1, n2=[action("a")]))
    assert set(state) == {
        *("orderId", "orderUpdateId", "lastNodeId", "lastNodeSequenceId", "nodeStates"),
        *("edgeStates", "actionStates", "driving", "paused", "newBaseRequest", "operatingMode"),
        *("batteryState", "errors", "information", "safetyState", "agvPosition", "loads"),
    }
    assert state["nodeStates"][1] == {"nodeId": "n2", "sequenceId": 4, "released": False}
    assert state["edgeStates"][0] == {"edgeId": "e1", "sequenceId": 1, "released": True}
    waiting = {"actionId": "a", "actionType": "Work", "actionStatus": "WAITING"}
    assert (state["actionStates"], state["agvPosition"]["mapId"]) == ([waiting], "hall")


@pytest.mark.parametrize(
    ("path", "value", "kind"),
    [
        ("orderUpdateId", -1, "validationError"),
        ("orderUpdateId", True, "validationError"),
        ("orderId", "x" * 201, "validationError"),
        ("edges", [], "validationError"),
        ("nodes.0.released", False, "validationError"),
        ("nodes.2.released", False, "validationError"),
        ("edges.0.released", False, "validationError"),
        ("nodes.1.sequenceId", 4, "validationError"),
        ("edges.1.endNodeId", "n1", "validationError"),
        ("nodes.1.nodePosition.x", "1", "validationError"),
        ("nodes.1.nodePosition.theta", 90, "validationError"),
        ("nodes.1.actions.0.blockingType", "SINGLE", "validationError"),
        ("nodes.1.nodePosition", None, "orderError"),
        ("nodes.1.nodePosition.mapId", "upstairs", "orderError"),
        ("zoneSetId", "zones", "orderError"),
        ("edges.0.trajectory", {}, "orderError"),
        ("edges.0.corridor", {"leftWidth": 1, "rightWidth": 1}, "orderError"),
        ("edges.0.orientation", 3.14, "orderError"),
        ("edges.0.rotationAllowed", False, "orderError"),
        ("edges.0.maxSpeed", 0, "orderError"),
        ("edges.0.maxHeight", 2, "orderError"),
    ],
)
def test_a_bad_order_is_rejected_with_its_field_and_never_reaches_the_robot(
    site, path, value, kind
):
    (error,) = site.send(edited(path, value))["errors"]
    assert (error["errorType"], error["errorLevel"]) == (kind, "WARNING")
    assert path.rpartition(".")[2] in error["errorDescription"]
    assert "order" not in site.asked


@pytest.mark.parametrize(
    "message",
    [
        b"",
        b"[]",
        b"\xff",
        b'{"orderId": NaN}',
        b"[" * 100_000,
        b" " * 1_000_001 + payload(order(1)),
    ],
    ids=range(6),
)
def test_what_is_no_order_at_all_leaves_the_order_in_hand_alone(site, message):
    site.send(order(1))
    state = site.send(message)
    assert (kinds(state), state["orderId"], len(state["nodeStates"])) == (
        ["validationError"],
        "o1",
        1,
    )


def test_no_value_in_any_field_gets_past_the_reader_or_brings_it_down(site):
    values = [None, True, -1, 0.5, 10**400, 1e308, "", "\ud800", [], [1], {}, {"a": None}]
    chance, sound = random.Random(1), order(1, n1=[action("a", x=1)])
    sound["nodes"][1]["nodePosition"] |= {"theta": 0, "allowedDeviationXY": 1}
    sound["edges"][0] |= {"maxSpeed": 1, "maxHeight": None, "orientation": 0}
    for _ in range(500):
        owner = message = copy.deepcopy(sound)
        while True:
            key = chance.choice(list(owner) if isinstance(owner, dict) else range(len(owner)))
            if not (isinstance(owner[key], (dict, list)) and owner[key]) or chance.random() < 0.1:
                break
            owner = owner[key]
        owner[key] = chance.choice(values)
        site.status = replace(site.status, order=OrderState(control="master"))
        site.wait(0.01)
        state = site.send(message)
        assert state["errors"] or state["orderId"] == message["orderId"]


def test_what_masters_really_send_is_read():
    message = order(1, n1=[{"actionName": "pick", "actionId": "a", "blockingType": "HARD"}])
    message |= {"manufacturer": "", "timestamp": "2024-01-01T10:00:00", "zoneSetId": None}
    message["nodes"][0]["nodePosition"] |= {"mapId": "", "allowedDeviationXy": 2, "theta": 3.1416}
    message["edges"][0] |= {
        "trajectory": None,
        "length": 1,
        "maxHeight": 2,
        "rotationAllowed": True,
    }
    read = as_order(message, height=1.5)
    assert (read.map_id, read.nodes[0].deviation, read.actions[0].type) == ("hall", 2, "pick")


def test_a_rejection_names_its_order_and_lasts_until_one_is_accepted_or_cancelled(site):
    site.send(order(1, update=3))
    (error,) = site.send(order(1, update=2))["errors"]
    assert {"referenceKey": "orderUpdateId", "referenceValue": "2"} in error["errorReferences"]
    assert {"referenceKey": "orderId", "referenceValue": "o1"} in error["errorReferences"]
    assert kinds(site.send(order(1, update=3))) == ["orderUpdateError"]
    assert kinds(site.send(order(2, first=1, update=4))) == []
    assert kinds(site.send(order(1, name="o2"))) == ["orderError"]
    assert kinds(site.instant(action("c", "cancelOrder"))) == []


def test_a_restarted_process_still_cancels_the_order(site):
    site.send(order(3))
    site.restart()
    state = site.instant(action("c", "cancelOrder"), key="instantActions")
    assert (state["orderId"], state["nodeStates"], kinds(state)) == ("o1", [], [])
    (error,) = site.instant(action("again", "cancelOrder"))["errors"]
    assert error["errorType"] == "noOrderToCancel"
    assert {"referenceKey": "actionId", "referenceValue": "again"} in error["errorReferences"]


def test_messages_wait_in_their_order_for_a_node_that_is_away(site):
    site.silent = True
    site.send(order(3))
    assert kinds(site.instant(action("c", "cancelOrder"))) == ["missionNodeSilent"]
    site.silent = False
    site.wait(0.5)
    state = site.all("state")[-1]
    assert (state["orderId"], state["nodeStates"], kinds(state)) == ("o1", [], [])


def test_a_bad_instant_action_spoils_no_other_and_is_no_rejected_order(site):
    state = site.instant({"actionId": 7}, action("s", "stateRequest"))
    assert (kinds(state), len(state["actionStates"])) == (["instantActionError"], 1)


@pytest.mark.parametrize("repeated", [order(1), order(1, name="o2"), {}])
def test_a_flood_of_repeats_gets_a_state_a_second(site, repeated):
    site.send(order(1))
    site.send(repeated)
    site.instant(action("f", "factsheetRequest"))
    site.sent.clear()
    for _ in range(500):
        site.adapter.take_order(payload(repeated))
        site.adapter.take_instant_actions(payload({"actions": [action("f", "factsheetRequest")]}))
        site.wait(0.01)
    assert 4 <= len(site.all("state")) <= 6
    assert len(site.all("factsheet")) <= 6
    assert len(site.all("state")[-1]["errors"]) <= 1


def test_each_node_gets_a_state_however_fast_they_come(site):
    site.send(order(3))
    site.sent.clear()
    for _ in range(3):
        site.change(rules.pass_node)
    assert [state["lastNodeId"] for state in site.all("state")] == ["n1", "n2", "n3"]


def test_a_failed_drive_is_fatal_and_a_hold_is_a_pause(site):
    site.send(order(2, n0=[action("a", blocking="NONE")]))
    site.change(rules.set_status, "a", "RUNNING")
    site.status = replace(site.status, held="paused", hold_kind="paused")
    site.wait(0.2)
    state = site.all("state")[-1]
    assert (state["paused"], state["actionStates"][0]["actionStatus"]) == (True, "PAUSED")
    site.change(rules.fail, "no path")
    site.wait(0.2)
    error = site.all("state")[-1]["errors"][0]
    assert (error["errorLevel"], error["errorDescription"]) == ("FATAL", "no path")


def test_the_factsheet_is_made_from_the_missions_and_the_configuration():
    (sheet,) = Site(factsheet={"physicalParameters": {"speedMax": 1.2}}).all("factsheet")
    pick = sheet["protocolFeatures"]["agvActions"][-1]
    height = {"key": "height", "valueDataType": "FLOAT", "description": "", "isOptional": False}
    assert (pick["actionType"], pick["actionParameters"]) == ("pick", [height])
    assert sheet["physicalParameters"]["speedMax"] == 1.2
    for name in ("protocolLimits", "protocolFeatures", "agvGeometry", "loadSpecification"):
        assert sheet[name]["temporary"] == 0
    with pytest.raises(InputError, match=re.escape("Did you mean 'speedMax'?")):
        Site(factsheet={"physicalParameters": {"speedmax": 1}})
