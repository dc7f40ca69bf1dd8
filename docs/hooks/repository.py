"""Brings into the site what the pages link to outside docs/, such as an example's tree.

So one relative link serves the site and the repository. Each target becomes a page under
repository/. A link to nothing is left as it is, and MkDocs reports it.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

_DOCS = Path(__file__).resolve().parents[1]
_ROOT = _DOCS.parent
_PICTURES = (".gif", ".jpg", ".png", ".svg")
# Code comes first, so that what looks like a link in it is left alone.
_CODE_OR_LINK = re.compile(r"(`+).*?\1|(?<=\]\()(?P<path>[^:#)\s]+)(?=[#)])", re.DOTALL)


def on_files(files: Files, config: MkDocsConfig) -> None:
    # No page links to the README, but its links are checked too.
    pending = [_ROOT / "README.md"]
    for page in files.documentation_pages():
        page.content_string = _relinked(page.content_string, _DOCS / page.src_uri, pending)
    for path in pending:
        if files.get_file_from_path(_in_site(path)) is None:
            files.append(File.generated(config, _in_site(path), content=_content(path, pending)))


def _in_site(path: Path) -> str:
    if path.is_relative_to(_DOCS) and path != _DOCS:
        return path.relative_to(_DOCS).as_posix()
    # MkDocs leaves out what starts with a dot.
    name = f"repository/{path.relative_to(_ROOT).as_posix()}".replace("/.", "/dot-")
    return name if path.suffix in (".md", *_PICTURES) else f"{name}.md"


def _relinked(text: str, page: Path, targets: list[Path]) -> str:
    def relink(match: re.Match[str]) -> str:
        folder = page if page.is_dir() else page.parent
        target = (folder / (match["path"] or "")).resolve()
        if not (match["path"] and target.exists() and target.is_relative_to(_ROOT)):
            return match[0]
        if not target.is_relative_to(_DOCS):
            targets.append(target)
        return os.path.relpath(_in_site(target), os.path.dirname(_in_site(page)) or ".")

    return _CODE_OR_LINK.sub(relink, text)


def _content(path: Path, targets: list[Path]) -> str | bytes:
    if path.suffix in _PICTURES:
        return path.read_bytes()
    if path.suffix == ".md":
        return _relinked(path.read_text(encoding="utf-8"), path, targets)
    heading = f"---\nsearch: {{exclude: true}}\n---\n# {path.relative_to(_ROOT)}\n\n"
    if path.is_dir():
        return heading + _relinked("".join(_listing(path)), path, targets)
    return f"{heading}`````{path.suffix[1:]}\n{path.read_text(encoding='utf-8').rstrip()}\n`````\n"


def _listing(folder: Path) -> Iterator[str]:
    for path in sorted(folder.iterdir()):
        if not path.name.startswith((".", "__pycache__")):
            yield f"- [`{path.name}`]({path.name})\n"
