"""Format 3 and JSON trees open, and convert to a new file that does the same."""

import itertools
import re
import shutil

import pytest

from bt_mission.testing import DryRun
from bt_mission.ui.web.editor.xml_text import Refusal
from support.editing import Session
from support.processes import CHECKOUT
from support.tree_files import command

FORMAT_3 = """\
<root main_tree_to_execute="Main">
  <!-- From Groot. -->
  <BehaviorTree ID="Main">
    <SequenceStar>
      <SetBlackboard output_key="who" value="Ann"/>
      <Parallel threshold="1"><Greet person="who"/><AlwaysFailure/></Parallel>
      <SubTreePlus ID="Greet" person="Bo" __autoremap="true"/>
      <BlackboardCheckString value_A="${who}" value_B="Ann" return_on_mismatch="FAILURE">
        <Action ID="SaySomething" message="same"/>
      </BlackboardCheckString>
    </SequenceStar>
  </BehaviorTree>
  <BehaviorTree ID="Greet"><SaySomething message="${person}"/></BehaviorTree>
</root>
"""


def converted(path):
    session = Session(path, state=path.parent / "state")
    assert len(session.view()["nodes"]) > 5
    outcome = session.apply(session.editor.converted(session.focus, "new.xml"))
    assert session.view()["format"] == "4"
    session.workspace.save()
    return path.with_name("new.xml"), outcome.notes


def test_format_3_keeps_its_comments_and_says_what_differs(tmp_path):
    (old := tmp_path / "old.xml").write_text(FORMAT_3)
    new, notes = converted(old)
    assert old.read_text() == FORMAT_3
    assert new.read_text().splitlines()[:8] == [
        '<root main_tree_to_execute="Main" BTCPP_format="4">',
        *FORMAT_3.replace("SequenceStar", "SequenceWithMemory").splitlines()[1:5],
        '      <Parallel success_count="1" failure_count="2">'
        '<SubTree person="{who}" ID="Greet"/><AlwaysFailure/></Parallel>',
        '      <SubTree ID="Greet" person="Bo" _autoremap="true"/>',
        """      <Precondition if="who == 'Ann'" else="FAILURE">""",
    ]
    for path in (old, new):
        assert re.findall("says: (.*)", command("dry-run", path).out) == ["Ann", "Bo", "same"]
    assert command("check", new).code == 0
    assert "keeps its place after a halt" in notes[0] and "only before its child" in notes[1]


def test_a_json_tree_starts_the_same_leaves_whatever_they_answer(tmp_path):
    old = tmp_path / "errand.json"
    shutil.copy(CHECKOUT / "examples/04_errand/errand.json", old)
    session = Session(old, state=tmp_path / "state")
    with pytest.raises(Refusal, match="Convert it"):
        session.edits.delete([session.id("Home")])
    new, _ = converted(old)
    names = ("HasMoney", "BuyCar", "MayBuyHouse", "Sleepy", "Rest")
    for outcomes in itertools.product(("success", "failure"), repeat=len(names)):
        runs = [DryRun(path, leaves=dict(zip(names, outcomes, strict=True))) for path in (old, new)]
        assert runs[0].run() == runs[1].run()
        assert runs[0].started == runs[1].started
