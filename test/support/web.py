"""`bt-mission web` on a free port of loopback, and headless Chromium to open it in."""

import http.client
import http.server
import json
import os
import shutil
import threading
from contextlib import closing, contextmanager
from typing import NamedTuple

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

    def __init__(self, process, token=None):
        self.process, self._token = process, token
        self.port = int(process.wait_for_line(READY, 120).rstrip("/").rpartition(":")[2])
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

    def __init__(self):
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
