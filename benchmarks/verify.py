"""`bt-mission verify`, as whole commands: processor time, states a second and bytes a state.

The checklist and the binary tree have the shapes of BehaVerify's benchmarks. The navigation tree
has the shape of Navigation2's default one; to measure that file itself, give its path and the
path of its nav2_tree_nodes.xml.
"""

import argparse
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
AT_ONCE = {"answers": ["success", "failure"]}


def tag(name: str, *children: str, **attributes: object) -> str:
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


def real_answers(tree: Path) -> dict[str, Any]:
    """Navigation2's selectors always succeed. Its models tell the conditions from the actions."""
    used = set(re.findall(r"<(\w+)", tree.read_text()))
    selectors = {name: {"answers": ["success"]} for name in used if name.endswith("Selector")}
    return selectors | dict.fromkeys(used & {"TruncatePathLocal"}, AT_ONCE)


def measure(name: str, tree: Path, rules: Path, *more: str) -> None:
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    command = [
        sys.executable,
        "-m",
        "bt_mission",
        "verify",
        tree,
        "--rules",
        rules,
        "--json",
        *more,
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    wall, after = time.monotonic() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(f"{name}: exit code {done.returncode}\n{done.stderr}")
    result = json.loads(done.stdout)
    states, cost = result["states"], result["cost"]
    processor = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    # The memory of a small search hides in what the process had already.
    size = f"{cost['bytes'] / states:.0f}" if cost["bytes"] > 2e6 else "-"
    print(
        f"{name:18}{states:8}{wall:9.2f}{processor:14.2f}{states / cost['seconds']:12.0f}{size:>15}"
    )


def main(folder: Path, navigation2: list[str]) -> None:
    print(f"{'':18}  states  wall, s  processor, s  states a s  bytes a state")
    for name, path in (
        ("default mission", "config/mission"),
        ("patrol", "examples/15_patrol/patrol"),
    ):
        measure(name, ROOT / f"{path}.xml", ROOT / f"{path}.rules.yaml")
    tree, rules = folder / "tree.xml", folder / "rules.yaml"
    for make in (checklist, binary_tree, navigation):
        body, stated = make()
        tree.write_text(tag("root", tag("BehaviorTree", body, ID="Main"), BTCPP_format=4))
        rules.write_text(json.dumps(stated))
        measure(make.__name__.replace("_", " "), tree, rules)
    if navigation2:
        rules.write_text(json.dumps(stated | {"leaves": real_answers(Path(navigation2[0]))}))
        models = (word for path in navigation2[1:] for word in ("--models", path))
        measure("Navigation2's file", Path(navigation2[0]), rules, *models)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="Navigation2's tree, then its node models")
    files = parser.parse_args().files
    if missing := [each for each in files if not Path(each).is_file()]:
        parser.error(f"no such file: {', '.join(missing)}")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), files)
