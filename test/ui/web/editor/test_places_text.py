"""Edits of a configuration's places change only their own bytes."""

import pytest

from bt_mission.messages.poses import Pose2D
from bt_mission.ui.web.editor.places_text import PlacesText
from bt_mission.ui.web.editor.xml_text import Refusal

TURNED = "z: 0.479426, w: 0.877583"
# A place at 1, 2, 0 and then at 5.5, 2, 1.
FORMS = [
    ("[1, 2.00, 0]  # m", "[5.5, 2.00, 1.0]  # m"),
    ("[1,2]", "[5.5,2, 1.0]"),
    ("&a ['1', 2]", "&a ['5.5', 2, 1.0]"),
    ("\n    - 1  # x\n    - 2  # y", "\n    - 5.5  # x\n    - 2  # y\n    - 1.0"),
    ("{y: 2, x: 1, frame: odom}", "{y: 2, x: 5.5, frame: odom, yaw: 1.0}"),
    ("\n    x: 1\n    y: 2  # é", "\n    x: 5.5\n    y: 2  # é\n    yaw: 1.0"),
    ("1;2.0;0", "5.5;2.0;1.0"),
    ('"1; 2"', '"5.5; 2;1.0"'),
    ("*home", "[5.5, 2, 1.0]"),
    ("{<<: *wall, y: 2}", "{<<: *wall, y: 2, x: 5.5, yaw: 1.0}"),
    (
        "{pose: [1, 2, 3], orientation: [1, 0, 0, 0]}",
        "{pose: [5.5, 2, 3], orientation: [0.877583, 0, 0, 0.479426]}",
    ),
    (
        "{position: {x: 1, y: 2}, orientation: {z: 0, w: 1}}",
        f"{{position: {{x: 5.5, y: 2}}, orientation: {{{TURNED}}}}}",
    ),
    (
        "\n    header: {frame_id: map}\n    pose: {position: {y: 2}, orientation: {z: 0, w: 1}}",
        "\n    header: {frame_id: map}\n    pose: {position: {y: 2, x: 5.5}, "
        f"orientation: {{{TURNED}}}}}",
    ),
]


def config(place, line_end="\n"):
    text = (
        "# Küche 🤖\nplaces:\n  home: &home [1, 2]\n  wall: &wall {x: 1, y: 9}\n"
        f"  p: {place}\n\n  # The last.\n  q: [0, 0]\njobs: {{idle: Rest}}\n"
    )
    return text if line_end == "\n" else "\ufeff" + text.replace("\n", line_end)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("before", "after"), FORMS)
def test_a_place_keeps_its_form(before, after, line_end):
    text = PlacesText("robot.yaml", config(before, line_end))
    assert text.moved("p", Pose2D(5.5, 2.0, 1.0)).text == config(after, line_end)
    assert text.renamed("p", "no").text == text.text.replace("  p:", "  'no':")
    assert text.removed("p").text == config("X", line_end).replace(f"  p: X{line_end}", "")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("places:\n    a: [0, 0]  # A\n# B\n", "places:\n    a: [0, 0]  # A\n    NEW\n# B\n"),
        ("places:\r\n  a: [0, 0]", "places:\r\n  a: [0, 0]\r\n  NEW"),
        ("places:  # None yet.\njobs: {}\n", "places:  # None yet.\n  NEW\njobs: {}\n"),
        ("places: null\n", "places:\n  NEW\n"),
        ("places: {}\n", "places: {NEW}\n"),
        ("places: {a: [0, 0]}\n", "places: {a: [0, 0], NEW}\n"),
        ("---\njobs: {}\n...\n", "---\njobs: {}\nplaces:\n  NEW\n...\n"),
        ("# Nothing.\n", "# Nothing.\nplaces:\n  NEW\n"),
        ("{jobs: {}}", "{jobs: {}, places: {NEW}}"),
    ],
)
def test_a_new_place_is_written_like_its_neighbours(before, after):
    added = PlacesText("robot.yaml", before).added("b", Pose2D(1.0, 2.0, 0.5))
    assert added.text == after.replace("NEW", "b: [1.0, 2.0, 0.5]")


def test_what_cannot_be_done_is_refused_with_its_cause():
    text = "places:\n  a: &a [1, 2]\n  b: {point: {x: 1, y: 2}}\nblackboard: {start: *a}\n"
    places = PlacesText("robot.yaml", text)
    with pytest.raises(Refusal, match="another setting shares"):
        places.moved("a", Pose2D(3.0, 2.0))
    with pytest.raises(Refusal, match="no heading"):
        places.moved("b", Pose2D(1.0, 2.0, 1.0))
    with pytest.raises(Refusal, match="already"):
        places.renamed("a", "b")
    with pytest.raises(Refusal, match="names no anchor"):
        places.removed("a")
