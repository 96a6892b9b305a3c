"""The app on a loopback port, and Chromium to visit it. The browser tests use these too."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

from rbmcore.ui.shell import GROUPS

ROOT = Path(__file__).resolve().parents[1]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-gpu"]
PATIENCE_MS = 60_000

STAGE = "([...document.querySelectorAll('.st-key-stage *')].find(n => n.shadowRoot)?.shadowRoot ?? document)"
"""In JavaScript, what to search for the stage's elements. Playwright's own locators find them unaided."""
COUNT_PICTURES = """seconds => new Promise(resolve => {
  const painter = CanvasRenderingContext2D.prototype, put = painter.putImageData, seen = new Map();
  painter.putImageData = function (image, ...place) {
    let sum = 0;
    for (let at = 0; at < image.data.length; at += 97) sum = (31 * sum + image.data[at]) | 0;
    seen.set(this, (seen.get(this) ?? new Set()).add(sum));
    put.call(this, image, ...place);
  };
  setTimeout(() => {
    painter.putImageData = put;
    resolve(Math.max(0, ...[...seen.values()].map(sums => sums.size)));
  }, 1000 * seconds);
})"""
"""For `page.evaluate`: how many different pictures one mosaic is painted with in that time."""


class NoChromiumError(Exception):
    pass


class Server(NamedTuple):
    url: str
    home: Path
    pid: int


def chromium_path(*others: str) -> str:
    names = [os.environ.get("RBMCORE_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome", *others]
    if (path := next(filter(None, map(shutil.which, names)), None)) is None:
        raise NoChromiumError("needs Chromium: put it on PATH, or name it in RBMCORE_CHROMIUM")
    return path


@contextmanager
def chromium() -> Iterator[Browser]:
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        path = chromium_path(playwright.chromium.executable_path)
        with playwright.chromium.launch(executable_path=path, args=QUIET) as browser:
            yield browser


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


def wait_for_port(port: int, process: "subprocess.Popen[bytes]") -> None:
    """Until the process listens there, or has ended."""
    for _ in range(PATIENCE_MS // 20):
        with socket.socket() as probe:
            if process.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)


@contextmanager
def serve(folder: Path, *options: str, first: str = "", port: int = 0, **variables: str) -> Iterator[Server]:
    """`rbmcore app`, started in `folder`. It must end cleanly on Ctrl-C, and have logged no traceback.

    `first` is Python for the server's process to run before that.
    """
    port = port or free_port()
    environment = os.environ | {
        "RBMCORE_HOME": str(folder / "home"),
        "RBMCORE_DATA": str(folder / "data"),
        "RBMCORE_MIRROR": "offline",
        "RBMCORE_PRIVATE": "1",
        "PYTHONPATH": str(ROOT),
    }
    entry = ["-c", f"{first}\nimport rbmcore.cli\nrbmcore.cli.main()"] if first else ["-m", "rbmcore"]
    command = [sys.executable, *entry, "app", f"--server.port={port}", "--server.headless=true", *options]
    log = folder / "log"
    with log.open("w") as file:
        process = subprocess.Popen(command, cwd=folder, env=environment | variables, stdout=file, stderr=file)
    try:
        wait_for_port(port, process)
        if process.poll() is None:
            yield Server(f"http://127.0.0.1:{port}", folder / "home", process.pid)
            process.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
        if (process.wait(PATIENCE_MS / 1000) and os.name == "posix") or "Traceback" in log.read_text():
            raise RuntimeError(f"The server ended with status {process.returncode}:\n{log.read_text()}")
    finally:
        process.kill()


def new_visitor(browser: Browser, url: str, script: str = "", **options: object) -> Page:
    """A page with cookies of its own, in which `script` runs first. Close its `context` to leave."""
    context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options)  # type: ignore[arg-type]
    if script:
        context.add_init_script(script)
    page = context.new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.goto(url)
    return page


def button(page: Page, label: str) -> Locator:
    return page.get_by_role("button").filter(has=page.get_by_text(label, exact=True)).filter(visible=True)


def choose(page: Page, label: str, option: str) -> None:
    """Pick an option of a select box."""
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def set_speed(page: Page, speed: str) -> None:
    """In the lab's Options."""
    button(page, "Options").click()
    choose(page, "Speed", speed)
    button(page, "Options").click()


def go_to(page: Page, title: str) -> None:
    """Open another of the app's pages from the navigation bar."""
    (group,) = [group for group, pages in GROUPS.items() for _, name, _ in pages if name == title]
    if group:
        page.get_by_test_id("stTopNavSection").filter(has_text=group, visible=True).first.click()
    page.get_by_test_id("stTopNavDropdownLink" if group else "stTopNavLink").filter(
        has_text=title, visible=True
    ).first.click()


def epoch_shown(page: Page) -> float:
    return float(page.locator(".status .progress b").inner_text().split()[1])
