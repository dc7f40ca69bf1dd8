import os
from importlib.util import find_spec

import pytest

from support.missions import mission, navigation, robot
from support.serving import serving
from support.web import checked_page, chromium, chromium_path

__all__ = ["mission", "navigation", "robot", "serving"]


# Not for the session: while Playwright is open, its thread can run no other event loop.
@pytest.fixture(scope="module")
def browser():
    if not os.environ.get("CI") and not (chromium_path() and find_spec("playwright")):
        pytest.skip("it needs Chromium and Playwright; with CI=true their absence is a failure")
    with chromium() as opened:
        yield opened


@pytest.fixture
def page(browser):
    with checked_page(browser) as opened:
        yield opened
