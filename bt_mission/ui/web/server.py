"""Puts the console together, and serves it until it is told to stop."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from aiohttp import web

from bt_mission.config.yaml_reader import read_yaml
from bt_mission.protocol.events import RobotEvent
from bt_mission.protocol.jobs import Job
from bt_mission.protocol.requests import MissionInfo, Submit
from bt_mission.protocol.status import OpenQuestion
from bt_mission.protocol.wire import to_json
from bt_mission.ui.web.access import Access
from bt_mission.ui.web.api import JobsApi, RobotGateway, RobotsApi
from bt_mission.ui.web.edited_fleet import EditedFleet
from bt_mission.ui.web.editor.editor import Editor
from bt_mission.ui.web.editor.publications import Publications
from bt_mission.ui.web.editor.publishing import PublishingApi
from bt_mission.ui.web.events import Events
from bt_mission.ui.web.history_api import HistoryApi
from bt_mission.ui.web.hosting import STATIC, fixed_route, hosted, static_routes
from bt_mission.ui.web.ros_thread import RosThread
from bt_mission.ui.web.updates import Updates
from bt_mission.ui.web.webhook import Receiver, Webhook

READY = "The console is at"
_HERE = Path(__file__).parent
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
    editing: tuple[Editor, Publications] | None = None,
) -> None:
    """Serve the console until `stopped()`. Needs ROS's context. Raises InputError."""
    updates = Updates()
    robots = RobotGateway(RosThread(updates))
    events = Events(robots)
    apis = (JobsApi(robots), RobotsApi(robots), HistoryApi(robots, state), events)
    routes = [
        *(route for api in apis for route in api.routes),
        web.get("/api/updates", updates.serve),
        fixed_route("/openapi.json", to_json(_api_description()).encode(), "application/json"),
        *static_routes(STATIC),
    ]
    publishing = PublishingApi(*editing, EditedFleet(robots)) if editing else None
    if publishing:
        routes += publishing.routes
    link = b'import "./edit/console-link.js";' if publishing else b""
    routes.append(fixed_route("/editor-link.js", link, "text/javascript"))
    async with hosted("the console", routes, host, port, access) as address:
        print(READY, address, flush=True)
        if publishing:
            print(f"The editor is at {address}edit/", flush=True)
        chores = [events.watch()]
        if receiver is not None:
            chores.append(Webhook(receiver, events).run())
        tasks = list(map(asyncio.create_task, chores))
        try:
            await asyncio.to_thread(robots.ros.run, stopped)
        finally:
            for task in tasks:
                task.cancel()
            if publishing:
                publishing.close()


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
