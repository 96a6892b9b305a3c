"""`rbmcore runs`."""

import json
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from rbmcore.cli.options import JsonOption, SetOption, parse_changes
from rbmcore.cli.output import made, percent, print_table, warn, write_file
from rbmcore.cli.train import AllRowsOption, finish
from rbmcore.errors import InputError

if TYPE_CHECKING:
    from rbmcore.store import RunStore, SavedRun

command = typer.Typer(help="List, resume, branch, compare, export and import saved runs.")

RunArgument = Annotated[
    str, typer.Argument(metavar="RUN", help="An id, its first six characters, or a name.")
]
RunsArgument = Annotated[list[str], typer.Argument(metavar="RUN...", help="Ids or names.")]
EpochOption = Annotated[
    int | None, typer.Option(min=0, help="For the model, filters, features and code; by default the last.")
]
ShowOption = Annotated[
    Literal["weights", "excites"],
    typer.Option(help="Draw each unit's weights, or the mean of the rows that excite it most."),
]
ExampleRowsOption = Annotated[
    bool, typer.Option("--with-example-rows", help="Let an .html page show rows of your own data.")
]


def _store() -> "RunStore":
    from rbmcore.store import RunStore

    return RunStore()


def _read(text: str) -> "SavedRun":
    return _store().read(_store().find(text))


def _facts(saved: "SavedRun") -> dict[str, Any]:
    from rbmcore.viz.comparison import full_score, last_score

    return {
        "id": saved.id,
        "name": saved.name,
        "dataset": saved.data.name,
        "method": saved.settings.method,
        "status": saved.status,
        "epochs": saved.epoch,
        "planned_epochs": saved.planned_epochs,
        "accuracy": last_score(saved)[0],
        "on_all_rows": full_score(saved) is not None,
        "scored_on": saved.scored_on,
        "saved": datetime.fromtimestamp(saved.updated).isoformat(" ", "minutes"),
    }


def _accuracy(saved: "SavedRun") -> str:
    from rbmcore.viz.comparison import last_score

    score, words = last_score(saved)
    return percent(score) + (f" ({', '.join(words)})" if words else "")


@command.callback(invoke_without_command=True)
def _default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_runs()


@command.command("list")
def list_runs(as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False) -> None:
    """The saved runs, the latest first."""
    runs, problems = _store().scan()
    warn(problems.values())
    facts = [*map(_facts, runs)]
    if as_json:
        print(json.dumps(facts))
    elif not runs:
        print("No run is saved yet. `rbmcore train` and the app save theirs.")
    else:
        print_table(
            ("id", "method", "dataset", "epochs", "status", "accuracy %", "saved", "name"),
            (
                (
                    *(run[key] for key in ("id", "method", "dataset")),
                    f"{run['epochs']:.4g} of {run['planned_epochs']}",
                    run["status"],
                    _accuracy(saved),
                    run["saved"],
                    run["name"],
                )
                for saved, run in zip(runs, facts, strict=True)
            ),
        )


@command.command()
def show(run: RunArgument, as_json: JsonOption = False) -> None:
    """A run's settings, its mid-run changes and its checkpoints."""
    from rbmcore.training.additions import additions_note
    from rbmcore.training.class_balance import recall_facts
    from rbmcore.viz.comparison import steering

    saved = _read(run)
    facts = _facts(saved) | {
        "test_accuracy": saved.final_scores.get("test"),
        "history_on_all_rows": saved.history_on_all_rows,
        "origin": saved.origin,
        "failure": saved.failure,
        "fingerprint": saved.data.fingerprint,
        "checkpoints": [point.epoch for point in (*saved.checkpoints, saved.last)],
    }
    settings = saved.initial_settings.used()
    if as_json:
        facts |= recall_facts(saved.final_recalls) | {"not_in_papers": saved.additions}
        facts["sampled_scores"] = {rows: vars(score) for rows, score in saved.sampled_scores.items()}
        print(json.dumps(facts | {"settings": settings, "events": saved.events, "history": saved.history}))
    else:
        facts |= settings | {"epochs done": facts["epochs"], "changed mid-run": steering(saved)}
        print_table(("run", str(facts.pop("id"))), (row for row in facts.items() if row[1] not in (None, "")))
        notes = [f"Final {rows} accuracy: {score}." for rows, score in saved.sampled_scores.items()]
        notes += saved.balance_notes
        for note in filter(None, [*notes, additions_note(saved.additions, as_flags=True)]):
            print(note)


@command.command()
def rename(run: RunArgument, name: str) -> None:
    """Give a run a name."""
    _store().rename(_store().find(run), name)


@command.command()
def delete(runs: RunsArgument) -> None:
    """Delete runs for good. Their branches stay."""
    store = _store()
    for run_id in dict.fromkeys([store.find(run) for run in runs]):
        store.delete(run_id)
        print(f"Deleted {run_id}")


def _same_threads(saved: "SavedRun") -> None:
    import torch

    torch.set_num_threads(saved.threads)


@command.command()
def resume(
    run: RunArgument,
    assignments: SetOption = None,
    all_rows: AllRowsOption = False,
    as_json: JsonOption = False,
) -> None:
    """Train a run on from its last save. `--set epochs=N` takes a finished one further."""
    from rbmcore.store import Checkpointer

    saved = _read(run)
    _same_threads(saved)
    changes = parse_changes(saved.settings.method, assignments)
    checkpointer = Checkpointer.resume(_store(), saved.id, changes.get("device"))
    checkpointer.run.trainer.change(changes)
    finish(checkpointer.run, checkpointer, as_json, all_rows)


@command.command()
def branch(
    run: RunArgument,
    epoch: Annotated[int | None, typer.Option(min=0, help="Where to leave it; by default at dip.")] = None,
    assignments: SetOption = None,
    name: Annotated[str, typer.Option(help="A name for the branch.")] = "",
    all_rows: AllRowsOption = False,
    as_json: JsonOption = False,
) -> None:
    """Train a new run from an epoch of another, with other settings."""
    from rbmcore.store import Checkpointer

    saved = _read(run)
    if epoch is None:
        epoch = next((at for at in saved.milestones.values() if at <= saved.epoch), None)
    if epoch is None:
        raise InputError(f"This run has no dip to branch at. Give --epoch, from 0 to {int(saved.epoch)}.")
    _same_threads(saved)
    checkpointer = Checkpointer.branch(
        _store(), saved.id, epoch, parse_changes(saved.settings.method, assignments), name
    )
    finish(checkpointer.run, checkpointer, as_json, all_rows)


@command.command()
def export(
    run: RunArgument,
    file: Annotated[
        Path,
        typer.Argument(
            help="Ends in .safetensors, .html, .zip, .csv, .png, .svg, .pdf, .gif, .npz, .py or .sh."
        ),
    ],
    what: Annotated[
        str | None, typer.Option(help="filters or features, where the ending would give curves.")
    ] = None,
    epoch: EpochOption = None,
    show: ShowOption = "weights",
    with_rows: Annotated[
        bool,
        typer.Option(
            "--with-training-rows/--no-training-features",
            help="Keep the exact 1-NN in the model file. The training rows can be rebuilt from it.",
        ),
    ] = False,
    with_examples: ExampleRowsOption = False,
) -> None:
    """Write a run's model, a page that plays it, the whole run, or its curves, filters, features or code."""
    from rbmcore.offline.exports import PAGE, PAGE_WITH_ROWS, run_pages
    from rbmcore.store.outputs import check_output
    from rbmcore.viz.exports.menu import WITH_ROWS, pick, run_menu

    ending = file.suffix.lower().removeprefix(".")
    saved = _read(run)
    menu = run_menu(_store(), saved, epoch, show) | run_pages(_store(), saved, show)
    if with_examples:
        menu[PAGE] = menu.get(PAGE_WITH_ROWS, menu[PAGE])
    menu["model"] = menu[WITH_ROWS if with_rows else "model"]
    chosen = pick(menu, "model" if what == "bare-model" else what, ending)
    check_output(file, saved.data.files)
    write_file(file, made(chosen, ending), saved.data.files)
    warn(filter(None, [chosen.note, chosen.report()]))


@command.command("import")
def import_runs(files: Annotated[list[Path], typer.Argument(help="Exported .zip files.")]) -> None:
    """Add exported runs, and print their new ids."""
    from rbmcore.store.archive import import_run

    for file in files:
        print(import_run(_store(), file))


@command.command()
def compare(
    runs: RunsArgument,
    over_seeds: Annotated[bool, typer.Option(help="Average the runs that differ only in their seed.")] = True,
    output: Annotated[
        Path | None, typer.Option(help="Also write an .html, .csv, .png, .svg or .pdf.")
    ] = None,
    what: Annotated[str | None, typer.Option(help="curves, filters, scores or settings.")] = None,
    metric: Annotated[str, typer.Option(help="What a figure of curves shows.")] = "accuracy",
    epoch: EpochOption = None,
    show: ShowOption = "weights",
    with_examples: ExampleRowsOption = False,
) -> None:
    """The scores of several runs, and the settings in which they differ."""
    from rbmcore.offline.exports import PAGE, PAGE_WITH_ROWS, comparison_pages
    from rbmcore.store.outputs import check_output
    from rbmcore.viz import comparison
    from rbmcore.viz.exports.menu import comparison_menu, pick

    saved = [*map(_read, runs)]
    groups = comparison.group_runs(saved, over_seeds)
    if output:
        if metric != "accuracy" and metric not in (offered := comparison.metrics_of(saved)):
            raise InputError(f"These runs have no {metric!r:.60}. Choose from {', '.join(offered)}.")
        ending = output.suffix.lower().removeprefix(".")
        menu = comparison_menu(_store(), groups, metric, epoch, show) | comparison_pages(
            _store(), groups, show
        )
        if with_examples:
            menu[PAGE] = menu.get(PAGE_WITH_ROWS, menu[PAGE])
        chosen = pick(menu, what, ending)
        sources = [file for each in saved for file in each.data.files]
        check_output(output, sources)
        write_file(output, made(chosen, ending), sources)
        warn(filter(None, [chosen.note, chosen.report()]))
    scores = comparison.scores(groups)
    columns = comparison.score_columns(scores, percent)
    print_table(
        ("run", "rows", *(f"{heading} %" for heading in columns)),
        zip(scores["run"], scores["scored_on"], *columns.values(), strict=True),
    )
    if "sample, last" in columns:
        print(comparison.SAMPLE_NOTE)
    for note in comparison.additions_notes(groups):
        print(note)
    if len(differences := comparison.differences(groups)):
        print()
        print_table([*differences.columns], differences.itertuples(index=False))
