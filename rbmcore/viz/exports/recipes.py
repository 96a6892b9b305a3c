"""The Python and the command line that train a saved run again, to the same weights."""

import shlex
from typing import Any

from rbmcore.data.dataset import Dataset
from rbmcore.data.readers.options import ReadOptions, as_flags
from rbmcore.errors import InputError
from rbmcore.store import SavedRun
from rbmcore.training.presets import changes_for
from rbmcore.training.trainer import Event

EXAMPLE_FILE = "wine.csv"


def _source(saved: SavedRun) -> tuple[str, dict[str, Any], list[str]]:
    """What `load_dataset` takes, and comments on the files that it needs."""
    if saved.data.copy is None:
        return saved.data.name, {}, []
    if "source" not in saved.data.preprocessing:
        raise InputError("This run's data did not come from a file. Export the run itself, which holds them.")
    options = ReadOptions.of(saved.data.preprocessing.get("options", {})).given()
    source = str(saved.data.preprocessing["source"])
    notes, taken = [], {source}
    if source == EXAMPLE_FILE:
        notes.append(
            f"# If {EXAMPLE_FILE} is the example table of the app, this writes it: rbmcore data example"
        )
    for role in filter(options.get, ("test", "unlabelled")):
        if options[role] in taken:  # uploads lose their folders
            options[role] = f"{role}/{options[role]}"
            notes.append(
                f"# Two files have one name. Put the one with the {role} rows in a folder named {role}."
            )
        taken.add(options[role])
    return source if "." in source or "/" in source else f"./{source}", options, notes  # not a catalogue name


def _last_step(saved: SavedRun, epoch: float | None) -> int:
    """The number of batches at `epoch`, or by default when the run was saved."""
    saved.check_epoch(epoch)
    return round((saved.epoch if epoch is None else epoch) * saved.batches_per_epoch)


def _script(saved: SavedRun, last_step: int) -> list[Event]:
    if last_step < saved.last.record["step"]:
        return [event for event in saved.events if event.step <= last_step]
    return saved.events + [Event(*event) for event in saved.last.record["script"]]


def python_snippet(saved: SavedRun, epoch: float | None = None) -> str:
    """Every setting is spelt out, so that it does not depend on the presets."""
    source, options, notes = _source(saved)
    arguments = ", ".join([repr(source), *(f"{name}={value!r}" for name, value in options.items())])
    values = {"method": saved.settings.method} | saved.initial_settings.used()
    last_step = _last_step(saved, epoch)
    script = _script(saved, last_step)
    steering = ["script = [  # changes, each after so many batches"]
    steering += [*(f"    Event({step}, {changes!r})," for step, changes in script), "]"]
    lines = [
        "import torch",
        "",
        "from rbmcore import load_dataset",
        "from rbmcore.training.run import Run",
        "from rbmcore.training.settings import Settings",
        *(["from rbmcore.training.trainer import Event"] if script else []),
        "",
        f"torch.set_num_threads({saved.threads})",
        *notes,
        f"data = load_dataset({arguments})",
        "settings = Settings(",
        *(f"    {name}={value!r}," for name, value in values.items()),
        ")",
        *(steering if script else []),
        f"run = Run(data, settings{', script' if script else ''})",
        f"run.advance({last_step})  # batches: {last_step / saved.batches_per_epoch:g} epochs",
        "print(run.summary())",
    ]
    return "\n".join(lines) + "\n"


def command_line(saved: SavedRun, data: Dataset, epoch: float | None = None) -> str:
    """Quoted for a POSIX shell.

    Presets keep their values, but the rules for a user's own data may improve: there, every setting is named.
    """
    source, options, notes = _source(saved)
    method = saved.settings.method
    words = ["rbmcore", "train", "--dataset", source, *as_flags(options), "--method", method]
    settings = saved.initial_settings
    for name, value in (settings.used() if data.is_own else changes_for(data, settings)).items():
        words += ["--set", f"{name}={value}"]
    last_step = _last_step(saved, epoch)
    for step, changes in _script(saved, last_step):
        for name, value in changes.items():
            words += ["--at", f"{step}:{name}={value}"]
    if last_step < saved.planned_epochs * saved.batches_per_epoch:
        words += ["--stop-at", str(last_step)]
    return "\n".join([*notes, shlex.join([*words, "--threads", str(saved.threads)])])
