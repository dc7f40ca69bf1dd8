"""The console in Chromium, against one simulated robot that carries things."""

import re

import pytest

from bt_mission.share import share_path
from support.waiting import wait_until
from support.web import sees, shared_site

pytestmark = pytest.mark.dds

HOSPITAL = share_path("config/hospital")


@pytest.fixture(scope="module")
def running_site(tmp_path_factory):
    with shared_site(tmp_path_factory.mktemp("site")) as site:
        site.spawn("bt-mission", "sim", "--world", HOSPITAL / "world.yaml", "--speed", 8)
        time = ("--ros-args", "-p", "use_sim_time:=true")
        site.start(HOSPITAL / "missions", "--config", HOSPITAL / "robot.yaml", *time)
        site.robot(lambda robot: robot["simulated"] and robot["pose"])
        yield site


@pytest.fixture
def site(running_site):
    yield running_site
    running_site.post("faults", kind="clear")
    running_site.tidy_up()


def carry(site, page, item, to):
    """Until it asks whether the item is taken."""
    site.submit("Deliver", {"item": item, "to": to, "patience": 1e6})
    sees(site.open(page), ".question", f"Will {to} take the {item}?")


def drawn_at(page):
    """The robot on the map, in metres."""
    x, y = re.findall(r"-?[\d.]+(?=px)", page.get_attribute("#map .robot.chosen", "style"))
    return float(x), -float(y)


def test_a_delivery_from_the_form_to_its_result(site, page):
    sees(site.open(page), "#map image[href]")
    page.get_by_label("Item", exact=True).select_option("linen")
    page.get_by_label("To", exact=True).select_option("ward_a")
    page.get_by_label("Patience").fill("1000000")
    page.tap("#send")
    sees(page, ".question", "Will ward_a take the linen?")
    assert page.inner_text("#activity") == "Waiting for an answer at ward_a"
    assert page.inner_text("#load") == "Carries a load from linen"
    wait_until(lambda: abs(drawn_at(page)[1] - 2.2) < 0.4, what="the robot drawn in ward A")
    page.get_by_role("button", name="yes").tap()
    sees(page, "#ended li:has-text('done')", "of real time")
    page.tap("[data-view=report]")
    sees(page, ".tiles", "of simulated work")


def test_a_cancel_tells_the_order_the_way_back_and_what_became_of_the_load(site, page):
    carry(site, page, "blood", "theatre")
    urgent = site.submit("Rest", priority=100, preempt=True)
    sees(page, "#queue li:has-text('urgent')", "the job under way: the robot carries a load")
    site.console.request("DELETE", f"/api/jobs/{urgent}")
    page.get_by_label("Cancel: Deliver").tap()
    sees(page, "#confirm-title", "Cancel Deliver (item: blood, to: theatre")
    sees(page, "#confirm-text", "Waiting for an answer at theatre. Carries a load from blood.")
    site.post("faults", kind="freeze")  # So that the way back lasts until it has been seen.
    page.tap("#confirm-yes")
    sees(page, "#queue li:has(.badge:text('cancelling'))", "Tidying up")
    repeated = site.console.request("DELETE", f"/api/jobs/{site.unfinished()[0]['id']}")
    assert repeated.json["label"] == "cancelling"  # A retry must not end the way back.
    site.post("faults", kind="clear")
    sees(page, "#ended li:has-text('cancelled')", "The load was put back.")


def test_a_load_that_could_not_be_put_back_asks_for_a_person(site, page):
    carry(site, page, "medicine", "ward_b")
    page.tap("#faults-open")
    page.select_option("#fault-kind", "block")
    page.locator("#faults").get_by_label("At", exact=True).fill("6;1.5")
    page.get_by_label("Size").fill("1.6")
    page.get_by_role("button", name="Inject").tap()
    sees(page, "#fault-result.good")
    page.tap("#faults-close")
    sees(page, "#map .obstacle")
    page.get_by_role("button", name="no", exact=True).tap()
    told = "The robot could not tidy up. The robot still carries a load from medicine."
    sees(page, "#ended li", told)
    sees(page, "#notices", "Still carries a load from medicine.")
    assert page.inner_text("#facts .badge") == "needs help"
    page.get_by_role("button", name="I have taken it off").tap()
    site.robot(lambda robot: not robot["held"] and not robot["load"])
