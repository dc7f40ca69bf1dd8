"""A mission whose journal is incomplete is never a plain success."""

import pytest

JOURNAL = ("--journal", "run.db")
DRIVE = '<ApproachObject target="1;0;0"/>'
# A limit on file size fails writes as a full disk does. `shutdown` comes just before the last one.
PLUGIN = """
import resource
from bt_mission import Action, Status

class FillDisk(Action):
    def on_start(self):
        return self.fill("on_start") or Status.SUCCESS

    def shutdown(self):
        self.fill("shutdown")

    def fill(self, moment):
        if moment == self.name:
            resource.setrlimit(resource.RLIMIT_FSIZE, (1, 1))

def register(factory):
    factory.register("FillDisk", FillDisk)
"""


@pytest.mark.parametrize(
    ("body", "also"),
    [
        ('<FillDisk name="on_start"/>', "the tree itself had succeeded"),
        ('<FillDisk name="shutdown"/>', "the tree itself had succeeded"),
        ('<Sequence><FillDisk name="shutdown"/><AlwaysFailure/></Sequence>', "AlwaysFailure"),
    ],
)
def test_write_that_fails_at_the_end_is_in_the_result(mission, operator, tmp_path, body, also):
    (tmp_path / "plugin.py").write_text(PLUGIN)
    process = mission(body, *JOURNAL, "--plugin", "plugin.py", parameters={"autostart": False})
    operator.state("idle")
    operator.do("start")
    message = operator.state("failed")["message"]
    assert "run.db: the journal cannot be written" in message and also in message
    assert process.wait() == 1
    assert process.stderr.endswith(f"Mission failed: {message}\n")


@pytest.mark.parametrize("replaced", [False, True], ids=["deleted", "replaced"])
def test_journal_that_goes_in_mid_run_fails_the_mission(mission, navigation, tmp_path, replaced):
    process = mission(DRIVE, *JOURNAL)
    goal = navigation.saw("accepted", 1)
    (tmp_path / "run.db").unlink()
    if replaced:
        (tmp_path / "run.db").write_text("another file")
    goal.end()
    assert process.wait() == 1
    assert "Mission failed: run.db: " in process.output
