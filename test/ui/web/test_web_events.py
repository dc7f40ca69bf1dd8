"""Events over HTTP: for those who poll, and to a webhook."""

import signal
from base64 import b64encode
from contextlib import closing

import pytest

from bt_mission.client import Client
from bt_mission.engine.errors import InputError
from bt_mission.ui.web import webhook
from support.certificates import self_signed
from support.frames import Broadcaster
from support.serving import to
from support.waiting import wait_until
from support.web import Receiver, sees, start_console


@pytest.fixture
def receiver():
    with closing(Receiver()) as listening:
        yield listening


def told(events):
    """Each event once, as its kind or as the id of the job that ended."""
    unique = {event["id"]: event for event in events}.values()
    return [each["job"]["id"] if each["kind"] == "job_ended" else each["kind"] for each in unique]


def hears(receiver, *wanted):
    wait_until(lambda: told(receiver.events) == list(wanted), what=lambda: told(receiver.events))


def test_a_webhook_misses_nothing_whichever_side_is_down(spawn, serving, receiver, tmp_path):
    url = f"http://me:hush1@{receiver.address}/hush2?sig=hush3%2F"

    def start():
        return start_console(spawn, BT_MISSION_WEBHOOK=url, XDG_STATE_HOME=str(tmp_path))

    client = serving.start()
    client.wait(client.submit("Nothing", id="a").id, 60)
    first = start()
    hears(receiver, "a")
    path, authorization, event = receiver.attempts[0]
    assert path == "/hush2?sig=hush3%2F"
    assert authorization == f"Basic {b64encode(b'me:hush1').decode()}"
    assert (event["robot"], event["job"]["state"]) == ("/", "succeeded")

    receiver.status = 307
    client.submit("Nothing", id="b")
    first.process.wait_for_line("it answered 307, and a redirect is not followed")
    receiver.status = None
    client.wait(client.submit("Nothing", id="c").id, 60)
    assert told(first.get("/api/events")["events"]) == ["a", "b", "c"]
    first.process.send_signal(signal.SIGKILL)
    first.process.wait()
    receiver.status = 204

    second = start()
    hears(receiver, "a", "b", "c")
    receiver.status = 503
    serving.stop(signal.SIGKILL)
    wait_until(lambda: receiver.attempts[-1][2]["kind"] == "robot_silent")
    second.process.stop()
    receiver.status = 204

    third = start()
    hears(receiver, "a", "b", "c", "robot_silent")
    serving.start().submit("Nothing", id="d")
    hears(receiver, "a", "b", "c", "robot_silent", "d")
    assert [event["id"] for event in receiver.events].count(event["id"]) == 1
    assert {path for path, _, _ in receiver.attempts} == {path}
    [cursors] = (tmp_path / "bt_mission").glob("webhook-*.json")
    written = [cursors.read_text(), *(each.process.output for each in (first, second, third))]
    assert "hush" not in "".join(written)


def test_https_needs_a_trusted_certificate_and_the_events_wait_for_one(spawn, serving, tmp_path):
    tls, certificate = self_signed(tmp_path, "IP:127.0.0.1")
    client = serving.start()
    client.submit("Nothing", id="a")
    with closing(Receiver(tls)) as receiver:
        options = ("--webhook", f"https://{receiver.address}/", "--webhook-state", tmp_path / "at")
        console = start_console(spawn, *options)
        console.process.wait_for_line("its certificate is not trusted (self")
        console.process.stop()
        assert receiver.attempts == []
        start_console(spawn, *options, SSL_CERT_FILE=str(certificate))
        hears(receiver, "a")


def test_the_watchdogs_stop_of_a_frozen_node_is_posted_once(
    spawn, serving, navigation, receiver, tmp_path
):
    state = tmp_path / "cursors.json"
    url = f"http://{receiver.address}/"
    console = start_console(spawn, "--webhook", url, "--webhook-state", state)
    client = serving.start("--ros-args", "-p", "watchdog:=true")
    console.robots(lambda robot: robot["serves"])
    client.submit("Go", to(1), id="a")
    navigation.saw("accepted", 1)
    serving.process.wait_for_line("A watchdog guards this node")
    serving.process.send_signal(signal.SIGSTOP)
    try:
        hears(receiver, "watchdog_stopped", "robot_silent")
    finally:
        serving.process.send_signal(signal.SIGCONT)
    wait_until(lambda: "watchdog_stopped" in [event.kind for event in client.events()])
    client.cancel("a")
    hears(receiver, "watchdog_stopped", "robot_silent", "queue_held", "a")
    assert told(console.get("/api/events")["events"]) == told(receiver.events)


def test_one_cursor_covers_a_fleet_and_outlives_the_console(spawn, serving):
    first = start_console(spawn)
    fleet = ("--robots", "r1,r2", "--ros-args", "-p", "missions:=[missions]", "-p", "state:=state")
    process = spawn("bt-mission", "node", *fleet, cwd=serving.folder)
    process.wait_for_line("Ready for jobs", count=2)
    first.robots(lambda robot: robot["serves"], count=2)
    with Client("/r1", timeout=60) as one, Client("/r2", timeout=60) as two:
        for client, job in ((one, "a"), (two, "b")):
            client.wait(client.submit("Nothing", id=job).id, 60)
        page = first.get("/api/events")
        assert [(e["robot"], e["job"]["id"]) for e in page["events"]] == [
            ("/r1", "a"),
            ("/r2", "b"),
        ]
        two.wait(two.submit("Nothing", id="c").id, 60)
    first.process.stop()

    console = start_console(spawn)
    console.robots(lambda robot: robot["serves"], count=2)
    by_id = console.get(f"/api/events?robot=r2&after={page['events'][1]['id']}")
    page = console.get(f"/api/events?after={page['cursor']}")
    assert told(page["events"]) == told(by_id["events"]) == ["c"]
    assert console.get(f"/api/events?after={page['cursor']}") == {**page, "events": []}
    assert console.request("GET", "/api/events?after=yesterday").status == 400

    process.stop()
    path = f"/api/events?after={page['cursor']}"
    wait_until(lambda: told(console.get(path)["events"]) == ["robot_silent"] * 2, interval=0.2)
    assert console.request("GET", path).headers["Missing-Robots"] == "/r1, /r2"


def test_a_robot_with_a_master_control_or_a_dead_base_is_not_ready(spawn, serving, robot, page):
    base, console = Broadcaster(robot), start_console(spawn)
    client = serving.start()
    page.goto(console.url)
    sees(page, "#activity", "Ready for a job")
    client._ask("control", master=True)
    sees(page, "#activity", "Under a master control")
    client._ask("control", master=False)
    sees(page, "#activity", "Ready for a job")
    robot.call(base.timer.cancel)
    sees(page, "#notices", "Its base does not answer")
    assert page.inner_text("#activity") == "Cannot work"


@pytest.mark.parametrize(
    "url",
    ["", "hush", "ftp://hush/", "http://", "http://hush:port/", "http://a/hush me", "http://[hush"],
)
def test_an_unusable_url_is_refused_without_being_quoted(url, tmp_path):
    with pytest.raises(InputError, match="must be a URL") as refusal:
        webhook.Receiver.of(url, tmp_path / "cursors.json")
    assert "hush" not in str(refusal.value)


def test_another_file_is_not_overwritten_with_cursors(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="does not hold a webhook's cursors"):
        webhook.Receiver.of("http://localhost/", notes)
    assert notes.read_text() == "mine"
    with pytest.raises(InputError, match="Name another file with --webhook-state"):
        webhook.Receiver.of("http://localhost/", notes / "cursors.json")
