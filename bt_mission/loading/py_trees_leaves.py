"""py_trees behaviours and subtrees as leaves."""

import inspect
import weakref
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from typing import Any, ClassVar

from py_trees import common
from py_trees.behaviour import Behaviour
from py_trees.blackboard import Blackboard as GlobalBlackboard

from bt_mission.engine.errors import TreeError
from bt_mission.engine.node import Node
from bt_mission.engine.ports import InOut, Input, Port
from bt_mission.engine.status import RUNNING, SUCCESS, Status
from bt_mission.engine.store import EMPTY
from bt_mission.loading.function_leaves import is_port_name, port_type

try:
    from py_trees.ports import PortsMixin
except ImportError:
    # The py_trees of an older ROS installation has no ports, so no behaviour is one of these.
    PortsMixin = type("PortsMixin", (), {})  # type: ignore[assignment,misc]

_last_users: MutableMapping[Behaviour, weakref.ref[Node]] = weakref.WeakKeyDictionary()


class BehaviourLeaf(Node):
    """Ticks a py_trees behaviour, whose own children stay out of the tree.

    py_trees has one blackboard for the whole process. The ports' values are put there only for
    the length of a call, so that trees and subtrees keep their own.
    """

    bt_wraps_users_code = True
    bt_is_step = True
    bt_make: ClassVar[Callable[[str], Behaviour]]
    bt_keys_of_ports: ClassVar[Mapping[Port[Any], str]]

    def __init__(self, name: str = "", *args: Any, **attributes: Any) -> None:
        super().__init__(name, *args, **attributes)
        self.behaviour = type(self).bt_make(self.name)
        self._seen: dict[str, Any] = {}

    def bt_prepare(self) -> None:
        last = _last_users.get(self.behaviour, lambda: None)()
        if last is not None and last.tree is self.tree:
            message = "is one py_trees instance, used twice. Register its class, or a function"
            raise TreeError(f"{self.bt_type} {message} that makes one", self.bt_source)
        _last_users[self.behaviour] = weakref.ref(self)

    def setup(self, **kwargs: Any) -> None:
        for behaviour in self.behaviour.iterate():
            behaviour.setup(**kwargs)

    def shutdown(self) -> None:
        for behaviour in self.behaviour.iterate():
            behaviour.shutdown()

    def bt_step(self) -> Status:
        with self._ports_on_global_blackboard():
            self.behaviour.tick_once()
        status, tip = self.behaviour.status, self.behaviour.tip() or self.behaviour
        if status is common.Status.FAILURE:
            reason = tip.feedback_message or "it returned FAILURE"
            return self.fail(reason if tip is self.behaviour else f"{tip.name}: {reason}")
        if status is common.Status.INVALID:
            raise TypeError("the behaviour returned INVALID")
        self.feedback_message = tip.feedback_message
        return RUNNING if status is common.Status.RUNNING else SUCCESS

    def bt_stop(self) -> None:
        if self.behaviour.status is common.Status.RUNNING:
            with self._ports_on_global_blackboard():
                self.behaviour.stop(common.Status.INVALID)

    def bt_suspend(self) -> None:
        super().bt_suspend()
        try:
            self.bt_stop()
        except Exception as error:
            self.bt_raised(error)

    @contextmanager
    def _ports_on_global_blackboard(self) -> Iterator[None]:
        storage, keys = GlobalBlackboard.storage, self.bt_keys_of_ports
        outside = {key: storage.get(key, EMPTY) for key in keys.values()}
        lent = {key: self._value_for(port, key, outside[key]) for port, key in keys.items()}
        _put(lent)
        try:
            yield
        finally:
            for port, key in keys.items():
                value, entry = storage.get(key, EMPTY), self.bt_entries[port]
                if value is not lent[key] and value is EMPTY:
                    entry.remove()
                elif value is not lent[key]:
                    entry.write(value)
            _put(outside)
            self._seen = outside

    def _value_for(self, port: Port[Any], key: str, outside: Any) -> Any:
        entry = self.bt_entries[port]
        # The behaviour's constructor, or one of its callbacks, has written between two ticks.
        is_news = outside is not self._seen[key] if key in self._seen else entry.value is EMPTY
        if is_news and outside is not EMPTY and port.direction != "input":
            entry.write(outside)
        return outside if entry.value is EMPTY else port.__get__(self, type(self))


def _put(values: Mapping[str, Any]) -> None:
    for key, value in values.items():
        if value is EMPTY:
            GlobalBlackboard.storage.pop(key, None)
        else:
            GlobalBlackboard.storage[key] = value


def behaviour_class(name: str, given: Behaviour | Callable[..., Behaviour]) -> type[Node]:
    """A node class for an instance, a class or a function that makes a behaviour.

    One is made at once, to learn its blackboard keys.
    """
    make = _maker(given)
    try:
        sample = make(name)
    except Exception as error:
        hint = "Give its arguments with functools.partial." if type(error) is TypeError else ""
        message = f"'{name}' cannot be made: {type(error).__name__}: {error}. {hint}"
        raise TreeError(message.rstrip()) from error
    ports = dict(_ports_of(sample))
    unused = [sample]
    members = {
        "__doc__": getattr(given, "func", given).__doc__,
        # The sample is not wasted: it may hold exclusive write access to its keys.
        "bt_make": staticmethod(
            lambda own: _named(unused.pop(), own, name) if unused else make(own)
        ),
        "bt_keys_of_ports": ports,
        "bt_needs_ros": any(
            cls.__module__.startswith("py_trees_ros")
            for behaviour in sample.iterate()
            for cls in type(behaviour).__mro__
        ),
        **{f"port_{port.name}": port for port in ports},
    }
    return type(name, (BehaviourLeaf,), members)


def _named(sample: Behaviour, name: str, registered_name: str) -> Behaviour:
    if sample.name == registered_name:
        sample.name = name
    return sample


def _maker(given: Behaviour | Callable[..., Behaviour]) -> Callable[[str], Behaviour]:
    takes_name = not isinstance(given, Behaviour) and "name" in inspect.signature(given).parameters

    def make(name: str) -> Behaviour:
        if isinstance(given, Behaviour):
            made = given
        elif takes_name:
            made = given(name=name)
        else:
            made = given()
        if not isinstance(made, Behaviour):
            raise ValueError(f"it gave {made!r}, not a py_trees behaviour")
        for each in made.iterate():
            if isinstance(each, PortsMixin) and not each.blackboards:
                declared = [*each.input_ports(), *each.output_ports()]
                each.setup_ports({port: f"/{port}" for port in declared})
        return made

    return make


def _ports_of(sample: Behaviour) -> Iterator[tuple[Port[Any], str]]:
    """A port for each key that the behaviours registered: `/arm/goal` gives `arm_goal`."""
    is_written: dict[str, bool] = {}
    kinds: dict[str, Any] = {}
    for behaviour in sample.iterate():
        for client in behaviour.blackboards:
            for key, stored_as in client.remappings.items():
                is_written[stored_as] = is_written.get(stored_as, False) or key not in client.read
        if isinstance(behaviour, PortsMixin):
            kinds.update({f"/{p}": behaviour.get_port_type(p) for p in behaviour.input_ports()})
    for key, written in sorted(is_written.items()):
        name = key.strip("/").replace("/", "_")
        name = name if is_port_name(name) else f"key_{name}"
        kind = port_type(kinds.get(key, object))
        yield (InOut if written else Input)(kind, default="{=}", alias=name), key
