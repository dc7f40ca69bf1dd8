"""The layout that `draw` and the panel share."""

import itertools
import random

import pytest

from bt_mission.analysis.layout import Box, arrange, route


def apart(one, other):
    return any(
        a.x + a.width <= b.x or a.y + a.height <= b.y for a, b in [(one, other), (other, one)]
    )


@pytest.mark.parametrize("sideways", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_boxes_never_overlap_and_children_keep_their_order(seed, sideways):
    chance, children = random.Random(seed), [[]]
    for node in range(1, 120):
        children[chance.randrange(max(0, node - 15), node)].append(node)
        children.append([])
    sizes = [(chance.uniform(40, 200), chance.uniform(20, 90)) for _ in children]
    boxes = arrange(children, sizes.__getitem__, (), sideways)
    assert len(boxes) == len(children)
    assert all(apart(*pair) for pair in itertools.combinations(boxes.values(), 2))
    for family in children:
        centres = [boxes[node][sideways] + boxes[node][2 + sideways] / 2 for node in family]
        assert centres == sorted(centres)


def test_a_line_joins_the_facing_edges():
    parent, child = Box(0, 0, 20, 10), Box(50, 40, 20, 10)
    assert route(parent, child, False) == [(10, 10), (10, 25), (60, 25), (60, 40)]
    assert route(parent, child, True) == [(20, 5), (35, 5), (35, 45), (50, 45)]
