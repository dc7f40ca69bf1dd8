"""Verdicts on seeded trees are those of a verifier that uses no snapshots and merges nothing."""

import os
import random

from bt_mission.testing import verify
from support.brute_force import BruteForce, TooLarge
from support.tree_files import document

SEEDS = range(int(os.environ.get("VERIFY_SEEDS", "60")))
PARENTS = {
    **dict.fromkeys(("Sequence", "Fallback", "SequenceWithMemory", "RoundRobin"), (2, 3)),
    **dict.fromkeys(("ReactiveSequence", "ReactiveFallback", "SuspendingSequence"), (2, 2)),
    **dict.fromkeys(("Parallel", "ParallelAll", "PipelineSequence", "TryCatch"), (2, 2)),
    **dict.fromkeys(('OnEvent event="bell"', 'OnEvent event="bell" mode="transfer"'), (2, 2)),
    **dict.fromkeys(("WhileDoElse", "IfThenElse", 'Parallel success_count="1"'), (2, 3)),
    **dict.fromkeys(("Inverter", "RunOnce", "KeepRunningUntilFailure", "Attempt"), (1, 1)),
    **dict.fromkeys(('Loop count="2"', 'RetryUntilSuccessful num_attempts="2"'), (1, 1)),
    "RecoveryNode": (2, 2),
}
ANSWERS = [["success", "failure", "running"]] * 4
ANSWERS += [["success"], ["running"], ["success", "running"], ["failure", "running"]]


def random_tree(chance, answers, depth=3):
    if len(answers) > 3 or chance.random() > depth / 2.5:
        name, is_action = f"n{len(answers)}", chance.random() < 0.75
        answers[name] = chance.choice(ANSWERS) if is_action else ["success", "failure"]
        return (
            f'<Action ID="Act" name="{name}"/>'
            if is_action
            else f'<Condition ID="Holds" name="{name}"/>'
        )
    tag, (least, most) = chance.choice(list(PARENTS.items()))
    inside = "".join(
        random_tree(chance, answers, depth - 1) for _ in range(chance.randint(least, most))
    )
    return f"<{tag}>{inside}</{tag.split()[0]}>"


def test_verdicts_on_seeded_trees():
    compared = []
    for seed in SEEDS:
        chance, answers = random.Random(seed), {}
        xml = document(random_tree(chance, answers))
        try:
            oracle = BruteForce(xml, answers, "bell" in xml)
        except TooLarge:
            continue
        kinds = ("running", "started", "succeeded", "failed", "halted")
        facts = [f"{name}.{kind}" for name in answers for kind in kinds]
        facts += ["tree.succeeded", "tree.failed"]
        rules, holds = {}, {}
        for n in range(8):
            one, other = chance.sample(facts, 2)
            rules[f"never{n}"] = {"never": f"{one} && {other}"}
            holds[f"never{n}"] = not oracle.ever(one, other)
            rules[f"can{n}"], holds[f"can{n}"] = {"possible": one}, oracle.ever(one)
            rules[f"will{n}"], holds[f"will{n}"] = {"eventually": one}, oracle.leads_to(None, one)
            rules[f"then{n}"] = {"after": one, "eventually": other}
            holds[f"then{n}"] = oracle.leads_to(one, other)
        leaves = {name: {"answers": each} for name, each in answers.items()}
        stated = {"rules": rules, "leaves": leaves, "events": {"bell": [None]}}
        report = verify(xml, stated, undisturbed=True)
        wrong = {
            n: rules[n] for n in rules if report.rules[n] != ("holds" if holds[n] else "broken")
        }
        assert not wrong, (seed, xml, answers)
        compared += report.rules.values()
    assert min(compared.count("holds"), compared.count("broken")) > 5 * len(SEEDS)
