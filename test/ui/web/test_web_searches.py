"""Schedules, searches and ids over HTTP and on the command line, against two robots."""

import json
import signal

from support.waiting import wait_until
from support.web import start_console


def test_schedules_searches_and_ids_in_a_fleet(spawn, serving):
    robots = [
        serving.launch("--ros-args", "-r", f"__ns:=/{name}", state=name) for name in ("r1", "r2")
    ]
    console = start_console(spawn)
    console.robots(lambda robot: robot["serves"], count=2)

    def submit(robot, job_id, **fields):
        order = {"mission": "Nothing", "robot": robot, "id": job_id, **fields}
        return console.request("POST", "/api/jobs", order)

    def search(query):
        """The ids on each page."""
        pages, after = [], ""
        while after is not None:
            response = console.request("GET", f"/api/jobs?{query}&after={after}")
            pages.append([job["id"] for job in response.json])
            after = response.headers["Next-Page"]
        return pages

    def command(*arguments):
        process = spawn("bt-mission", *arguments, "--robot", "r1")
        assert process.wait() == 0
        return process.stdout

    submit("r1", "early", at="+1d")
    for number in range(4):
        submit(f"r{number % 2 + 1}", str(number))
        wait_until(lambda number=number: console.get(f"/api/jobs/{number}")["ended"])
    console.request("DELETE", "/api/jobs/early")
    rounds = submit("r2", "rounds", at="3:33:33", on=["mon", "fri"], until="4:00").json
    assert rounds["schedule"] == "Every Mon, Fri at 3:33:33, to start by 4:00"
    assert search("limit=4") == [["rounds", "early", "3", "2"], ["1", "0"]]
    assert search("state=cancelled,failed&since=1h&limit=1") == [["early"]]
    assert search("mission=Go") == [[]]
    for query, cause in (
        ("state=faild", "'failed'"),
        ("since=x", "span"),
        ("after=9", "Next-Page"),
    ):
        assert cause in console.request("GET", f"/api/jobs?{query}").json["error"]

    command("submit", "Nothing", "--id", "late", "--at", "+1d", "--until", "+2d")
    (late,) = json.loads(command("jobs", "--state", "queued", "--json"))
    assert round(late["until"] - late["at"]) == 86_400
    heading, *rows = command("jobs", "--since", "1h", "--state", "succeeded").splitlines()
    assert heading.split()[:4] == ["ID", "STATE", "STARTED", "ENDED"]
    assert [(row.split()[0], row.count(":")) for row in rows] == [("2", 4), ("0", 4)]

    for number in range(200):
        submit("r1", f"later{number}", at="+1d")
    assert console.get("/api/report?robot=r1")["missions"][0]["succeeded"] == 2

    assert (submit("r2", "late").status, submit("r2", "1").status) == (409, 201)
    robots[0].send_signal(signal.SIGKILL)
    console.robots(lambda robot: robot["name"] == "/r2" or robot["state"] == "silent", count=2)
    assert (submit("r2", "0").status, submit("r2", "new", at="+1d").status) == (409, 201)
    response = console.request("GET", "/api/jobs?state=succeeded")
    assert (len(response.json), response.headers["Missing-Robots"]) == (2, "/r1")
