"""On seeded trees of every built-in node, the search agrees with runs that restore nothing."""

import os
import random
import re
from collections import Counter

import pytest
import yaml

from bt_mission import Factory
from bt_mission.analysis.dry_run import DryRunner
from bt_mission.analysis.harness import Subject
from bt_mission.analysis.rules import DISTURBANCES
from bt_mission.analysis.scenario import read_scenario
from bt_mission.analysis.verify import search
from bt_mission.testing import verify
from support import random_trees
from support.tree_files import document

SEEDS = range(int(os.environ.get("VERIFY_SEEDS", "40")))
VALUES = {"t": 2, "n": 0, "list": [4, 5], "odd": 1.5, "odds": ["p", "q"], "ready": False}
VALUES |= {"array": [0.5, 2.0], "queue": [1.0], "words": ["w"]}
ROBOTS = {"Drive": {"motion": "to_pose"}, "Grasp": {"takes": "gripper"}}
ROBOTS |= {"Release": {"releases": "gripper"}}
KINDS = ("running", "started", "succeeded", "failed", "halted")


@pytest.fixture(scope="module")
def factory():
    factory = Factory()
    for cls in (*random_trees._OTHER_DIALECTS, random_trees.InTurn, random_trees.Patience):
        factory.register(cls.__name__, cls)
    return factory


def case(seed):
    """A tree whose top is each kind of parent in turn, and rules about its nodes."""
    chance, subtrees = random.Random(seed), []
    kind = random_trees._BRANCHES[seed * 37 % len(random_trees._BRANCHES)]
    body = random_trees.random_xml(chance, subtrees, 3, kind=kind) + "".join(subtrees)
    xml = document(body.replace("n += 1", "n := 1 - n"))
    types = sorted(set(re.findall(r"<(\w+) name=", xml)))
    facts = [f"{name}.{kind}" for name in (*types, "tree") for kind in KINDS] + ["n == 1"]
    facts += ["robot.loaded", "robot.place == ''"]
    rules = {f"never{n}": {"never": " && ".join(chance.sample(facts, 2))} for n in range(6)}
    rules |= {
        f"then{n}": dict(zip(("after", "eventually"), chance.sample(facts, 2), strict=True))
        for n in range(3)
    }
    leaves = {
        "Act": {"on_success": "ready := true", "on_halted": "ready := false"},
        "Holds": {"answers": ["success", "failure"], "requires": "ready"},
        **ROBOTS,
    }
    return xml, {
        "blackboard": VALUES,
        "events": {"a": [1, 2], "b": ["x"]},
        "leaves": {name: given for name, given in leaves.items() if name in types},
        "rules": rules,
    }


def dry_run(factory, xml, path, seed=0):
    scenario, lines = read_scenario(path), []
    runner = DryRunner(Subject(factory, factory.bt_text_reading(xml)), scenario, 0.7, seed)
    runner.report(scenario.ticks, lines.append)
    return "\n".join(lines)


def random_scenario(chance, xml, rules):
    def outcomes(words):
        return ",".join(chance.choices(words, k=30))

    leaves = {
        "Act": {"outcomes": outcomes("SSFRRR"), "keeps_result": True},
        "Holds": outcomes("SSF"),
        "Ask": "running",
        **{name: {"outcomes": outcomes("SSSFRRR"), "keeps_result": True} for name in ROBOTS},
    }
    steps = [
        {"fire": "a", "payload": 1},
        {"fire": "a", "payload": 2},
        {"fire": "b", "payload": "x"},
    ]
    steps += [{"answer": "no"}, *({name: True} for name in DISTURBANCES), *[{}] * 6]
    return {
        "ticks": 15,
        "blackboard": VALUES,
        "leaves": {name: script for name, script in leaves.items() if f"<{name} " in xml}
        | ({"ApproachObject": outcomes("SSSFRRR")} if "<At " in xml else {}),
        "at": [{"tick": tick, **chance.choice(steps)} for tick in range(2, 16)],
        "effects": {
            n: {k: v for k, v in e.items() if k != "answers"} for n, e in rules["leaves"].items()
        },
        "rules": rules["rules"],
    }


def test_counterexamples_replay_and_random_runs_keep_the_rules_that_hold(factory, tmp_path):
    seen = Counter()
    for seed in SEEDS:
        xml, rules = case(seed)
        report = verify(xml, rules, factory=factory, max_states=300)
        for name, path in report.write_counterexamples(tmp_path).items():
            trace = dry_run(factory, xml, path)
            if name in report.rules:
                loops = any("for ever" in line for line in report.as_json()["stories"][name])
                assert f"The rule '{name}' {'still waits' if loops else 'is broken'}" in trace, seed
                seen["loop" if loops else "story"] += 1
            elif name.startswith("error"):
                assert "ERROR after" in trace, seed
        holding = [name for name, verdict in report.rules.items() if verdict == "holds"]
        for run in range(5 * report.complete):
            scenario = random_scenario(random.Random(f"{seed} {run}"), xml, rules)
            (path := tmp_path / "random.yaml").write_text(yaml.dump(scenario, Dumper=Plain))
            trace = dry_run(factory, xml, path, run)
            assert not [name for name in holding if f"'{name}' is broken" in trace], (seed, run)
            assert report.errors or "ERROR after" not in trace, (seed, run)
            seen["kept"] += len(holding)
    assert min(seen["loop"], seen["story"], seen["kept"]) > 0


class Plain(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


@pytest.mark.parametrize("shortcut", ["MERGES_WAYS", "REUSES_SEGMENTS"])
def test_a_shortcut_of_the_search_loses_nothing(factory, monkeypatch, shortcut):
    for seed in SEEDS:
        xml, rules = case(seed)
        results = []
        for is_taken in (True, False):
            monkeypatch.setattr(search, shortcut, is_taken)
            report = verify(xml, rules, factory=factory, max_states=60)
            results.append(report.complete and (report.states, report.rules, report.errors))
        assert results[0] == results[1], seed
