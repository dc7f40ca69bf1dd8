"""`bt-mission verify`, as whole commands: processor time, states a second and bytes a state.

The checklist and the binary tree have the shapes of BehaVerify's benchmarks. The navigation tree
has the shape of Navigation2's default one; to measure that file itself, give its path and the
path of its nav2_tree_nodes.xml. With `--beside`, a checkout of an earlier release takes turns with
this one on each undisturbed case, and the patrol is that checkout's.
"""

import argparse
import json
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
UNDISTURBED = "--undisturbed"
AT_ONCE = {"answers": ["success", "failure"]}


def tag(name: str, /, *children: str, **attributes: object) -> str:
    ports = "".join(f' {port}="{value}"' for port, value in attributes.items())
    return f"<{name}{ports}>{''.join(children)}</{name}>"


def balanced(kind: str, leaves: list[str]) -> str:
    if len(leaves) == 1:
        return leaves[0]
    half = len(leaves) // 2
    return tag(kind, balanced(kind, leaves[:half]), balanced(kind, leaves[half:]))


def checklist(size: int = 50) -> tuple[str, dict[str, Any]]:
    checks = [
        f'<Fallback><Condition ID="Check" name="c{n}"/><Action ID="Backup" name="b{n}"/></Fallback>'
        for n in range(size)
    ]
    rules = {f"backed_up_{n}": {"never": f"c{n}.failed && !b{n}.started"} for n in range(size)}
    rules |= {f"unused_{n}": {"never": f"b{n}.started"} for n in range(size)}
    return balanced("Sequence", checks), {
        "leaves": {"Backup": {"answers": ["success"]}},
        "rules": rules,
    }


def binary_tree(top: int = 1024) -> tuple[str, dict[str, Any]]:
    """A value walks between 0 and `top`, and each tick looks it up among that many conditions."""
    coin = '<Condition ID="Coin"/>'
    is_at = [tag("ScriptCondition", code=f"v == {n}") for n in range(top + 1)]
    at_top = tag("ScriptCondition", code=f"v == {top}", _onSuccess="top := true")
    down = tag("Fallback", coin, tag("ForceFailure", tag("Script", code="v -= 1")))
    up = tag("Fallback", is_at[top], tag("Sequence", coin, tag("Script", code="v += 1")))
    steps = tag("Fallback", is_at[0], at_top, down), balanced("Fallback", is_at), up
    rules = {"stays": {"never": f"top && v != {top}"}, "reaches": {"possible": "top"}}
    return tag("Loop", tag("Sequence", *steps), count=-1), {
        "blackboard": {"v": 0, "top": False},
        "rules": rules,
    }


def navigation() -> tuple[str, dict[str, Any]]:
    clear = tag("ClearEntireCostmap", service_name="clear")
    planner, controller = "WouldAPlannerRecoveryHelp", "WouldAControllerRecoveryHelp"

    def retried(action: str, helps: str) -> str:
        return tag("RecoveryNode", tag(action), tag("Sequence", tag(helps), clear))

    plan = tag("RateController", retried("ComputePathToPose", planner), hz=1)
    selectors = tag("ControllerSelector"), tag("PlannerSelector")
    drive = tag("PipelineSequence", *selectors, plan, retried("FollowPath", controller))
    ways_out = (
        tag("Sequence", clear, clear),
        tag("Spin"),
        tag("Wait", wait_duration=5),
        tag("BackUp"),
    )
    recover = tag(
        "Sequence",
        tag("Fallback", tag(controller), tag(planner)),
        tag("ReactiveFallback", tag("GoalUpdated"), tag("RoundRobin", *ways_out)),
    )
    leaves = dict.fromkeys((planner, controller, "GoalUpdated"), AT_ONCE)
    leaves |= {name: {"answers": ["success"]} for name in ("ControllerSelector", "PlannerSelector")}
    rules = {
        "one_motion": {"never": "FollowPath.running && (Spin.running || BackUp.running)"},
        "can_arrive": {"possible": "tree.succeeded"},
        "ends": {"eventually": "tree.succeeded || tree.failed"},
    }
    return tag("RecoveryNode", drive, recover, number_of_retries=6), {
        "leaves": leaves,
        "rules": rules,
    }


def inspection(kind: str) -> tuple[str, dict[str, Any]]:
    """A round of rooms that counts them, keeps a flag for each, or counts its laps for ever."""

    def room(number: int) -> str:
        drive = tag("NavigateToPose", name="drive", goal=f"{number};0;0")
        look = tag("Finally", tag("Sequence", tag("LightsOn"), tag("Inspect")), tag("LightsOff"))
        scripts = {
            "counters": {"_onSuccess": "done += 1", "_onFailure": "missed += 1"},
            "flags": {"_onSuccess": f"ok{number} := true"},
        }.get(kind, {})
        work = tag("Sequence", tag("RetryUntilSuccessful", drive, num_attempts=3), look, **scripts)
        return tag("ForceSuccess", tag("Timeout", work, msec=300_000))

    rooms = tag("Sequence", *map(room, range(5 if kind == "endless" else 20)))
    if kind == "endless":
        rooms = tag(
            "Repeat", tag("Sequence", rooms, tag("Script", code="done += 1")), num_cycles=-1
        )
    charged = tag("Fallback", tag("CheckBattery", min=0.3), tag("Recharge"))
    dark = {"after": "LightsOn.started", "eventually": "LightsOff.succeeded || Recharge.started"}
    return tag("SuspendingSequence", charged, rooms), {
        "blackboard": {"done": 0, "missed": 0},
        "leaves": {"CheckBattery": AT_ONCE, "LightsOff": {"answers": ["success"]}},
        "rules": {"one": {"never": "drive.running && Recharge.running"}, "dark": dark},
    }


def real_answers(tree: Path) -> dict[str, Any]:
    """Navigation2's selectors always succeed. Its models tell the conditions from the actions."""
    used = set(re.findall(r"<(\w+)", tree.read_text()))
    selectors = {name: {"answers": ["success"]} for name in used if name.endswith("Selector")}
    return selectors | dict.fromkeys(used & {"TruncatePathLocal"}, AT_ONCE)


def measure(checkout: Path, arguments: list[Any]) -> tuple[float, dict[str, Any]]:
    """The processor time of one command, and what it has printed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "bt_mission", "verify", "--json", *arguments]
    done = subprocess.run(command, cwd=checkout, capture_output=True, text=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(f"{arguments[0]}: exit code {done.returncode}\n{done.stderr}")
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, json.loads(done.stdout)


def report(name: str, runs: list[tuple[float, dict[str, Any]]]) -> None:
    seconds, result = min(runs, key=lambda run: run[0])
    states, cost = result["states"], result["cost"]
    # The memory of a small search hides in what the process had already.
    size = f"{cost['bytes'] / states:.0f}" if cost["bytes"] > 2e6 else "-"
    print(
        f"{name:32}{states:8}{seconds:14.2f}{states / cost['seconds']:12.0f}{size:>15}", flush=True
    )


def cases(folder: Path, patrol: Path, navigation2: list[Path]) -> Iterator[tuple[str, list[Any]]]:
    """Each case's name, and its arguments."""

    def written(body: str, stated: dict[str, Any]) -> list[Any]:
        tree, rules = folder / "tree.xml", folder / "rules.yaml"
        tree.write_text(tag("root", tag("BehaviorTree", body, ID="Main"), BTCPP_format=4))
        rules.write_text(json.dumps(stated))
        return [tree, "--rules", rules]

    def shipped(tree: Path) -> list[Any]:
        return [tree, "--rules", tree.with_suffix(".rules.yaml")]

    yield "patrol", [*shipped(patrol), UNDISTURBED]
    for make in (binary_tree, checklist, navigation):
        yield make.__name__.replace("_", " "), [*written(*make()), UNDISTURBED]
    for kind in ("counters", "flags", "endless"):
        yield f"round with {kind}", [*written(*inspection(kind)), UNDISTURBED]
    yield "default mission, disturbed", shipped(ROOT / "config/mission.xml")
    hospital = ROOT / "config/hospital"
    options = "--rules", hospital / "deliver.rules.yaml", "--config", hospital / "robot.yaml"
    yield "hospital, disturbed", [hospital / "missions/deliver.xml", *options]
    if navigation2:
        _, *rules = written("", navigation()[1] | {"leaves": real_answers(navigation2[0])})
        models = (word for path in navigation2[1:] for word in ("--models", path))
        yield "Navigation2's file", [navigation2[0], *rules, *models, UNDISTURBED]


def main(folder: Path, args: argparse.Namespace) -> None:
    print(f"{'':32}  states  processor, s  states a s  bytes a state")
    patrol = (args.beside or ROOT) / "examples/15_patrol/patrol.xml"
    for name, arguments in cases(folder, patrol, args.files):
        if args.only and not any(word in name for word in args.only):
            continue
        # The earlier search does not end on a round.
        is_compared = args.beside and UNDISTURBED in arguments and "round" not in name
        ours, theirs = [], []
        for _ in range(args.runs):
            ours.append(measure(ROOT, arguments))
            if is_compared:
                theirs.append(measure(args.beside, [a for a in arguments if a != UNDISTURBED]))
        report(name, ours)
        if theirs:
            report("  beside it", theirs)


if __name__ == "__main__":

    def existing(path: str) -> Path:
        if not Path(path).exists():
            raise argparse.ArgumentTypeError(f"no such file: {path}")
        return Path(path).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("files", nargs="*", type=existing, help="Navigation2's tree, then its node models")
    add("--beside", type=existing, metavar="DIR", help="a checkout of the release ea7bc0d")
    add("--runs", type=int, default=1, metavar="N", help="take the fastest of N runs")
    add("--only", action="append", metavar="WORD", help="only the cases with this in their name")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args())
