"""What every connection and request passes first: limits, the access rules, and safe headers."""

from __future__ import annotations

import asyncio
import sys
import traceback
from collections.abc import Awaitable, Callable
from typing import Any

from aiohttp import web

from bt_mission.ui.web.access import Access
from bt_mission.ui.web.errors import Refusal

MAX_CONNECTIONS = 256
# For a request to arrive, and for an idle connection to stay.
PATIENCE_SECONDS = 10.0
_BUSY = b"HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class Gate:
    def __init__(self, access: Access) -> None:
        self._access = access
        # The connections that have yet to send a whole request, and what will close them.
        self._mute: dict[Any, asyncio.TimerHandle] = {}

    def admit(self, transport: Any, server: web.Server) -> None:
        if len(server.connections) >= MAX_CONNECTIONS:
            transport.write(_BUSY)
            transport.close()
            return
        loop = asyncio.get_running_loop()
        self._mute[transport] = loop.call_later(PATIENCE_SECONDS, self._dismiss, transport)
        transport.set_protocol(handler := server())
        handler.connection_made(transport)

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if timer := self._mute.pop(request.transport, None):
            timer.cancel()
        try:
            self._access.check(request)
            response = await handler(request)
        except Refusal as refusal:
            response = _error(refusal.status, str(refusal))
        except web.HTTPException as error:
            response = _error(error.status, error.reason.lower())
            if "Allow" in error.headers:
                response.headers["Allow"] = error.headers["Allow"]
        except ConnectionError:
            response = _error(400, "the connection was lost")
        except Exception:
            traceback.print_exc(file=sys.stderr)
            response = _error(500, "the server met an error, which is in its log")
        if not response.prepared:
            response.headers.update(_HEADERS)
        return response

    def _dismiss(self, transport: Any) -> None:
        del self._mute[transport]
        transport.abort()


class Arrival(asyncio.Protocol):
    """A new connection, until `admit` has handed it on or turned it away."""

    def __init__(self, gate: Gate, server: web.Server) -> None:
        self._gate, self._server = gate, server

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._gate.admit(transport, self._server)


def _error(status: int, message: str) -> web.Response:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    response = web.json_response({"error": message}, status=status, headers=headers)
    if status in (401, 403, 408, 413):
        response.force_close()
    return response
