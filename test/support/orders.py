"""Orders as a master control writes them. A node `n3` has the sequenceId 6, and lies at x = 3."""

import json
from itertools import pairwise

from bt_mission.vda5050.reading import Vehicle, read_action, read_message, read_order

AT_START = (0.0, 0.0, 0.0)


def action(action_id, kind="Work", blocking="HARD", **parameters):
    pairs = [{"key": key, "value": value} for key, value in parameters.items()]
    names = {"actionId": action_id, "actionType": kind, "blockingType": blocking}
    return {**names, "actionParameters": pairs}


def order(last, *, first=0, base=None, name="o1", update=0, points=None, **actions):
    """The nodes `first` to `last`, released up to `base`. `n2=` and `e2=` give lists of actions.

    The edge `e2` leads to the node `n2`.
    """
    nodes = []
    for number in range(first, last + 1):
        x, y = points[number - first] if points else (number, 0)
        nodes.append(
            {
                "nodeId": f"n{number}",
                "sequenceId": 2 * number,
                "released": base is None or number <= base,
                "nodePosition": {"x": x, "y": y, "mapId": "hall"},
                "actions": actions.get(f"n{number}", []),
            }
        )
    edges = [
        {
            "edgeId": f"e{end['nodeId'][1:]}",
            "sequenceId": end["sequenceId"] - 1,
            "released": end["released"],
            "startNodeId": start["nodeId"],
            "endNodeId": end["nodeId"],
            "actions": actions.get(f"e{end['nodeId'][1:]}", []),
        }
        for start, end in pairwise(nodes)
    ]
    return {"orderId": name, "orderUpdateId": update, "nodes": nodes, "edges": edges}


def payload(message):
    return json.dumps(message).encode()


def as_order(message, **vehicle):
    return read_order(read_message(payload(message)), Vehicle(**vehicle))


def as_instant(*arguments, **parameters):
    return read_action(read_message(payload(action(*arguments, **parameters))))


def statuses(state):
    return {each.id: each.status for each in state.actions}
