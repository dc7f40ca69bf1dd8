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
    if len(word) >= 3:
        # In a short name, one wrong or swapped letter would already fall below the cutoff.
        cutoff = min(cutoff, 0.99 - 1 / len(word))
    meant = nearest(word, choices, cutoff)
    return f" Did you mean '{meant}'?" if meant else ""


def successor(name: str) -> str:
    if name not in SUCCESSORS:
        return ""
    return f" That is format 3: use '{SUCCESSORS[name]}', or put BTCPP_format=\"3\" on <root>."
