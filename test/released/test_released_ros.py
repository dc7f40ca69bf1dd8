"""Documented ROS names keep their types, and documented JSON keeps its keys and their types."""

import json
from contextlib import suppress
from pathlib import Path

import yaml
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import parameter_value_to_python
from rclpy.qos import DurabilityPolicy
from std_msgs.msg import String

from support.operating import LATCHED
from support.waiting import wait_until

SURFACE = Path(__file__).parent / "surface"
NAMES = yaml.safe_load((SURFACE / "ros.yaml").read_text())
SAMPLES = yaml.safe_load((SURFACE / "messages.yaml").read_text())
# While it sleeps, it shows every outcome letter. The event makes it fail.
BODY = """<OnEvent event="go" mode="transfer"><Sequence>
<Script code="charge := 0.1"/><AlwaysSuccess _skipIf="true"/>
<Fallback><AlwaysFailure/><Sleep name="nap" msec="3600000"/></Fallback></Sequence>
<ScriptCondition name="enough" code="charge > 0.5"/></OnEvent>"""


def misfits(released, present, path=""):
    """Where `present` lacks a key of the released sample, or holds another type."""
    if type(present) is not type(released):
        return [f"{path}: {released!r} became {present!r}"]
    if isinstance(released, list):
        released, present = dict(enumerate(released)), dict(enumerate(present))
    if not isinstance(released, dict):
        return []
    return [
        misfit
        for key, value in released.items()
        for misfit in misfits(value, present.get(key, ...), f"{path}/{key}")
    ]


def graph(robot, name):
    node = robot.node
    if (name, "/") not in node.get_node_names_and_namespaces():
        return {}

    def typed(pairs):
        return {name: types[0] for name, types in pairs}

    publishes = typed(node.get_publisher_names_and_types_by_node(name, "/"))
    for topic in publishes:
        for info in node.get_publishers_info_by_topic(topic):
            latched = info.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
            if info.node_name == name and latched:
                publishes[topic] += " latched"
    return {
        "publishes": publishes,
        "subscribes": typed(node.get_subscriber_names_and_types_by_node(name, "/")),
        "serves": typed(node.get_service_names_and_types_by_node(name, "/")),
    }


def missing_names(robot, released):
    """What is still missing once discovery has had its time."""

    def missing():
        present = graph(robot, released["node"])
        return [
            (role, name, kind)
            for role in ("publishes", "subscribes", "serves")
            for name, kind in released[role].items()
            if present.get(role, {}).get(name) != kind
        ]

    with suppress(AssertionError):
        wait_until(lambda: not missing())
    return missing()


def listen(robot, topic, qos):
    heard = []

    def take(message):
        heard.append(json.loads(message.data))

    robot.call(robot.node.create_subscription, String, topic, take, qos)
    return heard


def parameters(robot, operator, names):
    client = robot.call(robot.node.create_client, GetParameters, "mission/get_parameters")
    operator.after_heartbeats(1)
    wait_until(client.service_is_ready)
    future = robot.call(client.call_async, GetParameters.Request(names=list(names)))
    wait_until(future.done)
    return dict(zip(names, map(parameter_value_to_python, future.result().values), strict=True))


def messages(mission, robot, operator):
    """What a node says on its way from idle to failed."""
    mission(BODY, stay=True, parameters={"autostart": "false"})
    boards = listen(robot, "mission/blackboard", 10)
    said = {"idle": operator.state("idle")}
    operator.do("start")
    said["running"] = operator.running("nap")
    trees = listen(robot, "mission/tree", LATCHED)
    said["tree"] = wait_until(lambda: trees)[0]
    said["blackboard"] = wait_until(lambda: [each for each in boards if each["entries"]])[0]
    assert operator.set(breakpoints=["enough"])[0].successful
    operator.fire("go")
    said["paused"] = operator.state("paused")
    operator.do("resume")
    said["failed"] = operator.state("failed")
    return said


def queue_messages(serving, robot):
    """The replies to requests over topics, and the queue as it is then published."""
    serving.configure(places={"lab": [1, 2, 0]})
    serving.start()
    replies = listen(robot, "mission/replies", 10)
    requests = robot.call(robot.node.create_publisher, String, "mission/requests", 10)

    def ask(name, **request):
        def reply():
            requests.publish(String(data=json.dumps({"request": name, **request})))
            return next((each for each in replies if each["request"] == name), None)

        return wait_until(reply, interval=0.1)

    job = {"mission": "Go", "inputs": {"to": "lab"}, "priority": 1, "preempt": True}
    said = {"submit": ask("1", command="submit", id="a", at=4102444800, every=60, **job)}
    said["get"] = ask("2", command="get", id="a")
    said["list"] = ask("3", command="list", latest=5)
    said["missions"] = ask("4", command="missions")
    said["answer"] = ask("5", command="answer", choice="yes", id="a", node=0)
    said["event"] = ask("6", command="event", event="go", payload=1)
    queues = listen(robot, "mission/jobs", LATCHED)
    said["jobs"] = wait_until(lambda: [each for each in queues if each["jobs"]])[0]
    said["cancel"] = ask("7", command="cancel", id="a")
    return said


def test_the_queues_names_and_json(serving, robot, spawn):
    spawn("bt-mission", "watchdog")
    for name, message in queue_messages(serving, robot).items():
        assert misfits(SAMPLES[name], message, name) == []
    assert missing_names(robot, NAMES["serve"]) == []
    assert missing_names(robot, NAMES["watchdog"]) == []


def test_the_mission_nodes_names_and_parameters(spawn, robot, operator):
    spawn("bt-mission", "node", "--ros-args", "-p", "autostart:=false")
    assert missing_names(robot, NAMES["mission"]) == []
    released = NAMES["mission"]["parameters"]
    present = parameters(robot, operator, released)
    assert (misfits(released, present), present) == ([], released)
    lists = operator.set(inputs=["a=1"], breakpoints=["nap"])
    assert [result.successful for result in lists] == [True, True]


def test_the_mission_nodes_json(mission, robot, operator):
    said = messages(mission, robot, operator)
    for name, message in said.items():
        assert misfits(SAMPLES[name], message, name) == []
        for key in SAMPLES[name].keys() & {"version", "state", "outcomes", "held_at"}:
            assert message[key] == SAMPLES[name][key], (name, key)
    assert set(said["running"]["outcomes"]) == set("IRSFK")
    for key in ("type", "name", "kind", "parent", "line"):
        released, present = SAMPLES["tree"]["nodes"], said["tree"]["nodes"]
        assert [node[key] for node in present] == [node[key] for node in released]


def test_the_simulators_names_and_json(spawn, robot):
    spawn("bt-mission", "sim").wait_for_line("Simulated robot ready")
    assert missing_names(robot, NAMES["simulator"]) == []
    states = listen(robot, "sim/state", LATCHED)
    state = wait_until(lambda: states)[0]
    assert misfits(SAMPLES["sim"], state) == []
    assert state["version"] == 1
