"""Starts the processes of visitors' sweeps and evaluations, and limits how many run at once."""

import os
import subprocess
import threading
from pathlib import Path
from typing import Any

from rbmcore.data.dataset import Dataset
from rbmcore.data.storage import dataset_bytes
from rbmcore.errors import InputError
from rbmcore.experiments.launch import launch
from rbmcore.experiments.stored import ExperimentPlan, StoredExperiment
from rbmcore.experiments.sweeps.sweep import Sweep
from rbmcore.experiments.workers import local_cores
from rbmcore.store.record import clean_name
from rbmcore.ui import session

MAX_AT_ONCE = max(2, local_cores() // 2)
Kind = type[StoredExperiment[Any]]

_processes: list["subprocess.Popen[bytes]"] = []
_lock = threading.RLock()


def scheduler() -> str | None:
    """The address of the Dask cluster, if any. Only the server's operator can set it, never a visitor."""
    return os.environ.get("RBMCORE_SCHEDULER") or None


def check_room() -> None:
    with _lock:
        _processes[:] = [process for process in _processes if process.poll() is None]
        if len(_processes) >= MAX_AT_ONCE:
            raise InputError(
                f"This server is running {len(_processes)} sweeps or evaluations. Wait, or cancel one."
            )


def start(sweep: StoredExperiment[Any], workers: int | None = None, chosen: int | None = None) -> None:
    """Start the sweep's process, unless it has one."""
    with _lock:
        if not sweep.is_running:
            check_room()
            _processes.append(launch(sweep, workers=workers, scheduler=scheduler(), chosen=chosen))


def same_sweep(
    data: Dataset, plan: ExperimentPlan, name: str, home: Path, kind: Kind = Sweep
) -> StoredExperiment[Any] | None:
    """Find a saved sweep or evaluation with the same data, plan and name."""
    wanted = (data.name, data.fingerprint, plan.record(), clean_name(name))
    for sweep in kind.scan(home)[0]:
        if (sweep.data_note.name, sweep.data_note.fingerprint, sweep.plan.record(), sweep.name) == wanted:
            return sweep
    return None


def start_once(
    data: Dataset, plan: ExperimentPlan, name: str, workers: int, home: Path, kind: Kind = Sweep
) -> StoredExperiment[Any]:
    """Create and start a sweep or evaluation. A repeated request returns the existing one instead."""
    with _lock:
        if (sweep := same_sweep(data, plan, name, home, kind)) is None:
            session.store().check_room(f"a new {kind.KIND}", dataset_bytes(data))
            check_room()
            start(sweep := kind.create(data, plan, home=home, name=name), workers)
        return sweep
