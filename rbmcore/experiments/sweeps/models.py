"""The models of a sweep's trials: keeping the best, and turning one into a saved run."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from rbmcore.errors import InputError
from rbmcore.experiments.sweeps.fits import Outcome
from rbmcore.experiments.sweeps.sweep import Sweep
from rbmcore.experiments.sweeps.trial_run import train_trial, trial_timeline, unpack_trial
from rbmcore.experiments.sweeps.trials import Trial, best_trial, describe
from rbmcore.experiments.workers import one_thread
from rbmcore.records import FAULTS
from rbmcore.store import Checkpointer, RunStore
from rbmcore.store.files import unpack, write_whole
from rbmcore.training.methods import METHODS
from rbmcore.training.run import Run
from rbmcore.training.snapshots import Snapshot

MODEL_BYTES, FILTER_BYTES = 256 * 2**20, 256 * 2**20
"""What one sweep's files of each kind may take. Past that, those of the worst trials go."""


def _path(sweep: Sweep, number: int, kind: str) -> Path:
    return sweep.folder / "trials" / f"{number}.{kind}.safetensors"


def save_model(sweep: Sweep, number: int, outcome: Outcome) -> None:
    for kind, content in (("filters", outcome.filters), ("model", outcome.model)):
        if content is None:
            _path(sweep, number, kind).unlink(missing_ok=True)  # a killed trial may have had this number
        else:
            write_whole(_path(sweep, number, kind), content)


def drop_worst_models(sweep: Sweep, scores: Mapping[int, float | None]) -> None:
    def rank(number: int) -> tuple[bool, float, int]:
        return (score := scores.get(number)) is None, -(score or 0), number

    for kind, room in (("filters", FILTER_BYTES), ("model", MODEL_BYTES)):
        files = {int(path.name.split(".")[0]): path for path in sweep.folder.glob(f"trials/*.{kind}.*")}
        for place, number in enumerate(sorted(files, key=rank)):
            room -= files[number].stat().st_size
            if room < 0 and place:
                with suppress(PermissionError):  # on Windows, while a page reads it
                    files[number].unlink()


def find_trial(sweep: Sweep, number: int | None = None) -> Trial:
    """The trial with that number, or the best."""
    trials = sweep.trials()
    found = best_trial(trials) if number is None else next((t for t in trials if t.number == number), None)
    if found is None:
        which = "trial with a score" if number is None else f"finished trial {number}"
        raise InputError(f"The sweep {sweep.id} has no {which}.")
    return found


def trial_filters(sweep: Sweep, trial: Trial) -> Snapshot | None:
    """The filters at the end of a trial's first repeat."""
    with suppress(OSError, ValueError):
        groups, _ = unpack(_path(sweep, trial.number, "filters").read_bytes())
        return Snapshot(trial.curve[-1][0] if trial.curve else 0.0, groups)
    return None


def run_name(sweep: Sweep, trial: Trial) -> str:
    return f"{METHODS[sweep.plan.base.method].title}, {describe(sweep.plan, trial.params)}"


def keep_trial(sweep: Sweep, trial: Trial, store: RunStore) -> str:
    """Save a trial's first repeat as a run, once, and give its id. If its model is gone, train it again."""
    origin = f"Trial {trial.number} of the sweep {sweep.title} ({sweep.id})."
    if earlier := next(
        (saved for saved in store.list() if saved.origin == origin and not saved.events), None
    ):
        return earlier.id
    data = sweep.data
    try:
        timeline = unpack_trial(_path(sweep, trial.number, "model").read_bytes(), data)
    except FAULTS:
        timeline = trial_timeline(Run(data, sweep.plan.settings(trial.params)))
        with one_thread():
            train_trial(timeline)
    checkpointer = Checkpointer(store, timeline.run, run_name(sweep, trial), origin)
    checkpointer.threads, checkpointer.timeline = 1, timeline
    if problem := checkpointer.save(force=True):
        raise InputError(problem)
    return checkpointer.id
