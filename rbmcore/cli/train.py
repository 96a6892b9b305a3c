"""`rbmcore train`."""

import json
import math
import sys
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rbmcore.cli.data_options import preview, with_data_options
from rbmcore.cli.options import (
    DatasetOption,
    JsonOption,
    MethodOption,
    PresetOption,
    SeedOption,
    SetOption,
    parse_changes,
    parse_script,
)
from rbmcore.cli.output import warn
from rbmcore.training.additions import additions_note
from rbmcore.training.class_balance import lopsided_warning, recalls_note
from rbmcore.training.methods import DEFAULT_METHOD

if TYPE_CHECKING:
    from rbmcore.store import Checkpointer
    from rbmcore.training.run import Run

SAVED_SCORES = 20
"""About how many times a saved run is scored, which gives its curves in the app."""
AllRowsOption = Annotated[
    bool, typer.Option("--all-rows", help="Score every held-out row, also where 1-NN would take a sample.")
]


def describe(result: dict[str, Any]) -> str:
    lines = [
        f"{result['method']} on {result['dataset']}: {result['n_train']} rows, "
        f"{result['epochs']:g} epochs in {result['seconds']:.1f} s"
    ]
    for rows in ("validation", "test"):
        if (accuracy := result[f"{rows}_accuracy"]) is not None:
            count, of = result[f"n_{rows}_scored"], result[f"n_{rows}"]
            scored = (
                f"{of} rows" if count == of else f"a sample, {count} of {of} rows (--all-rows scores all)"
            )
            lines.append(f"{rows} accuracy: {accuracy:.2%} of {scored}")
            balanced, recalls = result[f"{rows}_balanced_accuracy"], result[f"{rows}_recall"]
            lines.append(f"  balanced: {balanced:.2%}; {recalls_note(recalls)}")
    lines += [
        f"mean {name.replace('_', ' ')}: {result[name]:.2f}" for name in result if name.endswith("norm")
    ]
    return "\n".join(filter(None, [*lines, additions_note(result["not_in_papers"], as_flags=True)]))


def finish(
    run: "Run", checkpointer: "Checkpointer | None", as_json: bool, all_rows: bool, stop_at: int | None = None
) -> None:
    """Train to the end, or until `stop_at` batches are done, and print the result."""
    from rbmcore.training.progress import progress_bar

    run.may_sample = not all_rows
    warn(filter(None, [run.trainer.learner.advice(run.settings)]))
    told: set[str | None] = {None}

    def save(force: bool = False) -> str | None:
        """Says at once, and once, why the run is not being saved."""
        problem = checkpointer.save(force, score=False) if checkpointer else None
        warn(filter(None, {problem} - told))
        told.add(problem)
        return problem

    if checkpointer and not save(force=True):
        print(
            f"Saving as run {checkpointer.id}. If stopped: rbmcore runs resume {checkpointer.id}",
            file=sys.stderr,
        )
    with progress_bar("Epochs", "epoch {:g} of {}") as bar:
        report = partial(run.trainer.report_to, bar)
        measure = run.measuring(max(run.trainer.planned_epochs // SAVED_SCORES, 1))
        until = math.inf if stop_at is None else stop_at // run.trainer.batches_per_epoch
        run.train(until, measure=False, callbacks=[report, measure, save] if checkpointer else [report])
        if stop_at is not None:
            run.advance(stop_at - run.trainer.step)
        run.score()
    problem = save(force=True)
    result = run.summary() | {"run": checkpointer.id if checkpointer and not problem else None}
    if run.data.is_own:
        result["notes"] = run.data.preprocessing.notes
    result["warning"] = lopsided_warning(run.data, run.settings, as_flags=True)
    print(json.dumps(result) if as_json else describe(result))
    warn(filter(None, [result["warning"]]))
    if failure := run.trainer.failure:
        print(f"rbmcore: stopped after {run.trainer.epoch:g} good epochs. {failure}", file=sys.stderr)
        raise typer.Exit(1)


@with_data_options
def command(
    dataset: DatasetOption = "mnist-5k",
    method: MethodOption = DEFAULT_METHOD,
    preset: PresetOption = "default",
    assignments: SetOption = None,
    at: Annotated[
        list[str] | None,
        typer.Option(metavar="STEP:KEY=VALUE", help="Change a setting after that many batches. Repeatable."),
    ] = None,
    stop_at: Annotated[
        int | None, typer.Option(min=0, metavar="STEP", help="Stop after that many batches in all.")
    ] = None,
    seed: SeedOption = None,
    name: Annotated[str, typer.Option(help="A name for the saved run.")] = "",
    keep: Annotated[bool, typer.Option(help="Save the run as it trains (`rbmcore runs`).")] = True,
    threads: Annotated[
        int | None, typer.Option(min=1, max=1024, help="CPU threads. The same number gives the same weights.")
    ] = None,
    only_preview: Annotated[
        bool, typer.Option("--preview", help="Show how your own data are read, and do not train.")
    ] = False,
    all_rows: AllRowsOption = False,
    as_json: JsonOption = False,
    *,
    data_options: dict[str, Any],
) -> None:
    """Train one model and score it. Exit status 1 means that it diverged or its units died."""
    changes = parse_changes(method, assignments, seed)

    from rbmcore.data.catalogue import load_dataset

    data = load_dataset(dataset, **data_options)
    if only_preview:
        print(preview(data, as_json))
        return

    import torch

    from rbmcore.store import Checkpointer, RunStore
    from rbmcore.training.presets import resolve
    from rbmcore.training.run import Run

    if threads:
        torch.set_num_threads(threads)
    run = Run(data, resolve(data, method, preset, **changes), parse_script(method, at))
    checkpointer = Checkpointer(RunStore(), run, name) if keep else None
    if data.is_own:
        print(preview(data), file=sys.stderr)
    finish(run, checkpointer, as_json, all_rows, stop_at)
