"""JSON Schema for editors: its pieces in draft 7, and the help texts of dataclasses."""

import ast
import inspect
import math
import textwrap
from collections.abc import Iterable
from enum import Enum
from functools import cache
from itertools import pairwise
from typing import Any

Schema = dict[str, Any]

DRAFT = "http://json-schema.org/draft-07/schema#"


def or_null(schema: Schema) -> Schema:
    """The same, but a key may also stand without a value."""
    if "anyOf" in schema:
        first, *others = schema["anyOf"]
        return {**schema, "anyOf": [or_null(first), *others]}
    if "enum" in schema and None not in schema["enum"]:
        return {**schema, "enum": [*schema["enum"], None]}
    if isinstance(schema.get("type"), str):
        return {**schema, "type": [schema["type"], "null"]}
    return schema


def any_of(*schemas: Schema) -> Schema:
    return {"anyOf": list(schemas)}


def exactly_one_of(keys: Iterable[str]) -> Schema:
    """A mapping in which just one of the keys has a value."""
    return {"oneOf": [given(key) for key in keys]}


def given(key: str) -> Schema:
    """A mapping in which the key has a value."""
    return {"required": [key], "properties": {key: {"not": {"enum": [None, ""]}}}}


def described(schema: Schema, text: str = "", default: Any = None) -> Schema:
    """With what an editor shows on hover. A default that stands for "none" is left out."""
    default = default.name if isinstance(default, Enum) else default
    is_number = isinstance(default, int | float) and math.isfinite(default)
    if is_number or (isinstance(default, str) and default):
        spelt = str(default).lower() if isinstance(default, bool) else default
        schema, text = {**schema, "default": default}, f"{text} Default: {spelt}".strip()
    return {**schema, "description": text} if text else schema


def field_docstrings(cls: type) -> dict[str, str]:
    """The string that follows each field in a dataclass's source, by the field's name."""
    return {key: text for base in reversed(cls.__mro__[:-1]) for key, text in _own(base).items()}


def class_docstring(cls: type) -> str:
    """Empty where `dataclass` has made one up from the signature."""
    text = cls.__doc__ or ""
    return "" if text.startswith(f"{cls.__name__}(") else " ".join(text.split())


@cache
def _own(cls: type) -> dict[str, str]:
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(cls))).body[0]
    except (OSError, TypeError, SyntaxError):
        return {}  # Made at run time, or installed without its source.
    found = {}
    for pair in pairwise(getattr(definition, "body", ())):
        match pair:
            case ast.AnnAssign(target=ast.Name(key)), ast.Expr(ast.Constant(str(text))):
                found[key] = " ".join(text.split())
    return found
