"""Puts the console together, and serves it until it is told to stop."""

from __future__ import annotations

import asyncio
import logging
import os
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from aiohttp import web

from bt_mission.config.yaml_reader import read_yaml
from bt_mission.engine.errors import InputError
from bt_mission.protocol.events import RobotEvent
from bt_mission.protocol.jobs import Job
from bt_mission.protocol.requests import MAX_REQUEST_BYTES, MissionInfo, Submit
from bt_mission.protocol.status import OpenQuestion
from bt_mission.protocol.wire import to_json
from bt_mission.ui.web.access import PATIENCE_SECONDS, Access, Gate, address_to_open
from bt_mission.ui.web.api import JobsApi, RobotGateway, RobotsApi
from bt_mission.ui.web.events import Events
from bt_mission.ui.web.history_api import HistoryApi
from bt_mission.ui.web.ros_thread import RosThread
from bt_mission.ui.web.updates import Updates
from bt_mission.ui.web.webhook import Receiver, Webhook

READY = "The console is at"
_HERE = Path(__file__).parent
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
# The schemas of openapi.yaml that get their keys and types from the protocol's classes.
_SCHEMAS = {
    "Submission": Submit,
    "Job": Job,
    "Question": OpenQuestion,
    "Mission": MissionInfo,
    "Event": RobotEvent,
}
_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


async def serve(
    host: str,
    port: int,
    access: Access,
    state: Path | None,
    receiver: Receiver | None,
    stopped: Callable[[], bool],
) -> None:
    """Serve the console until `stopped()`. Needs ROS's context. Raises InputError."""
    # aiohttp's messages quote the headers of a bad request, and so its token.
    logging.getLogger("aiohttp").addHandler(logging.NullHandler())
    logging.getLogger("aiohttp").propagate = False
    gate, updates = Gate(access), Updates()
    robots = RobotGateway(RosThread(updates))
    events = Events(robots)
    app = web.Application(middlewares=[gate.guard], client_max_size=MAX_REQUEST_BYTES)
    for api in (JobsApi(robots), RobotsApi(robots), HistoryApi(robots, state), events):
        app.add_routes(api.routes)
    app.add_routes([web.get("/api/updates", updates.serve), *_files()])
    runner = web.AppRunner(app, access_log=None, keepalive_timeout=PATIENCE_SECONDS)
    await runner.setup()
    assert runner.server is not None
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise InputError(f"the console cannot listen on {host}, port {port}: {cause}") from None
    print(READY, address_to_open(host, runner.addresses[0][1]), flush=True)
    chores = [gate.limit_connections(runner.server), events.watch()]
    if receiver is not None:
        chores.append(Webhook(receiver, events).run())
    tasks = list(map(asyncio.create_task, chores))
    try:
        await asyncio.to_thread(robots.ros.run, stopped)
    finally:
        for task in tasks:
            task.cancel()
        for connection in runner.server.connections:
            connection.force_close()


def _files() -> list[web.RouteDef]:
    """A route for each of the page's files, so that no request is ever turned into a path."""
    static = (path for path in (_HERE / "static").iterdir() if path.suffix in _TYPES)
    files = {f"/{path.name}": (path.read_bytes(), _TYPES[path.suffix]) for path in static}
    files["/"] = files.pop("/index.html")
    description = to_json(_api_description())
    files["/openapi.json"] = description.encode(), "application/json"

    async def send(request: web.Request) -> web.Response:
        body, kind = files[request.path]
        return web.Response(body=body, content_type=kind, charset="utf-8")

    return [web.get(path, send) for path in files]


def _api_description() -> dict[str, Any]:
    """The OpenAPI description. Of the protocol's keys, the file has what a type cannot say."""
    description: dict[str, Any] = read_yaml(_HERE / "openapi.yaml")
    for name, cls in _SCHEMAS.items():
        schema = description["components"]["schemas"][name]
        properties = _schema_of(cls)["properties"]
        for key, remarks in schema.get("properties", {}).items():
            properties[key] = properties.get(key, {}) | remarks
        schema.update(type="object", properties=properties)
    return description


def _schema_of(hint: Any) -> dict[str, Any]:
    origin, arguments = get_origin(hint), get_args(hint)
    if is_dataclass(hint):
        hints = get_type_hints(hint)
        return {"type": "object", "properties": {key: _schema_of(hints[key]) for key in hints}}
    if origin in (UnionType, Union):
        return {**_schema_of(arguments[0]), "nullable": True}
    if origin in (tuple, list):
        return {"type": "array", "items": _schema_of(arguments[0])}
    if origin in (dict, Mapping):
        return {"type": "object"}
    return {} if hint is Any else {"type": _JSON_TYPES[hint]}
