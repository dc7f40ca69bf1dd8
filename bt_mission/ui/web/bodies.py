"""JSON in and out."""

from __future__ import annotations

import asyncio
from typing import Any

from aiohttp import web

from bt_mission.protocol.requests import MAX_REQUEST_BYTES
from bt_mission.protocol.wire import decoded, to_json
from bt_mission.ui.web.errors import Refusal
from bt_mission.ui.web.gate import PATIENCE_SECONDS


async def body_of(request: web.Request) -> dict[str, Any]:
    """The robot checks the keys. `robot` is the query's, unless the body has one."""
    try:
        data = await asyncio.wait_for(request.read(), PATIENCE_SECONDS)
        content = decoded(data.decode() or "{}")
    except web.HTTPRequestEntityTooLarge:
        raise Refusal(413, f"the body is over the limit of {MAX_REQUEST_BYTES} bytes") from None
    except asyncio.TimeoutError:
        raise Refusal(408, f"the body did not arrive in {PATIENCE_SECONDS:g} s") from None
    except (UnicodeError, web.RequestPayloadError):
        content = None
    if not isinstance(content, dict):
        raise Refusal(400, "the body must be a JSON object, in UTF-8")
    return {"robot": request.query.get("robot"), **content}


def json_of(content: object, status: int = 200) -> web.Response:
    return web.json_response(content, status=status, dumps=to_json)
