"""What the package assumes of rclpy. A failure here means that the installed one differs."""

import ast
from pathlib import Path

import pytest
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.serialization import serialize_message
from std_msgs.msg import String

import bt_mission
from bt_mission.config.general import Qos
from bt_mission.ros import rclpy_internals
from bt_mission.ros.transport.inbox import Inbox
from support.waiting import wait_until

PYTHONS_OWN = ("_replace", "_fields", "_make", "_asdict", "_exit", "_current_frames")
# Notes each task that is run although the executor has not just handed it out.
AUDIT = """
from rclpy.executors import Executor
from rclpy.task import Task

wait, call, handed_out = Executor.wait_for_ready_callbacks, Task.__call__, []

def audited_wait(*args, **kwargs):
    handed_out[:] = work = wait(*args, **kwargs)
    return work

def audited_call(task):
    print("in turn" if task in handed_out else "out of turn")
    call(task)

def register(factory):
    Executor.wait_for_ready_callbacks, Task.__call__ = audited_wait, audited_call
"""


@pytest.fixture
def node():
    context = rclpy.Context()
    context.init(args=["test", "--ros-args", "-p", "undeclared:=1"])
    node = rclpy.create_node("plain", context=context)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    yield node
    executor.shutdown()
    node.destroy_node()
    context.shutdown()


def test_only_the_executor_runs_its_tasks(mission, navigation, tmp_path):
    """Jazzy's rclpy from 7.1.9 on raises KeyError for a task that anything else has run."""
    (tmp_path / "audit.py").write_text(AUDIT)
    navigation.defaults["runs_for"] = 0
    process = mission('<ApproachObject target="1;0;0"/>', "--plugin", "audit.py")
    assert process.wait() == 0
    assert set(process.stdout.splitlines()) & {"in turn", "out of turn"} == {"in turn"}


def test_an_inbox_is_left_alone_by_the_executor_and_can_be_read_without_it(node):
    inbox, served = Inbox(node, String, "words", Qos("reliable", "volatile", 5)), []
    node.create_subscription(String, "words", served.append, 5)
    publisher = node.create_publisher(String, "words", 5)
    wait_until(lambda: publisher.get_subscription_count() == 2)
    assert inbox.take() == []
    publisher.publish(String(data="hello"))
    wait_until(lambda: node.executor.spin_once(0.1) or served)
    assert wait_until(inbox.take) == [String(data="hello")]


def test_a_failed_take_is_told_from_a_failed_callback_and_can_be_undone(node):
    words = pytest.importorskip("test_msgs.msg").WStrings
    subscription = node.create_subscription(words, "words", lambda _: {}["callback"], 5)
    publisher = node.create_publisher(words, "words", 5)
    wait_until(publisher.get_subscription_count)
    sound = serialize_message(words(wstring_value="\u1234"))

    def error_after(message):
        publisher.publish(message)
        with pytest.raises((UnicodeError, SystemError, RuntimeError, KeyError)) as raised:
            wait_until(lambda: node.executor.spin_once(0.1))
        return raised.type

    assert error_after(sound.replace(b"\x34\x12", b"\x00\xd8")) is not KeyError
    assert rclpy_internals.release_after_failed_take(subscription) == "/words"
    assert error_after(sound) is KeyError
    assert rclpy_internals.release_after_failed_take(subscription) == ""


def test_parameters_that_were_given_and_not_declared_are_found(node):
    assert rclpy_internals.given_parameters(node) == ["undeclared"]


def test_no_other_module_reaches_into_rclpy():
    def is_private(name):
        own = name.startswith("__") or name in PYTHONS_OWN
        return name == "take_message" or (name.startswith("_") and not own)

    found = []
    for path in Path(bt_mission.__file__).parent.rglob("*.py"):
        text = path.read_text()
        if "from rclpy" not in text or path.name == "rclpy_internals.py":
            continue
        found += [f"{path}: {word}" for word in ("rclpy.impl", " _rclpy") if word in text]
        for part in ast.walk(ast.parse(text)):
            is_foreign = isinstance(part, ast.Attribute) and ast.unparse(part.value) != "self"
            if is_foreign and is_private(part.attr) and f"def {part.attr}(" not in text:
                found.append(f"{path}:{part.lineno}: {part.attr}")
    assert found == []
