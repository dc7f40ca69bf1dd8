"""The HTTP API, against live robots."""

import asyncio
import math
import os
import shutil
import signal
from pathlib import Path

import aiohttp
import pytest

from support.processes import is_gone
from support.waiting import wait_until
from support.web import Console, start_console


def refusal(response):
    return response.status, response.json["error"]


def children_of(process):
    return Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()


def job_when(console, job_id, condition):
    def reached():
        job = console.get(f"/api/jobs/{job_id}")
        return condition(job) and job

    return wait_until(reached, interval=0.05)


def test_jobs_over_http_are_as_described(spawn, serving, tmp_path):
    ask = '<Ask question="Take {item}?" answer="{taken}"/>'
    ports = '<input_port name="item" choices="tea;milk"/><output_port name="taken"/>'
    model = f'<SubTree ID="Offer">{ports}</SubTree>'
    serving.write({"Offer": ask}, model)
    serving.configure(places={"lab": [1, 2, 0.5]})
    (copies := tmp_path / "copies").mkdir()
    console, elsewhere = start_console(spawn), start_console(spawn, "--state", copies)
    serving.start()
    [robot] = console.robots(lambda robot: robot["serves"])
    assert console.get("/api/missions")["places"] == [{"name": "lab", "at": [1, 2, 0.5, ""]}]

    assert console.get("/api/missions")["missions"][0]["inputs"][0]["choices"] == ["tea", "milk"]
    wrong = console.request("POST", "/api/jobs", {"mission": "Offer", "inputs": {"item": "tee"}})
    assert (wrong.status, wrong.json["input"]) == (422, "item")

    order = {"mission": "Offer", "inputs": {"item": "tea"}, "id": "a:1"}
    assert console.request("POST", "/api/pause").status == 200
    first, again = (console.request("POST", "/api/jobs", order) for _ in range(2))
    assert console.get("/api/report")["missions"][0]["unfinished"] == 1
    assert console.request("POST", "/api/resume").status == 200
    assert (first.status, again.status, first.json["robot"]) == (201, 201, "/")
    console.request("POST", "/api/jobs", {**order, "id": "b", "priority": -1, "robot": "/"})
    assert console.request("DELETE", "/api/jobs/b").json["state"] == "cancelled"
    job_when(console, "a:1", lambda job: job["questions"])
    status, cause = refusal(console.request("POST", "/api/abort", {"id": "b"}))
    assert status == 422 and "'b' is not running" in cause
    assert console.request("PUT", "/api/jobs").headers["Allow"] == "GET,HEAD,POST"
    assert console.request("POST", "/api/jobs/a:1/answer", {"choice": "maybe"}).status == 422
    assert console.request("POST", "/api/jobs/b/answer", {"choice": "yes"}).status == 422
    assert console.request("POST", "/api/jobs/a:1/answer", {"choice": "no"}).status == 200
    done = job_when(console, "a:1", lambda job: job["state"] == "succeeded")
    assert done["outputs"] == {"taken": "no"}

    for body, status, cause in [
        ({"mission": "Ofer"}, 422, "Did you mean 'Offer'?"),
        ({"mission": "Offer"}, 422, "item"),
        ({**order, "priority": 3}, 422, "belongs to another request"),
        ({**order, "id": "c", "priorty": 3}, 422, "priorty"),
        ({"command": "cancel"}, 422, "mission"),
        ({**order, "id": "c", "priority": math.nan}, 422, "JSON"),
        ({**order, "robot": "other"}, 404, "no robot '/other'"),
        ({**order, "robot": 1}, 400, "namespace"),
        ([order], 400, "JSON object"),
        (b"\xff", 400, "UTF-8"),
        (b"[" * 50_000, 400, "JSON object"),
    ]:
        response = console.request("POST", "/api/jobs", body)
        assert response.status == status and cause in response.json["error"], response
    assert [job["id"] for job in console.get("/api/jobs")] == ["a:1", "b"]
    assert console.request("GET", "/api/jobs?latest=-1").status == 400
    assert console.request("GET", "/api/report?since=ever").status == 400
    for path in ("/api/jobs/c", "/api/jobs/b/why", "/api/jobs/..%2Fjobs/why", "/..%2Fserver.py"):
        assert console.request("GET", path).status == 404

    described = console.get("/openapi.json")
    schemas = described["components"]["schemas"]
    assert set(done) == set(schemas["Job"]["properties"])
    assert schemas["Job"]["properties"]["ended"] == {"type": "number", "nullable": True}
    assert set(robot) == set(schemas["Robot"]["properties"])
    for path, operations in described["paths"].items():
        for method in operations.keys() - {"parameters"}:
            response = console.request(method.upper(), path.replace("{id}", "a:1"))
            assert response.status in (200, 400, 422) or b"'map' topic" in response.body, path

    # A console on another machine: a folder counts only if it has the id of the robot's.
    elsewhere.robots(lambda robot: robot["serves"])
    status, cause = refusal(elsewhere.request("GET", "/api/jobs/a:1/why"))
    assert status == 404 and "--state" in cause
    assert elsewhere.request("GET", "/api/report").status == 404
    (copies / "id").write_text("that of another robot")
    assert elsewhere.request("GET", "/api/report").status == 404
    shutil.copytree(serving.folder / "state", copies, dirs_exist_ok=True)
    assert elsewhere.get("/api/jobs/a:1/why")["lines"][0].startswith("Offer succeeded after")
    assert elsewhere.get("/api/report")["missions"][0]["succeeded"] == 1


def test_a_dead_robot_is_remembered_over_a_restart_until_it_is_removed(spawn, serving):
    console = start_console(spawn)
    serving.launch("--ros-args", "-r", "__ns:=/alive", state="alive")
    dead = serving.launch("--ros-args", "-r", "__ns:=/floor2/dead", state="dead")
    console.robots(lambda robot: robot["serves"], count=2)
    console.request("POST", "/api/jobs?robot=floor2/dead", {"mission": "Nothing", "id": "a"})
    job_when(console, "a", lambda job: job["ended"])
    wait_until(lambda: len(list(Path(os.environ["XDG_STATE_HOME"]).rglob("*.robot"))) == 2)
    dead.stop()
    console.process.stop()

    console = start_console(spawn)
    _, silent = console.robots(lambda robot: robot["serves"] or robot["notices"], count=2)
    assert (silent["name"], silent["notices"][0]["kind"]) == ("/floor2/dead", "silent")
    assert console.get("/api/report")["missions"][0]["succeeded"] == 1
    shutil.rmtree(serving.folder / "dead")
    assert "/floor2/dead" in console.get("/api/report")["skipped"][0]
    assert "/floor2/dead" in refusal(console.request("GET", "/api/report.csv"))[1]

    assert console.request("DELETE", "/api/robots?robot=alive").status == 422
    assert console.request("DELETE", "/api/robots?robot=floor2/dead").status == 200
    assert [robot["name"] for robot in console.get("/api/robots")] == ["/alive"]
    assert len(list(Path(os.environ["XDG_STATE_HOME"]).rglob("*.robot"))) == 1
    serving.launch("--ros-args", "-r", "__ns:=/floor2/dead", state="dead")
    console.robots(lambda robot: robot["serves"], count=2)


def test_a_page_that_does_not_ask_gets_nothing_and_then_only_the_latest(spawn, mission):
    console = start_console(spawn)
    asks = '<Ask question="One?"/><Ask question="Two?"/><Ask question="Three?"/>'
    mission(f"<Sequence>{asks}</Sequence>")
    console.robots(lambda robot: robot["questions"])

    def question_in(update):
        asked = update.get("/", {}).get("robot", {}).get("questions")
        return asked and asked[0]["question"]

    async def follow(socket, question):
        while question_in(await socket.receive_json(timeout=60)) != question:
            await socket.send_json({})
        await socket.send_json({})

    async def watch():
        async with aiohttp.ClientSession() as session:
            prompt, stalled = [await session.ws_connect(f"{console.url}api/updates") for _ in "ab"]
            await stalled.receive_json(timeout=60)
            for question in ("Two?", "Three?"):
                assert console.request("POST", "/api/answer", {"choice": "yes"}).status == 200
                await follow(prompt, question)
            await stalled.send_json({})
            return question_in(await stalled.receive_json(timeout=60))

    assert asyncio.run(watch()) == "Three?"


def test_the_demo_serves_a_fleet_whose_robots_each_have_their_own_pose(spawn):
    demo = spawn("bt-mission", "demo", "--web", 0, "--robots", 2, "--speed", 10)
    console = Console(demo)
    console.robots(lambda robot: robot["serves"] and robot["pose"], count=2)
    order = {"mission": "Deliver", "inputs": {"item": "linen", "to": "ward_a", "patience": 1e6}}
    status, cause = refusal(console.request("POST", "/api/jobs", order))
    assert status == 400 and "/robot1, /robot2" in cause
    job = console.request("POST", "/api/jobs", {**order, "robot": "robot2"}).json
    assert job_when(console, job["id"], lambda job: job["questions"])["robot"] == "/robot2"

    def is_in_place(robot):
        pose, y = robot["pose"], 2.2 if robot["name"] == "/robot2" else 0.0
        return (pose["source"], pose["at"][1]) == ("tf", pytest.approx(y, abs=0.25))

    console.robots(is_in_place, count=2)
    assert set(console.request("GET", "/api/map?robot=robot1").body) == {0, 100}
    children = children_of(demo)
    demo.interrupt()
    assert demo.wait() == 0 and len(children) == 2 and all(map(is_gone, children))


def test_the_demo_ends_with_its_console(spawn):
    Console(demo := spawn("bt-mission", "demo", "--web", 0))
    [web] = (
        pid for pid in children_of(demo) if "\0web\0" in Path(f"/proc/{pid}/cmdline").read_text()
    )
    os.kill(int(web), signal.SIGTERM)
    assert demo.wait() == 2 and "The console ended" in demo.stderr
