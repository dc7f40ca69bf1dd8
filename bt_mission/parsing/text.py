"""Files as people save them, turned into clean text."""

import codecs
import os
import re
from pathlib import Path

from bt_mission.engine.errors import InputError, Source, suggest

UNDECODED = "\ufffd"
"""Stands for bytes that are not in the file's encoding. Harmless in a comment."""

UNDECODED_ADVICE = "the file is not UTF-8. Save it as UTF-8, or declare its encoding"

# UTF-32's little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_DECLARATION = re.compile(
    rb"""\s*(?:<\?xml[^>]*?encoding\s*=\s*["']|(?:\#[^\n]*\n)??(?:\#|//)[^\n]*?\bcoding[:=][ \t]*"""
    rb"""|\#[ \t]*encoding[:=][ \t]*)([-\w.]+)"""
)
# Chinese editors write these labels on files that use the larger set.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "ascii": "utf-8"}
_NOT_CHARACTER_SETS = ("utf-16", "utf-32", "utf-7", "idna", "punycode", "unicode", "raw-", "undef")


def read_text(path: str | os.PathLike[str], max_bytes: int, error: type[InputError]) -> str:
    """The file's text with `\\n` line ends. Whatever prevents that is raised as `error`."""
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
    try:
        return decode(data)
    except ValueError as problem:
        raise error(str(problem), Source(source.file, 1)) from None


def decode(data: bytes) -> str:
    encoding = _encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeError:
        # Editors convert a file to UTF-8 and leave its declaration as it was.
        try:
            text = data.decode("utf-8")
        except UnicodeError:
            text = data.decode(encoding, errors="replace")
    text = tidy(text)
    if "\0" in text:
        raise ValueError("this is not a text file")
    return text


def tidy(text: str) -> str:
    """Drop byte-order marks and end-of-file padding, and make every line end `\\n`."""
    text = text.lstrip("\ufeff").rstrip("\0\x1a")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text


def _encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if len(data) >= 2 and (data[0] == 0) != (data[1] == 0):
        return "utf-16-le" if data[0] else "utf-16-be"
    declared = _DECLARATION.match(data[:1024])
    if not declared:
        return "utf-8"
    label = declared[1].decode()
    try:
        encoding = codecs.lookup(label).name
        if encoding.startswith(_NOT_CHARACTER_SETS):
            return "utf-8"
        b"a".decode(encoding)
    except LookupError:
        if data.isascii():
            return "utf-8"
        raise ValueError(f"unknown encoding '{label}'. Save the file as UTF-8") from None
    return _SUPERSETS.get(encoding, encoding)


def similar_file(path: Path) -> str:
    try:
        return suggest(path.name, os.listdir(path.parent)[:2000])
    except OSError:
        return ""
