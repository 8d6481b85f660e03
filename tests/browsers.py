"""A real browser for the tests of pages: Chromium, or the Firefox that EVOCOREF_FIREFOX names."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

PHONE = {"width": 375, "height": 700}


@pytest.fixture(scope="module")
def browser():
    if firefox := os.environ.get("EVOCOREF_FIREFOX"):
        with sync_playwright() as playwright:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=shutil.which(firefox))
        return
    if not (executable := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def visit(browser):
    """Opens a file or an address. The test fails if a page meets an error or fetches from elsewhere."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(90_000)

    def go(place, viewport=None):
        url, page = place if isinstance(place, str) else place.as_uri(), context.new_page()
        if viewport:
            page.set_viewport_size(viewport)
        page.on("pageerror", lambda error: faults.append(error))
        ours = url.partition("?")[0].partition("#")[0], "blob:", "data:"
        page.on("request", lambda sent: sent.url.startswith(ours) or faults.append(sent.url))
        page.goto(url)
        return page

    yield go
    context.close()
    assert not faults, [getattr(fault, "stack", fault) for fault in faults]
