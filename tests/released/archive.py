"""Unpacking what a release stored, and holding today's results against what it noted."""

import json
import shutil
from pathlib import Path

import numpy as np

from rbmcore.store import RunStore


def unpack(commit, folder, monkeypatch):
    """Work in the unpacked archive, and give its `expected.json`."""
    shutil.unpack_archive(Path(__file__).with_name(f"{commit}.zip"), folder)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("RBMCORE_HOME", str(folder / "home"))
    return json.loads(Path("expected.json").read_text())


def expected(prefix):
    with np.load("expected.npz") as arrays:
        return {key.partition("/")[2]: arrays[key] for key in arrays if key.startswith(f"{prefix}/")}


def assert_weights(run, name, moment, tolerance=1e-5):
    """The tolerance is for another processor's rounding."""
    wanted = {k.partition("/")[2]: v for k, v in expected(name).items() if k.startswith(f"{moment}/")}
    state = run.trainer.learner.state()
    assert state.keys() == wanted.keys()
    for key, tensor in state.items():
        np.testing.assert_allclose(tensor, wanted[key], rtol=0, atol=tolerance, err_msg=key)


def load(name, epoch=None):
    return RunStore().load(RunStore().find(name), epoch)


def succeeded(outcome):
    assert outcome.status == 0, outcome.err
    return outcome.out
