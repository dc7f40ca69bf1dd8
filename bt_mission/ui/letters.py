"""What a node's letter means, as `MissionStatus.letter` and a journal's history give it."""

from bt_mission.protocol.outline import LETTERS

SUSPENDED = "r"
UNDER_WAY = ("R", SUSPENDED)
EARLIER_ROUND = ("s", "f", "k")

OUTCOME_NAMES = {letter: status.name for status, letter in LETTERS.items()}
OUTCOME_NAMES |= {letter: OUTCOME_NAMES[letter.upper()] for letter in EARLIER_ROUND}
OUTCOME_NAMES[SUSPENDED] = "SUSPENDED"


def is_news(before: str, now: str) -> bool:
    """Whether something has happened to the node.

    A loop may start its next round in the tick of a result, which is then first seen as old.
    """
    if now == "I":
        return before in UNDER_WAY
    return now != before and not (now in EARLIER_ROUND and now == before.lower())
