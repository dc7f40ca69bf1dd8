"""One Ctrl-C reaches a launched process twice: from the terminal, and from launch."""

import sys

SIGNALLED_WHILE_EXITING = """
import os, signal
from bt_mission.ros.context import StopSignals

class Last:
    def __del__(self, kill=os.kill, pid=os.getpid(), number=signal.SIGINT):
        kill(pid, number)

StopSignals()
last = Last()
"""


def test_a_signal_during_pythons_exit_leaves_the_exit_code_alone(spawn):
    assert spawn(sys.executable, "-c", SIGNALLED_WHILE_EXITING).wait() == 0
