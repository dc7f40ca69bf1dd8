"""The editor for a working robot: reviewing, publishing, rolling back and teaching places."""

from __future__ import annotations

import asyncio
import base64
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

from aiohttp import web

from bt_mission.protocol.jobs import Job
from bt_mission.treefile.problems import quoted
from bt_mission.ui.web.editor import trials
from bt_mission.ui.web.editor.api import Asked, EditorApi
from bt_mission.ui.web.editor.background import Background
from bt_mission.ui.web.editor.disk import Change, Conflict
from bt_mission.ui.web.editor.editor import Editor
from bt_mission.ui.web.editor.publications import Publications
from bt_mission.ui.web.editor.review import Review
from bt_mission.ui.web.editor.workspace import Focus
from bt_mission.ui.web.editor.xml_text import Refusal

_PROOF_SECONDS = 30.0


class RobotState(NamedTuple):
    """What the editor shows of a robot."""

    name: str
    # x, y and yaw in `frame`. None unless it is known now, and by more than odometry.
    at: Sequence[float] | None
    frame: str
    # The size, origin and id of its map.
    map: dict[str, Any] | None
    # It changes with each reload. None for a robot that is silent, or serves no jobs.
    library: int | None
    problems: Sequence[str]


class Fleet(Protocol):
    """The robots on the ROS graph. Nothing that they say decides which files are written."""

    async def states(self) -> list[RobotState]:
        """Every robot that has been found."""

    async def unfinished_jobs(self, robot: str) -> list[Job] | None:
        """None if the robot does not answer."""

    def cells(self, robot: str) -> bytes:
        """Its map's cells, row by row."""


class PublishingApi:
    """The editor's routes, with publishing in the place of saving."""

    def __init__(self, editor: Editor, publications: Publications, fleet: Fleet) -> None:
        """`publications` must be the Saver of the editor's workspace."""
        self._editor, self._publications, self._fleet = editor, publications, fleet
        self._api, self._proofs = EditorApi(editor, publishes=True), Background()
        answers = {
            "robots": self._robots,
            "map": self._map,
            "teach": self._teach,
            "review": self._review,
            "verdicts": self._verdicts,
            "publish": self._publish,
            "last-publication": self._last,
            "roll-back": self._roll_back,
        }
        own = [web.post(f"/api/edit/{name}", self._api.handler(a)) for name, a in answers.items()]
        self.routes = [*self._api.routes, *own]

    def close(self) -> None:
        """End what runs in the background."""
        self._api.close()
        self._proofs.stop()

    async def _robots(self, asked: Asked) -> list[dict[str, Any]]:
        return [state._asdict() for state in await self._fleet.states()]

    async def _map(self, asked: Asked) -> str:
        packed = await asyncio.to_thread(zlib.compress, self._fleet.cells(asked.text("robot")), 1)
        return base64.b64encode(packed).decode()

    async def _teach(self, asked: Asked) -> dict[str, Any]:
        """Add a place where the robot stands, or move one there."""
        robot, name = asked.text("robot"), asked.text("name")
        state = next((each for each in await self._fleet.states() if each.name == robot), None)

        def teach() -> dict[str, Any]:
            if state is None or state.at is None:
                raise Refusal("the robot's position on the map is not known")
            places = self._editor.place_edits()
            if (frame := places.frame_of(name)) != state.frame:
                frames = f"{quoted(frame)}, and the robot's position in {quoted(state.frame)}"
                raise Refusal(f"the place is in the frame {frames}")
            edit = places.add if asked.get("isNew", bool) else places.move
            return self._api.applied(edit(name, state.at), asked)

        return await self._api.call(teach)

    async def _review(self, asked: Asked) -> dict[str, Any]:
        def look() -> tuple[Review, dict[str, Any]]:
            editor = self._editor
            editor.refresh()
            editor.workspace.require_no_conflict()
            review = Review(editor, editor.workspace.changes())
            more = {"errors": self._errors(), "missions": self._missions(review)}
            return review, more | {"revision": editor.workspace.revision}

        review, more = await self._api.call(look)
        return await self._shown(review) | more

    async def _verdicts(self, asked: Asked) -> Any:
        is_current = self._api.while_current(asked)
        trial = await self._api.call(self._editor.trial, asked.focus)
        found = await self._proofs.run(is_current, trials.prove, trial, _PROOF_SECONDS)
        return await self._api.call(self._editor.located, found)

    async def _publish(self, asked: Asked) -> dict[str, Any]:
        def publish() -> None:
            editor = self._editor
            editor.refresh()
            editor.workspace.require_no_conflict()
            if asked.get("revision", int) != editor.workspace.revision:
                raise Conflict("the files have changed since this review. Look at it again")
            if errors := self._errors():
                raise Refusal(f"nothing is published while there is an error: {errors[0]}")
            if not editor.workspace.save():
                raise Refusal("nothing has changed")

        before = await self._robots(asked)
        await self._api.call(publish)
        return {"robots": before}

    async def _last(self, asked: Asked) -> dict[str, Any] | None:
        if (last := await self._api.call(self._publications.last)) is None:
            return None
        back = [Change(path, after, before or "") for path, before, after in last.changes]
        review = await self._api.call(Review, self._editor, back)
        return await self._shown(review) | {"id": last.id, "time": last.time}

    async def _roll_back(self, asked: Asked) -> dict[str, Any]:
        before = await self._robots(asked)
        await self._api.call(self._publications.roll_back, asked.text("id"))
        await self._api.call(self._editor.refresh)
        return {"robots": before}

    async def _shown(self, review: Review) -> dict[str, Any]:
        names = [state.name for state in await self._fleet.states()]
        lists = await asyncio.gather(*map(self._fleet.unfinished_jobs, names))
        jobs = [
            {"robot": name, "id": job.id, "mission": job.mission, "state": job.state, "text": text}
            for name, listed in zip(names, lists, strict=True)
            for job in listed or ()
            if (text := review.effect_on(job))
        ]
        unheard = [name for name, listed in zip(names, lists, strict=True) if listed is None]
        shown = {"trees": review.trees, "places": review.places, "files": review.files}
        return shown | {"jobs": jobs, "unheard": unheard, "robots": names}

    def _errors(self) -> list[str]:
        """The errors of `check` that the draft brings, or else whatever `serve` would refuse.

        `serve` runs some files that `check` faults, such as those with undeclared inputs.
        """
        editor, texts = self._editor, self._editor.workspace.texts()
        found = [each for each in editor.project.check_all(texts) if each.is_error]
        if found:
            published = {
                path: text for path in texts if (text := editor.workspace.files[path].base)
            }
            earlier = trials.check_all(replace(editor.project.options, places=None), published)
            known = {(each.source.file, each.message) for each in earlier}
            found = [each for each in found if (each.source.file, each.message) not in known]
        errors = list(map(str, found)) or editor.project.refusals(texts)
        return [editor.shortened(each) for each in (*errors, editor.config_error) if each]

    def _missions(self, review: Review) -> list[dict[str, Any]]:
        """What is to be proved, each once."""
        missions: dict[tuple[str, str], dict[str, Any]] = {}
        for draft in self._editor.workspace.drafts():
            file = self._editor.workspace.folders.name_of(draft.path)
            for number, tree in enumerate(draft.trees):
                if tree.name in review.touched:
                    name = self._editor.trial(Focus(file, number)).tree
                    missions[file, name] = {"file": file, "tree": number, "name": name}
        return list(missions.values())
