"""The console's card for a master control's order."""

from dataclasses import replace

from bt_mission.protocol.orders import (
    LOCAL,
    MASTER,
    MasterControlLink,
    OrderAction,
    OrderState,
    OrderStatus,
    Waypoint,
)
from bt_mission.ui.web.order_card import order_card

LINK = MasterControlLink("mqtt://broker:1883", "uagv/v2/acme/ada", is_connected=True)
ORDER = OrderState(
    MASTER,
    "tour\n7",
    update_id=2,
    last_node=Waypoint("n0", 0),
    nodes=tuple(Waypoint(f"n{number}", 2 * number, number < 3) for number in range(1, 11)),
    actions=(OrderAction("a", "pick", sequence_id=4),),
)


def test_it_names_the_base_the_horizon_and_the_open_actions():
    card = order_card(OrderStatus(ORDER), LINK)
    assert (card["connected"], card["problems"]) == (True, [])
    assert dict(card["facts"]) == {
        "Order": "tour 7, update 2",
        "State": "Under way",
        "Last node": "n0",
        "Released": "n1, n2",
        "Not released": "n3, n4, n5, n6, n7 and 3 more",
        "Actions": "pick (waiting)",
    }


def test_it_says_why_no_order_can_arrive():
    lost = replace(LINK, is_connected=False, problem="the connection was lost")
    for link, cause in ((lost, "the connection was lost"), (None, "is not running")):
        card = order_card(OrderStatus(ORDER), link)
        assert not card["connected"]
        assert cause in card["problems"][0]


def test_a_robot_without_a_master_control_has_no_card():
    assert order_card(None, None) is None
    assert order_card(OrderStatus(replace(ORDER, control=LOCAL)), LINK) is None
