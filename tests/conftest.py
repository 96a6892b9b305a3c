import gc
import os
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
import torch
from hypothesis import HealthCheck, settings

from rbmcore import load_dataset
from rbmcore.cli import main
from rbmcore.ui.server import skip_component_search

ROOT = Path(__file__).resolve().parents[1]
REAL_DATA = Path(os.environ.get("RBMCORE_DATA") or ROOT.parent / "shared" / "data").resolve()

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=HealthCheck,
)
settings.load_profile("seeded")
torch.set_num_threads(1)  # the models here are tiny, and tests run side by side


def pytest_collection_finish():
    gc.freeze()  # spares each full collection a walk through all that the tests import


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda") and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")


@pytest.fixture(autouse=True, scope="session")
def no_search_for_components():
    """Each AppTest would search all installed packages for Streamlit components. The app declares its own."""
    skip_component_search()


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """No test sees the user's runs or datasets, or can reach a download address."""
    folder = Path(tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp()))  # mktemp lists all earlier folders
    monkeypatch.setenv("RBMCORE_HOME", str(folder / "home"))
    monkeypatch.setenv("RBMCORE_DATA", str(folder / "data"))
    monkeypatch.setenv("RBMCORE_MIRROR", "offline")


@pytest.fixture
def real_data(isolated, monkeypatch):
    """The folder with the papers' datasets, made the data cache."""
    if not (REAL_DATA / "pendigits").is_dir():
        pytest.skip("needs the papers' datasets: point RBMCORE_DATA at them")
    monkeypatch.setenv("RBMCORE_DATA", str(REAL_DATA))
    return REAL_DATA


@pytest.fixture(scope="session")
def digits():
    return load_dataset("digits")


@pytest.fixture
def small_recordings(monkeypatch):
    """Few rows to point at and few Gibbs sweeps, so that an offline page is quickly made."""
    monkeypatch.setattr("rbmcore.training.monitor.EXAMPLE_ROWS", 20)
    monkeypatch.setattr("rbmcore.live.samples.SWEEPS", 3)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run `rbmcore` in this process: cli("train", "--json") gives status, out and err."""

    def call(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Outcome(ended.value.code, *capsys.readouterr())

    return call
