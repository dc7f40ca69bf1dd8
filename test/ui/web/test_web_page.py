"""The console in Chromium, against a live robot."""

import csv
import re
import signal
from pathlib import Path
from xml.sax.saxutils import quoteattr

from bt_mission.share import share_path
from support.waiting import wait_until
from support.web import sees, start_console

HOSPITAL = share_path("config/hospital")
TOKEN = "a-token-for-this-test"
MARKUP = "<img src=x onerror=alert(1)>"


def order(page, item, to):
    sees(page, "#send:not([aria-disabled=true])")
    page.get_by_label("Pick a place or object for item").select_option(item)
    page.get_by_label("Pick a place or object for to").select_option(to)
    page.fill("[name=patience]", "1000000")
    page.dblclick("#send", delay=80)


def drawn_at(page):
    """The robot on the map, in metres."""
    x, y = re.findall(r"-?[\d.]+(?=px)", page.get_attribute("#map .robot.chosen", "style"))
    return float(x), -float(y)


def test_a_delivery_from_the_form_through_a_cancel_and_restarts(spawn, page, tmp_path):
    def serve():
        options = ("--state", tmp_path, "--config", HOSPITAL / "robot.yaml")
        time = ("--ros-args", "-p", "use_sim_time:=true")
        return spawn("bt-mission", "serve", HOSPITAL / "missions", *options, *time)

    spawn("bt-mission", "sim", "--world", HOSPITAL / "world.yaml", "--speed", 8)
    server, console = serve(), start_console(spawn)
    page.goto(console.url)
    sees(page, "#facts .battery", "%")
    sees(page, "#map image[href]")
    sees(page, "#map .place", "ward_a")
    sees(page, "#map .object", "linen")
    assert drawn_at(page)[1] < 0.5

    order(page, "linen", "ward_a")
    sees(page, "#map .goal")
    sees(page, ".question", "Will ward_a take the linen?")
    wait_until(lambda: abs(drawn_at(page)[1] - 2.2) < 0.25, what="the robot drawn in ward A")
    assert len(console.get("/api/jobs")) == 1

    order(page, "blood", "theatre")
    page.locator("#queue li", has_text="theatre").get_by_role("button").tap()
    page.tap("#confirm-yes")
    sees(page, "#queue li:has(.badge:text('cancelled'))", "theatre")

    page.tap("[data-view=tree]")
    sees(page, "#tree .node.busy", "Ask")
    page.tap("[data-view=operate]")

    server.send_signal(signal.SIGKILL)
    sees(page, "#notices", "has gone silent")
    assert page.locator(".question, #queue li").count() == 0
    assert page.is_disabled("#send") and page.is_disabled("#pause")
    assert console.request("POST", "/api/resume").status == 503
    serve()
    sees(page, ".question", "Will ward_a take the linen?")

    console.process.send_signal(signal.SIGINT)
    assert console.process.wait() == 0 and not console.process.stderr
    sees(page, "#alarm", "Nothing below is live")
    assert page.locator("#console[inert]").count() == 1 and page.locator(".question").count() == 0
    console = start_console(spawn, port=console.port)
    page.get_by_role("button", name="yes").tap()
    sees(page, "#queue li:has(.badge:text('succeeded'))", "ward_a")
    assert [job["state"] for job in console.get("/api/jobs")] == ["succeeded", "cancelled"]
    assert page.input_value("[name=to]") == "theatre"

    page.tap("[data-view=history]")
    page.locator("#past summary", has_text="succeeded").tap()
    sees(page, "#past pre", "Deliver succeeded after")
    page.tap("[data-view=report]")
    sees(page, "#figures tr", "ApproachObject 'fetch'")

    # A server that hangs closes no connection.
    console.process.send_signal(signal.SIGSTOP)
    sees(page, "#link", "Not live")
    console.process.send_signal(signal.SIGCONT)
    sees(page, "#link.good")


def test_by_keyboard_behind_a_token_and_with_markup_for_every_name(spawn, serving, page):
    name, formula = quoteattr(MARKUP), "=1+1"
    ask = f'<Ask name={name} question="{{text}}?" choices={quoteattr(f"{MARKUP};no")}/>'
    fail = f"<AlwaysFailure name={name}/>"
    model = f'<SubTree ID="{formula}"><input_port name="text">{name[1:-1]}</input_port></SubTree>'
    serving.write({formula: f"<Sequence>{ask}{fail}</Sequence>"}, model)
    serving.configure(places={MARKUP: [1, 2, 0]})
    console = start_console(spawn, token=TOKEN)
    client = serving.start()

    page.goto(console.url)
    for given, outcome in (("wrong", "#login-error"), (TOKEN, "#link.good")):
        page.fill("#token", given)
        page.keyboard.press("Enter")
        sees(page, outcome)
    sees(page, "#map .place", MARKUP)
    sees(page, "#inputs small", MARKUP)
    page.press("#pause", "Enter")
    sees(page, "#notices", "No job will start")

    # The robot gets the job, but the page never hears so, and its user sends it again.
    page.route("**/api/jobs?*", lambda route: (route.fetch(), route.abort()), times=1)
    page.fill("[name=text]", MARKUP)
    page.keyboard.press("Enter")
    sees(page, "#order-result", "Not confirmed")
    page.keyboard.press("Enter")
    sees(page, "#order-result", "The robot has job")
    assert [job.inputs for job in client.jobs()] == [{"text": MARKUP}]

    page.press("#resume", "Enter")
    sees(page, ".question h2", f"{MARKUP}?")
    page.press("[data-view=tree]", "Enter")
    sees(page, "#tree .node.busy", MARKUP)
    for key, picked in (("n", "Ask"), ("n", "AlwaysFailure"), ("p", "Ask")):
        page.press("#tree-picture svg", key)
        sees(page, "#tree .node[aria-current]", picked)
        sees(page, "#leaves li:has-text('library.xml')", picked)
    page.locator(".choices button", has_text=MARKUP).press("Space")
    page.press("[data-view=history]", "Enter")
    sees(page, "#past .error", MARKUP)
    page.press("#past summary", "Enter")
    sees(page, "#past pre:has-text('Path')", MARKUP)
    page.press("[data-view=report]", "Enter")
    sees(page, "#figures th", MARKUP)
    assert page.locator("main img").count() == 0
    with page.expect_download() as download:
        page.press("#csv", "Enter")
    rows = list(csv.DictReader(Path(download.value.path()).read_text().splitlines()))
    assert rows[0]["name"] == f"'{formula}"

    client.submit(formula, {"text": "again"}, id="aborted")
    sees(page, ".question", "again?")
    page.press("#abort", "Enter")
    page.press("#confirm-yes", "Enter")
    serving.state("aborted", "cancelled")

    # An order that is sent again after its job has ended must not pass for a new one.
    page.press("[data-view=operate]", "Enter")
    page.route("**/api/jobs?*", lambda route: (route.fetch(), route.abort()), times=1)
    page.press("[name=text]", "Enter")
    sees(page, "#order-result", "Not confirmed")
    client.cancel(job_id := client.jobs()[-1].id)
    serving.state(job_id, "cancelled")
    page.keyboard.press("Enter")
    sees(page, "#order-result", "has ended: cancelled")

    # A link with the token, in a new page and pasted into one that is locked.
    for earlier in ("about:blank", console.url):
        page.evaluate("localStorage.clear()")
        page.goto(earlier)
        page.goto(f"{console.url}#token={TOKEN}")
        sees(page, "#link.good")
        assert TOKEN not in page.url + console.process.output
