"""The editor of a working robot over HTTP, with a stand-in for the fleet."""

import asyncio
import os
import threading
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from bt_mission.engine.errors import InputError
from bt_mission.protocol.jobs import Job
from bt_mission.ui.web.access import Access
from bt_mission.ui.web.editor.disk import DraftStore, Folders
from bt_mission.ui.web.editor.editor import Editor
from bt_mission.ui.web.editor.project import Options
from bt_mission.ui.web.editor.publications import Publications
from bt_mission.ui.web.editor.publishing import PublishingApi, RobotState
from bt_mission.ui.web.editor.workspace import Workspace
from bt_mission.ui.web.hosting import fixed_route, hosted
from support.web import Console

OPERATOR, TECHNICIAN = "operator-0123456789", "technician-0123456789"
CONFIG = "places:\n  dock: [0, 0]  # By the door.\n  lab: [3, 1, 0]\n"
TREES = """<root BTCPP_format="4">
  <BehaviorTree ID="Round"><Sequence><SubTree ID="Visit"/><Recharge/></Sequence></BehaviorTree>
  <BehaviorTree ID="Visit"><ApproachObject target="lab"/></BehaviorTree>
  <BehaviorTree ID="Go"><ApproachObject target="{to}"/></BehaviorTree>
  <TreeNodesModel><SubTree ID="Go"><input_port name="to" type="place"/></SubTree></TreeNodesModel>
</root>
"""


class Fleet:
    at = (1.23456, -2.0, 0.5)

    async def states(self):
        return [RobotState("/", self.at, "map", None, 1, ())]

    async def unfinished_jobs(self, robot):
        return [Job("r", "Round", "queued"), Job("g", "Go", "queued", inputs={"to": "lab"})]


class Site:
    def __init__(self, folder, loop):
        self.folder, self.fleet, self._loop, self._stack = folder, Fleet(), loop, AsyncExitStack()
        (folder / "missions").mkdir()
        self.trees, self.config = folder / "missions/all.xml", folder / "robot.yaml"
        self.trees.write_text(TREES)
        self.config.write_text(CONFIG)
        self.restart()

    def restart(self):
        self.stop()
        folders = Folders([str(self.trees.parent)], str(self.config))
        publications = Publications(folders, self.folder / "state")
        workspace = Workspace(folders, DraftStore(publications.folder / "drafts"), publications)
        api = PublishingApi(Editor(workspace, Options(str(self.config))), publications, self.fleet)
        routes = [*api.routes, fixed_route("/api/robots", b"[]", "application/json")]
        access = Access("127.0.0.1", OPERATOR, edit_token=TECHNICIAN)
        self._stack.callback(api.close)
        server = hosted("the editor", routes, "127.0.0.1", 0, access)
        address = self._run(self._stack.enter_async_context(server))
        self.client = Console(SimpleNamespace(wait_for_line=lambda *_: address), TECHNICIAN)

    def stop(self):
        self._run(self._stack.aclose())

    def ask(self, route, status=200, **body):
        response = self.client.request("POST", f"/api/edit/{route}", {"file": "all.xml", **body})
        assert response.status == status, response.body
        return response.json

    def publish(self, status=200):
        return self.ask("publish", status, revision=self.ask("review")["revision"])

    def roll_back(self, status=200):
        return self.ask("roll-back", status, id=self.ask("last-publication")["id"])

    def texts(self):
        return self.trees.read_text(), self.config.read_text()

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(60)


@pytest.fixture
def site(tmp_path):
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    made = Site(tmp_path, loop)
    yield made
    made.stop()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


def test_each_token_opens_only_its_own_routes(site):
    operator = {"Authorization": f"Bearer {OPERATOR}"}
    assert site.client.request("POST", "/api/edit/view", {}, **operator).status == 401
    assert site.client.request("GET", "/api/robots", **operator).status == 200
    assert site.client.request("GET", "/api/robots").status == 401
    for token in ("", "short", OPERATOR):
        with pytest.raises(InputError, match="BT_MISSION_EDIT_TOKEN"):
            Access("127.0.0.1", OPERATOR, edit_token=token)


def test_a_renaming_is_reviewed_published_and_rolled_back_after_a_restart(site):
    site.ask("edit", edit="rename-place", old="lab", name="ward")
    site.ask("edit", edit="new-file", name="new.xml")
    tree = site.ask("view", file="new.xml")["nodes"][0]["id"]
    site.ask("edit", file="new.xml", edit="add", where="inside", node=tree, type="AlwaysSuccess")
    site.ask("save", 404)
    site.restart()
    review = site.ask("review")
    assert site.texts() == (TREES, CONFIG)
    assert review["trees"][0]["rows"] == [
        [" ", [0, "Tree", "Visit", ""]],
        ["-", [1, "ApproachObject", "", "target: lab"]],
        ["+", [1, "ApproachObject", "", "target: ward"]],
    ]
    assert {job["id"]: job["text"] for job in review["jobs"]} == {
        "r": "It calls Visit, which is touched.",
        "g": "It will fail: the place lab is no longer there.",
    }
    assert [mission["name"] for mission in review["missions"]] == ["Round", "Visit", "New"]
    site.publish()
    assert site.texts() == (TREES.replace("lab", "ward"), CONFIG.replace("lab", "ward"))
    site.restart()
    site.roll_back()
    assert site.texts() == (TREES, CONFIG) and os.listdir(site.trees.parent) == ["all.xml"]
    assert site.ask("last-publication") is None


def test_a_place_is_taught_only_while_the_position_is_known(site):
    site.ask("teach", robot="/", name="dock")
    assert [job["id"] for job in site.ask("review")["jobs"]] == ["r"]
    site.ask("teach", robot="/", name="shelf", isNew=True)
    site.ask("teach", 422, robot="/", name="shelf", isNew=True)
    site.ask("edit", 422, edit="add-place", name="a: 1\nplugins", at=[0, 0, 0])
    site.ask("edit", 422, edit="move-place", name="lab", at=[0, None, 0])
    site.fleet.at = None
    assert "not known" in site.ask("teach", 422, robot="/", name="lab")["error"]
    site.publish()
    taught = "[1.235, -2.0, 0.5]"
    assert site.texts()[1] == CONFIG.replace("[0, 0]", taught) + f"  shelf: {taught}\n"


def test_an_error_or_a_stale_review_publishes_nothing(site):
    site.ask("edit", edit="move-place", name="lab", at=[4, 1, 0])
    reviewed = site.ask("review")["revision"]
    site.ask("edit", edit="delete-place", name="lab")
    site.ask("publish", 409, revision=reviewed)
    assert "lab" in site.publish(422)["error"]
    assert site.texts() == (TREES, CONFIG)


def test_no_choice_overwrites_the_rest_of_the_configuration(site):
    site.ask("edit", edit="move-place", name="lab", at=[4, 1, 0])
    site.config.write_text(theirs := f"jobs: {{idle: Round}}\n{CONFIG}")
    site.ask("review", 409)
    name = site.ask("view")["site"]["file"]
    site.ask("resolve", name=name, choice="mine", disk=site.ask("conflict", name=name)["disk"])
    assert "than its places" in site.publish(422)["error"]
    assert site.texts()[1] == theirs


def test_a_roll_back_leaves_later_edits_and_links_alone(site):
    site.ask("edit", edit="rename-place", old="lab", name="ward")
    site.publish()
    published = site.texts()
    site.config.write_text(published[1] + "# Later.\n")
    site.roll_back(409)
    site.config.write_text(published[1])
    site.trees.symlink_to(site.trees.rename(site.folder / "outside.xml"))
    site.roll_back(422)
    assert site.texts() == published
