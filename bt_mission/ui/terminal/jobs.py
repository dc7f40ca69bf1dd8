"""The queue and the open questions, as lines for a screen and for a pipe."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from rich.text import Text

from bt_mission.client.summary import RobotSummary
from bt_mission.protocol.jobs import Job, JobList, JobState
from bt_mission.protocol.status import MissionStatus, OpenQuestion
from bt_mission.ui.job_text import hold_text, job_table, note, tally, time_left, values_text
from bt_mission.ui.terminal.screen import Screen

_MOST_JOBS, _MOST_PROBLEMS = 5, 2
_JOB_STYLES = {"running": "cyan", "suspended": "yellow", "failed": "red"}


def job_lines(screen: Screen, robot: RobotSummary) -> list[Text]:
    """The questions, and then the queue, whose list leaves most of the screen to the tree."""
    lines = []
    for asked in robot.questions:
        question, command = _question(robot, asked)
        lines += screen.wrapped(Text(question, "bold magenta"), 3)
        lines += screen.wrapped(Text(f"  {command}"), 3)
    if (queue := robot.queue) is not None:
        if lines:
            lines.append(Text())
        lines.append(Text.assemble(("Jobs", "bold"), f"  {tally(queue)}"))
        if queue.held:
            lines += screen.wrapped(Text(hold_text(queue.held), "yellow"), 2)
        for problem in queue.problems[:_MOST_PROBLEMS]:
            lines += screen.wrapped(Text(f"Problem: {problem}", "red"), 2)
        if (more := len(queue.problems) - _MOST_PROBLEMS) > 0:
            lines.append(Text(f"… and {more} more problems", "red"))
        lines += _queue_table(queue, min(_MOST_JOBS, screen.height // 2 - len(lines)))
    return [Text(), *lines] if lines else []


def job_facts(robot: RobotSummary) -> Iterator[tuple[object, str]]:
    """Each fact with its line. A line is due when its fact was not there the time before."""
    if (queue := robot.queue) is not None:
        for job in queue.jobs:
            yield (job.id, job.state), _job_line(job)
        yield ("counts", tally(queue)), f"jobs: {tally(queue)}"
        yield ("held", queue.held), hold_text(queue.held) if queue.held else "the queue is not held"
        yield from ((("problem", text), f"problem: {text}") for text in queue.problems)
    for asked in robot.questions:
        run = robot.status and robot.status.run
        yield (run, asked.node, asked.question), "  ".join(_question(robot, asked))


def _job_line(job: Job) -> str:
    request = f"{job.mission} {values_text(job.inputs)}".strip()
    return "; ".join(filter(None, [f"job {job.id} {job.state}: {request}", note(job)]))


def _queue_table(queue: JobList, most: int) -> list[Text]:
    """The unfinished jobs; without any, the one that ended last."""
    unfinished = [job for job in queue.jobs if not job.finished]
    shown = (unfinished or list(queue.jobs[:1]))[: max(most, 1)]
    if not shown:
        return []
    styles = ["dim", *(_JOB_STYLES.get(job.state, "") for job in shown)]
    lines = list(map(Text, job_table(shown).split("\n"), styles))
    states = (JobState.QUEUED, JobState.RUNNING, JobState.SUSPENDED)
    more = sum(queue.counts.get(state.value, 0) for state in states) - len(shown)
    return [*lines, Text(f"… and {more} more", "dim")] if more > 0 else lines


def _question(robot: RobotSummary, asked: OpenQuestion) -> tuple[str, str]:
    """The question, and the command that answers it."""
    status = robot.status or MissionStatus("")
    words = ["bt-mission answer", shlex.quote(status.job or status.tree), "CHOICE"]
    if len(robot.questions) > 1:
        words.append(f"--node {asked.node}")
    if robot.name != "/":
        words.append(f"--robot {robot.name}")
    choices, left = ", ".join(map(shlex.quote, asked.choices)), time_left(asked, status)
    question = f"Question: {asked.question} [{choices}]"
    if left:
        question += f" ({left})"
    return question, f"Answer with: {' '.join(words)}"
