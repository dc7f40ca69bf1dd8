import os
from importlib.util import find_spec

import pytest

from support.missions import mission, navigation, robot
from support.serving import serving
from support.web import chromium, chromium_path

__all__ = ["mission", "navigation", "robot", "serving"]


@pytest.fixture
def page():
    """A page of headless Chromium, in which no script may fail and nothing may load from afar."""
    if not os.environ.get("CI") and not (chromium_path() and find_spec("playwright")):
        pytest.skip("it needs Chromium and Playwright; with CI=true their absence is a failure")
    faults = []
    with chromium() as browser:
        opened = browser.new_page(viewport={"width": 820, "height": 1180}, has_touch=True)
        opened.set_default_timeout(60_000)
        opened.on("pageerror", lambda error: faults.append(error))
        ours = ("http://127.0.0.1:", "data:", "blob:")
        opened.on("request", lambda sent: sent.url.startswith(ours) or faults.append(sent.url))
        yield opened
    assert not faults
