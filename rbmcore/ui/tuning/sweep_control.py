"""Starting sweeps' processes for visitors, within the server's means."""

import os
import subprocess
import threading

from rbmcore.errors import InputError
from rbmcore.experiments.sweeps.launch import launch
from rbmcore.experiments.sweeps.sweep import Sweep
from rbmcore.experiments.sweeps.workers import local_cores

SWEEP_KEY = "sweep"
MOST_AT_ONCE = max(2, local_cores() // 2)

_processes: list["subprocess.Popen[bytes]"] = []
_lock = threading.RLock()


def scheduler() -> str | None:
    """Whoever runs the server names the cluster. A visitor cannot make it connect anywhere."""
    return os.environ.get("RBMCORE_SCHEDULER") or None


def check_room() -> None:
    with _lock:
        _processes[:] = [process for process in _processes if process.poll() is None]
        if len(_processes) >= MOST_AT_ONCE:
            raise InputError(f"This server is running {len(_processes)} sweeps. Wait for one, or cancel one.")


def start(sweep: Sweep, workers: int | None = None, chosen: int | None = None) -> None:
    with _lock:
        check_room()
        _processes.append(launch(sweep, workers=workers, scheduler=scheduler(), chosen=chosen))
