"""The standard's rules for orders and actions, and the geometry of a drive."""

import math

import pytest

from bt_mission.orders import rules
from bt_mission.orders.route import Approach, end_reached, one_goal
from bt_mission.protocol.orders import OrderState, Waypoint
from bt_mission.protocol.wire import from_json, to_json
from support.orders import AT_START, action, as_instant, as_order, order, statuses


def accept(message, state=None, pose=AT_START):
    return rules.accept(state or OrderState(), as_order(message), pose, 0.5)


def rejection(message, state=None, pose=AT_START):
    with pytest.raises(rules.Rejected) as refusal:
        accept(message, state, pose)
    return refusal.value.rejection


def ids(items):
    return [item.id for item in items]


def start_all(state):
    started = ids(rules.startable(state))
    for action_id in started:
        state = rules.set_status(state, action_id, "RUNNING")
    return state, started


def finish(state, *action_ids):
    for action_id in action_ids:
        state = rules.set_status(state, action_id, "FINISHED")
    return state


def test_the_first_node_is_passed_at_once_and_the_horizon_is_never_driven():
    state = accept(order(4, base=2))
    assert (state.last_node.id, ids(rules.leg(state))) == ("n0", ["n1", "n2"])
    state = rules.pass_node(rules.pass_node(state))
    assert rules.leg(state) == []
    assert rules.why_standing(state) == "the master control to release 'n3'"


def test_an_update_is_stitched_at_the_end_of_the_base_and_not_of_the_horizon():
    state = accept(order(4, base=2))
    assert rejection(order(6, first=4, update=1), state).type == "orderUpdateError"
    state = accept(order(3, first=2, update=1, points=[(2, 0), (2, 5)]), state)
    assert [(node.id, node.y) for node in state.nodes] == [("n1", 0), ("n2", 0), ("n3", 5)]
    assert state.nodes[-1].heading == math.pi / 2


def test_an_update_keeps_the_states_of_the_base_and_replaces_those_of_the_horizon():
    first = order(2, base=1, n0=[action("done")], n1=[action("shared")], n2=[action("dropped")])
    state = rules.pass_node(finish(accept(first), "done"))
    state = finish(state, "shared")
    update = order(2, first=1, update=1, n1=[action("shared"), action("late")], n2=[action("new")])
    expected = {"done": "FINISHED", "shared": "FINISHED", "new": "WAITING"}
    assert statuses(accept(update, state)) == expected


def test_a_finished_order_goes_on_from_its_last_node_even_if_the_update_has_no_position_for_it():
    update = order(2, first=1, update=1)
    del update["nodes"][0]["nodePosition"]
    assert ids(accept(update, rules.pass_node(accept(order(1)))).nodes) == ["n2"]


def test_a_node_of_a_loop_is_known_by_its_sequence_id_too():
    update = order(3, first=2, update=1)
    update["nodes"][0]["nodeId"] = update["edges"][0]["startNodeId"] = "n1"
    assert rejection(update, accept(order(1))).type == "orderUpdateError"


def test_an_equal_update_is_ignored_and_a_lower_one_is_rejected():
    state = accept(order(2, update=5))
    assert accept(order(9, update=5), state) is state
    assert rejection(order(3, first=2, update=4), state).type == "orderUpdateError"


@pytest.mark.parametrize("busy", [order(1), order(1, base=0), order(0, n0=[action("a")])])
def test_a_new_order_is_rejected_while_a_node_or_an_action_is_left(busy):
    assert rejection(order(1, name="o2"), accept(busy)).type == "orderError"


def test_a_running_instant_action_does_not_block_a_new_order_and_outlasts_it():
    state = rules.add_instant(accept(order(0)), as_instant("old"), "FINISHED")
    state = rules.add_instant(state, as_instant("horn", blocking="NONE"), "RUNNING")
    state = accept(order(1, name="o2"), state)
    assert (statuses(state), rules.why_standing(state)) == ({"horn": "RUNNING"}, "")


def test_the_first_node_must_be_within_its_deviation_or_the_tolerance():
    assert rejection(order(1), pose=(0.6, 0, 0)).type == "noRouteError"
    assert rejection(order(1), pose=None).type == "noRouteError"
    wide = order(1)
    wide["nodes"][0]["nodePosition"]["allowedDeviationXY"] = 1.0
    assert accept(wide, pose=(0.6, 0, 0)).last_node.id == "n0"


def test_the_robot_turns_where_it_stands_to_the_theta_of_the_first_node():
    message = order(1, n0=[action("a")])
    message["nodes"][0]["nodePosition"]["theta"] = 1.5
    state = accept(message, pose=(0.3, 0, 0))
    assert [(node.x, node.theta) for node in rules.leg(state)] == [(0.3, 1.5)]
    assert state.last_node is None
    assert rules.startable(state) == []


@pytest.mark.parametrize(
    ("actions", "theta", "end"),
    [
        ({}, None, "n4"),
        ({"n2": [action("a", blocking="NONE")], "e3": [action("b", blocking="NONE")]}, 0.1, "n4"),
        ({"n2": [action("a", blocking="SOFT")]}, None, "n2"),
        ({"e3": [action("a")]}, None, "n2"),
        ({}, 1.0, "n2"),
    ],
)
def test_the_robot_stops_only_at_a_node_that_it_may_not_pass(actions, theta, end):
    message = order(4, **actions)
    message["nodes"][2]["nodePosition"]["theta"] = theta
    assert rules.leg(accept(message))[-1].id == end


def test_actions_run_in_batches_and_the_robot_waits_for_all_but_none():
    kinds = ["NONE", "SOFT", "HARD", "SOFT", "NONE"]
    state = accept(order(1, n0=[action(str(n), blocking=kind) for n, kind in enumerate(kinds)]))
    state, started = start_all(state)
    assert started == ["0", "1"]
    assert rules.startable(finish(state, "1")) == []
    state, started = start_all(finish(state, "0", "1"))
    assert (started, rules.startable(state)) == (["2"], [])
    state, started = start_all(finish(state, "2"))
    assert started == ["3", "4"]
    assert rules.why_standing(state)
    assert not rules.why_standing(finish(state, "3"))


def test_an_edge_is_entered_only_when_it_is_released_and_the_node_lets_the_robot_go():
    lamp = action("lamp", blocking="NONE")
    assert rules.startable(accept(order(1, base=0, e1=[lamp]))) == []
    state, started = start_all(accept(order(1, n0=[action("a", blocking="SOFT")], e1=[lamp])))
    assert started == ["a"]
    state, started = start_all(finish(state, "a"))
    assert started == ["lamp"]
    assert not rules.has_left_edge(state, state.actions[1])
    assert rules.has_left_edge(rules.pass_node(state), state.actions[1])


def test_a_cancel_is_finished_only_once_the_robot_has_stopped():
    state, _ = start_all(accept(order(2, n0=[action("now")], n2=[action("later")])))
    state = rules.cancel(state, as_instant("c", "cancelOrder"))
    assert statuses(state) == {"now": "RUNNING", "later": "FAILED", "c": "RUNNING"}
    assert rejection(order(1, name="o2"), state).type == "orderError"
    state = rules.finish_cancel(state)
    assert statuses(state) == {"now": "FAILED", "later": "FAILED", "c": "FINISHED"}
    assert (state.order_id, state.last_node.id, state.nodes) == ("o1", "n0", ())
    assert rejection(order(1, update=1), state).type == "orderUpdateError"
    assert statuses(rules.cancel(state, as_instant("c2", "cancelOrder")))["c2"] == "FAILED"


def test_an_action_id_is_used_once():
    assert rejection(order(1, n0=[action("a")], n1=[action("a")])).action_id == "a"


def test_the_state_stays_within_its_limits():
    assert "nodes" in rejection(order(1100, first=900, update=1), accept(order(900))).reason
    state = accept(order(1, n1=[action("a", text="x" * 600_000)]))
    update = order(2, first=1, update=1, n2=[action("b", text="x" * 600_000)])
    assert "parameters" in rejection(update, state).reason
    for number in range(300):
        state = rules.add_instant(state, as_instant(f"s{number}", "stateRequest"), "FINISHED")
    assert ids(state.actions) == ["a", *(f"s{number}" for number in range(100, 300))]


def test_a_state_is_stored_with_its_ids_and_signs_as_they_came():
    odd = [action("", text={"a": [-1, "\t"]}), action("\u202e\n")]
    state = accept(order(1, name=" o\t1\ud800", points=[(0, 0), (-3.5, -1)], n1=odd))
    assert from_json(OrderState, to_json(state)) == state


@pytest.mark.parametrize(
    ("points", "count"),
    [
        ([(0.2, 0), (0.4, 0), (0.6, 0), (3, 0)], 4),
        ([(2, 0), (0, 0)], 1),
        ([(2, 0), (2, 2), (1, 2), (1, 0)], 3),
        ([(2, 0), (2, 2), (1, 2), (1, -2)], 4),
    ],
)
def test_a_goal_never_ends_on_its_own_way(points, count):
    leg = [Waypoint("n", 0, x=x, y=y) for x, y in points]
    assert one_goal((0, 0), leg, 0.5) == leg[:count]


@pytest.mark.parametrize(
    ("deviation", "way", "is_struck_off", "passed"),
    [
        (0, [(1.7, 0), (1.8, 0)], False, [False, True]),
        (0.05, [(1.8, 0), (1.96, 0)], False, [False, True]),
        (9, [(1, 0), (1.6, 0)], False, [False, True]),
        (0.05, [(4, 0)], False, [True]),
        (0.1, [(1.5, 0.6), (2, 0.6), (2.5, 0.6)], True, [False, False, True]),
        (0.1, [(2, 0.6), (2.5, 0.6)], False, [False, False]),
    ],
)
def test_when_a_node_counts_as_passed(deviation, way, is_struck_off, passed):
    approach = Approach(Waypoint("n", 2, x=2, deviation=deviation), (0, 0), 0.5)
    assert [approach.has_passed(point, is_struck_off) for point in way] == passed


def test_one_step_can_pass_two_nodes():
    first = Approach(Waypoint("a", 2, x=1), (0, 0), 0.5)
    assert first.has_passed((3, 0), False)
    assert Approach(Waypoint("b", 4, x=2), first.robot, 0.5).has_passed((3, 0), False)


@pytest.mark.parametrize(("x", "end"), [(1.2, "old"), (4.8, "new"), (3, "new"), (-2, None)])
def test_a_drive_that_ends_where_its_earlier_goal_did_has_not_reached_the_later(x, end):
    ends = [Waypoint("old", 2, x=1), Waypoint("new", 6, x=5, deviation=5)]
    assert getattr(end_reached((x, 0), ends, 0.5), "id", None) == end
