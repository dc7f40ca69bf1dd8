"""Fails the build if a page would load anything from the network. Robots are often off it."""

import re

from mkdocs.plugins import get_plugin_logger
from mkdocs.structure.pages import Page

# A canonical link only names the page.
_LOADS = r"""<link\b(?![^>]*"canonical")[^>]*\bhref|<\w+\b[^>]*\bsrc"""
_LOADED = re.compile(rf"""(?:{_LOADS})=["']?((?:https?:)?//[^"'\s>]+)""")


def on_post_page(output: str, page: Page, **_: object) -> None:
    for address in _LOADED.findall(output):
        get_plugin_logger("offline").warning(f"{page.file.src_uri} loads {address}")
