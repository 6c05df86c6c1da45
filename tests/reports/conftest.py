import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)  # the page is megabytes of script, and the machine may be busy


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """Whatever it opens must make no request, and must run none of a user's text."""
    with browser.new_page() as page:
        requests, refusals = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: refusals.append(message.text) if "Security Policy" in message.text else None)
        yield page
        assert [url for url in requests if not url.startswith(("file:", "data:", "blob:"))] == refusals == []
        assert page.title() != "owned"
