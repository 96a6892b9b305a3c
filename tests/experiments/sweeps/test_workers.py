"""Real processes, really killed. Everything listens on loopback only."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from rbmcore.errors import InputError
from rbmcore.experiments.sweeps import workers
from rbmcore.experiments.sweeps.driver import run_sweep
from rbmcore.experiments.sweeps.launch import launch
from rbmcore.experiments.sweeps.plan import Plan
from rbmcore.experiments.sweeps.sweep import Sweep, delete_sweep
from tests.saved_runs import results, swept, tiny

GRID = {"dip": "4,6", "lam": "0.1:0.8:0.1"}


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_sweep_leaves_no_worker_behind_and_loses_no_finished_trial(digits):
    sweep = Sweep.create(digits, Plan.of(tiny(digits), GRID))
    process = launch(sweep, workers=2)
    try:
        wait_for(lambda: process.poll() is not None or len(sweep.trials()) >= 2)
        assert process.poll() is None, (sweep.folder / "log.txt").read_text()
        driver = psutil.Process(process.pid)
        children = driver.children()
        with pytest.raises(InputError, match="is running"):
            launch(sweep)
        with pytest.raises(InputError, match="is running"):
            delete_sweep(sweep.folder)
    finally:
        process.kill()
    assert len(children) >= 2
    wait_for(lambda: all(map(is_gone, [driver, *children])))
    before = sweep.trials()
    assert 2 <= len(before) < sweep.plan.n_trials
    assert sweep.status(len(before)) == "stopped"
    run_sweep(resumed := Sweep(sweep.folder), workers=1)
    assert resumed.trials()[: len(before)] == before
    assert results(resumed) == results(swept(digits, GRID))


@pytest.fixture
def cluster(tmp_path):
    """`dask scheduler` and two `dask worker`s: a client, and each worker's process by its name."""
    distributed = pytest.importorskip("distributed", reason="needs the extra `cluster`")
    note = tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", str(note)]
    environment = os.environ | {"RBMCORE_HOME": str(tmp_path / "not shared"), "OMP_NUM_THREADS": "1"}
    with ExitStack() as stack:
        log = stack.enter_context((tmp_path / "log").open("w"))

        def dask(*words):
            command = [sys.executable, "-m", "dask", *words, *local]
            process = subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=log, stderr=log)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", "0")
        alone = ["--no-nanny", "--nthreads", "1", "--preload", workers.__name__, "--local-directory", "."]
        processes = {name: dask("worker", "--name", name, *alone) for name in ("one", "two")}
        wait_for(lambda: note.exists() and note.read_text().rstrip().endswith("}"))
        address = json.loads(note.read_text())["address"]
        client = stack.enter_context(distributed.Client(address, timeout=120, set_as_default=False))
        client.wait_for_workers(2, timeout=300)
        yield client, processes


def test_a_sweep_on_dask_survives_a_killed_worker_with_the_same_results(digits, cluster):
    client, processes = cluster
    names = {address: about["name"] for address, about in client.scheduler_info()["workers"].items()}
    sweep, killed = Sweep.create(digits, Plan.of(tiny(digits), GRID)), []

    def kill_the_worker_that_holds_the_data(done, _):
        if done >= 4 and not killed:
            killed.append(names[next(address for address, keys in client.has_what().items() if keys)])
            processes[killed[0]].kill()

    run_sweep(sweep, scheduler=client.scheduler.address, report=kill_the_worker_that_holds_the_data)
    assert processes[killed[0]].wait() != 0
    assert len(client.nthreads()) == 1
    assert results(sweep) == results(swept(digits, GRID))


def test_a_scheduler_that_does_not_answer_is_a_message(digits, monkeypatch):
    pytest.importorskip("distributed", reason="needs the extra `cluster`")
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    sweep = Sweep.create(digits, Plan.of(tiny(digits), {"lam": "1"}))
    with socket.socket() as ours, pytest.raises(InputError, match="No Dask scheduler answers"):
        ours.bind(("127.0.0.1", 0))  # held, and never listening
        run_sweep(sweep, scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
