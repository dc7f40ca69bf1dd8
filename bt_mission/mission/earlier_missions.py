"""The default mission as earlier releases shipped it, so that their runs still resume."""

from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from bt_mission.engine.tree import Tree
from bt_mission.journal.file import JournalError, JournalFile, read_summary
from bt_mission.protocol.states import FINISHED
from bt_mission.share import share_path


def as_the_run_began(tree: Tree, journal: Path, read: Callable[[Path], Tree]) -> Tree:
    """`tree`, unless it is the default mission and the journal's run is of an earlier one."""
    if Path(tree.root.bt_source.file).resolve() != share_path("config/mission.xml").resolve():
        return tree
    # The resume itself reports a journal that cannot be used.
    with suppress(JournalError), closing(JournalFile(journal)) as file:
        run = read_summary(file).run
        if run["state"] not in FINISHED and run["fingerprint"] != tree.fingerprint:
            earlier = map(read, sorted(share_path("config/earlier").glob("mission-*.xml")))
            return next((each for each in earlier if each.fingerprint == run["fingerprint"]), tree)
    return tree
