"""One server and one Chromium for all browser tests. Each test is a new visitor."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).resolve().parents[2]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-gpu"]


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.browser)
            item.add_marker(pytest.mark.xdist_group("browser"))


def unavailable(reason):
    (pytest.fail if os.environ.get("RBMCORE_REQUIRE_BROWSER") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def browser():
    from playwright import sync_api

    sync_api.expect.set_options(timeout=60_000)
    names = [os.environ.get("RBMCORE_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    with sync_api.sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, [*names, playwright.chromium.executable_path])), None)
        if path is None:
            unavailable("needs Chromium: put it on PATH, or name it in RBMCORE_CHROMIUM")
        chromium = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield chromium
        chromium.close()


class Server(NamedTuple):
    url: str
    home: Path


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    """`rbmcore app`, started from an empty folder, with each visitor's files kept apart."""
    folder = tmp_path_factory.mktemp("server")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = os.environ | {
        "RBMCORE_HOME": str(folder / "home"),
        "RBMCORE_DATA": str(folder / "data"),
        "RBMCORE_MIRROR": "offline",
        "RBMCORE_PRIVATE": "1",
        "OMP_NUM_THREADS": "1",
        "PYTHONPATH": str(ROOT),
    }
    command = [sys.executable, "-m", "rbmcore", "app", f"--server.port={port}", "--server.headless=true"]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        for _ in range(600):
            assert process.poll() is None, (folder / "log").read_text()
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield Server(f"http://127.0.0.1:{port}", folder / "home")
        process.terminate()
        assert process.wait(60) == 0, "the server did not exit cleanly"
        assert "Traceback" not in (log_text := (folder / "log").read_text()), log_text
    finally:
        process.kill()


@pytest.fixture
def visit(browser, server):
    """visit("/?dataset=digits") opens a page as a new visitor; options go to the browser context."""
    contexts = []

    def open_page(path="/", **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.goto(path if path.startswith(server.url) else server.url + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
