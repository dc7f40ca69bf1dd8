"""The package of `bt-mission new`, under the real `ros2 launch`."""

import pytest

from bt_mission.cli.commands.new import write_package
from support.processes import Process

pytest.importorskip("launch.actions", reason="ROS's launch package is not installed")


@pytest.fixture(scope="module")
def overlay(workspace, tmp_path_factory):
    root = tmp_path_factory.mktemp("overlay")
    write_package("courier", root)
    build = Process("colcon", "build", "--symlink-install", cwd=root)
    try:
        assert build.wait(240) == 0, build
    finally:
        build.stop()
    return root


@pytest.fixture
def launch(spawn, workspace, overlay, monkeypatch):
    monkeypatch.delenv("BT_MISSION_WATCHDOG", raising=False)
    script = (
        'source "$0/install/local_setup.bash" && exec ros2 launch courier courier.launch.py "$@"'
    )
    return lambda *given: spawn(*workspace.command("bash", "-c", script, overlay, *given))


def test_it_patrols_its_own_world_with_its_own_leaf_under_a_watchdog(launch):
    process = launch("speed:=5")
    process.wait_for_line("A watchdog guards this node", timeout=120)
    process.wait_for_line("Robot says: I watched the kitchen", timeout=240)


def test_with_the_arguments_of_its_unit_it_takes_jobs_and_starts_no_simulator(launch, tmp_path):
    process = launch("sim:=none", f"state:={tmp_path}")
    process.wait_for_line("Ready for jobs: Patrol", timeout=120)
    assert "simulator" not in process.output


def test_other_missions_still_need_a_state_folder(launch, tmp_path):
    process = launch(f"missions:={tmp_path}")
    assert process.wait(120) == 1
    assert "missions:= needs a folder for the job queue" in process.output
