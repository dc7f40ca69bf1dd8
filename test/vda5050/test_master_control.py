"""Another party's master control drives the simulated robot, through a real broker.

The scenarios are steps of one test, so that they share one robot also when the tests are spread
over workers. Each starts wherever the one before it has left the robot.
"""

import json
import math
from contextlib import ExitStack, closing

import pytest

from support.broker import Broker, find_program, require
from support.master_control import MASTER, Master, Site, position
from support.routes import Route, action, status_of

pytestmark = pytest.mark.dds


@pytest.fixture
def site(tmp_path):
    require(find_program("mosquitto"), "mosquitto is not installed")
    require(find_program("node"), "Node.js is not installed")
    has_library = (MASTER / "node_modules/vda-5050-lib").exists()
    require(has_library, "vda-5050-lib is not installed: npm ci --prefix test/vda5050/master")
    with ExitStack() as stack:
        broker = stack.enter_context(closing(Broker(tmp_path)))
        master = stack.enter_context(closing(Master(broker.url)))
        site = stack.enter_context(closing(Site(tmp_path, broker, master)))
        stack.callback(lambda: print(*site.processes.values(), sep="\n"))
        site.start()
        yield site


def test_vda_5050_lib_drives_the_simulated_robot(site):
    for scenario in (
        the_robot_introduces_itself,
        an_order_is_driven_to_its_end,
        an_update_replaces_the_horizon,
        blocking_types_decide_what_runs_together,
        outputs_and_failures_come_back,
        a_pause_keeps_the_order_and_a_cancel_drops_it,
        bad_orders_are_rejected_and_harm_nothing,
        an_order_outlives_both_processes,
    ):
        print(scenario.__name__)
        scenario(site, site.master)
        assert site.master.events("invalid") == []


def standing_at(master, route, number):
    def is_there(state):
        return not state["driving"] and math.dist(position(state), route.points[number]) <= 0.3

    state = master.state(is_there)
    assert (state["lastNodeId"], state["lastNodeSequenceId"]) == (f"n{number}", 2 * number)
    return state


def rejections(state):
    kinds = ("validationError", "noRouteError", "orderError", "orderUpdateError")
    return [error for error in state["errors"] if error["errorType"] in kinds]


def assert_completed(master, order, route):
    outcome = master.outcome(order)
    assert (outcome.get("error"), outcome["cancelled"], outcome["active"]) == (None, False, False)
    assert standing_at(master, route, len(route.points) - 1)["nodeStates"] == []


def running(master, *actions):
    return master.state(lambda state: all(status_of(state, each) == "RUNNING" for each in actions))


def the_robot_introduces_itself(site, master):
    assert master.event("connection")["connectionState"] == "ONLINE"
    assert master.instant(action("factsheetRequest", "NONE"))["actionStatus"] == "FINISHED"
    offered = master.event("factsheet")["protocolFeatures"]["agvActions"]
    assert {"work", "double", "cancelOrder"} <= {each["actionType"] for each in offered}
    assert 40 < master.state()["batteryState"]["batteryCharge"] <= 52


def an_order_is_driven_to_its_end(site, master):
    route = site.route(1, 2)
    order = route.message()
    master.assign(order)
    assert_completed(master, order, route)
    assert master.events("traversed", orderId=route.id)[-1]["nodeId"] == "n2"


def an_update_replaces_the_horizon(site, master):
    route = site.route(1, 2, 3)
    first, dropped, added = (action("double", number=number) for number in (1, 2, 3))
    route.node_actions = {1: [first], 3: [dropped]}
    order = route.message(base_end=1)
    master.assign(order)
    assert master.outcome(order)["active"]
    state = standing_at(master, route, 1)
    assert [node["released"] for node in state["nodeStates"]] == [False, False]
    assert status_of(state, dropped) == "WAITING"

    del route.points[3]
    route.node_actions = {2: [added]}
    update = route.message(start=1)
    master.assign(update)
    assert_completed(master, update, route)
    statuses = [status_of(master.state(), each) for each in (first, dropped, added)]
    assert statuses == ["FINISHED", None, "FINISHED"]


def blocking_types_decide_what_runs_together(site, master):
    route = site.route(1)
    beside, soft, hard, along, edge = map(site.work, ("NONE", "SOFT", "HARD", "NONE", "NONE"))
    route.node_actions, route.edge_actions = {0: [beside, soft, hard, along]}, {1: [edge]}
    order = route.message()
    master.assign(order)
    assert status_of(running(master, beside, soft), hard) == "WAITING"
    site.finish(beside)
    master.ending(beside)
    assert status_of(master.fresh_state(), hard) == "WAITING"
    site.finish(soft)
    state = running(master, hard)
    assert (status_of(state, along), state["lastNodeId"]) == ("WAITING", "n0")
    assert math.dist(position(state), route.points[0]) < 0.1

    site.finish(hard)
    assert master.ending(edge)["actionStatus"] == "FINISHED"
    assert status_of(master.state(lambda state: state["lastNodeId"] == "n1"), along) == "RUNNING"
    site.finish(along)
    assert_completed(master, order, route)
    assert [site.starts(each) for each in (beside, soft, hard, along)] == [1, 1, 1, 1]


def outputs_and_failures_come_back(site, master):
    route = site.route()
    failing, doubling = action("stumble"), action("double", number=21)
    route.node_actions = {0: [failing, doubling]}
    order = route.message()
    master.assign(order)
    failure = master.ending(failing)
    assert failure["actionStatus"] == "FAILED"
    assert "AlwaysFailure" in failure["error"]["errorDescription"]
    assert json.loads(master.ending(doubling)["resultDescription"]) == {"twice": 42}
    assert_completed(master, order, route)
    instant = master.instant(action("double", number="4"))
    assert json.loads(instant["resultDescription"]) == {"twice": 8}
    assert master.instant(action("fly"))["actionStatus"] == "FAILED"


def a_pause_keeps_the_order_and_a_cancel_drops_it(site, master):
    # So long that the robot is still under way, however late the test is.
    route = site.route(*[2, 0] * 50)
    along, never = site.work("NONE"), site.work("HARD")
    route.node_actions = {0: [along], 100: [never]}
    order = route.message()
    master.assign(order)
    running(master, along)
    master.state(lambda state: state["driving"])
    assert master.instant(action("startPause"))["actionStatus"] == "FINISHED"
    paused = master.state(lambda state: state["paused"] and not state["driving"])
    assert master.fresh_state()["nodeStates"] == paused["nodeStates"] != []
    assert status_of(paused, along) == "PAUSED"

    assert master.instant(action("stopPause"))["actionStatus"] == "FINISHED"
    master.state(lambda state: state["driving"] and not state["paused"])
    assert master.instant(action("cancelOrder"))["actionStatus"] == "FINISHED"
    assert master.outcome(order)["cancelled"]
    state = master.state(lambda state: not state["driving"])
    assert (state["orderId"], state["nodeStates"], state["edgeStates"]) == (route.id, [], [])
    assert status_of(state, along) == "FAILED"
    assert (status_of(state, never), site.starts(never)) == ("FAILED", 0)
    assert master.instant(action("cancelOrder"))["error"]["errorType"] == "noOrderToCancel"


def bad_orders_are_rejected_and_harm_nothing(site, master):
    def rejection(order):
        master.send("assign", order)
        error = master.outcome(order)["error"]
        assert error["errorLevel"] == "WARNING"
        return error["errorType"]

    assert rejection(Route([(0, -2.5)]).message()) == "noRouteError"
    assert rejection({**site.route(1).message(), "edges": []}) == "validationError"
    beyond_the_base = site.route(1).message(base_end=0)
    beyond_the_base["edges"][0]["released"] = True
    assert rejection(beyond_the_base) == "validationError"
    unsupported = site.route()
    unsupported.node_actions = {0: [action("fly")]}
    assert rejection(unsupported.message()) == "orderError"

    route = site.route(1, 2)
    order = route.message(base_end=0)
    assert rejections(master.assign(order)) == []
    assert rejection(site.route(1).message()) == "orderError"
    assert rejection(route.message(start=2)) == "orderUpdateError"
    master.send("publish", order)
    update = route.message()
    master.assign(update)
    assert_completed(master, update, route)
    assert rejections(master.state()) == []


def an_order_outlives_both_processes(site, master):
    route = site.route(1)
    done, under_way = site.work("HARD"), site.work("HARD")
    route.node_actions = {0: [done, under_way]}
    site.finish(done)
    order = route.message()
    master.assign(order)
    running(master, under_way)
    site.kill("vda5050")
    master.event("connection", connectionState="CONNECTIONBROKEN")
    site.kill("serve")
    site.restart("serve")
    site.restart("vda5050")
    ending = master.ending(under_way)
    assert ending["actionStatus"] == "FAILED" and "restarted" in ending["resultDescription"]
    assert_completed(master, order, route)
    assert master.event("connection")["connectionState"] == "ONLINE"
    assert site.starts(done) == site.starts(under_way) == 1
