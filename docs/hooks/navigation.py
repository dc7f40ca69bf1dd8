"""Makes the site's navigation from index.md, so that the pages are listed in one place."""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig

_PAGE_OF_A_ROW = re.compile(r"^\| \[(.+?)\]\((.+?)\)", re.MULTILINE)


def on_config(config: MkDocsConfig) -> None:
    _, *parts = Path(config.docs_dir, "index.md").read_text(encoding="utf-8").split("\n## ")
    config.nav = [
        {"Home": "index.md"},
        *({part.partition("\n")[0]: _pages(part)} for part in parts),
    ]


def _pages(part: str) -> list[dict[str, str]]:
    rows = _PAGE_OF_A_ROW.findall(part)
    return [{title.replace("`", ""): re.sub(r"^\.\./", "repository/", to)} for title, to in rows]
