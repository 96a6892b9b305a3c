"""A sweep or an evaluation in a process of its own, which outlives whatever started it."""

import argparse
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from rbmcore.errors import InputError
from rbmcore.experiments.evaluation.driver import run_evaluation
from rbmcore.experiments.evaluation.stored import Evaluation
from rbmcore.experiments.stored import PROBLEM_FILE, StoredExperiment
from rbmcore.experiments.sweeps.choice import choose
from rbmcore.experiments.sweeps.driver import run_sweep
from rbmcore.experiments.sweeps.models import find_trial
from rbmcore.experiments.sweeps.sweep import Sweep
from rbmcore.store import RunStore
from rbmcore.store.files import cannot_write

LOG_FILE = "log.txt"
NICENESS = 5

WITHOUT_A_CONSOLE = sum(
    getattr(subprocess, flag, 0) for flag in ("CREATE_NO_WINDOW", "CREATE_NEW_PROCESS_GROUP")
)
"""On Windows: no window for the process or its workers, and no Ctrl-C from the server's."""


def launch(
    experiment: StoredExperiment[Any],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    chosen: int | None = None,
) -> "subprocess.Popen[bytes]":
    """Start or resume the trials or, with `chosen`, score that trial of a sweep on the test rows."""
    if experiment.is_running:
        raise InputError(f"{experiment.subject} is running. Wait for it, or cancel it first.")
    options = {"workers": workers, "scheduler": scheduler, "chosen": chosen}
    words = [f"--{name}={value}" for name, value in options.items() if value is not None]
    experiment.uncancel()
    try:
        (experiment.folder / "starting").touch()
        with (experiment.folder / LOG_FILE).open("wb") as log:
            process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    __name__,
                    str(experiment.folder),
                    *words,
                ],  # -P: not from the cwd
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                creationflags=WITHOUT_A_CONSOLE,
            )
    except OSError as error:
        with suppress(OSError):
            (experiment.folder / "starting").unlink()
        raise cannot_write(experiment.subject, error) from error
    threading.Thread(target=_see_out, args=(experiment, process), daemon=True).start()
    return process


def _see_out(experiment: StoredExperiment[Any], process: "subprocess.Popen[bytes]") -> None:
    if status := process.wait():
        with suppress(OSError):
            if not experiment.problem:
                message = f"Its process ended with status {status}. What has finished is safe."
                (experiment.folder / PROBLEM_FILE).write_text(message, "utf-8")
            (experiment.folder / "starting").unlink(missing_ok=True)


def _main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--scheduler")
    parser.add_argument("--chosen", type=int)
    given = parser.parse_args()
    if hasattr(os, "nice"):
        os.nice(NICENESS)  # the app and its live runs come first
    folder, where = given.folder, {"workers": given.workers, "scheduler": given.scheduler}
    try:
        if folder.parent.name == Evaluation.folder_in().name:
            run_evaluation(Evaluation(folder), **where)
        elif given.chosen is None:
            run_sweep(Sweep(folder), **where)
        else:
            sweep = Sweep(folder)
            choose(sweep, find_trial(sweep, given.chosen), RunStore(sweep.folder.parents[1] / "runs"))
    except InputError as problem:
        (folder / PROBLEM_FILE).write_text(str(problem), "utf-8")
        sys.exit(2)


if __name__ == "__main__":
    _main()
