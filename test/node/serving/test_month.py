"""The month benchmark, shortened, and its judge."""

import sys

import pytest

from support.processes import CHECKOUT

sys.path.append(str(CHECKOUT))
from benchmarks import _month_judge as judge

SHELF, WARD, NOWHERE = [0, 0], [5, 0], [3, 3]


def test_a_day_of_faults_and_kills_leaves_the_account_clean(spawn):
    options = ("--jobs", 24, "--robots", 2, "--troubles", 3)
    process = spawn(sys.executable, "-m", "benchmarks.month", *options, cwd=CHECKOUT)
    assert process.wait(280) == 0, process
    faults = "0 false successes, 0 loads let go in the wrong place, 0 lost, 0 run twice"
    assert f"24 jobs: {faults}, 0 ends unheard" in process.stdout


@pytest.mark.parametrize(
    ("state", "released_at", "faults"),
    [
        ("succeeded", [WARD], []),
        ("failed", [SHELF], []),
        ("succeeded", [], [judge.FALSE_SUCCESS]),
        ("succeeded", [SHELF], [judge.FALSE_SUCCESS]),
        ("failed", [NOWHERE], [judge.WRONG_PLACE]),
        ("succeeded", [WARD, WARD], [judge.RUN_TWICE]),
    ],
)
def test_the_judge_goes_by_where_the_load_was_let_go(state, released_at, faults):
    events = [{"event": "taken", "at": SHELF, "time": 0}]
    events += [{"event": "released", "at": at, "time": 9} for at in released_at]
    order = judge.Order("a", "linen", "ward", was_accepted=True, state=state, events=events)
    assert list(judge.faults_of(order, {"ward": WARD}, 1)) == faults


@pytest.mark.parametrize(
    ("posts", "faults"),
    [("112323", []), ("132", [judge.FALSE_SUCCESS]), ("123123", [judge.RUN_TWICE])],
)
def test_the_judge_wants_a_rounds_posts_once_and_in_order(posts, faults):
    order = judge.Order("a", "round", state="succeeded", visits=[f"post_{n}" for n in posts])
    assert list(judge.faults_of(order, {}, 1)) == faults
