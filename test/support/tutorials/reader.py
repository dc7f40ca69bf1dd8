"""Takes a tutorial's steps in a folder of its own."""

import re
import shlex
import shutil
import sys
import time

from support.tutorials import outputs
from support.tutorials.pages import Command, File

_PROGRAMS = {"bt-mission": [sys.executable, "-m", "bt_mission"], "python": [sys.executable]}
_HOME = "/home/you"
# On a busy machine, discovery can take longer than a client waits. The reader tries again.
_NO_ANSWER = re.compile("did not answer in|no mission node was found")


class Reader:
    """With `renewing`, it collects in `renewals` what it would otherwise fail on."""

    def __init__(self, spawn, home, renewing=False):
        self._spawn, self._home, self._folder = spawn, home, home
        self._env, self._terminals = {"COLUMNS": 80, "FORCE_COLOR": None}, {}
        self._renewing, self._patience = renewing, 60 if renewing else 240
        self.renewals = {}

    def take(self, step):
        if isinstance(step, Command):
            self._type(step)
        elif isinstance(step, File):
            _use_file(self._folder / step.path, step)
        else:
            self._compare_picture(step.path)

    def _type(self, command):
        program, *arguments = shlex.split(command.text)
        if program == "cd":
            self._folder = (self._folder / arguments[0]).resolve(strict=True)
        elif program == "export":
            self._env |= dict(argument.split("=", 1) for argument in arguments)
        elif program == "^C":
            self._interrupt(command)
        elif command.terminal:
            self._leave_running(command)
        else:
            self._run(command)

    def _start(self, command):
        program, *arguments = shlex.split(command.text)
        if (program, arguments[:1]) == ("bt-mission", ["web"]):
            arguments.append("--port=0")  # the page's port may be in use
        words = [*_PROGRAMS.get(program, [program]), *arguments]
        in_one_stream = ("sh", "-c", 'exec "$@" 2>&1', "sh")
        return self._spawn(*in_one_stream, *words, cwd=self._folder, env=self._env)

    def _run(self, command):
        process = None

        def is_final():
            nonlocal process
            process = self._start(command)
            process.wait(240)
            if command.text == "bt-mission jobs":  # the reader looks until the robot has arrived
                return outputs.matches(command.output, self._printed(process))
            return not _NO_ANSWER.search(process.output)

        self._be_patient(is_final)
        self._compare(command, self._printed(process))
        assert process.returncode == command.exit_code, process

    def _leave_running(self, command):
        process = self._terminals[command.terminal] = self._start(command)

        def has_printed():
            printed = self._printed(process)
            return printed and outputs.matches(command.output, printed, more_may_follow=True)

        self._be_patient(lambda: process.returncode is not None or has_printed())
        assert process.returncode is None, process
        if not has_printed():
            self._compare(command, self._printed(process))

    def _interrupt(self, command):
        process = self._terminals.pop(command.terminal)
        process.interrupt()
        assert process.wait() == 0, process
        printed = self._printed(process)
        if not outputs.matches([outputs.ANY_LINES, *command.output], printed):
            self._compare(command, printed[-len(command.output) :])

    def _be_patient(self, is_done):
        deadline = time.monotonic() + self._patience
        while not is_done() and time.monotonic() < deadline:
            time.sleep(0.05)

    def _printed(self, process):
        return outputs.lines_of(process.output.replace(str(self._home), _HOME))

    def _compare(self, command, printed):
        if not outputs.matches(command.output, printed):
            right = outputs.renewed(command.output, printed)
            assert self._renewing or command.output == right, f"$ {command.text}"
            self.renewals[command.span] = right

    def _compare_picture(self, picture):
        """A picture that one of the commands has drawn must be the one that the page shows."""
        drawn = self._folder / picture.name
        if drawn.exists() and self._renewing:
            shutil.copyfile(drawn, picture)
        assert picture.is_file()
        assert not drawn.exists() or drawn.read_text() == picture.read_text(), picture


def _use_file(path, block):
    if block.use == "save":
        path.write_text(block.text)
    elif block.use == "patch":
        old, new = (_side(block.text, without) for without in "+-")
        assert path.read_text().count(old) == 1, f"The diff does not fit {path}:\n{block.text}"
        path.write_text(path.read_text().replace(old, new))
    else:
        assert block.text in path.read_text(), f"{path} does not hold:\n{block.text}"


def _side(diff, without):
    return "".join(f"{line[1:]}\n" for line in diff.splitlines() if not line.startswith(without))
