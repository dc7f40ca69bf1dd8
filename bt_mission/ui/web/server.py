"""Puts the console together, and serves it until it is told to stop."""

from __future__ import annotations

import asyncio
import logging
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from aiohttp import web

from bt_mission.config.yaml_reader import read_yaml
from bt_mission.engine.errors import InputError
from bt_mission.protocol.requests import MAX_REQUEST_BYTES
from bt_mission.protocol.wire import to_json
from bt_mission.ui.web.access import Access, address_to_open
from bt_mission.ui.web.gate import PATIENCE_SECONDS, Arrival, Gate
from bt_mission.ui.web.graph import Graph
from bt_mission.ui.web.history_api import HistoryApi
from bt_mission.ui.web.hub import Hub
from bt_mission.ui.web.jobs_api import JobsApi
from bt_mission.ui.web.robots import Robots
from bt_mission.ui.web.robots_api import RobotsApi

READY = "The console is at"
_HERE = Path(__file__).parent
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


async def serve(
    host: str, port: int, access: Access, state: Path | None, stopped: Callable[[], bool]
) -> None:
    """Needs ROS's context. Raises InputError."""
    # aiohttp's messages quote the headers of a bad request, and so its token.
    logging.getLogger("aiohttp").addHandler(logging.NullHandler())
    logging.getLogger("aiohttp").propagate = False
    gate, hub = Gate(access), Hub()
    robots = Robots(Graph(hub))
    app = web.Application(middlewares=[gate.guard], client_max_size=MAX_REQUEST_BYTES)
    for api in (JobsApi(robots), RobotsApi(robots), HistoryApi(robots, state)):
        app.add_routes(api.routes)
    app.add_routes([web.get("/api/updates", hub.serve), *_files()])
    runner = web.AppRunner(app, access_log=None, keepalive_timeout=PATIENCE_SECONDS)
    await runner.setup()
    assert runner.server is not None
    arrival = partial(Arrival, gate, runner.server)
    try:
        listener = await asyncio.get_running_loop().create_server(arrival, host, port)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise InputError(f"the console cannot listen on {host}, port {port}: {cause}") from None
    print(READY, address_to_open(host, listener.sockets[0].getsockname()[1]), flush=True)
    try:
        await asyncio.to_thread(robots.graph.run, stopped)
    finally:
        listener.close()
        for connection in runner.server.connections:
            connection.force_close()


def _files() -> list[web.RouteDef]:
    """A route for each, so that no request is ever turned into a path."""
    static = (path for path in (_HERE / "static").iterdir() if path.suffix in _TYPES)
    files = {f"/{path.name}": (path.read_bytes(), _TYPES[path.suffix]) for path in static}
    files["/"] = files.pop("/index.html")
    description = to_json(read_yaml(_HERE / "openapi.yaml"))
    files["/openapi.json"] = description.encode(), "application/json"

    async def send(request: web.Request) -> web.Response:
        body, kind = files[request.path]
        return web.Response(body=body, content_type=kind, charset="utf-8")

    return [web.get(path, send) for path in files]
