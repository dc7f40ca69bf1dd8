"""The page in Chromium, with scripted updates: a large fleet, and a server that gives none."""

import json

from support.web import sees, start_console

IDLE = {"state": "idle", "activity": "", "mission": "", "job": "", "run": None, "questions": []}
IDLE |= {"serves": True, "held": "", "queued": 0, "battery": None}
POSE = {"at": [1, -0.01, 0], "live": True, "exact": True}
# As in a browser that blocks cookies.
NO_STORAGE = "Object.defineProperty(window, 'localStorage', {get() { throw new Error('no'); }})"


def focused(page):
    return page.evaluate("document.activeElement.innerText").split()[0]


def test_a_fleet_on_a_phone_by_keyboard_and_then_without_updates(spawn, page):
    names = [f"/robot{number}" for number in range(1, 26)]
    fleet = {name: {"robot": {**IDLE, "name": name}, "pose": POSE} for name in names}

    def feed(socket):
        def send(_=None):
            return socket.send(json.dumps(fleet)) if fleet else socket.close()

        socket.on_message(send)
        send()

    console = start_console(spawn)
    page.route_web_socket("**/api/updates", feed)
    page.add_init_script(NO_STORAGE)
    page.set_viewport_size({"width": 390, "height": 600})
    page.goto(f"{console.url}#robot=robot99")
    sees(page, "#empty", "Looking for robot99")

    page.goto(f"{console.url}#robot=robot20")
    sees(page, "#map-note", "At (1.0, 0.0).")
    assert page.inner_text("#queue-note") == "Asking the robot …"
    assert 0 <= page.locator("#robots [aria-current=true]").bounding_box()["x"] < 390
    page.press("[data-view=report]", "Tab")
    assert focused(page) == "robot20"
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    sees(page, "#facts", "robot21")
    page.keyboard.press("Tab")
    assert focused(page) == "Pause"

    fleet["/robot3"]["robot"]["questions"] = [{"node": 1, "question": "Go?", "choices": ["yes"]}]
    sees(page, ".question", "robot3 asks")
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    assert page.evaluate("scrollY") > 300 and page.locator(".question").bounding_box()["y"] >= 0

    fleet.clear()
    sees(page, "#alarm", "gives this page no updates")
    assert page.locator("#console[inert]").count() == 1
