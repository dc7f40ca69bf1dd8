"""`{job.src}` reads a field, where no key has that whole name."""

from collections import deque
from types import SimpleNamespace

import numpy
import pytest

from bt_mission import Factory, TickError
from bt_mission.config.general import Presets
from bt_mission.engine.errors import InputError
from bt_mission.engine.state import restore, take_snapshot
from bt_mission.loading.library import Library
from support.tree_files import command, document, subtree
from support.trees import Bench

JOB = {"src": "hall", "n": "3", "at": SimpleNamespace(x=1.5), "stops": ["a", "b"]}


def called(attributes, body):
    return f'<SubTree ID="S" {attributes}/></BehaviorTree><BehaviorTree ID="S">{body}'


@pytest.mark.parametrize(
    ("path", "value"),
    [("job.src", "hall"), ("job.at.x", 1.5), ("job.stops.1", "b"), ("@job.src", "hall")],
)
def test_a_port_reads_a_field(path, value):
    assert Bench(f'<Note value="{{{path}}}"/>', values={"job": JOB}).tick() == f"S {value}"


def test_the_longest_name_that_has_a_value_wins():
    bench = Bench('<Note value="{job.at.x}"/>', values={"job": JOB})
    bench.blackboard["job.at"] = {"x": 2}
    assert bench.tick() == "S 2"
    bench.blackboard["job.at.x"] = 3
    assert bench.tick() == "S 3"
    del bench.blackboard["job.at.x"], bench.blackboard["job.at"]
    assert bench.tick() == "S 1.5"


def test_a_field_is_converted_and_is_no_entry():
    bench = Bench('<Repeat num_cycles="{job.n}"><A/></Repeat>', A="S", values={"job": JOB})
    assert bench.results(3) == "RRS"
    assert bench.blackboard["job.src"] == "hall" and "job.nothing" not in bench.blackboard
    restore(bench.tree, take_snapshot(bench.tree))
    assert list(bench.blackboard) == ["job"]
    with pytest.raises(KeyError):
        del bench.blackboard["job.n"]


def test_a_numpy_item_is_a_plain_number():
    bench = Bench('<Note value="{scan.1}"/>', values={"scan": numpy.array([1.0, 2.5])})
    bench.tree.tick()
    assert [(type(call), call) for call in bench.calls] == [(float, 2.5)]


def test_an_output_writes_the_key_of_the_whole_name():
    bench = Bench('<ForEach items="x" item="{job.src}"><A/></ForEach>', A="S", values={"job": JOB})
    bench.tick()
    assert (bench.blackboard["job.src"], JOB["src"]) == ("x", "hall")


@pytest.mark.parametrize(
    "body",
    [
        called('to="{job.src}"', '<Note value="{to}" _guard="to == \'hall\'"/>'),
        called('order="{job}"', '<Note value="{order.src}"/>'),
        called('_autoremap="true"', '<Note value="{job.src}"/>'),
        called('order="{outer.job}"', '<Note value="{order.src}"/>'),
        '<SubTree ID="T" order="{job}" _autoremap="true"/></BehaviorTree><BehaviorTree ID="T">'
        + called('to="{order.src}"', '<Note value="{to}"/>'),
    ],
)
def test_fields_pass_through_subtrees(body):
    assert Bench(body, values={"job": JOB, "outer": {"job": JOB}}).tick() == "S hall"


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("job.scr", "'job' has no field 'scr'. Did you mean 'src'?"),
        ("job.stops.2", "'job.stops' has no item 2: its length is 2"),
        ("job.src.upper", "'job.src' has no field 'upper': it holds 'hall'"),
        ("job.at.__class__", "'job.at' has no field '__class__'. Its fields: x."),
        ("task.src", "nothing is stored under 'task.src', nor under 'task'"),
        ("job" + ".a" * 5000, "nothing is stored under"),
    ],
    ids=lambda text: text[:16],
)
def test_a_missing_field_is_named(path, cause):
    with pytest.raises(TickError) as raised:
        Bench(f'<Note value="{{{path}}}"/>', values={"job": JOB}).tick()
    assert cause in str(raised.value)


def test_a_write_of_the_key_updates_its_fields():
    bench = Bench('<WasEntryUpdated entry="{job.src}"/>', values={"job": JOB})
    assert bench.results(2) == "SF"
    bench.blackboard["job"] = JOB
    assert bench.results(2) == "SF"


def test_a_queue_in_a_field_is_consumed_in_place():
    job = {"stops": deque("ab")}
    body = '<LoopString queue="{job.stops}" value="{v}"><Note value="{v}"/></LoopString>'
    bench = Bench(body, values={"job": job})
    assert bench.ticks(3) == ["R a", "R b", "S"]
    assert dict(bench.blackboard) == {"job": {"stops": deque()}, "v": "b"}


FETCH = """<Sequence>
  <SaySomething message="From {job.src}"/> <SubTree ID="S" rounds="{job.n}"/>
</Sequence>"""
ROUNDS = subtree("S", '<Repeat num_cycles="{rounds}"><AlwaysSuccess/></Repeat>')


@pytest.fixture
def fetch(tmp_path):
    (path := tmp_path / "fetch.xml").write_text(document(FETCH, ROUNDS))
    return path


def test_check_asks_for_the_key_that_holds_the_fields(fetch):
    out = command("check", fetch).out
    assert "reads the key 'job', which nothing writes" in out and "1 error" in out
    assert "0 warnings" in command("check", fetch, "--set", "job=1").out
    assert "0 warnings" in command("check", fetch, "--set", "job.src=a", "--set", "job.n=1").out


def test_a_missions_input_is_the_key_and_its_fields_are_checked(fetch):
    library = Library.read([fetch], Factory())
    assert list(library.mission("Main").inputs) == ["job"]
    job = {"src": "hall", "n": 2}
    for given in (job, '{"src": "hall", "n": 2}'):
        assert library.check_inputs("Main", {"job": given}) == {"job": job}
    for given, cause in [
        ({"src": "hall"}, "'job' has no field 'n'"),
        ({"src": "hall", "n": "many"}, "field 'n': 'many' is not a whole number"),
        ("hall", "'hall' is not JSON with the fields src, n"),
    ]:
        with pytest.raises(InputError, match=cause):
            library.check_inputs("Main", {"job": given})


def test_a_dotted_key_that_is_provided_is_no_field(fetch):
    library = Library.read([fetch], Factory(), Presets(live=["job.src", "job.n"]))
    assert not library.mission("Main").inputs


def test_dry_run_and_verify_read_fields_of_a_leafs_output(tmp_path):
    body = """<Sequence>
      <Take job="{job}"/> <Repeat num_cycles="{job.n}"><SaySomething message="{job.src}"/></Repeat>
    </Sequence>"""
    (tree := tmp_path / "t.xml").write_text(document(body))
    (scenario := tmp_path / "s.yaml").write_text("blackboard: {job: {src: hall, n: 1}}")
    assert "(message='hall'): SUCCESS" in command("dry-run", tree, "--scenario", scenario).out
    rules = """
leaves: {Take: {answers: [success], outputs: {job: [{src: hall, n: 1}, %s]}}}
rules: {works: {never: tree.failed}}"""
    for other, code in [("{src: lab, n: 2}", 0), ("{n: 1}", 1)]:
        (tmp_path / "r.yaml").write_text(rules % other)
        assert command("verify", tree, "--rules", tmp_path / "r.yaml").code == code


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ('<Repeat num_cycles="{job.n}"><A/></Repeat>', "give --set job.n=VALUE"),
        ('<ApproachObject target="shelf_{job.n}"/>', "give --set job.n=VALUE"),
        (
            '<Sequence><Take job="{job}"/><Sleep msec="{job.n}"/></Sequence>',
            "leaves: {Take: {outputs: {job: VALUE}}}",
        ),
    ],
)
def test_dry_run_says_how_to_give_a_missing_field(tmp_path, body, advice):
    (tree := tmp_path / "t.xml").write_text(document(body))
    assert advice in command("dry-run", tree).out
    assert "VALUE" not in command("dry-run", tree, "--set", "job.n=1").out
