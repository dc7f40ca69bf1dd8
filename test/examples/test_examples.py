"""Runs the commands of examples/README.md."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from bt_mission import Factory, Status
from bt_mission.testing import DryRun
from support.tree_files import command

EXAMPLES = Path(__file__).parents[2] / "examples"
ROWS = re.findall(r"^\| (\d+) \|.*`(.*)` \|$", (EXAMPLES / "README.md").read_text(), re.MULTILINE)
COMMANDS = {int(number): line.split() for number, line in ROWS}
SAID = {
    1: ["thinking", "The answer is 42", "The answer is 42"],
    5: [*["One more box"] * 3, "Counted 3 boxes"],
    6: ["Hello, Ada! Hello, Alan!"],
    8: ["Tidying", "Come in, Grace", "All tidy"],
    9: ["Lights on", "That took too long", "Lights off"],
    10: ["The door is closed", "The door is open"] * 2,
    11: ["Your green tea is ready"],
    12: ["42"],
    13: ["3", "2", "1", "Lift-off"],
    15: ["The patrol is over"],
    16: ["Thank you"],
}


@pytest.fixture(autouse=True)
def _in_examples(monkeypatch):
    monkeypatch.chdir(EXAMPLES)


def output_of(number):
    program, *words = COMMANDS[number]
    if program != "bt-mission":
        module = ["-m", "pytest", "-p", "no:cacheprovider"] if program == "pytest" else []
        return subprocess.check_output([sys.executable, *module, *words], text=True, timeout=200)
    code, out, err = command(*words)
    assert code == 0, out + err
    return out


def with_plugin(path):
    factory = Factory()
    factory.load_plugin(path)
    return factory


def test_every_folder_has_its_command():
    assert [int(path.name[:2]) for path in sorted(EXAMPLES.glob("[0-9]*"))] == list(COMMANDS)


@pytest.mark.parametrize("number", COMMANDS)
def test_the_command_succeeds_and_the_robot_says_its_lines(number):
    assert re.findall("Robot says: (.*)", output_of(number)) == SAID.get(number, [])


@pytest.mark.parametrize("number", [n for n, words in COMMANDS.items() if "dry-run" in words])
def test_the_tree_passes_check(number):
    _, _, tree, *options = COMMANDS[number]
    plugin = options[:2] if "--plugin" in options else []
    out = command("check", tree, *plugin, "--config", "../config/mission.yaml").out
    assert out == "Checked 1 file: 0 errors, 0 warnings\n"


def test_running():
    run = DryRun("02_running/running.xml", factory=with_plugin("02_running/running.py"))
    statuses, calls = zip(*[(run.tick(), run.called) for _ in range(9)], strict=True)
    assert statuses == (*[Status.RUNNING] * 8, Status.SUCCESS)
    assert calls == (["Ready", "Action1", "Action3"], ["Action3"], ["Action3"]) * 3


@pytest.mark.parametrize(
    ("values", "calls"),
    [
        (["money=500"], "HasMoney BuyCar MayBuyHouse BuyHouse"),
        (["money=5"], "HasMoney BuyCar MayBuyHouse"),
        (["sleepy=true"], "HasMoney Sleepy Rest"),
        ([], "HasMoney Sleepy GoHome"),
    ],
)
def test_errand(values, calls):
    code, out, _ = command(*COMMANDS[4][1:5], *(f"--set={value}" for value in values))
    assert code == 0
    assert re.findall(r"^  (\w+).*: [A-Z]+$", out, re.MULTILINE) == calls.split()


def test_the_patrol_goes_on_from_the_waypoint_where_it_stopped():
    out = output_of(15)
    drives = re.findall(r"'patrol' \(target='(.*)'\): (SUCCESS|HALTED)", out)
    reached = [target for target, result in drives if result == "SUCCESS"]
    assert reached == ["0.5;1.3;0", "2.0;1.5;-1.57", "2.0;-1.5;3.14", "0.5;-1.3;1.57"] * 2
    assert [target for target, result in drives if result == "HALTED"] == reached[1:3]
    assert "'approach' (target='red'): SUCCESS" in out and out.count("'release': SUCCESS") == 1
    assert out.count("Recharge: SUCCESS") == 1


def test_the_patrol_does_not_pick_again_after_a_recharge():
    run = DryRun("15_patrol/patrol.xml", {"patrol": "running", "carry": "running"})
    run.tick()
    run.tree.fire("fetch", "blue")
    run.run(ticks=3)
    run.script("CheckBattery", "failure,success...")
    run.script("Recharge", "running,success")
    run.run(ticks=3)
    assert run.halted == ["patrol", "carry"]
    assert (run.started.count("grasp"), run.started.count("carry")) == (1, 2)


@pytest.mark.parametrize("failing", [{"Recharge": "failure"}, {"carry": "failure,success..."}])
def test_after_a_failed_fetch_the_next_one_grasps_before_it_carries(failing):
    run = DryRun("15_patrol/patrol.xml", {"patrol": "running", "carry": "running"})
    run.tick()
    run.tree.fire("fetch", "red")
    run.run(ticks=3)
    run.script("CheckBattery", "failure,success..." if "Recharge" in failing else "success")
    run.script(*next(iter(failing.items())))
    run.run(ticks=3)
    seen = len(run.started)
    run.script("carry", "success")
    run.tree.fire("fetch", "green")
    run.run(ticks=3)
    steps = [name for name in run.started[seen:] if name not in ("CheckBattery", "patrol")]
    assert steps == ["open", "approach", "grasp", "carry", "release"]
