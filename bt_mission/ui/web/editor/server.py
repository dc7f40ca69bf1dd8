"""The editor as a server of its own, which needs no ROS."""

from __future__ import annotations

import asyncio
import gc
import signal

from aiohttp import web

from bt_mission.ui.web.access import Access
from bt_mission.ui.web.editor.api import PAGE, EditorApi
from bt_mission.ui.web.editor.editor import Editor
from bt_mission.ui.web.hosting import STATIC, hosted, static_routes

READY = "The editor is at"


async def serve(editor: Editor, host: str, port: int, access: Access) -> None:
    """Serve until SIGINT or SIGTERM. Raises InputError."""

    async def to_the_page(request: web.Request) -> web.Response:
        return web.Response(status=302, headers={"Location": PAGE.lstrip("/")})

    # A full collection would search all the modules' objects, in the middle of some edit.
    gc.freeze()
    api, stopped = EditorApi(editor), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    shared = [route for route in static_routes(STATIC) if route.path != "/"]
    routes = [web.get("/", to_the_page), *shared, *api.routes]
    async with hosted("the editor", routes, host, port, access) as address:
        print(READY, address, flush=True)
        try:
            await stopped.wait()
        finally:
            api.close()
