"""The console in Chromium, against one robot that has no body."""

import csv
import signal
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import pytest
import yaml

from support.missions import PATIENT
from support.serving import library_text
from support.waiting import wait_until
from support.web import checked_page, sees, shared_site

pytestmark = pytest.mark.dds

TOKEN = "a-token-for-this-test"
MARKUP = "<img src=x onerror=alert(1)>"
FORMULA = "=1+1"
ASK = '<Ask question="Take the {item}?" answer="{taken}"/>'
MISSIONS = {
    "Offer": f"""<Sequence>{ASK}<ScriptCondition name="it is taken" code="taken == 'yes'"/>
        <Sleep name="first" msec="1"/><Sleep name="second" msec="1"/></Sequence>""",
    "Round": '<Ask question="Go?"/>',
    "Rest": '<Sleep msec="100000000"/>',
    "Nothing": "<AlwaysSuccess/>",
    FORMULA: f"""<Sequence><Ask question="{{text}}?" choices={quoteattr(f"{MARKUP};no")}/>
        <AlwaysFailure name={quoteattr(MARKUP)}/></Sequence>""",
}
MODELS = f"""
<SubTree ID="Offer"><input_port name="item" choices="tea;milk"/></SubTree>
<SubTree ID="Round">
  <input_port name="stops" type="vector&lt;place&gt;"/>
  <input_port name="laps" type="int" min="1" max="5" default="1"/>
  <input_port name="levels" type="vector&lt;int&gt;" max="9" default="1"/>
</SubTree>
<SubTree ID="{FORMULA}"><input_port name="text">{escape(MARKUP)}</input_port></SubTree>"""
PLACES = {"lab": [1, 2, 0], "ward": [3, 2, 0], MARKUP: [5, 2, 0]}


@pytest.fixture(scope="module")
def running_site(tmp_path_factory):
    with shared_site(tmp_path_factory.mktemp("site"), TOKEN) as site:
        jobs = {"idle": "Rest", "max_failures": 1000}
        config = {"places": PLACES, "jobs": jobs, "timeouts": PATIENT}
        (site.folder / "missions.xml").write_text(library_text(MISSIONS, MODELS))
        (site.folder / "config.yaml").write_text(yaml.safe_dump(config))
        site.start("missions.xml", "--config", "config.yaml")
        yield site


@pytest.fixture
def site(running_site):
    yield running_site
    running_site.tidy_up()


def field(page, label):
    return page.locator("#order").get_by_label(label, exact=True)


def fill_in(page, item="tea"):
    page.select_option("#mission", "Offer")
    field(page, "Item").select_option(item)


def lose_next_reply(page):
    """The robot gets the order, but the page never hears so."""
    page.route("**/api/jobs?*", lambda route: (route.fetch(), route.abort()), times=1)


def jobs_when(site, count):
    return wait_until(lambda: len(jobs := site.unfinished()) == count and jobs, interval=0.05)


def refused_offer(site, **options):
    job_id = site.submit("Offer", {"item": "milk"}, **options)
    site.robot(lambda robot: robot["questions"] and robot["job"] == job_id)
    site.post("answer", choice="no")
    return site.job(job_id, "failed")["id"]


# Ordering


def test_a_field_offers_only_valid_values(site, page):
    fill_in(site.open(page))
    assert page.locator("#inputs option").all_inner_texts() == ["Choose …", "tea", "milk"]


def test_a_list_of_places_keeps_the_order_in_which_they_are_added(site, page):
    site.open(page).select_option("#mission", "Round")
    for stop in ("ward", MARKUP, "lab"):
        field(page, "Stops").select_option(stop)
    page.get_by_label(f"Remove {MARKUP}").tap()
    page.tap("#send")
    assert jobs_when(site, 1)[0]["inputs"] == {"stops": ["ward", "lab"]}


def test_errors_stand_beside_their_fields(site, page):
    site.open(page).select_option("#mission", "Round")
    field(page, "Laps").fill("6")
    page.tap("#send")
    sees(page, ".field:has-text('Laps') .error", "It must be 1 to 5.")
    sees(page, ".field:has-text('Stops') .error", "Choose one.")
    field(page, "Laps").fill("5")
    field(page, "Stops").select_option("lab")
    field(page, "Levels").fill("3;12")  # Only the robot knows that this is wrong.
    page.tap("#send")
    sees(page, ".field:has-text('Levels') .error", "12 is too large")
    assert not site.unfinished()


def test_a_daily_round_is_scheduled_and_removed(site, page):
    fill_in(site.open(page))
    page.get_by_label("Repeat").check()
    page.fill("#time", "07:30")
    page.tap("#send")
    sees(page, "#scheduled li", "Daily at 7:30 · next")
    page.locator("#scheduled").get_by_text("Remove").tap()
    sees(page, "#confirm", "This ends the whole series")
    page.tap("#confirm-yes")
    wait_until(lambda: not site.unfinished())


def test_removing_a_series_says_that_its_run_ends_too(site, page):
    site.submit("Offer", {"item": "tea"}, every="1h")
    site.open(page).locator("#scheduled").get_by_text("Remove").tap()
    sees(page, "#confirm", "The run that is under way is cancelled too.")


def test_weekdays_are_by_the_robots_clock_and_one_time_is_by_the_devices(site, browser):
    with checked_page(browser, timezone_id="Pacific/Chatham") as page:
        fill_in(site.open(page))
        page.get_by_label("Repeat").check()
        sees(page, "#zone", "by the robot's clock, which is")
        page.fill("#time", "07:30")
        for day in ("Sat", "Sun"):
            page.get_by_label(day).uncheck()
        page.tap("#send")
        sees(page, "#scheduled li", "Weekdays at 7:30")
        page.get_by_label("Later").check()
        page.fill("#date", "2099-01-01T13:45")
        page.tap("#send")
        assert jobs_when(site, 2)[1]["at"] == 4070908800  # Midnight in UTC.


def test_urgency_is_for_one_order(site, page):
    site.post("pause")
    fill_in(site.open(page))
    page.get_by_label("Interrupt").check()
    page.tap("#send")
    fill_in(page, "milk")
    page.tap("#send")
    urgent = {job["inputs"]["item"]: job["preempt"] for job in jobs_when(site, 2)}
    assert urgent == {"tea": True, "milk": False}


def test_interrupt_needs_no_number(site, page):
    first = site.job(site.submit("Offer", {"item": "milk"}), "running")
    fill_in(site.open(page))
    page.get_by_label("Interrupt").check()
    page.tap("#send")
    site.job(first["id"], "suspended")
    sees(page, "#queue li:has-text('milk')", "Gave way to an urgent job")


def test_two_different_orders_at_once_are_two_jobs(site, page):
    held = []
    site.open(page).route("**/api/jobs?*", lambda route: held.append(route))
    for item in ("tea", "milk"):
        fill_in(page, item)
        page.tap("#send")
    wait_until(lambda: page.wait_for_timeout(20) or len(held) == 2)
    for route in held:
        route.continue_()
    assert {job["inputs"]["item"] for job in jobs_when(site, 2)} == {"tea", "milk"}


def test_a_double_tap_is_one_job_even_though_the_urgency_is_reset(site, page):
    posted = []
    site.open(page).on("request", lambda sent: sent.method == "POST" and posted.append(sent))
    fill_in(page)
    field(page, "Next").check()
    page.dblclick("#send", delay=50)
    sees(page, "#queue li", "urgent")
    assert len(posted) == 1


def test_an_order_whose_reply_was_lost_is_one_job_after_a_reload(site, page):
    fill_in(site.open(page))
    page.get_by_label("Interrupt").check()  # The reload forgets this.
    lose_next_reply(page)
    page.tap("#send")
    sees(page, "#unconfirmed", "the robot did get Offer (item: tea)")
    page.reload()
    fill_in(page)
    page.tap("#send")
    sees(page, "#order-result", "The robot has Offer (item: tea), once.")
    assert len(site.unfinished()) == 1


def test_an_order_that_never_arrived_is_kept_to_be_sent_again(site, page):
    fill_in(site.open(page))
    page.route("**/api/jobs?*", lambda route: route.abort(), times=1)
    page.tap("#send")
    sees(page, "#unconfirmed", "Not confirmed")
    page.reload()
    page.get_by_role("button", name="Send again").tap()
    assert jobs_when(site, 1)[0]["inputs"] == {"item": "tea"}


def test_a_repeat_of_an_order_that_has_ended_does_not_pass_for_a_new_one(site, page):
    site.open(page).select_option("#mission", "Nothing")
    lose_next_reply(page)
    page.tap("#send")
    sees(page, "#unconfirmed", "did get")
    wait_until(lambda: not site.unfinished())
    page.tap("#send")
    sees(page, "#order-result", "had arrived before, and has ended: done")


# Stale state


def test_an_abort_of_the_idle_mission_leaves_the_order_that_came_meanwhile(site, page):
    rest = site.robot(lambda robot: robot["mission"] == "Rest")
    sees(site.open(page), "#abort[aria-disabled=false]")
    page.tap("#abort")
    sees(page, "#confirm", "Abort Rest?")
    job = site.job(site.submit("Offer", {"item": "tea"}), "running")
    sees(page, "#confirm", "has ended or changed in the meantime")
    assert page.is_hidden("#confirm-yes")
    # As from a page that has not yet heard.
    assert site.console.request("POST", "/api/abort", {"id": rest["run"]}).status == 422
    assert site.job(job["id"], "running")


def test_an_abort_names_its_run(site, page):
    job_id = site.submit("Offer", {"item": "tea"})
    sees(site.open(page), ".question")
    run = site.robot(lambda robot: robot["job"])["run"]
    page.tap("#abort")
    sees(page, "#confirm", "Abort Offer (item: tea)?")
    with page.expect_request("**/api/abort?*") as sent:
        page.tap("#confirm-yes")
    assert sent.value.post_data_json == {"id": run} and site.job(job_id, "cancelled")


def test_a_resume_ends_only_the_hold_that_it_names(site):
    site.post("pause")
    refused = site.console.request("POST", "/api/resume", {"hold": "load"})
    assert refused.status == 422 and "held for another reason" in refused.json["error"]
    site.post("resume", hold="paused")


def test_an_outdated_link_leaves_the_good_token(site, page):
    site.open(page).goto("about:blank")
    page.goto(f"{site.console.url}#token=an-outdated-token-of-last-year")
    sees(page, "#toast", "out of date")
    page.reload()
    sees(page, "#link.good")


def test_a_locked_page_takes_its_token_typed_or_from_a_link(site, page):
    page.goto(site.console.url)
    for given, outcome in (("wrong", "#login-error"), (TOKEN, "#link.good")):
        page.fill("#token", given)
        page.keyboard.press("Enter")
        sees(page, outcome)
    page.evaluate("localStorage.clear()")
    page.reload()
    sees(page, "#login")
    assert TOKEN not in site.open(page).url + site.console.process.output


def test_a_pause_at_a_question_and_over_a_restart_is_only_ever_a_pause(site, page):
    site.submit("Offer", {"item": "tea"})
    sees(site.open(page), "#facts .badge", "asking")
    page.tap("#pause")
    sees(page, "#facts .badge", "paused")
    page.evaluate("""() => {
      window.seen = new Set();
      const look = () => ["#facts .badge", "#order-none"].map(
        (each) => seen.add(document.querySelector(each).textContent));
      new MutationObserver(look).observe(document.body, {childList: true, subtree: true});
    }""")
    site.server.stop()
    site.start_robot()
    wait_until(lambda: page.evaluate("seen.has('starting')"), interval=0.1)
    sees(page, "#notices", "Paused.")
    sees(page, "#queue li", "paused")
    expected = {"paused", "silent", "A silent robot takes no jobs.", "starting", ""}
    expected |= {"The robot is starting …", "Asking the robot …"}
    assert set(page.evaluate("[...seen]")) <= expected


def test_what_is_unknown_in_an_outage_says_so_and_recovers(site, page):
    refused_offer(site)
    site.open(page, "view=history&outcome=failed")
    sees(page, "#past li", "milk")
    site.server.send_signal(signal.SIGSTOP)
    try:
        sees(page, "#history-note", "Unknown while the robot is silent.")
        page.tap("[data-view=operate]")
        assert page.is_disabled("#send") and page.locator("#operate .job").count() == 0
        assert site.console.request("POST", "/api/resume").json["error"] == (
            "the robot has gone silent"
        )
        page.route("**/api/report?*", lambda route: route.fulfill(status=503), times=1)
        page.tap("[data-view=report]")
        sees(page, "#report-note", "There is no report")
    finally:
        site.server.send_signal(signal.SIGCONT)
    sees(page, "#figures tr", "Offer")


def test_a_page_whose_server_hangs_takes_no_input_until_that_is_back(site, page):
    site.submit("Offer", {"item": "tea"})
    sees(site.open(page), ".question")
    site.console.process.send_signal(signal.SIGSTOP)
    try:
        sees(page, "#alarm", "Nothing below is live")
        assert page.locator("#console[inert]").count() == 1 and page.is_hidden(".question")
    finally:
        site.console.process.send_signal(signal.SIGCONT)
    sees(page, ".question")


# Lists


def test_history_filters_all_jobs_and_puts_the_last_to_end_first(site, page):
    late = site.submit("Offer", {"item": "tea"}, priority=-1)
    site.robot(lambda robot: robot["job"] == late)
    early = refused_offer(site, preempt=True)
    for _ in range(55):
        last = site.submit("Nothing", preempt=True)
    site.job(last, "succeeded")
    site.open(page, "view=history").select_option("#outcome", "failed")
    sees(page, "#past li:first-child", "milk")
    site.robot(lambda robot: robot["questions"])
    site.post("answer", choice="no", id=late)
    sees(page, "#past li:first-child", "tea")
    page.locator("#past li").nth(1).get_by_text("Details").tap()
    sees(page, "#job", early)


def test_many_scheduled_jobs_can_all_be_seen_and_do_not_empty_the_report(site, page):
    refused_offer(site)
    for minutes in range(30):
        site.submit("Nothing", at=f"+{100 + minutes}m")
    site.open(page).get_by_text("Show 20 more").tap()
    sees(page, "#scheduled li:nth-child(30)")
    page.tap("[data-view=report]")
    sees(page, "#figures tr", "Offer")


def test_the_reports_period_outlasts_a_reload(site, page):
    site.open(page, "view=report").select_option("#since", "30d")
    with page.expect_request("**/api/report?since=30d*"):
        page.reload()
    assert page.input_value("#since") == "30d"


# Words


def test_a_refusal_is_told_plainly_with_the_details_one_tap_away(site, page):
    fill_in(site.open(page))
    page.tap("#send")
    page.get_by_role("button", name="no", exact=True).tap()
    sees(page, "#ended li:first-child:has-text('tea')", "The check “it is taken” was not met.")
    assert page.inner_text("#order-result") == ""
    page.locator("#ended").get_by_text("Details").first.tap()
    sees(page, "#job-why", "\"taken == 'yes'\" is false")
    page.press("#job-replay", "Enter")
    sees(page, "#tree:focus #moment-note", "Failed")


def test_markup_stays_text_and_a_formula_stays_text(site, page):
    site.open(page).select_option("#mission", FORMULA)
    sees(page, "#map .place", MARKUP)
    sees(page, "#inputs small", MARKUP)
    field(page, "Text").fill(MARKUP)
    page.keyboard.press("Enter")
    sees(page, ".question h2", f"{MARKUP}?")
    page.tap("[data-view=tree]")
    sees(page, "#blackboard", MARKUP)
    page.locator(".choices button", has_text=MARKUP).tap()
    page.tap("[data-view=history]")
    sees(page, "#past .error", MARKUP)
    page.tap("[data-view=report]")
    sees(page, "#figures th", MARKUP)
    assert page.locator("img").count() == 1
    with page.expect_download() as download:
        page.tap("#csv")
    rows = csv.DictReader(Path(download.value.path()).read_text().splitlines())
    assert f"'{FORMULA}" in [row["name"] for row in rows]


# For an engineer


def test_a_running_node_shows_its_values_and_its_job(site, page):
    job_id = site.submit("Offer", {"item": "tea"})
    site.open(page, "view=tree").locator(".node.busy", has_text="Ask").tap()
    sees(page, "#node", "item = 'tea'")
    sees(page, f"#tree-note:has-text('{job_id}')", "Offer (item: tea)")


def test_a_failed_job_is_replayed_after_its_tree_is_gone(site, page):
    refused_offer(site)
    sees(site.open(page, "view=tree"), "#tree-note", "Rest")
    page.tap("#last-job")
    sees(page, "#node:has-text('it is taken')", "taken = 'no'")
    while page.locator(".node.busy", has_text="Ask").count() == 0:
        assert page.input_value("#moment") != "0"
        page.press("#moment", "ArrowLeft")
    assert "milk" in page.inner_text("#blackboard") and "no" not in page.inner_text("#blackboard")


def test_a_breakpoint_pauses_before_its_node_and_a_step_runs_one_action(site, page):
    site.submit("Offer", {"item": "tea"})
    site.open(page, "view=tree").locator(".node", has_text="first").tap()
    page.check("#breakpoint")
    sees(page, ".node:has(.breakpoint)", "first")
    page.get_by_role("button", name="yes").tap()
    sees(page, "#node", "paused before this node")
    page.tap("#step")
    sees(page, ".node.good", "first")
    sees(page, "#notices", "Paused at a breakpoint")
    assert page.locator(".node.good", has_text="second").count() == 0
    page.get_by_role("button", name="Remove them").tap()
    site.robot(lambda robot: not robot["breakpoints"])


def test_a_breakpoint_is_refused_for_a_tree_that_is_gone(site):
    for body, status in (({"run": "earlier", "node": 0}, 422), ({"run": 1, "node": "0"}, 400)):
        assert site.console.request("POST", "/api/breakpoints", body).status == status
