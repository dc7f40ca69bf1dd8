"""Fails the build if a page would load anything from the network. Robots are often off it."""

import re

from mkdocs.plugins import get_plugin_logger
from mkdocs.structure.pages import Page

_LOADED = re.compile(r"""<(?:link\b[^>]*\bhref|\w+\b[^>]*\bsrc)=["']?((?:https?:)?//[^"'\s>]+)""")


def on_post_page(output: str, page: Page, **_: object) -> None:
    for address in _LOADED.findall(output):
        get_plugin_logger("offline").warning(f"{page.file.src_uri} loads {address}")
