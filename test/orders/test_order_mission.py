"""The shipped mission of an order keeps its rules, and the rules can tell."""

from bt_mission.share import share_path
from bt_mission.testing import verify

TREE = share_path("config/vda5050/follow_order.xml")
RULES = TREE.with_suffix(".rules.yaml")


def test_it_keeps_its_rules():
    report = verify(TREE, RULES)
    assert report.ok, report


def test_a_copy_that_does_not_ask_again_while_it_drives_breaks_them():
    changed = TREE.read_text().replace("ReactiveSequence", "Sequence")
    assert "broken  drives_only_when_cleared" in str(verify(changed, RULES))
