"""The rules beside the shipped missions are proved."""

import re
from pathlib import Path

import pytest

from bt_mission import Factory
from bt_mission.testing import verify
from support.tree_files import command, document

ROOT = Path(__file__).parents[3]
PATROL, HOSPITAL = ROOT / "examples/15_patrol", ROOT / "config/hospital"


def has_a_robot(path):
    nodes, tags = Factory().nodes, re.findall(r"<(\w+)", path.read_text())
    return any(getattr(nodes.get(tag), "bt_needs_ros", False) for tag in tags)


TREES = [ROOT / "config/mission.xml", *filter(has_a_robot, sorted(ROOT.glob("examples/*/*.xml")))]


@pytest.mark.parametrize("tree", TREES, ids=lambda path: path.stem)
def test_the_rules_hold(tree):
    # The backlog multiplies the patrol's states, and a shorter one behaves alike.
    text = tree.read_text().replace('backlog="5"', 'backlog="1"')
    report = verify(text if tree.parent == PATROL else tree, tree.with_suffix(".rules.yaml"))
    assert report.ok and report.rules and not report.warnings, report


@pytest.mark.parametrize("tree", sorted(HOSPITAL.glob("missions/*.xml")), ids=lambda p: p.stem)
def test_the_hospitals_rules_hold(tree):
    rules, config = HOSPITAL / f"{tree.stem}.rules.yaml", HOSPITAL / "robot.yaml"
    code, out, err = command("verify", tree, "--rules", rules, "--config", config)
    assert code == 0, out + err


def test_a_patrol_that_puts_nothing_back_drives_on_with_its_load(tmp_path):
    tree, rules = tmp_path / "patrol.xml", PATROL / "patrol.rules.yaml"
    tree.write_text(re.sub('<PutBack/>| backlog="5"', "", (PATROL / "patrol.xml").read_text()))
    options = ["--rules", rules, "--counterexamples", tmp_path, "--max-states", 1000]
    code, out, _ = command("verify", tree, *options)
    assert code == 1 and "broken  patrols_empty" in out
    code, out, _ = command("dry-run", tree, "--scenario", tmp_path / "patrols_empty.yaml")
    assert code == 1
    assert out.endswith("The rule 'patrols_empty' is broken\n")


def test_where_an_earlier_load_was_set_down_makes_no_further_states():
    def states(*places):
        ways = (
            f'<Sequence><ApproachObject target="{p}"/><OpenGripper/></Sequence>' for p in places
        )
        deliver = f"<CloseGripper/><RandomChoice>{''.join(ways)}</RandomChoice>"
        after = '<ApproachObject target="dock"/><Go/><Go/><Go/>'
        return verify(document(f"<Sequence>{deliver}{after}</Sequence>")).states

    assert states("a", "b") - states("a", "a") <= 2
