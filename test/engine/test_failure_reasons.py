"""A tree that fails on purpose still says what went wrong."""

import pytest

from support.trees import Bench


@pytest.mark.parametrize("fallback", ["Fallback", "ReactiveFallback", "AsyncFallback"])
@pytest.mark.parametrize(
    "giving_up",
    ["<Sequence><Undo/><AlwaysFailure/></Sequence>", "<ForceFailure><Undo/></ForceFailure>"],
)
def test_giving_up_names_the_failure_before_it(fallback, giving_up):
    work = '<Sequence><ScriptCondition name="accepted" code="false"/></Sequence>'
    bench = Bench(f"<{fallback}>{work}{giving_up}</{fallback}>", Undo="RS")
    while bench.tick().startswith("R"):
        pass
    own, _, before = str(bench.tree.failure).partition("; before that, ")
    assert "fails" in own
    assert before == "<text>:1: ScriptCondition 'accepted': \"false\" is false"


def test_a_real_failure_of_the_last_branch_stands_alone():
    bench = Bench("<Fallback><A/><B/></Fallback>", A="F", B="F")
    bench.tick()
    assert "before that" not in str(bench.tree.failure)
