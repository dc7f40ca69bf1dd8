"""Who may reach the console, and its limits. Every server here listens on loopback alone."""

import asyncio
import select
import socket
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bt_mission.cli.launch_arguments import MISSION_ARGUMENTS, checked
from bt_mission.engine.errors import InputError
from bt_mission.ui.web.access import MAX_CONNECTIONS, Access, Gate, address_to_open
from support.waiting import wait_until
from support.web import start_console

TOKEN = "a-token-for-this-test"


@pytest.mark.parametrize(
    ("host", "names"), [("0.0.0.0", []), ("", []), ("::", []), ("127.0.0.1", ["proxy.test"])]
)
def test_other_machines_need_a_token(host, names):
    with pytest.raises(InputError, match="only with a token"):
        Access(host, "", names)
    Access(host, TOKEN, names)


def test_an_allowed_host_that_could_never_match_is_refused():
    with pytest.raises(InputError, match="--allow-host takes a name"):
        Access("127.0.0.1", TOKEN, ["https://robot.test/"])


def test_the_printed_address_is_one_that_a_browser_can_open():
    assert address_to_open("0.0.0.0", 80) == f"http://{socket.gethostname()}:80/"
    assert address_to_open("::1", 80) == "http://[::1]:80/"


def test_a_weak_token_is_refused_without_being_shown(spawn):
    web = spawn("bt-mission", "web", "--port", 0, env={"BT_MISSION_WEB_TOKEN": "hunter2"})
    assert web.wait() == 2 and "16 to 256" in web.stderr and "hunter2" not in web.output


def test_the_launch_files_check_the_port():
    assert checked({"web_port": "8080"}, MISSION_ARGUMENTS)["web_port"] == "8080"
    with pytest.raises(InputError, match="web_port:=true cannot be used"):
        checked({"web_port": "true"}, MISSION_ARGUMENTS)


async def upgrade_status(console, **options):
    async with aiohttp.ClientSession() as session:
        try:
            await session.ws_connect(f"{console.url}api/updates", **options)
        except aiohttp.WSServerHandshakeError as error:
            return error.status
    return 101


def test_by_default_it_is_on_loopback_and_refuses_other_sites(spawn):
    console = start_console(spawn)
    tables = (path.read_text() for path in Path("/proc/net").glob("tcp*"))
    rows = (line.split() for table in tables for line in table.splitlines())
    listening = [row[1] for row in rows if row[3] == "0A" and f":{console.port:04X}" in row[1]]
    assert listening == [f"0100007F:{console.port:04X}"]

    def status(path="/api/robots", method="GET", **headers):
        return console.request(method, path, **headers).status

    ours = f"localhost:{console.port}"
    assert status() == status(Host=ours, Origin=f"http://{ours}") == 200
    for host in ("other.test", f"localhost.other.test:{console.port}", "other.test@localhost", ""):
        assert status(Host=host) == status("/", Host=host, Origin=f"http://{host}") == 403
    for origin in ("http://other.test", "null", "http://127.0.0.1:1"):
        assert status("/api/abort", "POST", Origin=origin) == 403
        assert asyncio.run(upgrade_status(console, origin=origin)) == 403
    assert status(Sec_Fetch_Site="cross-site") == 403
    policy = console.request("GET", "/").headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy and "frame-ancestors 'none'" in policy

    second = spawn("bt-mission", "web", "--port", console.port)
    assert second.wait() == 2 and "Address already in use" in second.stderr


def test_with_a_token_every_call_needs_it_and_no_log_has_it(spawn):
    console = start_console(spawn, "--allow-host", "Robot.test:8443", token=TOKEN)
    assert console.request("GET", "/api/robots", Host="robot.test").status == 200
    assert console.request("GET", "/api/robots", Host="other.test").status == 403
    for path, operations in console.get("/openapi.json")["paths"].items():
        for method in operations.keys() - {"parameters"}:
            assert console.request(method.upper(), path, Authorization="").status == 401
    for wrong in (TOKEN[:-1], f"{TOKEN}x", "é"):
        assert console.request("GET", "/api/jobs", Authorization=f"Bearer {wrong}").status == 401
    assert console.request("GET", "/%61pi/robots", Authorization="").status in (401, 404)
    assert asyncio.run(upgrade_status(console, protocols=["bt-mission", "token.no"])) == 401
    # aiohttp would log both of these, with the token in them.
    assert asyncio.run(upgrade_status(console, protocols=[f"token.{TOKEN}"])) == 101
    with socket.create_connection(("127.0.0.1", console.port), 60) as raw:
        raw.sendall(f"GET /?{TOKEN} HTTP/1.1\r\nAuthorization Bearer {TOKEN}\r\n\r\n".encode())
        assert b" 400 " in raw.recv(100)
    console.process.interrupt()
    assert console.process.wait() == 0 and TOKEN not in console.process.output


def test_bodies_pages_and_connections_have_their_limits(spawn):
    console = start_console(spawn)
    assert console.request("POST", "/api/jobs", b" " * 65_537).status == 413
    assert console.request("POST", "/api/jobs", b"{}".ljust(65_000)).status == 503  # No robot.

    async def one_page_too_many():
        async with aiohttp.ClientSession() as session:
            pages = [await session.ws_connect(f"{console.url}api/updates") for _ in range(64)]
            return len(pages) and await upgrade_status(console)

    assert asyncio.run(one_page_too_many()) == 503
    wait_until(lambda: asyncio.run(upgrade_status(console)) == 101)
    with ExitStack() as stack:
        address = "127.0.0.1", console.port
        slow, *mute = (
            stack.enter_context(socket.create_connection(address, 60)) for _ in range(257)
        )
        slow.sendall(b"POST /api/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
        assert mute[-1].recv(100) == b""
        assert select.select([mute[0]], [], [], 0)[0] == []
        assert b" 408 " in slow.recv(100)
        assert mute[0].recv(100) == b""
        assert console.get("/api/robots") == []


def test_a_request_on_one_connection_too_many_is_told_why():
    async def statuses():
        gate = Gate(Access("127.0.0.1", ""))
        async with TestServer(web.Application(middlewares=[gate.guard])) as server:
            found = []
            async with AsyncExitStack() as stack:
                for _ in range(MAX_CONNECTIONS + 1):
                    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
                    stack.callback(writer.close)
                    writer.write(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
                    found.append(int((await reader.readline()).split()[1]))
            return found

    assert asyncio.run(statuses()) == [404] * MAX_CONNECTIONS + [503]
