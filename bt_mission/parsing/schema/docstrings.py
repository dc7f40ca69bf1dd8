"""What a dataclass's source says about its fields: the string that follows each."""

import ast
import inspect
import textwrap
from functools import cache
from itertools import pairwise


def field_docstrings(cls: type) -> dict[str, str]:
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
