"""The schema of each kind of file that users write, as text."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from bt_mission.analysis.rules import Rules
from bt_mission.analysis.scenario import Scenario
from bt_mission.analysis.xsd import tree_schema, vocabulary_of
from bt_mission.config.json_schema import DRAFT
from bt_mission.config.schema import Record
from bt_mission.engine.errors import InputError, Source
from bt_mission.factory import Factory, config_schema
from bt_mission.loading.models import read_models
from bt_mission.sim.world import World

_NOTE = "Written by `bt-mission schema`. Write it again when your nodes or sections change."
_RECORDS = {"scenario": Scenario, "rules": Rules, "world": World}


def schema_text(kind: str, factory: Factory, model_files: Sequence[str]) -> str:
    if kind == "tree":
        return tree_schema(vocabulary_of(factory, read_models(model_files, factory)), _NOTE)
    body = config_schema(factory) if kind == "config" else Record(_RECORDS[kind]).json_schema()
    head = {"$schema": DRAFT, "$comment": _NOTE}
    return json.dumps(head | body, indent=2) + "\n"


def save_schemas(texts: Mapping[Path, str]) -> None:
    """Only an earlier schema is overwritten. Raises InputError."""
    try:
        for path in texts:
            old = path.read_bytes() if path.is_file() else b""
            if old and b"`bt-mission schema`" not in old:
                problem = "this file is not one of our schemas. Remove it, or choose another name"
                raise InputError(problem, Source(str(path)))
        for path, text in texts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", Source(str(path))) from None
