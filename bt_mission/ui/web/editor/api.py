"""The editor's routes. They are the page's own, and no public API."""

from __future__ import annotations

import asyncio
import gc
import json
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from aiohttp import web

from bt_mission.analysis.scenario import ScenarioStep
from bt_mission.config.schema import Item, ListOf, Record
from bt_mission.engine.errors import InputError
from bt_mission.engine.status import FAILURE, RUNNING, SUCCESS
from bt_mission.protocol.wire import decoded
from bt_mission.treefile import limits
from bt_mission.treefile.files import stamp_of
from bt_mission.ui.web.access import PATIENCE_SECONDS, ApiError, Handler
from bt_mission.ui.web.editor import trials
from bt_mission.ui.web.editor.background import Background, Superseded
from bt_mission.ui.web.editor.disk import Conflict
from bt_mission.ui.web.editor.editor import Editor
from bt_mission.ui.web.editor.edits import NewNode, Outcome, Spot, checked_tree_name
from bt_mission.ui.web.editor.workspace import Focus
from bt_mission.ui.web.hosting import static_routes

T = TypeVar("T")

PAGE = "/edit/"
_PROOF_SECONDS, _THOROUGH_SECONDS = 30.0, 600.0
_QUIET_SECONDS, _MOST_UNCOLLECTED = 0.005, 500_000
_STATUSES = {"success": SUCCESS, "failure": FAILURE, "running": RUNNING}


class Asked:
    """A request's JSON object. What is left out is empty, and another type raises ApiError."""

    def __init__(self, content: Any, request: web.Request | None = None) -> None:
        if not isinstance(content, dict):
            raise ApiError(400, "the body must be a JSON object, in UTF-8")
        self._content, self._request = content, request

    @property
    def is_aborted(self) -> bool:
        """Whether the page has hung up."""
        return self._request is not None and self._request.transport is None

    def get(self, name: str, kind: type[T]) -> T:
        value = self._content.get(name, kind())
        if type(value) is not kind:
            raise ApiError(400, f"'{name}' must be of the type {kind.__name__}")
        return value

    def text(self, name: str) -> str:
        return self.get(name, str)

    def ids(self, name: str) -> tuple[int, ...]:
        if not all(type(each) is int for each in self.get(name, list)):
            raise ApiError(400, f"'{name}' must be a list of whole numbers")
        return tuple(self.get(name, list))

    def texts(self, name: str) -> dict[str, str]:
        inner = Asked(self.get(name, dict))
        return {key: inner.text(key) for key in self.get(name, dict)}

    @property
    def focus(self) -> Focus:
        return Focus(self.text("file"), self.get("tree", int), self.ids("selection"))

    @property
    def node(self) -> int:
        return self.get("node", int)

    @property
    def nodes(self) -> tuple[int, ...]:
        return self.ids("nodes")

    @property
    def spot(self) -> Spot:
        return Spot(self.text("where"), self.node)

    @property
    def new_node(self) -> NewNode:
        return NewNode(self.text("type"), self.text("calls"), self.texts("attributes"))


def _new_tree_name(editor: Editor, asked: Asked) -> str:
    return checked_tree_name(asked.text("name"), editor.tree_names())


def _tree_name(editor: Editor, asked: Asked) -> str:
    return editor.tree(asked.focus).name


# Each takes the editor, and what is asked.
EDITS: Mapping[str, Callable[[Editor, Asked], Outcome]] = {
    "add": lambda e, a: e.edits(a.focus).add(a.spot, a.new_node),
    "paste": lambda e, a: e.edits(a.focus).paste(a.spot, a.text("text")),
    "duplicate": lambda e, a: e.edits(a.focus).duplicate(a.nodes),
    "move": lambda e, a: e.edits(a.focus).move(a.nodes, a.spot),
    "delete": lambda e, a: e.edits(a.focus).delete(a.nodes),
    "set": lambda e, a: e.edits(a.focus).set(a.node, a.text("name"), a.text("value")),
    "note": lambda e, a: e.edits(a.focus).note(a.node, a.text("value")),
    "wrap": lambda e, a: e.edits(a.focus).wrap(a.nodes, a.new_node),
    "unwrap": lambda e, a: e.edits(a.focus).unwrap(a.node),
    "change-type": lambda e, a: e.edits(a.focus).change_type(a.node, a.new_node),
    "disable": lambda e, a: e.edits(a.focus).disable(a.nodes),
    "extract": lambda e, a: e.edits(a.focus).extract(a.nodes, _new_tree_name(e, a)),
    "add-tree": lambda e, a: e.edits(a.focus).add_tree(_new_tree_name(e, a)),
    "delete-tree": lambda e, a: e.edits(a.focus).delete_tree(e.tree(a.focus)),
    "make-main": lambda e, a: e.edits(a.focus).make_main(e.tree(a.focus)),
    "add-input": lambda e, a: e.input_edits(a.focus).add_input(
        _tree_name(e, a), a.text("name"), a.text("type")
    ),
    "set-input": lambda e, a: e.input_edits(a.focus).set_input(
        _tree_name(e, a), a.node, a.text("name"), a.text("value")
    ),
    "delete-input": lambda e, a: e.input_edits(a.focus).delete_input(_tree_name(e, a), a.node),
    "rename-tree": lambda e, a: e.renaming().tree(
        e.draft(a.focus), e.tree(a.focus), a.text("name")
    ),
    "rename-key": lambda e, a: e.renaming().key(e.tree(a.focus), a.text("old"), a.text("name")),
    "rename-place": lambda e, a: e.rename_place(a.text("old"), a.text("name")),
    "add-place": lambda e, a: e.place_edits().add(a.text("name"), a.get("at", list)),
    "move-place": lambda e, a: e.place_edits().move(a.text("name"), a.get("at", list)),
    "delete-place": lambda e, a: e.place_edits().remove(a.text("name")),
    "new-file": lambda e, a: e.new_file(a.text("name")),
    "convert": lambda e, a: e.converted(a.focus, a.text("name")),
}


class _Collector:
    """Keeps Python's garbage collector out of a request, and of those that follow it at once.

    It would search each new tree several times, for a fifth of the time that an edit takes.
    """

    def __init__(self) -> None:
        self._requests = 0
        self._timer: asyncio.TimerHandle | None = None

    @contextmanager
    def put_off(self) -> Iterator[None]:
        """Only on the event loop."""
        if self._timer is not None:
            self._timer.cancel()
        if gc.get_count()[0] > _MOST_UNCOLLECTED:
            gc.collect(0)
        self._requests += 1
        gc.disable()
        try:
            yield
        finally:
            self._requests -= 1
            if not self._requests:
                self._timer = asyncio.get_running_loop().call_later(_QUIET_SECONDS, gc.enable)


class EditorApi:
    """The page at /edit/, and what it asks of /api/edit/. It is for an application with a Gate.

    The editor works on a thread of its own, so that a large file holds up no other route.
    """

    def __init__(self, editor: Editor, publishes: bool = False) -> None:
        """One that `publishes` has no route that saves."""
        self._editor, self._publishes = editor, publishes
        self._thread = ThreadPoolExecutor(1, "editor")
        self._collector = _Collector()
        self._early_check: asyncio.Task[None] | None = None
        self._proofs, self._dry_runs, self._checks = Background(), Background(), Background()
        self._last_proof: tuple[object, dict[str, Any]] = (None, {})
        on_its_thread: dict[str, Callable[[Asked], Any]] = {
            "view": self._fresh_view,
            "check": self._check,
            "poll": self._poll,
            "edit": self._edit,
            "undo": lambda asked: self._view(asked, editor.workspace.undo()),
            "redo": lambda asked: self._view(asked, editor.workspace.redo()),
            "discard": self._discard,
            "resolve": self._resolve,
            "conflict": lambda asked: editor.conflict(asked.text("name")),
            "changes": lambda asked: editor.changes(),
            "palette": lambda asked: editor.palette(asked.focus),
            "search": lambda asked: editor.search(asked.text("query")),
            "copy": lambda asked: editor.edits(asked.focus).copied(asked.nodes),
        }
        if not publishes:
            on_its_thread["save"] = self._save
        answers = {name: self._threaded(answer) for name, answer in on_its_thread.items()}
        answers |= {"prove": self._prove, "dry-run": self._dry_run, "check-all": self._check_all}
        self.routes = [web.post(f"/api/edit/{n}", self.handler(a)) for n, a in answers.items()]
        self.routes += static_routes(Path(__file__).parent / "static", PAGE)

    async def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Call a function on the editor's thread, as anything that touches the editor must."""
        with self._collector.put_off():
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._thread, function, *arguments)

    def while_current(self, asked: Asked) -> Callable[[], bool]:
        """Tells whether the page still waits for its answer, and nothing has been edited since."""
        revision = self._editor.revision
        return lambda: not asked.is_aborted and self._editor.revision == revision

    def handler(self, answer: Callable[[Asked], Awaitable[Any]]) -> Handler:
        """A route's handler, which reads the request and turns a refusal into its status."""

        async def handle(request: web.Request) -> web.Response:
            asked = await _read(request)
            try:
                text = json.dumps(await answer(asked), separators=(",", ":"), check_circular=False)
                return web.Response(text=text, content_type="application/json")
            except Superseded:
                raise ApiError(410, "a later edit or request has outdated this one") from None
            except InputError as error:
                status = 409 if isinstance(error, Conflict) else 422
                raise ApiError(status, self._editor.shortened(str(error))) from None

        return handle

    def close(self) -> None:
        """End what runs in the background."""
        gc.enable()
        for background in (self._proofs, self._dry_runs, self._checks):
            background.stop()

    def _threaded(self, answer: Callable[[Asked], Any]) -> Callable[[Asked], Awaitable[Any]]:
        async def answered(asked: Asked) -> Any:
            result = await self.call(answer, asked)
            if isinstance(result, dict) and result.get("problems", ()) is None:
                # The page will ask for this check. It can begin as soon as the view has left.
                self._early_check = asyncio.create_task(self._check_early(result["file"]))
            return result

        return answered

    async def _check_early(self, file: str) -> None:
        with suppress(InputError):  # The page's own request meets the same.
            await self.call(self._check, Asked({"file": file}))

    def _view(self, asked: Asked, focus: Focus) -> dict[str, Any]:
        folded, sideways = set(asked.ids("folded")), not asked.get("downwards", bool)
        known = set(asked.ids("faces"))
        view = self._editor.view(focus, folded, sideways, may_put_off_check=True, known_faces=known)
        return view | {"publishes": self._publishes}

    def _fresh_view(self, asked: Asked) -> dict[str, Any]:
        self._editor.refresh()
        return self._view(asked, asked.focus)

    def _check(self, asked: Asked) -> list[dict[str, Any]]:
        draft = self._editor.draft(asked.focus)
        return self._editor.check(draft) if draft in self._editor.workspace.drafts() else []

    def _poll(self, asked: Asked) -> dict[str, Any]:
        self._editor.refresh()
        rules = None
        if asked.get("hasTree", bool) and asked.get("revision", int) == self._editor.revision:
            rules = self._editor.trial(asked.focus).rules
        return {"revision": self._editor.revision, "rules": str(rules and stamp_of(rules))}

    def _edit(self, asked: Asked) -> dict[str, Any]:
        if asked.text("edit") not in EDITS:
            raise ApiError(400, f"'edit' must be one of {', '.join(EDITS)}")
        return self.applied(EDITS[asked.text("edit")](self._editor, asked), asked)

    def applied(self, outcome: Outcome, asked: Asked) -> dict[str, Any]:
        """Make an edit a step of the history, and give the page its view."""
        focus = self._editor.apply(outcome, asked.focus, asked.text("gesture"))
        return self._view(asked, focus) | {"notes": outcome.notes}

    def _save(self, asked: Asked) -> dict[str, Any]:
        workspace = self._editor.workspace
        saved = [workspace.folders.name_of(change.path) for change in workspace.save()]
        return self._view(asked, asked.focus) | {"saved": saved}

    def _discard(self, asked: Asked) -> dict[str, Any]:
        workspace = self._editor.workspace
        workspace.discard(workspace.file(asked.text("name")), asked.focus)
        return self._view(asked, asked.focus)

    def _resolve(self, asked: Asked) -> dict[str, Any]:
        workspace = self._editor.workspace
        file = workspace.file(asked.text("name"))
        workspace.resolve(file, asked.text("choice"), asked.text("disk"), asked.focus)
        return self._view(asked, asked.focus)

    async def _prove(self, asked: Asked) -> Any:
        """None if an edit has outdated the proof. The page asks again when it shows that edit."""
        is_current = self.while_current(asked)
        trial = await self.call(self._editor.trial, asked.focus)
        subject = (trial, trial.rules and stamp_of(trial.rules), trial.options.stamps())
        is_thorough = asked.get("thorough", bool)
        if is_thorough or self._last_proof[0] != subject:
            seconds = _THOROUGH_SECONDS if is_thorough else _PROOF_SECONDS
            try:
                found = await self._proofs.run(is_current, trials.prove, trial, seconds)
            except Superseded:
                if is_current():
                    raise
                return None
            self._last_proof = subject, found
        about = {"mission": trial.tree, "rulesFile": trial.rules and Path(trial.rules).name}
        return await self.call(self._editor.located, self._last_proof[1] | about)

    async def _dry_run(self, asked: Asked) -> Any:
        trial = await self.call(self._editor.trial, asked.focus)
        replies = []
        for reply in map(Asked, asked.get("replies", list)):
            if reply.text("status") not in _STATUSES:
                raise ApiError(400, f"'status' must be one of {', '.join(_STATUSES)}")
            replies.append(trials.Reply(_STATUSES[reply.text("status")], reply.texts("outputs")))
        steps = ListOf(Record(ScenarioStep)).read(Item(asked.get("steps", list), "the steps"))
        state = await self._dry_runs.run(
            lambda: not asked.is_aborted,
            trials.dry_run,
            trial,
            asked.texts("inputs"),
            replies,
            steps,
        )
        return await self.call(self._editor.located, state | {"mission": trial.tree})

    async def _check_all(self, asked: Asked) -> Any:
        is_current, options = self.while_current(asked), self._editor.project.options
        texts = await self.call(self._editor.workspace.texts)
        found = await self._checks.run(is_current, trials.check_all, options, texts)
        return await self.call(self._editor.problems, found)


async def _read(request: web.Request) -> Asked:
    """A paste may be as large as a file, which is over the console's limit for a body."""

    async def body() -> bytes:
        data = bytearray()
        async for chunk in request.content.iter_any():
            data += chunk
            if len(data) > limits.MAX_BYTES:
                raise ApiError(413, f"the body is over the limit of {limits.MAX_BYTES} bytes")
        return bytes(data)

    try:
        data = await asyncio.wait_for(body(), PATIENCE_SECONDS)
        return Asked(decoded(data.decode() or "{}"), request)
    except asyncio.TimeoutError:
        raise ApiError(408, f"the body did not arrive in {PATIENCE_SECONDS:g} s") from None
    except (UnicodeError, web.RequestPayloadError):
        return Asked(None)
