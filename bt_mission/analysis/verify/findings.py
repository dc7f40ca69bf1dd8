"""What is worth knowing about any mission, whatever its rules."""

from collections.abc import Iterator
from itertools import combinations

from bt_mission.analysis.verify.paths import Run, shortest
from bt_mission.analysis.verify.report import Finding
from bt_mission.analysis.verify.verdicts import Court
from bt_mission.engine.errors import Source
from bt_mission.engine.status import RUNNING, SUCCESS

_MOST_OF_A_KIND = 10
_NO_VALUE = "If a leaf writes it, list the leaf's 'outputs'. If not, give it under 'blackboard'."


def errors(court: Court) -> Iterator[Finding]:
    """One for each place in the files."""
    places: dict[str, str] = {}
    for rest in court.graph.rests.values():
        if isinstance(rest.result, str):
            places.setdefault(rest.result.partition(": ")[0], rest.result)
    for error in list(places.values())[:_MOST_OF_A_KIND]:
        ends = {vertex for vertex, rest in court.graph.rests.items() if rest.result == error}
        if run := _run_to(court, ends):
            advice = ""
            if "has no value" in error:
                advice = _NO_VALUE
            yield Finding("error", error, story=court.story(run, advice))


def warnings(court: Court) -> Iterator[Finding]:
    if court.is_complete:
        yield from _dead_ends(court)
    yield from _shared_servers(court)
    yield from _skipped_steps(court)


def _run_to(court: Court, vertices: set[int]) -> Run | None:
    return shortest(court.graph, 0, lambda vertex, _: vertex in vertices) if vertices else None


def _dead_ends(court: Court) -> Iterator[Finding]:
    rests, source = court.graph.rests, Source(court.machine.tree.root.bt_source.file)
    ends = [vertex for vertex, rest in rests.items() if rest.result is not RUNNING]
    if not any(rests[vertex].result is SUCCESS for vertex in ends):
        nor = "" if ends else ", nor end in any other way"
        yield Finding("never_succeeds", f"the mission can never succeed{nor}", source)
    if run := _run_to(court, rests.keys() - court.graph.leading_to(ends)):
        story = court.story(run, "From here on, nothing can end the mission.")
        message = "the mission can come to a state from which it can no longer end"
        yield Finding("cannot_end", message, source, story)


def _shared_servers(court: Court) -> Iterator[Finding]:
    machine, rests = court.machine, court.graph.rests
    servers = {
        leaf: name for leaf in machine.stand_ins if (name := leaf.bt_server(leaf.bt_attributes))
    }
    bits = {leaf: machine.facts.watch(leaf).bits["running"] for leaf in servers}
    pairs = {
        pair: None
        for facts in dict.fromkeys(rest.facts for rest in rests.values())
        for pair in combinations([leaf for leaf in servers if facts & bits[leaf]], 2)
        if servers[pair[0]] == servers[pair[1]]
    }
    for one, other in list(pairs)[:_MOST_OF_A_KIND]:
        both = bits[one] | bits[other]
        if run := _run_to(court, {v for v, rest in rests.items() if rest.facts & both == both}):
            message = f"{one.bt_label} and {other.bt_label} can both be running on {servers[one]}"
            yield Finding("shared_server", message, one.bt_source, court.story(run))


def _skipped_steps(court: Court) -> Iterator[Finding]:
    machine = court.machine
    for node, place in list(machine.memory.skipped.items())[:_MOST_OF_A_KIND]:
        when = ""
        if (run := court.first_with(machine.facts.bit("skips", node))) is None:
            run, when = (
                court.first_with(machine.facts.bit("left", node)),
                " if the tree is run again",
            )
        if run is not None:
            message = (
                f"{node.bt_label} can skip {place}{when}, because it keeps its place after a "
                "failed run. Unless that is meant, put the work in an Attempt."
            )
            yield Finding("skipped_step", message, node.bt_source, court.story(run))
