"""Who may use the console: the address it listens on, its token, and its names."""

from __future__ import annotations

import hmac
import ipaddress
import re
import socket
from collections.abc import Iterable
from contextlib import suppress

from aiohttp import web

from bt_mission.engine.errors import InputError
from bt_mission.ui.web.errors import Refusal

TOKEN_VARIABLE = "BT_MISSION_WEB_TOKEN"
# A browser can give a WebSocket no header, so the token also has to pass as a subprotocol.
_TOKEN = re.compile(r"[A-Za-z0-9._~-]{16,256}")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d{1,5})?")
_MAKE_ONE = f"export {TOKEN_VARIABLE}=$(openssl rand -hex 16)"


class Access:
    """Raises InputError for a setting that would let a stranger move the robot."""

    def __init__(self, host: str, token: str, names: Iterable[str] = ()) -> None:
        self._token = token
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
        """Raises Refusal. The page's own files hold no secret, and need no token."""
        host = request.headers.get("Host", "").lower()
        if not self._is_ours(host, request):
            raise Refusal(403, "the Host is not this server's; see --allow-host")
        origin = request.headers.get("Origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise Refusal(403, "requests from another site's pages are refused")
        if request.path.startswith("/api/"):
            if request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
                raise Refusal(403, "requests from another site's pages are refused")
            if self._token and not self._has_token(request):
                raise Refusal(401, "the token is missing or wrong")

    def _is_ours(self, host: str, request: web.Request) -> bool:
        if (match := _HOST.fullmatch(host)) is None:
            return False
        name = match[1] or match[2]
        reached = request.transport and request.transport.get_extra_info("sockname")
        return name in self._names or _is_loopback(name) or bool(reached and name == reached[0])

    def _has_token(self, request: web.Request) -> bool:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            offered = request.headers.get("Sec-WebSocket-Protocol", "")
            given = offered.partition("token.")[2].partition(",")[0]
        return hmac.compare_digest(given.strip().encode(errors="replace"), self._token.encode())


def _bare_name(name: str) -> str:
    with suppress(ValueError):
        return str(ipaddress.ip_address(name))
    if (match := _HOST.fullmatch(name.lower())) is None:
        raise InputError(f"--allow-host takes a name such as robot.example.org, not '{name}'")
    return match[1] or match[2]


def address_to_open(host: str, port: int) -> str:
    """No browser on another machine can open 0.0.0.0."""
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else host
    return f"http://[{name}]:{port}/" if ":" in name else f"http://{name}:{port}/"


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"
