"""Finds `=` in a condition, where `==` is meant."""

from collections.abc import Iterator

from bt_mission import nodes
from bt_mission.engine.node import Node
from bt_mission.loading.keys import program_in
from bt_mission.nodes.attachments import CONDITIONS
from bt_mission.nodes.support import literal
from bt_mission.parsing.problems import Problems
from bt_mission.script import Program, syntax

_CONDITION_PORTS = (nodes.Precondition.if_, nodes.ScriptCondition.code)


def warn_of_assignments(node: Node, problems: Problems) -> None:
    for place, program in _conditions(node):
        if not program.writes:
            continue
        for key in _assigned_as_a_test(syntax.parse(program.text)[-1]):
            problems.warning(
                node.bt_source,
                f"{node.bt_label}, {place}: \"{program}\" assigns to '{key}', and tests the new "
                "value. Write '==' to compare, or ':=' if you mean to assign.",
            )


def _conditions(node: Node) -> Iterator[tuple[str, Program]]:
    for name in node.bt_attributes:
        is_condition = name in CONDITIONS or node.bt_ports.get(name) in _CONDITION_PORTS
        if is_condition and (program := program_in(node, name)):
            yield name, program
    if isinstance(node, nodes.StateMachine):
        for row in literal(node.bt_attributes, nodes.StateMachine.transitions) or ():
            if row.condition:
                yield f"the transition {row.source} -> {row.target}", row.condition


def _assigned_as_a_test(expression: syntax.Expression) -> Iterator[str]:
    """The keys of those assignments with `=` whose value is taken for a truth."""
    match expression:
        case syntax.Assignment(key, "="):
            yield key
        case syntax.Unary("!", tested) | syntax.Choice(tested):
            yield from _assigned_as_a_test(tested)
        case syntax.Chain(_, rest) if rest[0][0] in ("&&", "||"):
            for part in syntax.parts(expression):
                yield from _assigned_as_a_test(part)
