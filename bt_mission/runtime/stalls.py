"""After the node's thread was held up, waiting messages come before the next tick.

rclpy may serve timers first. A tick would then find every reading stale, and a poll every answer
overdue, while they are in the queue.
"""

import time

from bt_mission.ros.transport.topics import STALL_SECONDS

# In a process that was stopped, DDS's own threads need a moment to deliver.
_SHARE_OF_THE_STALL = 0.1
_LONGEST_WAIT = 0.25
# Of the executor. The first may have looked for messages before the stall.
_ROUNDS = 2


class Stalls:
    def __init__(self) -> None:
        self.alive_at = time.monotonic()
        self._waiting_until = 0.0
        self._rounds = 0

    def beat(self) -> None:
        """Due at least ten times a second."""
        self.catching_up()
        self.alive_at = time.monotonic()

    def count_round(self) -> None:
        """Due in later rounds of the executor, for as long as `catching_up` is true."""
        self._rounds += 1

    def catching_up(self) -> bool:
        """A stall during the wait does not prolong it, so that an overloaded node still ticks."""
        now = time.monotonic()
        if self._waiting_until:
            self.alive_at = now
            if now >= self._waiting_until and self._rounds >= _ROUNDS:
                self._waiting_until = 0.0
        elif (stall := now - self.alive_at) > STALL_SECONDS:
            self._waiting_until = now + min(_LONGEST_WAIT, stall * _SHARE_OF_THE_STALL)
            self._rounds = 0
        return self._waiting_until > 0
