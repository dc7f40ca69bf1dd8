"""Serving routes and a page's files behind the Gate. It needs no ROS."""

from __future__ import annotations

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web

from bt_mission.engine.errors import InputError
from bt_mission.protocol.requests import MAX_REQUEST_BYTES
from bt_mission.ui.web.access import PATIENCE_SECONDS, Access, Gate, address_to_open

STATIC = Path(__file__).parent / "static"
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


@asynccontextmanager
async def hosted(
    title: str, routes: Iterable[web.RouteDef], host: str, port: int, access: Access
) -> AsyncIterator[str]:
    """Listen for as long as the context lasts, and give the address. Raises InputError."""
    # aiohttp's messages quote the headers of a bad request, and so its token.
    logging.getLogger("aiohttp").addHandler(logging.NullHandler())
    logging.getLogger("aiohttp").propagate = False
    gate = Gate(access)
    app = web.Application(middlewares=[gate.guard], client_max_size=MAX_REQUEST_BYTES)
    app.add_routes(routes)
    runner = web.AppRunner(app, access_log=None, keepalive_timeout=PATIENCE_SECONDS)
    await runner.setup()
    assert runner.server is not None
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise InputError(f"{title} cannot listen on {host}, port {port}: {cause}") from None
    limiting = asyncio.create_task(gate.limit_connections(runner.server))
    try:
        yield address_to_open(host, runner.addresses[0][1])
    finally:
        limiting.cancel()
        for connection in runner.server.connections:
            connection.force_close()


def static_routes(folder: Path, prefix: str = "/") -> list[web.RouteDef]:
    """A route for each of a page's files, so that no request is ever turned into a path."""
    files = (path for path in folder.iterdir() if path.suffix in _TYPES)
    return [
        fixed_route(
            prefix + path.name.removesuffix("index.html"), path.read_bytes(), _TYPES[path.suffix]
        )
        for path in files
    ]


def fixed_route(path: str, body: bytes, content_type: str) -> web.RouteDef:
    """A route that always gives this body."""

    async def send(request: web.Request) -> web.Response:
        return web.Response(body=body, content_type=content_type, charset="utf-8")

    return web.get(path, send)
