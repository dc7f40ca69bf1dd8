"""What the page shows of a master control's order, and of the connection to its broker."""

from __future__ import annotations

from typing import Any

from bt_mission.protocol.orders import MASTER, MasterControlLink, OrderState, OrderStatus
from bt_mission.protocol.wire import display_text

# An order may have a thousand nodes, and as many actions.
_SHOWN = 5


def order_card(status: OrderStatus | None, link: MasterControlLink | None) -> dict[str, Any] | None:
    """The part `master`. None unless a master control has the robot."""
    if status is None or status.order.control != MASTER:
        return None
    if link is None:
        where, problems = "", ["bt-mission vda5050 is not running, so no order can arrive."]
    else:
        where = f"{link.broker} as {link.topic}"
        problems = [f"No broker: {link.problem}"] if link.problem else []
        problems += link.errors[-_SHOWN:]
    facts = _facts(status.order) if status.order.order_id else {"Order": "None yet"}
    return {
        "connected": link is not None and link.is_connected,
        "broker": where,
        "facts": [[name, display_text(text)] for name, text in facts.items() if text],
        "problems": problems,
    }


def _facts(order: OrderState) -> dict[str, str]:
    actions = [action for action in order.actions if action.is_open]
    return {
        "Order": order.order_id + (f", update {order.update_id}" if order.update_id else ""),
        "State": _state(order),
        "Last node": order.last_node.id if order.last_node else "",
        "Released": _first([node.id for node in order.nodes if node.released]),
        "Not released": _first([node.id for node in order.nodes if not node.released]),
        "Actions": _first([f"{action.type} ({action.status.lower()})" for action in actions]),
    }


def _state(order: OrderState) -> str:
    if order.is_cancelled:
        return "Being cancelled" if order.nodes else "Cancelled"
    if order.failure:
        return "Failed"
    has_actions = any(action.is_open and not action.is_instant for action in order.actions)
    return "Under way" if order.nodes or has_actions else "Done"


def _first(names: list[str]) -> str:
    rest = f" and {len(names) - _SHOWN} more" if len(names) > _SHOWN else ""
    return ", ".join(names[:_SHOWN]) + rest
