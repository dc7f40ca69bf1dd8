"""Every released node keeps its name, kind and ports. It may gain ports that are not required."""

import json
import re
from pathlib import Path

import pytest
import yaml

from bt_mission import Factory, Status
from bt_mission.cli.main import main

RELEASED = yaml.safe_load((Path(__file__).parent / "surface" / "nodes.yaml").read_text())


def described(reference):
    """The nodes of `bt-mission nodes --format markdown`, by format."""
    found = {"format 4": {}, "format 3": {}}
    for section in re.split(r"^## ", reference, flags=re.M)[1:]:
        nodes = found["format 3" if section.startswith("Format 3") else "format 4"]
        for entry in re.split(r"^### ", section, flags=re.M)[1:]:
            name, _, text = entry.partition("\n\n")
            rows = re.findall(r"^\| `(\w+)` \| (.+?) \| (.+?) \| (.+?) \|", text, flags=re.M)
            ports = {port: " | ".join(rest).replace("`", "") for port, *rest in rows}
            if alias := re.match(r"Another name for \[(\w+)\]", text):
                nodes[name] = {"_is": alias[1]}
            else:
                nodes[name] = {"_is": text.partition(".")[0], **ports}
    return found


def same_port(released, present):
    """A port that takes one of several words may learn more."""
    (direction, kinds, default), now = released.split(" | "), present.split(" | ")
    kept = set(kinds.split(", ")) <= set(now[1].split(", "))
    return kept and (direction, default) == (now[0], now[2])


def test_nodes_and_their_ports(capsys):
    assert main(["nodes", "--format", "markdown"]) == 0
    present = described(capsys.readouterr().out)
    assert RELEASED["format 4"].keys() <= Factory().nodes.keys()
    for dialect, nodes in RELEASED.items():
        for name, released in nodes.items():
            now = present[dialect][name]
            assert now["_is"] == released["_is"], name
            for port in released.keys() - {"_is"}:
                assert same_port(released[port], now[port]), (name, port, now[port])
            added = now.keys() - released.keys()
            assert [port for port in added if now[port].endswith("| required")] == [], name


@pytest.mark.parametrize(
    ("tag", "child", "status"),
    [
        ("SequenceStar", "AlwaysSuccess", "SUCCESS"),
        ('Parallel success_threshold="1" failure_threshold="1"', "AlwaysSuccess", "SUCCESS"),
        ('Repeat num_cycles="3"', "AlwaysSuccess", "SUCCESS"),
        ('RetryUntilSuccessful num_attempts="3"', "AlwaysFailure", "FAILURE"),
        ('RetryUntilSuccesful num_attempts="3"', "AlwaysFailure", "FAILURE"),
        ('BlackboardCheckInt value_A="1" value_B="01"', "AlwaysSuccess", "SUCCESS"),
        ('BlackboardCheckDouble value_A="1" value_B="1.0"', "AlwaysSuccess", "SUCCESS"),
        ('BlackboardCheckString value_A="1" value_B="01"', "AlwaysSuccess", "FAILURE"),
        (
            'BlackboardCheckBool value_A="true" value_B="false" return_on_mismatch="RUNNING"',
            "AlwaysSuccess",
            "RUNNING",
        ),
    ],
)
def test_format_3_nodes_in_their_first_tick(tag, child, status):
    body = f"<{tag}><{child}/></{tag.split()[0]}>"
    text = f'<root BTCPP_format="3"><BehaviorTree>{body}</BehaviorTree></root>'
    assert Factory().create_tree_from_text(text).tick() is Status[status]


@pytest.mark.parametrize(
    "call",
    [
        'SubTree ID="Sub" key="key"',
        'Sub key="key"',
        'SubTree ID="Sub" __shared_blackboard="true"',
        'SubTreePlus ID="Sub" key="{key}"',
        'SubTreePlus ID="Sub" __autoremap="true"',
    ],
)
def test_format_3_subtrees(call):
    tree = Factory().create_tree_from_text(
        f'<root BTCPP_format="3" main_tree_to_execute="Main"><BehaviorTree ID="Main"><{call}/>'
        '</BehaviorTree><BehaviorTree ID="Sub"><SetBlackboard output_key="key" value="set"/>'
        "</BehaviorTree></root>"
    )
    assert (tree.tick(), tree.blackboard["key"]) == (Status.SUCCESS, "set")


FAIL = {"type": "Action", "func": "AlwaysFailure"}


@pytest.mark.parametrize(
    ("node", "status"),
    [
        ({"type": "Start", "children": [FAIL]}, "FAILURE"),
        ({"type": "Action", "func": "Sleep", "ports": {"msec": 60_000}}, "RUNNING"),
        ({"type": "Action", "func": "Sleep", "msec": 0, "id": "n1", "x": 4}, "SUCCESS"),
        ({"type": "Condition", "name": "AlwaysSuccess"}, "SUCCESS"),
        ({"type": "Condition", "name": "AlwaysSuccess", "func": "AlwaysFailure"}, "FAILURE"),
        ({"type": "Filter", "func": "AlwaysSuccess", "children": [FAIL]}, "SUCCESS"),
        ({"type": "Filter", "func": "AlwaysFailure", "children": [FAIL]}, "FAILURE"),
        ({"type": "Selector", "children": [FAIL, {"type": "AlwaysSuccess"}]}, "SUCCESS"),
    ],
)
def test_json_nodes(node, status):
    assert Factory().create_tree_from_text(json.dumps(node)).tick() is Status[status]
