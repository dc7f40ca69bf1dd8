"""What to say about a name that is not known."""

from collections.abc import Iterable
from functools import lru_cache

from bt_mission.engine.errors import nearest
from bt_mission.parsing.format3 import SUCCESSORS

NODE_ADVICE = " Register it in a --plugin or, to check the tree, give its model with --models."
TREE_ADVICE = " Define it, or <include> its file, or give its folder with --trees."


def misspelling(name: str, choices: Iterable[str], cutoff: float = 0.82) -> str:
    """As `suggest`, but only for a slip of the keys: most unknown names are meant as they are."""
    return _misspelling(name[:100].lower(), tuple(choices), cutoff)


# A project has the same unknown names in file after file.
@lru_cache(maxsize=1024)
def _misspelling(word: str, choices: tuple[str, ...], cutoff: float) -> str:
    # In a short name, one wrong or swapped letter already falls below the cutoff.
    slips = (choice for choice in choices if _is_one_slip(word, choice.lower()))
    meant = nearest(word, choices, cutoff) or next(slips, "")
    return f" Did you mean '{meant}'?" if meant else ""


def _is_one_slip(word: str, meant: str) -> bool:
    if len(word) != len(meant) or len(word) < 3:
        return False
    wrong = [pair for pair in zip(word, meant, strict=True) if pair[0] != pair[1]]
    return len(wrong) == 1 or (len(wrong) == 2 and wrong[0] == wrong[1][::-1])


def successor(name: str) -> str:
    if name not in SUCCESSORS:
        return ""
    return f" That is format 3: use '{SUCCESSORS[name]}', or put BTCPP_format=\"3\" on <root>."
