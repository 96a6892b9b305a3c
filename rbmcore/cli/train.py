"""`rbmcore train`."""

import json
import sys
from typing import TYPE_CHECKING, Any

import typer

from rbmcore.cli.options import (
    DatasetOption,
    JsonOption,
    MethodOption,
    PresetOption,
    SeedOption,
    SetOption,
    parse_changes,
)

if TYPE_CHECKING:
    from rbmcore.training.run import Run


def train_with_progress(run: "Run") -> None:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True), transient=True
    ) as progress:
        bar = progress.add_task("Epochs", total=run.trainer.planned_epochs)

        def report(run: "Run") -> None:
            done, total = round(run.trainer.epoch), run.trainer.planned_epochs
            progress.update(bar, completed=done, total=total)
            if not progress.console.is_terminal and done % max(total // 10, 1) == 0:
                print(f"epoch {done} of {total}", file=sys.stderr)

        run.train(measure=False, on_epoch=report)


def describe(result: dict[str, Any]) -> str:
    lines = [
        f"{result['method']} on {result['dataset']}: {result['n_train']} rows, "
        f"{result['epochs']:g} epochs in {result['seconds']:.1f} s"
    ]
    for rows in ("validation", "test"):
        if (accuracy := result[f"{rows}_accuracy"]) is not None:
            lines.append(f"{rows} accuracy: {accuracy:.2%} of {result[f'n_{rows}']} rows")
    lines += [
        f"mean {name.replace('_', ' ')}: {result[name]:.2f}" for name in result if name.endswith("norm")
    ]
    return "\n".join(lines)


def command(
    dataset: DatasetOption = "mnist-5k",
    method: MethodOption = "hybrid",
    preset: PresetOption = "default",
    assignments: SetOption = None,
    seed: SeedOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train one model and score it. Exit status 1 means that it diverged or its units died."""
    changes = parse_changes(method, assignments, seed)

    from rbmcore.data.catalogue import load_dataset
    from rbmcore.training.presets import resolve
    from rbmcore.training.run import Run

    data = load_dataset(dataset)
    run = Run(data, resolve(data, method, preset, **changes))
    if advice := run.trainer.learner.advice(run.settings):
        print(f"rbmcore: {advice}", file=sys.stderr)
    train_with_progress(run)
    result = run.summary()
    print(json.dumps(result) if as_json else describe(result))
    if failure := run.trainer.failure:
        print(f"rbmcore: stopped after {run.trainer.epoch:g} good epochs. {failure}", file=sys.stderr)
        raise typer.Exit(1)
