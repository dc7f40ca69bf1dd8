"""`bt-mission web` on a free port of loopback, and headless Chromium to open it in."""

import http.client
import http.server
import json
import os
import shutil
import threading
from contextlib import closing, contextmanager
from typing import NamedTuple

from support.domains import reserved_domain
from support.processes import Process
from support.waiting import wait_until

READY = "The console is at"
_QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


class Response(NamedTuple):
    status: int
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Console:
    """Of a process that is, or has started, `bt-mission web`."""

    def __init__(self, process, token=None, ready=READY):
        self.process, self._token = process, token
        self.port = int(process.wait_for_line(ready, 120).rstrip("/").rpartition(":")[2])
        self.url = f"http://127.0.0.1:{self.port}/"

    def request(self, method, path, body=None, **headers):
        given = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        given |= {name.replace("_", "-"): value for name, value in headers.items()}
        data = body if body is None or isinstance(body, bytes) else json.dumps(body)
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, data, given)
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())

    def get(self, path):
        response = self.request("GET", path)
        assert response.status == 200, response
        return response.json

    def robots(self, condition, count=1, timeout=60.0):
        """The robots, once there are that many and each meets the condition."""

        def ready():
            robots = self.get("/api/robots")
            return len(robots) == count and all(map(condition, robots)) and robots

        return wait_until(ready, timeout, lambda: self.get("/api/robots"), interval=0.1)


class Receiver:
    """A webhook's receiver on loopback. `status` is its answer; with None it gives none."""

    def __init__(self, tls=None):
        self.status, self.attempts, self.events = 204, [], []
        receiver = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                receiver.attempts.append((self.path, self.headers["Authorization"], event))
                wait_until(lambda: receiver.status)
                status = receiver.status
                if status == 204:
                    receiver.events.append(event)
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.address = f"127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self.status = self.status or 503
        self._server.shutdown()
        self._server.server_close()


def start_console(spawn, *options, port=0, token=None, **variables):
    env = {"BT_MISSION_WEB_TOKEN": token, "BT_MISSION_WEBHOOK": None, **variables}
    return Console(spawn("bt-mission", "web", "--port", port, *options, env=env), token)


def sees(page, selector, text=None):
    page.locator(selector, has_text=text).first.wait_for()


def chromium_path():
    names = (os.environ.get("BT_MISSION_CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, (name and shutil.which(name) for name in names)), None)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    assert chromium_path(), "Chromium is needed: sudo apt install chromium"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=list(_QUIET))
        with closing(browser):
            yield browser


@contextmanager
def checked_page(browser, **options):
    """A page in which no script may fail, and nothing may load from afar."""
    faults = []
    options = {"viewport": {"width": 820, "height": 1180}, "has_touch": True, **options}
    with closing(browser.new_page(locale="en-GB", **options)) as page:
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        ours = ("http://127.0.0.1:", "data:", "blob:")
        page.on("request", lambda sent: sent.url.startswith(ours) or faults.append(sent.url))
        yield page
    assert not faults


class Site:
    """A robot and a console that the tests of one file share, in a ROS domain of their own."""

    def __init__(self, folder, domain, token=None):
        self.folder, self._token = folder, token
        self._variables = {"ROS_DOMAIN_ID": domain, "XDG_STATE_HOME": folder / "state-home"}
        self._started = []
        self.console = self.server = self._arguments = None

    def spawn(self, *command, env=None, cwd=None):
        variables = {**self._variables, **(env or {})}
        self._started.append(Process(*command, env=variables, cwd=cwd or self.folder))
        return self._started[-1]

    def start(self, *arguments):
        """Start `serve` with these arguments, and the console."""
        self._arguments = arguments
        self.start_robot()
        self.start_console()
        self.robot(lambda robot: robot["serves"])

    def start_robot(self):
        self.server = self.spawn("bt-mission", "serve", "--state", "state", *self._arguments)

    def start_console(self):
        port = self.console.port if self.console else 0
        self.console = start_console(self.spawn, port=port, token=self._token)

    def open(self, page, address=""):
        page.goto(f"{self.console.url}#token={self._token or 'none'}&{address}")
        sees(page, "#link.good")
        return page

    def robot(self, condition):
        return self.console.robots(condition)[0]

    def post(self, path, **body):
        response = self.console.request("POST", f"/api/{path}", body)
        assert response.status in (200, 201), response
        return response.json

    def submit(self, mission, inputs=None, **options):
        """Gives the job's id."""
        return self.post("jobs", mission=mission, inputs=inputs or {}, **options)["id"]

    def job(self, job_id, *states):
        """The job, once it is in one of these states."""

        def reached():
            job = self.console.get(f"/api/jobs/{job_id}")
            return job["state"] in states and job

        return wait_until(reached, what=f"{job_id} to be {states}", interval=0.05)

    def unfinished(self):
        return self.console.get("/api/jobs?latest=0")

    def tidy_up(self):
        """Leave the robot as the next test expects it: heard, with no job and no hold."""
        self.robot(lambda robot: robot["serves"])
        self.console.request("DELETE", "/api/breakpoints")
        for job in reversed(self.unfinished()):
            self.console.request("DELETE", f"/api/jobs/{job['id']}")

        def is_tidy(robot):
            if robot["held"]:
                self.console.request("POST", "/api/resume")
            return not (robot["held"] or robot["job"] or robot["queued"])

        self.robot(is_tidy)

    def close(self):
        for process in reversed(self._started):
            process.stop()
            print(process)


@contextmanager
def shared_site(folder, token=None):
    with reserved_domain() as domain, closing(Site(folder, domain, token)) as site:
        yield site
