"""What the engine says, in the words of an operator who has never seen a behavior tree.

What is not recognised is passed on as it is. The engine's own text is always one tap away.
"""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from bt_mission.protocol.alerts import Alert, AlertKind
from bt_mission.protocol.jobs import HoldKind, Job, JobState
from bt_mission.protocol.outline import Outline
from bt_mission.protocol.states import MissionState
from bt_mission.protocol.status import MissionStatus

_LABEL = r"[\w.:-]+(?: '.*?')?"
_SOURCE = r"(?:[^;]*?\.(?:xml|json)(?::\d+)*: )"
_FAILURE = re.compile(rf"{_SOURCE}({_LABEL}): (.*?)(?:; (?:before that, |{_LABEL}: ).*)?")
# What a job's reason may end with, in this order.
_LOAD = re.compile(r"(?:^|; )(the (?:robot (?:may )?still carr|load was put ).*)")
_CLEANUP = re.compile(r"(?:^|; )(?:clean-up |its clean-up (?:was not run|is under way)).*")
_HELD = re.compile(r"(?:^|; )the queue is held: ")
_ON_REQUEST = re.compile(r"(cancelled|aborted) on request")
_OTHER_JOB = re.compile(r"the job '[^']*'")
_IS_FALSE = re.compile(r'".*" is false|the condition is false')
_GOAL_ENDED = re.compile(r"the action server '[^']*' (?:aborted|cancelled|rejected) the goal(.*)")
_SERVERS_WORDS = re.compile(r"(?:msg|message|string) ['\"](.+?)['\"][,)]|\): (\w+)$")
_SERVER_SILENT = re.compile(r"the action server '[^']*' .*")
_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_QUOTED_NAME = re.compile(r"\b(from|at|to|left) '([^']*)'")


class Notice(NamedTuple):
    """What needs a person: what has happened, what to do, and the engine's own text."""

    kind: str
    title: str
    advice: str = ""
    details: str = ""
    # Whether a resume is what answers it.
    is_hold: bool = False


_HOLDS: dict[str, tuple[str, str]] = {
    HoldKind.PAUSED: ("Paused.", "No job goes on or starts until you resume."),
    HoldKind.WATCHDOG: (
        "Stopped for safety, because its software hung.",
        "Check that the robot is ready to move, then resume.",
    ),
    HoldKind.REBOOT: (
        "Restarted in the middle of a job.",
        "Check that the map shows it where it really is, then resume.",
    ),
    HoldKind.FAILURES: (
        "Stopped, so that no more jobs fail.",
        "See why the last one failed, deal with that, then resume.",
    ),
    HoldKind.CLEANUP: (
        "Could not tidy up after a job.",
        "Put right what it has left undone, then resume.",
    ),
    HoldKind.LOST_CHANGES: (
        "Its list of jobs has lost the latest changes.",
        "Check that the queue is as it should be, then resume.",
    ),
}
_ALERTS: dict[str, tuple[str, str]] = {
    AlertKind.ROBOT_SILENT: (
        "Its base does not answer, so it cannot drive.",
        "Check its emergency stop and its power.",
    ),
    AlertKind.ROBOT_STUCK: ("Is stuck.", "Clear its way, and it drives on by itself."),
    AlertKind.DISK_FAILING: ("Cannot save its work, so jobs have to wait.", "Tell an engineer."),
    AlertKind.JOB_UNLOADABLE: ("Cannot start one of its jobs.", "Tell an engineer."),
}
# Holds have notices of their own, and an edit keeps the robot from nothing.
_NO_NOTICE = (AlertKind.QUEUE_HELD, AlertKind.WATCHDOG_STOPPED, AlertKind.EDIT_NOT_IN_FORCE)


def alert_notice(alert: Alert) -> Notice | None:
    """The notice for an alert, if it needs one."""
    if alert.kind in _NO_NOTICE:
        return None
    if alert.kind not in _ALERTS:
        return Notice(alert.kind, alert.message)
    return Notice(alert.kind, *_ALERTS[alert.kind], alert.message)


def hold_notice(kind: str, held: str, load: str) -> Notice:
    """The notice for a held queue or a paused mission. `held` is the robot's own sentence."""
    if kind == HoldKind.LOAD:
        title = f"Still carries {_unquoted(load) or 'a load'}."
        return Notice(kind, title, "Take it off the robot. Until then, no job starts.", held, True)
    if held.startswith(("paused before", "paused after a step")):
        advice = "An engineer has asked for that, in the Tree view."
        return Notice(kind, "Paused at a breakpoint or after a single step.", advice, held, True)
    title, advice = _HOLDS.get(kind, (sentence(held), ""))
    return Notice(kind, title, advice, "" if held == "paused" else held, True)


def sentence(text: str) -> str:
    """With a capital and a full stop. Empty for no text."""
    ending = "" if text.endswith((".", "?", "!")) else "."
    return text and f"{text[0].upper()}{text[1:]}{ending}"


def step_in_words(label: str) -> str:
    """A node's label as its author's name for it, or else as its type in plain words."""
    node_type, _, name = label.partition(" ")
    return name[1:-1] or _CAPITAL.sub(" ", node_type).lower()


def cause_in_words(cause: str) -> str:
    """A node's own reason for failing. Empty if it says no more than that it failed."""
    if _IS_FALSE.fullmatch(cause) or cause == "it returned FAILURE":
        return ""
    before, _, rest = cause.partition("the action server ")
    if ended := _GOAL_ENDED.fullmatch(f"the action server {rest}"):
        said = _SERVERS_WORDS.search(ended[1])
        if said is None:
            return f"{_unquoted(before)}the robot gave up"
        words = said[1] or said[2].replace("_", " ").lower()
        return f"{_unquoted(before)}the robot gave up ({words})"
    if _SERVER_SILENT.fullmatch(cause):
        return "a part of the robot did not respond"
    return _unquoted(cause)


def reason_in_words(reason: str) -> str:
    """A job's reason: why it failed or waits, and what became of its clean-up and its load."""
    if _HELD.search(reason):
        return "Waits until the robot is resumed."  # The rest is about the hold, and not this job.
    load = cleanup = ""
    if found := _LOAD.search(reason):
        reason, load = reason[: found.start()], _unquoted(found[1])
    if found := _CLEANUP.search(reason):
        reason = reason[: found.start()]
        is_under_way = found[0].endswith("its clean-up is under way")
        cleanup = "the robot tidies up first" if is_under_way else "the robot could not tidy up"
    return " ".join(filter(None, map(sentence, [_main_part(reason), cleanup, load])))


def _main_part(reason: str) -> str:
    if failure := _FAILURE.fullmatch(reason):
        return _failure_in_words(*failure.groups())
    if _ON_REQUEST.fullmatch(reason) or reason.startswith("paused"):
        return ""  # Its state says as much.
    if reason.startswith("pre-empted by"):
        return "gave way to an urgent job, and goes on afterwards"
    if reason == "the process died":
        return "the robot's software stopped, and the job goes on when that is back"
    if reason.startswith("waits for the "):
        reason = _OTHER_JOB.sub("the job under way", reason, 1)
        reason = reason.replace("the idle mission", "the robot's own errand", 1)
        reason = reason.replace("an Uninterruptible is under way", "it must not be interrupted now")
        reason = reason.replace("a clean-up is under way", "the robot is tidying up")
        reason = re.sub(rf": {_LABEL} is under way", ": the robot is at work", reason)
    return _unquoted(reason)


def _failure_in_words(label: str, cause: str) -> str:
    step, is_named = step_in_words(label), " " in label
    if _IS_FALSE.fullmatch(cause):
        if is_named or not cause.startswith('"'):
            return f"the check “{step}” was not met"
        return "one of the mission's checks was not met"
    if cause.startswith(("nobody answered", "the robot ")):
        return cause_in_words(cause)
    return ": ".join(filter(None, [f"the step “{step}” failed", cause_in_words(cause)]))


def is_cancelling(job: Job) -> bool:
    """Whether it has been cancelled, and still has to stop or to clean up."""
    is_under_way = job.state in (JobState.RUNNING, JobState.SUSPENDED)
    return is_under_way and job.reason.startswith(("cancelled", "aborted"))


def job_in_words(job: Job) -> dict[str, Any]:
    """A job's keys, with a `label` for its state and a `note` for its reason."""
    label = str(job.state)
    if is_cancelling(job):
        label = "cancelling"
    elif job.state == JobState.SUSPENDED:
        label = "paused" if job.reason.startswith("paused") else "interrupted"
    elif job.state == JobState.SUCCEEDED:
        label = "done"
    note = reason_in_words(job.reason)
    if job.every and _HELD.match(job.reason):
        note = ""
    return {**vars(job), "label": label, "note": note}


def doing_in_words(status: MissionStatus, outline: Outline | None) -> str:
    """What a robot that has a mission is doing now, such as "On the way to ward: 4 m to go"."""
    robot = status.robot
    if status.state == MissionState.WAITING:
        return sentence(status.message or "getting ready").removesuffix(".")
    if status.state == MissionState.PAUSED:
        return f"Paused {robot.whereabouts}".strip()
    leaves = [leaf for leaf in status.leaves if status.letter(leaf.node) == "R"]
    if status.questions:
        doing = f"waiting for an answer {robot.whereabouts}".strip()
    elif robot.whereabouts and not robot.place:
        doing = robot.whereabouts
    else:
        nodes = outline.nodes if outline else ()
        labels = (nodes[leaf.node].label for leaf in leaves if leaf.node < len(nodes))
        steps = ", ".join(map(step_in_words, labels))
        doing = ": ".join(filter(None, [robot.whereabouts, steps]))
    if status.state == MissionState.STOPPING:
        doing = f"tidying up: {doing}" if leaves else "stopping"
    progress = (leaf.message for leaf in leaves if leaf.message not in doing)
    doing = " · ".join([doing or "working", *progress])
    return doing[0].upper() + doing[1:]


def load_in_words(load: str) -> str:
    """Such as "Carries a load from pharmacy". Empty for none."""
    return load and f"Carries {_unquoted(load)}"


def _unquoted(text: str) -> str:
    return _QUOTED_NAME.sub(r"\1 \2", text)
