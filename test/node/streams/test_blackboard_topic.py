import json
import sys

from std_msgs.msg import String

from bt_mission.node import watchers

WAIT = '<Sleep msec="3600000"/>'


def subscribe(stage):
    received = []
    stage.viewer.create_subscription(
        String, "mission/blackboard", lambda message: received.append(json.loads(message.data)), 10
    )
    return received


def values(received):
    return {row["key"]: row["value"] for row in received[-1]["entries"]} if received else {}


def test_it_follows_writes_removals_and_the_next_mission(stage):
    node, received = stage.node(), subscribe(stage)
    inner = f'<BehaviorTree ID="Inner">{WAIT}</BehaviorTree>'
    mission = stage.start(node, '<SubTree ID="Inner" speed="3"/>', inner)
    mission.tree.blackboard["door"] = "open"
    stage.wait(lambda: values(received) == {"door": "'open'", "Inner#1/speed": "3"})
    first = received[-1]
    assert (first["version"], first["run"], first["omitted"]) == (1, mission.id, 0)
    assert [row["type"] for row in first["entries"]] == ["str", "int"]

    stage.wait(lambda: received[-1]["entries"][0]["age"] > first["entries"][0]["age"])
    del mission.tree.blackboard["door"]
    stage.wait(lambda: "door" not in values(received))

    second = stage.start(node, '<Script code="done := 5"/>')
    stage.wait(lambda: received[-1]["run"] == second.id and values(received) == {"done": "5"})


def test_nothing_is_built_without_a_subscriber(stage, monkeypatch):
    previewed = []
    monkeypatch.setattr(watchers, "preview", lambda value: previewed.append(value) or "")
    mission = stage.start(stage.node(), WAIT)
    mission.tree.blackboard["door"] = "open"
    stage.wait_for_ticks(mission, 4)
    assert not previewed
    subscribe(stage)
    assert stage.wait(lambda: previewed) == ["open"]


def test_a_lock_a_point_cloud_and_a_crowd_of_keys_make_a_small_message(stage, awkward_values):
    mission = stage.start(stage.node(), WAIT)
    mission.tree.blackboard.update(awkward_values)
    mission.tree.blackboard.update({f"key{n}": "x" * 1000 for n in range(20_000)})
    received = subscribe(stage)
    shown = stage.wait(lambda: values(received))
    assert shown["lock"] == "<lock>"
    assert "width=250000" in shown["cloud"]
    assert (len(shown), received[-1]["omitted"]) == (200, 19_803)
    assert max(map(len, shown.values())) <= 200
    assert not awkward_values["probe"].touches


def test_a_tick_does_the_same_work_with_viewers_as_without(stage, awkward_values, port):
    def calls_in_a_tick(mission):
        mission.tree.blackboard.update(awkward_values)
        stage.wait_for_ticks(mission, 3)
        calls = []
        sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame.f_code))
        try:
            mission.tree.tick()
        finally:
            sys.setprofile(None)
        return [code for code in calls if "bt_mission" in code.co_filename]

    body = f'<ReactiveSequence><Script code="copy := 1"/>{WAIT}</ReactiveSequence>'
    bare = stage.node("bare")
    bare.runner.watchers.clear()
    alone = calls_in_a_tick(stage.start(bare, body))
    watched, received = stage.start(stage.node(groot_port=port), body), subscribe(stage)
    stage.wait(lambda: received)
    assert alone and calls_in_a_tick(watched) == alone
