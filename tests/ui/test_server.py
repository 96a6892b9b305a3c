import subprocess
import sys

from streamlit import config

from rbmcore.paths import app_dir
from rbmcore.ui import loading, server


def test_the_server_starts_without_the_heavy_packages():
    script = "import sys, app; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=app_dir(), capture_output=True, text=True)
    loaded = set(done.stdout.split())
    assert "rbmcore.ui.shell" in loaded, done.stderr
    assert not loaded & {"torch", "pandas", "sklearn", "scipy", "optuna", "matplotlib"}


def test_the_lab_loads_none_of_the_packages_of_sweeps_and_files():
    script = f"import sys, {', '.join(loading.LAB_MODULES)}; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert not set(done.stdout.split()) & {"pandas", "sklearn", "scipy", "optuna", "sqlalchemy", "matplotlib"}


def test_the_browser_is_opened_at_the_address_that_is_served(monkeypatch):
    options = {"server.headless": False, "server.address": "192.168.1.20"}
    monkeypatch.setattr(server.st, "get_option", lambda name: options.get(name, config.get_option(name)))
    monkeypatch.setattr(server, "open_browser", (opened := []).append)
    server._open_browser()
    assert [url.rpartition(":")[0] for url in opened] == ["http://192.168.1.20"]
