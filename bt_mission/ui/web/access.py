"""Who may use the console, and how much: its address, token, names and limits."""

from __future__ import annotations

import asyncio
import hmac
import ipaddress
import re
import socket
import sys
import time
import traceback
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress

from aiohttp import web

from bt_mission.engine.errors import InputError

TOKEN_VARIABLE = "BT_MISSION_WEB_TOKEN"
EDIT_TOKEN_VARIABLE = "BT_MISSION_EDIT_TOKEN"
# A browser can give a WebSocket no header, so the token also has to pass as a subprotocol.
_TOKEN = re.compile(r"[A-Za-z0-9._~-]{16,256}")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d{1,5})?")
_MAKE_ONE = f"export {TOKEN_VARIABLE}=$(openssl rand -hex 16)"
MAX_CONNECTIONS = 256
# For a request to arrive, and for an idle connection to stay.
PATIENCE_SECONDS = 10.0
_ROUND_SECONDS = 0.2
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class ApiError(Exception):
    """Raised to refuse a request. It becomes a response with `{"error": message}`.

    If it is about one of a mission's inputs, the response names that as `input`.
    """

    def __init__(self, status: int, message: str, input: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.input = input


class Access:
    """The rules for who may use the console.

    Raises InputError for a setting that would let a stranger move the robot.
    """

    def __init__(
        self, host: str, token: str, names: Iterable[str] = (), edit_token: str | None = None
    ) -> None:
        """With an `edit_token`, the editor's routes take only that, and no others take it."""
        self._token, self._edit_token = token, edit_token or token
        if edit_token is not None and (edit_token == token or not _TOKEN.fullmatch(edit_token)):
            raise InputError(
                "--edit needs a token of its own, of 16 to 256 letters, digits and . _ ~ -: "
                + _MAKE_ONE.replace(TOKEN_VARIABLE, EDIT_TOKEN_VARIABLE)
            )
        self._names = set(map(_bare_name, names))
        if token and not _TOKEN.fullmatch(token):
            raise InputError(
                f"{TOKEN_VARIABLE} must be 16 to 256 letters, digits and . _ ~ -, as from: "
                + _MAKE_ONE
            )
        if not token and (self._names or not _is_loopback(host)):
            raise InputError(
                "this page moves a robot, so other machines may reach it only with a token: "
                + _MAKE_ONE
            )
        self._names |= {"localhost", host.lower()}
        if not _is_loopback(host):
            machine = socket.gethostname().lower()
            self._names |= {machine, f"{machine.partition('.')[0]}.local"}

    def check(self, request: web.Request) -> None:
        """Raise ApiError unless the request is allowed. The page's own files need no token."""
        host = request.headers.get("Host", "").lower()
        if not self._is_ours(host, request):
            raise ApiError(403, "the Host is not this server's; see --allow-host")
        origin = request.headers.get("Origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise ApiError(403, "requests from another site's pages are refused")
        if request.path.startswith("/api/"):
            if request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
                raise ApiError(403, "requests from another site's pages are refused")
            token = self._edit_token if request.path.startswith("/api/edit/") else self._token
            if token and not self._has_token(request, token):
                raise ApiError(401, "the token is missing or wrong")

    def _is_ours(self, host: str, request: web.Request) -> bool:
        if (match := _HOST.fullmatch(host)) is None:
            return False
        name = match[1] or match[2]
        reached = request.transport and request.transport.get_extra_info("sockname")
        return name in self._names or _is_loopback(name) or bool(reached and name == reached[0])

    def _has_token(self, request: web.Request, token: str) -> bool:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            offered = request.headers.get("Sec-WebSocket-Protocol", "")
            given = offered.partition("token.")[2].partition(",")[0]
        return hmac.compare_digest(given.strip().encode(errors="replace"), token.encode())


def _bare_name(name: str) -> str:
    with suppress(ValueError):
        return str(ipaddress.ip_address(name))
    if (match := _HOST.fullmatch(name.lower())) is None:
        raise InputError(f"--allow-host takes a name such as robot.example.org, not '{name}'")
    return match[1] or match[2]


def address_to_open(host: str, port: int) -> str:
    """The console's URL. No browser on another machine can open 0.0.0.0."""
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else host
    return f"http://[{name}]:{port}/" if ":" in name else f"http://{name}:{port}/"


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


class Gate:
    """What every request passes first: the limit on connections, the access rules, safe headers."""

    def __init__(self, access: Access) -> None:
        self._access = access
        # The connections that have sent a request.
        self._used: set[web.RequestHandler] = set()

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Answer every failure as JSON, and never with a traceback."""
        try:
            self._admit(request.protocol)
            self._access.check(request)
            response = await handler(request)
        except ApiError as error:
            response = _error(error.status, str(error), error.input)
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

    def _admit(self, connection: web.RequestHandler) -> None:
        self._used = {each for each in self._used if each.transport is not None}
        if connection not in self._used and len(self._used) >= MAX_CONNECTIONS:
            raise ApiError(503, f"the limit of {MAX_CONNECTIONS} connections is reached")
        self._used.add(connection)

    async def limit_connections(self, server: web.Server) -> None:
        """Keep closing the connections beyond the limit, and those that send no request.

        aiohttp has no limit of its own, and only its latest releases close a mute connection.
        """
        first_seen: dict[web.RequestHandler, float] = {}
        while True:
            now, connections = time.monotonic(), server.connections
            first_seen = {each: first_seen.get(each, now) for each in connections}
            for number, connection in enumerate(connections):
                is_mute = connection not in self._used
                # One too many stays for a round, in which its request is told why.
                patience = PATIENCE_SECONDS if number < MAX_CONNECTIONS else 0.0
                if is_mute and now - first_seen[connection] > patience:
                    connection.force_close()
            await asyncio.sleep(_ROUND_SECONDS)


def _error(status: int, message: str, input: str = "") -> web.Response:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    body = {"error": message, "input": input} if input else {"error": message}
    response = web.json_response(body, status=status, headers=headers)
    if status in (401, 403, 408, 413, 503):
        response.force_close()
    return response
