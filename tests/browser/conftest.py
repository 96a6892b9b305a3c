"""One server and one Chromium for all browser tests. Each test is a new visitor."""

import os
from pathlib import Path

import pytest

from benchmarks.serving import PATIENCE_MS, NoChromiumError, chromium, serve

DELAY_SENDING = """{
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (data) {
    const copy = data.slice();
    setTimeout(() => send.call(this, copy), %d);
  };
}"""
# With no graphics card, painting the placeholders' pulse takes the processor that the test is waiting for.
NO_ANIMATION = """{
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("*, *::after { animation-duration: 0s !important; transition: none !important; }");
  document.adoptedStyleSheets.push(sheet);
}"""


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.browser)
            item.add_marker(pytest.mark.xdist_group("browser"))  # the largest group, so xdist starts it first


@pytest.fixture(scope="session")
def browser():
    try:
        with chromium() as launched:
            yield launched
    except NoChromiumError as reason:
        (pytest.fail if os.environ.get("RBMCORE_REQUIRE_BROWSER") else pytest.skip)(str(reason))


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with serve(tmp_path_factory.mktemp("server"), OMP_NUM_THREADS="1") as started:
        yield started


def new_context(browser):
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.set_default_timeout(PATIENCE_MS)
    context.add_init_script(NO_ANIMATION)
    return context


@pytest.fixture(scope="session")
def window(browser):
    """All tests share it, as a new one with an empty cache costs seconds. A blank tab keeps it open."""
    context = new_context(browser)
    context.new_page()
    return context


@pytest.fixture
def visit(browser, window, server):
    """visit("/?dataset=digits") opens a tab of this test's visitor, or of a `stranger`.

    With `delay_ms=600`, all that the page sends arrives that late, as on a slow network.
    """

    def open_page(path="/", delay_ms=0, viewport=None, stranger=False, script=""):
        page = (new_context(browser) if stranger else window).new_page()
        if viewport:
            page.set_viewport_size(viewport)
        if delay_ms:
            page.add_init_script(DELAY_SENDING % delay_ms)
        if script:
            page.add_init_script(script)
        page.goto(path if path.startswith(server.url) else server.url + path)
        return page

    yield open_page
    for opened in [*window.pages[1:], *(context for context in browser.contexts if context is not window)]:
        opened.close()
    window.clear_cookies()
