"""The docs and the wheel are what the code says they are."""

import doctest
import os
import shutil
import subprocess
import sys
import zipfile
from importlib import import_module

import pytest

from rbmcore.paths import app_dir
from rbmcore.training.reference import reference

ROOT = app_dir()


def test_the_reference_is_current():
    assert (ROOT / "docs" / "settings.md").read_text("utf-8").endswith(reference()), "run `make docs`"


EXAMPLES = [
    path
    for path in sorted([*ROOT.glob("rbmcore/**/*.py"), *ROOT.glob("docs/*.md")])
    if ">>> " in path.read_text("utf-8")
]


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: str(path.relative_to(ROOT)))
def test_the_examples_run(path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    if path.suffix == ".md":
        failed, tried = doctest.testfile(str(path), module_relative=False, encoding="utf-8")
    else:
        failed, tried = doctest.testmod(import_module(".".join(path.relative_to(ROOT).with_suffix("").parts)))
    assert tried > failed == 0


def test_the_wheel_runs_the_app_from_any_folder(tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]  # through the sdist
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.split("/")[0] for name in wheel.namelist() if ".dist-info" not in name} == {"rbmcore"}
        wheel.extractall(tmp_path / "site")
    script = """
from streamlit.testing.v1 import AppTest
from rbmcore.paths import app_dir
assert (app_dir() / ".streamlit" / "config.toml").is_file()
app = AppTest.from_file(str(app_dir() / "app.py"), default_timeout=120).run()
assert not app.exception and not app.error
print(app_dir(), [button.label for button in app.button])
"""
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert str(tmp_path / "site" / "rbmcore" / "_app") in done.stdout, done.stderr
    assert "Play" in done.stdout


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_checks_the_python_and_rebuilds_anothers_environment(tmp_path):
    def make(*words, python=sys.executable):
        command = ["make", "-f", ROOT / "Makefile", "test", f"PYTHON={python}", *words]
        environment = {"PATH": os.environ["PATH"]}  # without the flags of a make that runs this test
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    def pretend(path, change):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "import sys; {change}; $2"\n')
        path.chmod(0o755)
        return path

    for name in ("pyproject.toml", "constraints.txt"):
        (tmp_path / name).touch()
    refused = make(python=pretend(tmp_path / "old", "sys.version_info = (3, 10, 0)"))
    assert "needs Python 3.11 to 3.14" in refused.stderr
    assert not (tmp_path / ".venv").exists()

    pretend(tmp_path / ".venv/bin/python", "sys.modules['pip'] = sys")
    (tmp_path / ".venv/.installed").touch()
    assert "-m venv" not in make("--dry-run").stdout
    pretend(tmp_path / ".venv/bin/python", "sys.modules['pip'] = sys; sys.base_prefix = '/elsewhere'")
    planned = make("--dry-run", "TORCH=cpu").stdout
    assert "-m venv --clear" in planned
    assert planned.index("--torch-backend cpu") < planned.index(".[dev]")
