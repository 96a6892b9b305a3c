"""Real processes, really killed. Everything listens on loopback only."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import psutil
import pytest

from rbmcore.errors import InputError
from rbmcore.experiments import workers
from rbmcore.experiments.evaluation.driver import run_evaluation
from rbmcore.experiments.evaluation.plan import EvaluationPlan
from rbmcore.experiments.evaluation.stored import Evaluation
from rbmcore.experiments.launch import launch
from rbmcore.experiments.sweeps.driver import run_sweep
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


def test_a_killed_sweep_leaves_no_worker_behind_and_loses_no_finished_trial(digits, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("statistics.py").write_text("raise SystemExit('a script of the user was imported')")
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


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_ctrl_c_while_the_workers_start_prints_no_traceback(digits):
    sweep = Sweep.create(digits, Plan.of(tiny(digits), GRID))
    command = [sys.executable, "-m", "rbmcore", "sweep", "resume", sweep.id, "--workers", "2"]

    def a_worker_is_importing():
        workers = [
            child for child in psutil.Process(process.pid).children() if "spawn_main" in str(child.cmdline())
        ]
        return any(worker.memory_info().rss > 40e6 and worker.cpu_times().user > 0.1 for worker in workers)

    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a suite run in the background ignores it
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True, preexec_fn=heed
    ) as process:
        try:
            wait_for(a_worker_is_importing)
        finally:
            os.killpg(process.pid, signal.SIGINT)
        printed = process.stderr.read()
    assert (process.returncode, "Traceback" in printed) == (130, False), printed


def test_windows_gets_no_more_workers_than_it_allows(monkeypatch):
    monkeypatch.setattr(workers, "_in_processes", lambda worker, count: count)
    monkeypatch.setattr(sys, "platform", "win32")
    assert workers.open_workers(None, 128, None, print) == 61


@pytest.fixture
def cluster(tmp_path):
    """`dask scheduler` and two `dask worker`s: a client, and each process by its name."""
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

        scheduler = dask("scheduler", "--port", "0")
        alone = ["--no-nanny", "--nthreads", "1", "--preload", workers.__name__, "--local-directory", "."]
        processes = {name: dask("worker", "--name", name, *alone) for name in ("one", "two")}
        wait_for(lambda: note.exists() and note.read_text().rstrip().endswith("}"))
        address = json.loads(note.read_text())["address"]
        client = stack.enter_context(distributed.Client(address, timeout=120, set_as_default=False))
        client.wait_for_workers(2, timeout=300)
        yield client, processes | {"scheduler": scheduler}


class NamesItsProcess:
    uses_cuda = bool

    def work(self, fit):
        time.sleep(0.05)  # long enough for an idle worker to be handed the next fit
        return os.getpid()

    def __reduce__(self):
        return NamesItsProcess, ()


def processes_that_work(client, wants_cuda):
    """On workers that claim to share a GPU."""
    for run in (client.run, client.run_on_scheduler):
        run(exec, f"import sys; sys.path.append({str(Path(__file__).parents[2])!r})", {})
    client.run(
        exec, "from torch import cuda; cuda.kept, cuda.is_available = cuda.is_available, lambda: True", {}
    )
    with workers.open_workers(NamesItsProcess(), 1, client.scheduler.address, print) as pool:
        found = {pool.outcome(future) for future in [pool.submit(wants_cuda) for _ in range(12)]}
    client.run(exec, "from torch import cuda; cuda.is_available = cuda.kept", {})
    return found


def test_a_sweep_on_dask_survives_a_killed_worker_and_names_other_faults(digits, cluster, monkeypatch):
    client, processes = cluster
    assert [len(processes_that_work(client, wants_cuda)) for wants_cuda in (True, False)] == [1, 2]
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

    plan = EvaluationPlan.of("hybrid,logistic", "30", ["epochs=1"], repeats=1)
    there, here = (Evaluation.create(digits, plan) for _ in range(2))
    run_evaluation(there, scheduler=client.scheduler.address)
    run_evaluation(here, workers=1)
    assert [fit.accuracy for fit in there.results()] == [fit.accuracy for fit in here.results()] != []

    other, module = Sweep.create(digits, sweep.plan), workers.__name__
    address = client.scheduler.address
    for run in (client.run, client.run_on_scheduler):
        run(exec, f"import sys; sys.kept, sys.modules[{module!r}] = sys.modules[{module!r}], None", {})
        with pytest.raises(InputError, match="Install this version of RBM Lab"):
            run_sweep(other, scheduler=address)
        run(exec, f"import sys; sys.modules[{module!r}] = sys.kept", {})
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 3)
    with pytest.raises(InputError, match=r"The scheduler at .* was lost"):
        run_sweep(other, scheduler=address, report=lambda done, _: done and processes["scheduler"].kill())


def test_a_scheduler_that_does_not_answer_is_a_message(digits, monkeypatch):
    pytest.importorskip("distributed", reason="needs the extra `cluster`")
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    sweep = Sweep.create(digits, Plan.of(tiny(digits), {"lam": "1"}))
    with socket.socket() as ours, pytest.raises(InputError, match="No Dask scheduler answers"):
        ours.bind(("127.0.0.1", 0))  # held, and never listening
        run_sweep(sweep, scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
