"""`bt-mission edit` in Chromium. The tests share one server, and each brings its own files."""

import shutil
from contextlib import contextmanager

import pytest

from support.editing import start_editor
from support.processes import CHECKOUT
from support.tree_files import command
from support.waiting import wait_until
from support.web import checked_page, sees

HOSPITAL = CHECKOUT / "config/hospital"
DELIVER = (HOSPITAL / "missions/deliver.xml").read_text()
BUILT = """\
<root BTCPP_format="4">
  <BehaviorTree ID="Bring">
    <Sequence>
      <OpenGripper/>
      <ApproachObject target="medicine"/>
      <CloseGripper/>
      <At target="{to}">
        <OpenGripper/>
      </At>
    </Sequence>
  </BehaviorTree>
  <TreeNodesModel>
    <SubTree ID="Bring">
      <input_port name="to" type="place"/>
    </SubTree>
  </TreeNodesModel>
</root>
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("missions")


@pytest.fixture(scope="module")
def server(folder, tmp_path_factory):
    state = tmp_path_factory.mktemp("state")
    started = start_editor(folder, "--config", HOSPITAL / "robot.yaml", state=state)
    yield started
    started.process.interrupt()
    code = started.process.wait()
    started.process.stop()
    assert code == 0 and not started.process.stderr


@pytest.fixture
def page(browser, server, folder):
    with checked_page(browser, viewport={"width": 1400, "height": 900}, has_touch=False) as opened:
        yield opened
    for path in folder.iterdir():
        path.unlink()
    for file in server.request("POST", "/api/edit/view").json["files"]:
        server.request("POST", "/api/edit/discard", {"name": file["name"]})


@pytest.fixture
def edit(page, server, folder):
    """Writes a file, and opens it."""

    def open_file(name, text):
        (folder / name).write_text(text)
        page.goto(f"{server.url}#file={name}")
        sees(page, "#title", name)
        return folder / name

    return open_file


def row(page, name):
    return page.get_by_role("treeitem", name=name).first


def box(page, text):
    return page.locator("#canvas .box", has_text=text).last


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def field(page, name):
    return page.get_by_label(name, exact=True)


def drag(page, source, target, down=0.5):
    """Drop it so far down the target."""
    source.hover()
    page.mouse.down()
    place = target.bounding_box()
    page.mouse.move(place["x"] + place["width"] / 2, place["y"] + place["height"] * down, steps=3)
    with answered(page):
        page.mouse.up()


@contextmanager
def answered(page):
    """Waits until the page has drawn the edit that is made within."""
    before = page.get_by_role("tree").inner_text()
    yield
    wait_until(lambda: page.get_by_role("tree").inner_text() != before)


def saved(page, path):
    sees(page, "#save-state", "No unsaved changes")
    return path.read_text()


def test_a_delivery_from_an_empty_file_by_mouse(page, edit):
    path = edit("bring.xml", "")

    def palette(name):
        return page.locator("#palette").get_by_role("button", name=name, exact=True)

    drag(page, palette("Sequence"), page.locator("#canvas .slot rect"))
    drag(page, palette("ApproachObject"), page.locator("#canvas .slot rect"))
    sees(page, "#inspector input[aria-invalid=true]")
    page.get_by_role("option", name="medicine place").click()
    sees(page, "#canvas .box", "target: medicine")
    drag(page, palette("At"), box(page, "ApproachObject"), down=0.9)
    drag(page, palette("OpenGripper"), page.locator("#canvas .slot rect"))
    drag(page, palette("OpenGripper"), row(page, "ApproachObject"), down=0.1)
    with answered(page):
        palette("CloseGripper").click()
    drag(page, box(page, "CloseGripper"), box(page, "ApproachObject"), down=0.9)
    row(page, "Bring").click()
    button(page, "Add an input").click()
    field(page, "Name of the input").fill("to")
    page.get_by_role("dialog").get_by_role("button", name="Add").click()
    field(page, "Type").select_option("place")
    row(page, "At, has an error").click()
    field(page, "target").click()
    page.get_by_role("option", name="{to}").click()
    sees(page, "#problems-tab", "none")
    button(page, "Save").click()
    assert saved(page, path) == BUILT
    assert command("check", path, "--config", HOSPITAL / "robot.yaml").code == 0


def test_a_delivery_from_an_empty_file_by_keyboard_alone(page, edit):
    path = edit("bring.xml", "")

    def keys(text, then):
        """Types, presses Enter, and waits until the focus has gone where it should."""
        page.keyboard.type(text)
        page.keyboard.press("Enter")
        page.locator("dialog").wait_for(state="detached")
        page.locator(f"{then}:focus").wait_for()

    page.keyboard.press("Control+i")
    sees(page, "dialog")
    keys("to", then="select")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Escape")
    keys("seq", then="#outline")
    keys("open", then="#outline")
    keys("medic", then="#outline")
    keys("cg", then="#outline")
    keys("at", then="#inspector input")
    page.keyboard.type("{t")
    page.keyboard.press("Tab")
    keys("", then="#outline")
    keys("open", then="#outline")
    page.keyboard.press("Control+s")
    assert saved(page, path) == BUILT


def test_a_broken_rule_is_told_on_the_tree_and_holds_once_it_is_mended(page, edit, folder):
    shutil.copy(HOSPITAL / "deliver.rules.yaml", folder)
    lines = DELIVER.splitlines(keepends=True)
    grasp = next(number for number, line in enumerate(lines) if '"grasp"' in line)
    lines.insert(grasp - 1, lines.pop(grasp))
    path = edit("deliver.xml", "".join(lines))
    page.get_by_role("tab", name="broken").click()
    page.get_by_role("button", name="grasp requires").click()
    sees(page, "#canvas .box.current.good", "CheckBattery")
    button(page, "Next step").click()
    sees(page, "#canvas .box.current.good", "open")
    page.locator(".story li").last.click()
    sees(page, "#canvas .box.current", "grasp")
    assert page.locator("#canvas .box.played", has_text="fetch").count() == 0

    row(page, "grasp").click()
    page.keyboard.press("Alt+ArrowDown")
    sees(page, "#proof-tab", "rules hold")
    assert "holds" in page.get_by_role("button", name="grasp requires").inner_text()
    assert page.locator("#canvas .box.played").count() == 0
    button(page, "Save").click()
    assert saved(page, path) == DELIVER


def test_a_dry_run_asks_for_each_leafs_answer(page, edit):
    edit("deliver.xml", DELIVER)
    page.get_by_role("tab", name="Dry run").click()
    for leaf in ("CheckBattery", "'open'", "'fetch'", "'grasp'", "ApproachObject answer"):
        sees(page, "#dry-run h3", leaf)
        page.locator("#canvas .answer", has_text="Success").click()
    sees(page, "#dry-run", "Will ward_a take the medicine?")
    button(page, "no").click()
    sees(page, "#dry-run h3", "PutBack")
    sees(page, "#canvas .box.bad", "the item is accepted")
    button(page, "Back").click()
    page.get_by_role("button", name="The time of Ask").click()
    sees(page, "#dry-run h3", "CheckBattery")
    button(page, "Success").click()
    sees(page, "#dry-run h3", "PutBack")
    button(page, "Success").click()
    sees(page, "#dry-run .remark.bad", "FAILURE")


def test_a_draft_outlives_a_reload_and_meets_a_conflict(page, edit):
    path = edit("deliver.xml", DELIVER)
    row(page, "CheckBattery").click()
    field(page, "min").fill("0.4")
    sees(page, "#save-state", "Unsaved changes")
    page.reload()
    sees(page, "#canvas .box", "min: 0.4")
    assert path.read_text() == DELIVER
    page.get_by_role("tab", name="Changes").click()
    sees(page, "#changes", "1 line in, 1 out")

    path.write_text(theirs := DELIVER.replace('default="600"', 'default="60"'))
    button(page, "Save").click()
    sees(page, "dialog .good", 'default="60"')
    button(page, "Decide later").click()
    sees(page, "#banners", "has changed on the disk")
    assert path.read_text() == theirs
    button(page, "Save").click()
    button(page, "Keep both").click()
    assert saved(page, path) == theirs.replace('min="0.3"', 'min="0.4"')


def test_copying_between_files_searching_folding_and_one_history(page, edit, folder):
    (other := folder / "other.xml").write_text("")
    edit("deliver.xml", DELIVER.replace("stay charged", "&lt;b>stay&lt;/b>"))
    assert "<b>stay</b>" in box(page, "stay").text_content()
    row(page, "open").click()
    row(page, "grasp").click(modifiers=["Shift"])
    sees(page, "#inspector", "3 nodes selected")
    page.keyboard.press("Control+x")
    row(page, "fetch").wait_for(state="detached")
    page.keyboard.press("Control+[")
    row(page, "hand over").wait_for(state="detached")
    page.locator("#files").get_by_role("button", name="other.xml").click()
    row(page, "Other").click()
    page.keyboard.press("Control+v")
    row(page, "fetch").wait_for()
    page.keyboard.press("Control+e")
    field(page, "Name of the new tree").fill("Deliver")
    page.keyboard.press("Enter")
    sees(page, "dialog .error", "There is a tree 'Deliver' already")
    field(page, "Name of the new tree").fill("Fetch")
    page.keyboard.press("Enter")
    row(page, "Fetch, item").dblclick()
    sees(page, "#title", "Fetch")

    page.keyboard.press("Control+f")
    page.get_by_role("combobox", name="Type a node").fill("taken ==")
    page.get_by_role("option", name="the item is accepted").click()
    sees(page, "[role=treeitem][aria-selected=true]", "the item is accepted")
    page.locator("dialog").wait_for(state="detached")
    for _ in range(3):
        page.keyboard.press("Control+z")
    sees(page, "#inspector", "3 nodes selected")
    assert saved(page, other) == ""


def test_a_large_tree_gets_its_problems_and_the_rows_that_are_in_sight(page, edit):
    leaves = "".join(f'<Sleep name="nap {n}" msec="1"/>\n' for n in range(300))
    tree = f'<BehaviorTree ID="Naps"><Sequence>\n{leaves}</Sequence></BehaviorTree>'
    edit("naps.xml", f'<root BTCPP_format="4">{tree}</root>')
    page.locator("#outline").evaluate("(rows) => rows.scrollTo(0, rows.scrollHeight / 2)")
    row(page, "nap 150").click()
    assert page.locator("[role=treeitem]").count() < 150
    field(page, "msec").fill("soon")
    sees(page, "#problems-tab", "1 error")
    sees(page, "#inspector", "soon")
    page.locator("#proof", has_text="once the errors are mended").wait_for(state="attached")
    page.locator("[aria-label^='nap 150'][aria-label$='has an error']").wait_for()
    field(page, "msec").fill("2")
    sees(page, "#problems-tab", "none")
    page.locator("[aria-label='nap 150, Sleep, msec: 2']").wait_for()


def test_an_unreadable_file_and_a_json_tree(page, edit, folder):
    shutil.copy(CHECKOUT / "examples/04_errand/errand.json", folder)
    edit("broken.xml", DELIVER.replace("</At>", ""))
    sees(page, "#instead", "does not close <At>")
    page.locator("#files").get_by_role("button", name="errand.json").click()
    row(page, "Sleepy").wait_for()
    button(page, "Convert to format 4").click()
    button(page, "Convert").click()
    sees(page, "#title", "errand.xml")
    button(page, "Save").click()
    assert '<Condition ID="HasMoney"/>' in saved(page, folder / "errand.xml")


@pytest.mark.parametrize(
    ("route", "body", "headers", "status"),
    [
        ("save", {}, {"Origin": "http://elsewhere.invalid"}, 403),
        ("save", {}, {"Host": "elsewhere.invalid"}, 403),
        ("save", {}, {"Sec_Fetch_Site": "cross-site"}, 403),
        ("edit", b"[", {}, 400),
        ("edit", {"edit": "format the disk"}, {}, 400),
        ("edit", {"edit": "delete", "file": "a.xml", "selection": ["1"]}, {}, 400),
        ("edit", {"edit": "delete", "file": "../robot.yaml"}, {}, 422),
        ("edit", {"edit": "new-file", "name": "\ud800.xml"}, {}, 422),
        ("dry-run", {"file": "a.xml"}, {}, 422),
    ],
)
def test_the_consoles_guards_hold_and_bad_requests_get_their_cause(
    server, route, body, headers, status
):
    response = server.request("POST", f"/api/edit/{route}", body, **headers)
    assert response.status == status and response.json["error"]
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]


def test_other_machines_need_a_token(folder, monkeypatch):
    monkeypatch.delenv("BT_MISSION_WEB_TOKEN", raising=False)
    refused = command("edit", folder, "--allow-host", "robot.invalid")
    assert refused.code == 2 and "only with a token" in refused.err


def test_the_page_asks_for_the_token_and_goes_on_after_a_restart(browser, tmp_path):
    (path := tmp_path / "deliver.xml").write_text(DELIVER)
    token = "0123456789abcdef"
    servers = [start_editor(path, state=tmp_path, token=token)]
    try:
        assert servers[0].request("POST", "/api/edit/view", Authorization="").status == 401
        with checked_page(browser) as page:
            page.goto(servers[0].url)
            field(page, "Token").fill(token)
            page.keyboard.press("Enter")
            row(page, "PutBack").tap()
            button(page, "Delete").tap()
            sees(page, "#save-state", "Unsaved changes")
            servers[0].process.stop()
            sees(page, "#banners", "does not answer")
            servers.append(start_editor(path, state=tmp_path, port=servers[0].port, token=token))
            page.locator("#banners .banner").wait_for(state="detached")
            button(page, "Save").tap()
            assert saved(page, path) == DELIVER.replace("        <PutBack/>\n", "")
    finally:
        for server in servers:
            server.process.stop()
