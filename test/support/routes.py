"""Orders for a robot that outlives them, so no id comes twice."""

import itertools

from support import orders

_numbers = itertools.count(1)


def action(kind, blocking="HARD", **parameters):
    return orders.action(f"{kind}-{next(_numbers)}", kind, blocking, **parameters)


class Route:
    """An order's whole way, which `message` releases part by part. Nodes are counted from 0."""

    def __init__(self, points):
        self.id, self.points = f"route-{next(_numbers)}", list(points)
        # An edge has the number of the node that it leads to.
        self.node_actions, self.edge_actions = {}, {}
        self._updates = itertools.count()

    def message(self, start=0, base_end=None):
        """The order or its next update, without a header."""
        actions = {f"n{number}": listed for number, listed in self.node_actions.items()}
        actions |= {f"e{number}": listed for number, listed in self.edge_actions.items()}
        return orders.order(
            len(self.points) - 1,
            first=start,
            base=base_end,
            name=self.id,
            update=next(self._updates),
            points=self.points[start:],
            **actions,
        )


def status_of(state, sent):
    """The status that a state gives an action; None if it is not listed."""
    listed = (each for each in state["actionStates"] if each["actionId"] == sent["actionId"])
    return next((each["actionStatus"] for each in listed), None)
