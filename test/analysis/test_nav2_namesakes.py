"""Projects that have their own nodes under Navigation2's names, and Navigation2's literals."""

import pytest

from bt_mission import Factory, Status, TreeError
from bt_mission.messages.poses import Pose2D
from bt_mission.skills.targets import as_targets
from bt_mission.testing import DryRun, check_tree
from support.tree_files import document

STAMPED = "0;odom;1;2;0;0;0;0;1"


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("a", ["a"]),
        ("a; b", ["a", "b"]),
        ("[a, 1;2]", ["a", Pose2D(1, 2)]),
        ("1;2;3", [Pose2D(1, 2, 3)]),
        (f"{STAMPED};{STAMPED}", [Pose2D(1, 2, 0, "odom")] * 2),
        (f"0;map;{STAMPED}", [Pose2D(1, 2, 0, "odom")]),
    ],
)
def test_spellings_of_a_route(text, targets):
    assert as_targets(text) == targets


def test_check_refuses_what_is_no_route():
    assert "is not a pose" in check_tree(document('<FollowWaypoints goals="a;1;2;0"/>'))[0]


def test_a_registration_replaces_a_shipped_leaf():
    factory = Factory()
    factory.register("Spin", lambda: False)
    assert factory.create_tree_from_text(document("<Spin/>")).tick() is Status.FAILURE


@pytest.mark.parametrize("leaf", ['<Spin turns="2"/>', "<NavigateToPose/>"])
def test_a_dry_run_scripts_a_namesake(leaf):
    assert DryRun(document(leaf)).run() is Status.SUCCESS


def test_a_bad_value_is_a_mistake_and_no_sign_of_a_namesake():
    with pytest.raises(TreeError, match="'1;2;3;4' is not a pose"):
        DryRun(document('<NavigateToPose goal="1;2;3;4"/>'))
