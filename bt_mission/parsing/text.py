"""The text of the files that users write, which is UTF-8."""

import os
import re
from pathlib import Path

from bt_mission.engine.errors import InputError, Source, suggest

BOM = "\ufeff"
# Old editors pad the end of a file with these.
_PADDING = "\0\x1a"
# What `read_text` makes of other bytes, and the zeros of UTF-16 and of binary files.
_NOT_UTF8 = re.compile("[\0\ud800-\udfff]")


def read_text(path: str | os.PathLike[str], max_bytes: int, error: type[InputError]) -> str:
    """The file's exact text. Whatever prevents reading it is raised as `error`.

    Bytes that are not UTF-8 are left for a parser to refuse, since a folder may hold files of
    other kinds, which are never parsed.
    """
    path = os.path.expanduser(path)
    source = Source(path)
    try:
        with open(path, "rb") as file:
            data = file.read(max_bytes + 1)
    except FileNotFoundError:
        raise error(f"no such file.{similar_file(Path(path))}", source) from None
    except (OSError, ValueError) as problem:
        cause = getattr(problem, "strerror", None) or problem
        raise error(f"cannot be read: {cause}", source) from None
    if len(data) > max_bytes:
        raise error(f"the file is larger than the limit of {max_bytes // 2**20} MB", source)
    return data.decode("utf-8", "surrogateescape")


def require_utf8(text: str, source: Source, error: type[InputError]) -> None:
    """Raise `error` at the first line that is not UTF-8 text, or at the line of `source`."""
    if text.isascii() and "\0" not in text:
        return
    if found := _NOT_UTF8.search(text.rstrip(_PADDING)):
        line = source.line or with_newlines(text[: found.start()]).count("\n") + 1
        raise error("the file is not UTF-8 text. Save it as UTF-8", Source(source.file, line))


def legible(text: str) -> str:
    """Enough of a file's text to tell what kind of file it is, even if it is not UTF-8."""
    return _NOT_UTF8.sub("", text).lstrip(BOM)


def with_newlines(text: str) -> str:
    """The text with `\\n` for every line end."""
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def unpadded(text: str) -> str:
    """The text without a byte-order mark before it, or padding after it."""
    return text.lstrip(BOM).rstrip(_PADDING)


def aligned(text: str) -> str:
    """The text with `\\n` line ends and no byte-order mark or padding, but at the same offsets."""
    marks = len(text) - len(text.lstrip(BOM))
    body = unpadded(text).replace("\r\r\n", "  \n").replace("\r\n", " \n").replace("\r", "\n")
    return " " * marks + body


def similar_file(path: Path) -> str:
    """A sentence that names the file which a mistyped path may mean; empty if there is none."""
    try:
        return suggest(path.name, os.listdir(path.parent)[:2000])
    except OSError:
        return ""
