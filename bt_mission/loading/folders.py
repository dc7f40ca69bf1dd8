"""Finds the tree files in folders."""

import os
import re
from collections.abc import Iterable, Iterator
from html import unescape
from pathlib import Path

from bt_mission.engine.errors import Source, TreeError
from bt_mission.parsing.json_parser import is_json
from bt_mission.parsing.text import legible, similar_file

_SUFFIXES = (".xml", ".json", ".btproj")
_XML_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_XML_SECTION = re.compile(r"<(?:BehaviorTree|TreeNodesModel)\b|<root\b[^<>]*\bBTCPP_format\b")
_XML_TOP = re.compile(r"\s*(?:<[?!][^>]*>\s*)*<(\w+)")
_XML_ID = re.compile(r"""<BehaviorTree\b[^<>]*?\bID\s*=\s*["']([^"'<>]+)""")
_JSON_TYPE = re.compile(r'"type"\s*:\s*"[A-Z]')
_JSON_BODY = re.compile(r'"(?:children|func)"\s*:')


def existing(path: str | os.PathLike[str]) -> str:
    """The path of a folder or a file. Raises TreeError if there is none."""
    path = os.path.expanduser(path)
    if not os.path.exists(path):
        raise TreeError(f"no such folder or file.{similar_file(Path(path))}", Source(path))
    return path


def files_in(paths: Iterable[str], unreadable: list[OSError] | None = None) -> list[str]:
    """The files given, and those below the folders given that could be trees, in order."""
    found = (_below(path, unreadable) if os.path.isdir(path) else [path] for path in paths)
    return list(dict.fromkeys(file for files in found for file in files))


def _below(top: str, unreadable: list[OSError] | None) -> Iterator[str]:
    """A folder's own files by name, then its subfolders'. Hidden ones and colcon's are left out."""
    seen = set()
    on_error = None if unreadable is None else unreadable.append
    for folder, folders, files in os.walk(top, onerror=on_error, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen or (folder != top and "COLCON_IGNORE" in files):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            if name.lower().endswith(_SUFFIXES) and not name.startswith("."):
                yield os.path.join(folder, name)


def looks_like_trees(text: str) -> bool:
    """Whether it is meant to hold trees or their models, however broken it is."""
    text = legible(text)
    if is_json(text):
        return bool(_JSON_TYPE.search(text) and _JSON_BODY.search(text))
    return bool(_XML_SECTION.search(_XML_COMMENT.sub("", text)))


def is_other_xml(text: str) -> bool:
    """Whether it is plainly XML of another kind, such as a package.xml or a launch file."""
    top = _XML_TOP.match(_XML_COMMENT.sub("", legible(text)))
    return top is not None and top[1].lower() != "root" and not looks_like_trees(text)


def ids_in(text: str) -> list[str]:
    """The IDs that can be made out in a file which does not parse."""
    return [unescape(name) for name in _XML_ID.findall(_XML_COMMENT.sub("", legible(text)))]
