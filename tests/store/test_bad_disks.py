"""A read-only home and a full disk, as the command line meets them."""

import errno
import os
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from sqlalchemy import Engine, event

from rbmcore import load_dataset
from rbmcore.experiments.evaluation.plan import EvaluationPlan
from rbmcore.experiments.evaluation.stored import Evaluation
from rbmcore.store import RunStore
from rbmcore.training.run import Run
from tests.saved_runs import SHELLS, kept, swept


def refusing(number):
    def refuse(*_, **__):
        raise OSError(number, os.strerror(number))

    return refuse


def test_a_read_only_home_is_read_and_never_called_damaged(digits, cli, tmp_path, monkeypatch):
    run_id, sweep = kept(RunStore(), digits, until=1).id, swept(digits, {"lam": "1"})
    monkeypatch.setattr(FileLock, "acquire", refusing(errno.EROFS))
    assert cli("runs", "export", run_id, tmp_path / "run.zip").status == 0
    assert "finished" in cli("sweep", "list").out
    for also in ("touch", "unlink"):
        monkeypatch.setattr(Path, also, refusing(errno.EROFS))
        for command in ("resume", "choose"):
            status, _, err = cli("sweep", command, sweep.id)
            assert (status, "could not be saved: Read-only file system" in err) == (2, True)
    monkeypatch.setattr(Path, "read_bytes", refusing(errno.EACCES))
    for listed in (cli("runs", "list"), cli("sweep", "list")):
        assert "cannot be read: Permission denied" in listed.err


def test_train_warns_of_a_full_disk_at_once_and_once(cli, capsys, monkeypatch):
    monkeypatch.setattr(os, "fsync", refusing(errno.ENOSPC))
    before, train = [], Run.train
    monkeypatch.setattr(
        Run, "train", lambda *args, **more: before.append(capsys.readouterr().err) or train(*args, **more)
    )
    status, _, after = cli("train", "--dataset", "digits", "--method", "rbm", "--set", "epochs=2")
    assert (status, "No space left" in before[0], "No space left" in after) == (0, True, False)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_printing_to_a_full_disk_ends_in_one_line(cli, monkeypatch):
    run_id = kept(RunStore(), load_dataset(SHELLS), "pca").id
    with Path("/dev/full").open("w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        status, _, err = cli("predict", run_id, SHELLS)
    assert (status, "No space left" in err.splitlines()[-1]) == (2, True)


def test_an_evaluation_that_fills_the_disk_says_so(cli):
    def stop_growing(connection, _):
        connection.execute("PRAGMA max_page_count = 1")

    evaluation = Evaluation.create(load_dataset(SHELLS), EvaluationPlan.of("pca", repeats=15))
    event.listen(Engine, "connect", stop_growing)
    try:
        stopped = cli("evaluate", "resume", evaluation.id, "--workers", 1)
        refused = cli("evaluate", "--dataset", SHELLS, "--methods", "pca")
    finally:
        event.remove(Engine, "connect", stop_growing)
    assert "stopped: database or disk is full" in stopped.err
    assert "could not be saved: database or disk is full" in refused.err


def test_a_damaged_study_is_reported_once(cli):
    evaluation = Evaluation.create(load_dataset(SHELLS), EvaluationPlan.of("pca"))
    (evaluation.folder / "study.db").write_text("no database")
    assert cli("evaluate", "show", evaluation.id).err.count("cannot be opened") == 1
