"""Navigation2's general-purpose controls."""

from support.trees import Bench


def test_pipeline_ticks_earlier_children_again_while_a_later_one_runs():
    bench = Bench("<PipelineSequence><A/><B/><C/></PipelineSequence>", A="RSRR", B="RSS", C="RS")
    assert bench.ticks(4) == [
        "R A:start",
        "R A:running B:start",
        "R A:start B:running C:start",
        "S A:running B:start C:running A:halt",
    ]


def test_pipeline_fails_with_any_child():
    bench = Bench("<PipelineSequence><A/><B/></PipelineSequence>", A="SF", B="R")
    assert bench.ticks(2) == ["R A:start B:start", "F A:start B:halt"]


def test_rate_controller_replans_at_its_rate_while_the_path_is_followed():
    bench = Bench(
        """<PipelineSequence>
             <RateController hz="2"><Plan/></RateController> <Follow/>
           </PipelineSequence>""",
        Plan="S",
        Follow="RRRS",
    )
    assert [bench.tick(after) for after in (0, 0.4, 0.1, 0.1, 0)] == [
        "R Plan:start Follow:start",
        "R Follow:running",
        "R Plan:start Follow:running",
        "S Follow:running",
        "R Plan:start Follow:start",
    ]


def test_recovery_node_recovers_between_attempts():
    body = '<RecoveryNode number_of_retries="2"><A/><Fix/></RecoveryNode>'
    bench = Bench(body, A="F", Fix="RSS")
    assert bench.ticks(2) == ["R A:start Fix:start", "F Fix:running A:start Fix:start A:start"]
    assert bench.why == "A: it returned FAILURE; RecoveryNode: gave up after 3 attempts"
    assert Bench(body, A="FS", Fix="S").tick() == "S A:start Fix:start A:start"
    assert Bench(body, A="F", Fix="F").tick() == "F A:start Fix:start"


def test_a_million_instant_recoveries_do_not_hold_one_tick():
    bench = Bench('<RecoveryNode number_of_retries="999999"><A/><B/></RecoveryNode>', A="F", B="S")
    assert (bench.results(1), bench.wakes) == ("R", 1)


def test_round_robin_goes_on_after_the_last_success():
    bench = Bench('<RoundRobin wrap_around="false"><A/><B/><C/></RoundRobin>', A="F", B="S", C="S")
    assert bench.ticks(4) == ["S A:start B:start", "S C:start", "F", "S A:start B:start"]
    bench.halt()
    assert bench.tick() == "S A:start B:start"


def test_round_robin_that_wraps_fails_only_when_all_fail_in_a_row():
    bench = Bench("<RoundRobin><A/><B/></RoundRobin>", A="SSF", B="F")
    assert bench.ticks(3) == ["S A:start", "S B:start A:start", "F B:start A:start"]
