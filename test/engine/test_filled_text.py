"""Keys within strings: filled in by our own leaves, and literal in every other port."""

import pytest

from bt_mission import Factory, TickError
from bt_mission.loading.inputs import parse_inputs
from bt_mission.loading.library import Library
from support.tree_files import command, document, subtree
from support.trees import Bench

VALUES = {
    "room": "hall",
    "n": 2.0,
    "job": {"src": "lab"},
    "rooms": ["hall", 2.0],
    "raw": "{room}",
    **parse_inputs(["v=1.10"]),
}


@pytest.mark.parametrize(
    ("message", "said"),
    [
        ("Going to {room}", "Going to hall"),
        ("{room} or {job.src}", "hall or lab"),
        ("{n} of {v} in {@room}", "2 of 1.10 in hall"),
        ("{rooms}", "hall, 2"),
        ("Left: {rooms}.", "Left: hall, 2."),
        ("{raw}", "{room}"),
        ("It says {raw}", "It says {room}"),
        ("Not {nothing}, {} or {1, 2} in {room}", "Not {nothing}, {} or {1, 2} in hall"),
        ('{"to": "{room}"}', '{"to": "{room}"}'),
        ('json:["{room}"]', 'json:["{room}"]'),
    ],
)
def test_what_is_said(capsys, message, said):
    assert Bench(f"<SaySomething message='{message}'/>", values=VALUES).tick() == "S"
    assert capsys.readouterr().out == f"Robot says: {said}\n"


def test_a_key_without_a_value_stops_a_question_but_not_a_remark(capsys):
    bench = Bench(
        """<Sequence>
             <SaySomething message="No {item}"/> <Ask question="Take {item}?" answer="{item}"/>
           </Sequence>"""
    )
    with pytest.raises(TickError, match="nothing is stored under 'item'"):
        bench.tick()
    assert capsys.readouterr().out == "Robot says: No {item}\n"


def test_a_question_and_its_choices_are_filled_in():
    bench = Bench('<Ask question="Leave {room} {now}?" choices="{job.src};stay"/>', values=VALUES)
    bench.tick()
    (question,) = bench.tree.bt_questions()
    assert (question.question, question.choices) == ("Leave hall {now}?", ("lab", "stay"))


def test_a_target_takes_numbers_but_no_pose_which_would_lose_its_frame():
    bench = Bench('<ApproachObject target="{n};{y};0"/>', values={"n": 2.0, "y": 0.5})
    assert bench.tree.root.target == "2;0.5;0"
    bench.blackboard["y"] = {"x": 1}
    with pytest.raises(LookupError, match="'y' holds a dict"):
        _ = bench.tree.root.target


@pytest.mark.parametrize(
    "body",
    [
        '<Note value="to {room}"/>',
        '<Sequence><SetBlackboard output_key="k" value="to {room}"/><Note value="{k}"/></Sequence>',
        '<SubTree ID="S" k="to {room}"/></BehaviorTree><BehaviorTree ID="S"><Note value="{k}"/>',
    ],
)
def test_other_ports_stay_literal_with_a_warning(body):
    bench = Bench(body, values=VALUES)
    assert bench.tick() == "S to {room}"
    (warning,) = bench.tree.warnings
    assert "'{room}' is not filled in" in warning


@pytest.mark.parametrize(
    "body",
    [
        """<Note value='{"to": "{room}"}'/>""",
        '<Note value="a {1, 2} b"/>',
        """<Script code="text := '{room}'"/>""",
        '<SaySomething message="to {room}"/>',
    ],
)
def test_no_warning_where_braces_are_as_meant(body):
    assert not Bench(body).tree.warnings


@pytest.mark.parametrize(
    "body", ['<Note value="{ k }"/>', '<Note value="{k }"/>', '<SaySomething message="to { k}"/>']
)
def test_spaces_in_braces_suggest_the_key(body):
    (warning,) = Bench(body).tree.warnings
    assert warning.endswith("has spaces in it. Did you mean '{k}'?")


def test_check_and_jobs_know_the_keys_in_a_string(tmp_path):
    path = tmp_path / "t.xml"
    inner = subtree("S", '<SaySomething message="Going to {to}"/>')
    path.write_text(document('<SubTree ID="S" to="{room}"/>', inner))
    assert "--set room=VALUE" in command("check", path).out
    assert list(Library.read([path], Factory()).mission("Main").inputs) == ["room"]
