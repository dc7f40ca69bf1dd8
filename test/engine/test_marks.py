"""What viewers are told of suspended nodes, and of results from a loop's earlier round."""

import pytest

from bt_mission.protocol.outline import history_letter
from support.trees import Bench


def watched(body, **leaves):
    bench = Bench(body, **leaves)
    bench.heard = []
    bench.tree.observers.append(bench.heard.extend)
    return bench


def shown(bench):
    return "".join(history_letter(node.bt_outcome, node.bt_mark) for node in bench.tree.nodes)


@pytest.mark.parametrize(
    "loop",
    [
        '<Repeat num_cycles="2">{}</Repeat>',
        '<Loop count="2">{}</Loop>',
        '<ForEach items="a;b">{}</ForEach>',
        '<LoopInt queue="1;2">{}</LoopInt>',
        "<KeepRunningUntilFailure>{}</KeepRunningUntilFailure>",
        '<StateMachine transitions="Sequence -> Sequence on SUCCESS">{}</StateMachine>',
    ],
)
def test_a_new_round_marks_only_the_results_that_it_has_not_reached(loop):
    body = "<Sequence><Open/><Fetch/><Release/></Sequence>"
    bench = watched(loop.format(body), Open="S", Fetch="RSRRRR", Release="S")
    bench.ticks(3)
    assert shown(bench) == "RRSRs"


def test_steps_that_are_remembered_across_a_halt_are_of_this_round():
    work = '<ForEach items="a"><SequenceWithMemory><Pick/><Carry/></SequenceWithMemory></ForEach>'
    bench = watched(work, Pick="S", Carry="RRRR")
    bench.ticks(2)
    bench.halt()
    bench.tick()
    assert shown(bench) == "RRSR"


def test_a_polled_round_that_repeats_itself_is_no_news():
    body = "<Fallback><Guard/><Other/></Fallback>"
    loop = f"<KeepRunningUntilFailure>{body}</KeepRunningUntilFailure>"
    bench = watched(loop, Guard="F" + "S" * 20, Other="S")
    bench.ticks(2)
    assert shown(bench) == "RSSs"
    bench.heard.clear()
    bench.ticks(10)
    assert not bench.heard


def test_a_handler_marks_the_body_suspended_until_it_goes_on():
    body = '<OnEvent event="e"><Sequence><Sleep msec="9"/></Sequence><Handle/></OnEvent>'
    bench = watched(body, Handle="RS")
    bench.tick()
    bench.tree.fire("e")
    bench.tick()
    assert shown(bench) == "RrrR"
    bench.tick()
    assert shown(bench) == "RRRS"


def test_a_pause_is_reported_at_once_and_a_halt_ends_it():
    bench = watched("<Sequence><Drive/></Sequence>", Drive="R")
    bench.tick()
    bench.tree.suspend()
    assert [history_letter(c.outcome, c.mark) for c in bench.heard] == ["R", "R", "r", "r"]
    bench.halt()
    assert shown(bench) == "II"
