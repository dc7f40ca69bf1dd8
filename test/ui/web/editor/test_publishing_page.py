"""`web --edit` in Chromium, with a simulated robot."""

import math

import pytest

from bt_mission.share import share_path
from support.waiting import wait_until
from support.web import sees, start_console

pytestmark = pytest.mark.dds

TOKEN = "technician-0123456789"
GO = """<root BTCPP_format="4">
  <BehaviorTree ID="Go"><ApproachObject target="{to}"/></BehaviorTree>
</root>"""


def test_teach_a_place_publish_it_and_see_the_robot_go_there(spawn, page, tmp_path):
    hospital = share_path("config/hospital")
    config, missions = tmp_path / "robot.yaml", tmp_path / "missions"
    config.write_text(before := (hospital / "robot.yaml").read_text().replace("idle: Rest", "{}"))
    missions.mkdir()
    (missions / "go.xml").write_text(GO)
    spawn("bt-mission", "sim", "--world", hospital / "world.yaml", "--speed", 8)
    time = ("--ros-args", "-p", "use_sim_time:=true")
    spawn("bt-mission", "serve", missions, "--config", config, "--state", tmp_path / "state", *time)
    variables = {"BT_MISSION_EDIT_TOKEN": TOKEN, "XDG_STATE_HOME": tmp_path}
    console = start_console(spawn, "--edit", missions, "--config", config, **variables)
    x, y, _ = console.robots(lambda robot: robot["serves"] and robot["pose"])[0]["pose"]["at"][:3]

    page.goto(console.url)
    page.get_by_role("link", name="Edit").click()
    page.wait_for_url("**/edit/")
    page.locator("dialog").get_by_label("Token", exact=True).fill(TOKEN)
    page.keyboard.press("Enter")
    page.locator("[data-command=places]").click()
    page.get_by_role("button", name="Save where the robot stands").click()
    page.locator("dialog").get_by_label("Name", exact=True).fill("store")
    page.keyboard.press("Enter")
    sees(page, ".chosen-place h3", "store")
    for key in ("Shift+ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "l", "Escape"):
        page.get_by_label("store on the map").press(key)
    page.click("#save")
    sees(page, ".review .good", "Place store")
    assert config.read_text() == before
    page.locator(".review").get_by_role("button", name="Publish", exact=True).click()
    sees(page, ".review", "The robot has taken it up.")

    job = {"mission": "Go", "inputs": {"to": "store"}}
    assert console.request("POST", "/api/jobs", job).status == 201
    wait_until(lambda: console.get("/api/jobs")[0]["state"] == "succeeded", 60, interval=0.2)
    console.robots(lambda robot: math.dist(robot["pose"]["at"][:2], (x + 1.5, y)) < 0.3)
