"""Missions that are written the obvious way, judged by the simulator's own state."""

import math
import re

import pytest

from bt_mission.sim.world_file import load_worlds
from support.simulated import READY, mission_command, sim_client
from support.tree_files import document

(WORLD,) = load_worlds()
# The battery counts as low from the arrival until the recharge.
GUARD = (
    '<Fallback><CheckBattery min="{least}"/><Recharge until="0.6" _onSuccess="least := 0.0"/>'
    "</Fallback>"
)
STEPS = (
    '<ApproachObject target="red" _onSuccess="least := 0.9"/><Sleep msec="3000"/><CloseGripper/>'
)
FIRING = '<ApproachObject target="red"/><FireEvent event="low"/><Sleep msec="3000"/><CloseGripper/>'
INTERRUPTED = {
    "suspended": f"<SuspendingSequence>{GUARD}<Sequence>{STEPS}</Sequence></SuspendingSequence>",
    "entered again": (
        f"<ReactiveSequence>{GUARD}<SequenceWithMemory>{STEPS}</SequenceWithMemory>"
        "</ReactiveSequence>"
    ),
    "handler": (
        f'<OnEvent event="low"><Sequence>{FIRING}</Sequence><Recharge until="0.6"/></OnEvent>'
    ),
}


@pytest.fixture
def run(spawn, tmp_path):
    def start(body, speed):
        spawn("bt-mission", "sim", "--speed", speed).wait_for_line(READY)
        (tmp_path / "tree.xml").write_text(document(body))
        return spawn(*mission_command(tmp_path / "tree.xml"))

    return start


@pytest.mark.parametrize("way", INTERRUPTED)
def test_a_grasp_that_a_recharge_interrupts_is_made_at_the_cube(run, way):
    mission = run(f'<Sequence><Script code="least := 0.0"/>{INTERRUPTED[way]}</Sequence>', 30)
    with sim_client() as sim:
        assert mission.wait() == 0, mission.output
        state = sim.state_after(0)
    assert (state["holding"], state["recharges"]) == ("red", 1)


def test_the_mission_fails_where_its_load_slips_out(run):
    mission = run(
        '<Sequence><ApproachObject target="red"/><CloseGripper/>'
        '<ApproachObject name="carry" target="drop_off"/><OpenGripper/></Sequence>',
        speed=4,
    )
    with sim_client() as sim:
        lost_at = sim.state(lambda state: state["holding"] and state["pose"][0] < 2)["pose"]
        sim.move_object("red", 3.2, 1.7)
        assert mission.wait() == 1
        stopped_at = sim.state(lambda state: state["speed"] == 0)["pose"]
    said = (
        r"'carry': the robot has lost a load from 'red', on the way to drop_off, at \((.+), (.+)\)"
    )
    named = [float(number) for number in re.search(said, mission.output).groups()]
    assert math.dist(named, stopped_at[:2]) < 1 and math.dist(lost_at[:2], stopped_at[:2]) < 2
    assert math.dist(stopped_at[:2], WORLD.drop_off.point) > 1


def test_the_fastest_simulation_raises_no_false_alarm(run):
    wait = '<Sleep msec="20000"/>'
    back_up = f'<BackUp backup_dist="0.7" backup_speed="0.5"/>{wait}'
    carry = f'<ApproachObject target="red"/>{wait}<CloseGripper/>{back_up}<PutBack/>{back_up}'
    mission = run(f'<Repeat num_cycles="3"><Sequence>{carry}</Sequence></Repeat>', speed=100)
    with sim_client() as sim:
        assert mission.wait() == 0, mission.output
        assert math.dist(sim.state_after(0)["objects"]["red"], WORLD.objects["red"].point) < 0.05
