"""The page in Chromium, with scripted updates: a fleet, small screens, big text and keys."""

import itertools
import json

import pytest

from bt_mission.protocol.outline import NodeOutline, Outline
from bt_mission.ui.web.operator_text import hold_notice
from bt_mission.ui.web.picture import picture_of
from support.web import sees, shared_site

pytestmark = pytest.mark.dds

IDLE = {"state": "idle", "doing": "", "mission": "", "job": "", "run": None, "carries": ""}
IDLE |= {"serves": True, "queued": 0, "battery": None, "simulated": False}
IDLE |= {"questions": [], "notices": [], "alerts": [], "breakpoints": []}
POSE = {"at": [1, -0.01, 0], "live": True, "exact": True}
QUESTION = {"node": 1, "question": "Will the second ward take it?", "choices": ["yes", "no"]}
HELD = hold_notice("load", "the job failed", "a load from 'pharmacy'")._asdict()
JOB = {"id": "a", "mission": "Deliver", "state": "queued", "label": "queued", "note": ""}
JOB |= {"inputs": {"item": "medicine", "to": "ward_a"}, "outputs": {}, "priority": 0}
INPUTS = [{"name": name, "type": "place", "places": ["ward_a"]} for name in ("item", "to", "via")]
VIEWS = ("operate", "history", "report", "tree")
PHONE = {"width": 390, "height": 700}
# As in a browser that blocks cookies.
NO_STORAGE = "Object.defineProperty(window, 'localStorage', {get() { throw new Error('no'); }})"


def tree_of(leaves):
    nodes = [NodeOutline("Sequence"), *(NodeOutline(f"Leaf{n}", parent=0) for n in range(leaves))]
    letters = {"letters": "R" + "I" * leaves, "state": "running", "notes": {}, "breakpoints": []}
    return {"tree": picture_of(Outline.of_nodes("Main", nodes)), "nodes": letters}


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    with shared_site(tmp_path_factory.mktemp("site")) as site:
        site.start_console()
        yield site.console


@pytest.fixture
def fleet(page):
    """The parts of 25 robots. The page is sent them as they are changed."""
    parts = {"pose": POSE, "queue": {"counts": {"queued": 1}, "jobs": [JOB]}}
    parts["library"] = {"missions": [{"name": "Deliver", "inputs": INPUTS}], "places": []}
    names = (f"/robot{number}" for number in range(1, 26))
    robots = {name: {"robot": {**IDLE, "name": name}, **parts, **tree_of(8)} for name in names}
    page.expose_function("nextUpdate", lambda watched: update(robots, watched))
    page.add_init_script("""window.WebSocket = class {
      constructor() { this.send("{}"); }
      close() {}
      send(text) {
        clearTimeout(this.timer);
        this.timer = setTimeout(async () => {
          const data = await nextUpdate(JSON.parse(text).watch ?? "");
          if (!data) return this.onclose();
          const news = data === this.last ? "{}" : data;
          this.last = data;
          this.onmessage({data: news});
        }, 100);
      }
    }""")
    page.set_viewport_size(PHONE)
    return robots


def update(robots, watched):
    brief = {name: {"robot": each["robot"], "pose": each["pose"]} for name, each in robots.items()}
    whole = {name: parts for name, parts in robots.items() if name == watched}
    return json.dumps(brief | whole) if robots else ""


def focused(page):
    return page.evaluate("document.activeElement.innerText").split()[0]


def is_in_view(page, selector):
    """Whether its middle is on the screen, with nothing over it."""
    sees(page, "body:not(.shifting)")
    return page.locator(selector).first.evaluate("""(element) => {
      const {x, y, width, height} = element.getClientRects()[0];
      return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }""")


def test_a_fleet_is_one_stop_for_the_keyboard(console, page, fleet):
    page.add_init_script(NO_STORAGE)
    page.goto(f"{console.url}#robot=robot99")
    sees(page, "#empty", "Looking for robot99")
    page.goto(f"{console.url}#robot=robot20")
    sees(page, "#map-note", "At (1.0, 0.0).")
    assert is_in_view(page, "#robots [aria-current=true]")
    page.press("#views button:last-child", "Tab")
    assert focused(page) == "robot20"
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    sees(page, "#facts", "robot21")
    page.keyboard.press("Tab")
    assert focused(page) == "Pause"


def test_another_robots_question_and_hold_show_in_every_view(console, page, fleet):
    fleet["/robot3"]["robot"]["questions"] = [QUESTION]
    fleet["/robot4"]["robot"]["notices"] = [HELD]
    for view in VIEWS:
        page.goto(f"{console.url}#view={view}")
        sees(page, f"#{view}")
        sees(page, ".question", "robot3 asks")
        sees(page, ".alert", "robot4: Still carries a load from pharmacy.")
        assert is_in_view(page, ".choices button") and is_in_view(page, ".alert b")


def test_pause_and_a_question_do_not_scroll_away(console, page, fleet):
    fleet["/robot3"]["robot"]["questions"] = [QUESTION]
    page.goto(console.url)
    sees(page, "#queue li")
    sees(page, ".question")
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    assert page.evaluate("scrollY") > 300
    assert is_in_view(page, "#pause") and is_in_view(page, ".choices button")


def test_yes_is_one_tab_away_and_the_focus_comes_back(console, page, fleet):
    page.route("**/api/answer?*", lambda route: route.fulfill(json={}))
    page.goto(console.url)
    sees(page, "#send")
    page.focus("#send")
    fleet["/robot3"]["robot"]["questions"] = [QUESTION]
    sees(page, ".question:focus")
    page.keyboard.press("Tab")
    with page.expect_request("**/api/answer?*") as sent:
        page.keyboard.press("Enter")
    assert sent.value.post_data_json["choice"] == "yes"
    fleet["/robot3"]["robot"]["questions"] = []
    sees(page, "#send:focus")


def test_a_question_does_not_take_the_focus_from_a_field_but_has_a_key(console, page, fleet):
    page.goto(console.url)
    sees(page, "#mission")
    page.focus("#mission")
    fleet["/robot3"]["robot"]["questions"] = [QUESTION]
    sees(page, ".question")
    sees(page, "#mission:focus")
    page.keyboard.press("Alt+KeyQ")
    sees(page, ".question:focus")


def test_big_text_never_scrolls_sideways(console, page, fleet):
    fleet["/robot1"]["robot"] |= {"questions": [QUESTION], "notices": [HELD]}
    settings = page.context.new_cdp_session(page)
    settings.send("Page.enable")
    page.goto(console.url)
    page.get_by_label("Repeat").press("Space")
    for view, width in itertools.product(VIEWS, (390, 820)):
        page.set_viewport_size({**PHONE, "width": width})
        settings.send("Page.setFontSizes", {"fontSizes": {"standard": 32}})
        assert page.evaluate("getComputedStyle(document.body).fontSize") == "30px"
        page.press(f"[data-view={view}]", "Enter")
        sees(page, f"#{view}")
        assert page.evaluate("document.documentElement.scrollWidth") <= width, view


def test_the_queue_is_in_view_on_a_small_laptop(console, page, fleet):
    fleet["/robot3"]["robot"]["questions"] = [QUESTION]
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(console.url)
    sees(page, "#queue li")
    assert is_in_view(page, "#queue li")


def test_the_next_robots_tree_is_in_view_after_a_zoom(console, page, fleet):
    fleet["/robot1"] |= tree_of(200)
    page.goto(f"{console.url}#view=tree")
    sees(page, ".node")
    for key in "++++++":
        page.press("#tree-picture svg", key)
    page.locator("#robots button").nth(1).tap()
    sees(page, "#facts", "robot2")
    sees(page, "#tree-picture:not(:has-text('Leaf9')) .node")
    assert is_in_view(page, ".node")


def test_a_tapped_node_and_its_details_are_both_in_view_on_a_phone(console, page, fleet):
    page.goto(f"{console.url}#view=tree")
    page.locator(".node", has_text="Leaf4").tap()
    sees(page, "#node h2", "Leaf4")
    assert is_in_view(page, "#node h2") and is_in_view(page, ".node[aria-current]")
    page.press("#tree-picture svg", "n")
    sees(page, "#node h2", "Leaf5")


def test_the_labels_of_items_in_one_room_do_not_overprint(console, page, fleet):
    names = ("medicine", "linen", "blood")
    item = {"kind": "object", "color": [0, 0, 0]}
    marks = [{**item, "name": name, "at": [4 + n / 10, 1, 0]} for n, name in enumerate(names)]
    fleet["/robot1"]["marks"] = marks
    page.goto(console.url)
    boxes = [page.locator("#map text", has_text=name).bounding_box() for name in names]
    for a, b in itertools.combinations(boxes, 2):
        left, right = sorted((a, b), key=lambda box: box["x"])
        assert left["x"] + left["width"] <= right["x"] or abs(a["y"] - b["y"]) >= 13


def test_a_simulated_fleet_says_that_its_floors_are_separate(console, page, fleet):
    floor = {"id": "1", "width": 1, "height": 1, "resolution": 1, "origin": [0, 0, 0]}
    for parts in fleet.values():
        parts |= {"map": floor, "pose": {**POSE, "map": "1"}}
        parts["robot"]["simulated"] = True
    page.goto(console.url)
    sees(page, "#map-note", "Each simulated robot has its own copy of this floor")


def test_a_server_that_gives_no_updates_is_named_as_the_cause(console, page, fleet):
    page.route("**/api/robots?*", lambda route: route.fulfill(json=[]))
    page.goto(console.url)
    sees(page, "#queue li")
    fleet.clear()
    sees(page, "#alarm", "gives this page no updates")
    assert page.locator("#console[inert]").count() == 1
