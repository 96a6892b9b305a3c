import asyncio
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from streamlit import config

from rbmcore.paths import app_dir
from rbmcore.ui import first_page, loading, server
from rbmcore.ui.lab.opening import SENTENCE


def test_the_server_starts_without_the_heavy_packages():
    script = "import sys, app; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=app_dir(), capture_output=True, text=True)
    loaded = set(done.stdout.split())
    assert "rbmcore.ui.shell" in loaded, done.stderr
    assert not loaded & {"torch", "pandas", "sklearn", "scipy", "optuna", "matplotlib"}


def fetched(path, query=b""):
    """The HTML that the middleware sends, or None if it leaves the address to Streamlit."""
    sent = []

    async def send(message):
        sent.append(message)

    async def streamlit(*_):
        pass

    scope = {"type": "http", "method": "GET", "path": path, "query_string": query}
    with ThreadPoolExecutor(1) as thread:  # this one may have Playwright's loop
        thread.submit(asyncio.run, first_page.serve_pages(streamlit)(scope, None, send)).result()
    return sent[-1]["body"].decode() if sent else None


def test_the_first_page_has_the_sentence_and_the_data_only_while_torch_loads(monkeypatch):
    monkeypatch.setattr(loading, "_ready", ready := threading.Event())
    assert all(part in fetched("/") for part in (SENTENCE, 'alt="20 training rows"', first_page.WAIT))
    for elsewhere in (fetched("/runs"), fetched("/", b"dataset=<b>digits")):
        assert first_page.WAIT in elsewhere and SENTENCE not in elsewhere and "<b>digits" not in elsewhere
    ready.set()
    assert first_page.WAIT not in fetched("/") and 'id="root"' in fetched("/")


def test_only_the_pages_under_the_base_path_are_answered(monkeypatch):
    monkeypatch.setattr(first_page.st, "get_option", {"server.baseUrlPath": "/rbm/"}.get)
    assert fetched("/rbm/") == fetched("/rbm/tune") is not None
    assert [fetched(path) for path in ("/", "/rbm", "/rbm/media/tune", "/rbm/_stcore/health")] == [None] * 4


def test_the_browser_is_opened_at_the_address_that_is_served(monkeypatch):
    options = {"server.headless": False, "server.address": "192.168.1.20"}
    monkeypatch.setattr(server.st, "get_option", lambda name: options.get(name, config.get_option(name)))
    monkeypatch.setattr(server, "open_browser", (opened := []).append)
    server._open_browser()
    assert [url.rpartition(":")[0] for url in opened] == ["http://192.168.1.20"]
