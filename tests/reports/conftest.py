import os
import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, "these tests need Chromium on PATH, or its path in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a report, offline and with every section unfolded. It must load nothing and log nothing."""
    pages, requests, logged = [], [], []

    def open_page(path, width=1100, scheme="light"):
        page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme, offline=True)
        address = path.absolute().as_uri()
        page.on("request", lambda request: request.url == address or requests.append(request.url))
        page.on("console", lambda message: logged.append(message.text))
        page.goto(address, timeout=120_000)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        pages.append(page)
        overflow = page.evaluate("document.documentElement.scrollWidth") - width
        return SimpleNamespace(
            page=page, overflow=overflow, texts=lambda it: page.locator(it).all_inner_texts()
        )

    yield open_page
    for page in pages:
        page.close()
    assert (requests, logged) == ([], [])
