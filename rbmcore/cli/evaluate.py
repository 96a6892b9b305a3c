"""`rbmcore evaluate`."""

import json
import shutil
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rbmcore.cli.data_options import preview, with_data_options
from rbmcore.cli.options import DatasetOption, JsonOption
from rbmcore.cli.output import print_table, warn, write_file
from rbmcore.cli.sweep import SchedulerOption, WorkersOption, cancel_running, reporting
from rbmcore.errors import InputError
from rbmcore.training.methods import METHODS

if TYPE_CHECKING:
    from rbmcore.experiments.evaluation.stored import Evaluation

WIDEST_LINE = 110
command = typer.Typer(subcommand_metavar="[COMMAND]")

EvaluationArgument = Annotated[
    str, typer.Argument(metavar="EVALUATION", help="An id, its first six characters, or a name.")
]
OutputOption = Annotated[
    list[Path] | None,
    typer.Option("--output", help="Also write a .tex, .csv, .json, .png, .svg or .pdf. Repeat for more."),
]
AgainstOption = Annotated[
    str | None,
    typer.Option(metavar="METHOD", help="Take the differences from it; by default the first rival."),
]


def _open(text: str) -> "Evaluation":
    from rbmcore.experiments.evaluation.stored import Evaluation

    return Evaluation(Evaluation.find(text))


def _ending(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def _check_outputs(outputs: list[Path] | None, sources: list[Path]) -> None:
    """Before the work, and not after it."""
    from rbmcore.store.outputs import check_output
    from rbmcore.viz.exports.evaluation import evaluation_menu
    from rbmcore.viz.exports.menu import pick

    for path in outputs or ():
        pick(evaluation_menu({}), None, _ending(path))
        check_output(path, sources)


@command.callback(invoke_without_command=True)
@with_data_options
def start(
    context: typer.Context,
    dataset: DatasetOption = "mnist-5k",
    methods: Annotated[
        str, typer.Option(help=f"With commas between: any of {', '.join(METHODS)}, svm, logistic, mlp.")
    ] = "hybrid,mfa-rbm,svm,logistic",
    labels: Annotated[
        str, typer.Option(help="Budgets of labels, such as 100,1000,all. The other rows go unlabelled.")
    ] = "all",
    repeats: Annotated[int, typer.Option(help="How many splits, or seeds if the data have test rows.")] = 5,
    preset: Annotated[str, typer.Option(help="For those of our methods that have it.")] = "default",
    assignments: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="[METHOD.]KEY=VALUE",
            help="Change a setting wherever it is used. Repeat for more.",
        ),
    ] = None,
    seed: Annotated[int | None, typer.Option(help="That of the first split and its fits (0).")] = None,
    score: Annotated[
        str | None, typer.Option(help="accuracy, or balanced-accuracy, the default for lopsided classes.")
    ] = None,
    against: AgainstOption = None,
    outputs: OutputOption = None,
    name: Annotated[str, typer.Option(help="A name for the evaluation.")] = "",
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    dry_run: Annotated[
        bool, typer.Option("--estimate", help="Print the number of fits, and do not start.")
    ] = False,
    as_json: JsonOption = False,
    *,
    data_options: dict[str, Any],
) -> None:
    """Set our methods beside scikit-learn's, on the same repeated splits (docs/evaluation.md)."""
    if context.invoked_subcommand:
        return
    from rbmcore.data.catalogue import load_dataset
    from rbmcore.experiments.evaluation.plan import EvaluationPlan
    from rbmcore.experiments.evaluation.report import baseline
    from rbmcore.experiments.evaluation.stored import Evaluation
    from rbmcore.store.record import DataNote
    from rbmcore.training.class_balance import usual_score

    changes = [*(assignments or ()), *([] if seed is None else [f"seed={seed}"])]
    data = load_dataset(dataset, **data_options)
    score = score or usual_score(data)
    plan = EvaluationPlan.of(methods, labels, changes, repeats=repeats, preset=preset, score=score)
    baseline(plan, against)
    _check_outputs(outputs, DataNote.of(data).files)
    plan.check(data)
    if data.is_own:
        print(preview(data), file=sys.stderr)
    warn(plan.warnings(data, as_flags=True))
    if dry_run:
        print(json.dumps({"fits": plan.n_trials}) if as_json else plan.size)
        return
    print(plan.size, file=sys.stderr)
    _carry_out(Evaluation.create(data, plan, name=name), workers, scheduler, against, outputs, as_json)


def _carry_out(
    evaluation: "Evaluation",
    workers: int | None,
    scheduler: str | None,
    against: str | None,
    outputs: list[Path] | None,
    as_json: bool,
) -> None:
    from rbmcore.experiments.evaluation.driver import run_evaluation
    from rbmcore.experiments.evaluation.time_left import seconds_left

    with reporting(
        evaluation, "fits", lambda n: seconds_left(evaluation.plan, evaluation.results(), n)
    ) as report:
        run_evaluation(evaluation, workers=workers, scheduler=scheduler, report=report)
    shown = _show(evaluation, against, outputs, as_json)
    if shown["status"] != "finished" or not any(row["fits"] for row in shown["results"]):
        raise typer.Exit(1)


def _print_report(report: dict[str, Any]) -> None:
    from rbmcore.viz.evaluation import score_title, text_table

    print(f"{report['title']} ({report['evaluation']}): {report['status']}")
    header, rows = text_table(report)
    if rows:
        print(f"Scores on the test rows. Differences are in points of {score_title(report).lower()}.\n")
        print_table(header, rows)
    width = min(shutil.get_terminal_size().columns, WIDEST_LINE) if sys.stdout.isatty() else sys.maxsize
    for paragraphs in filter(None, [report["verdicts"], [*map(": ".join, report["notes"].items())]]):
        print("", *(textwrap.fill(text, width, subsequent_indent="  ") for text in paragraphs), sep="\n")


def _show(
    evaluation: "Evaluation", against: str | None, outputs: list[Path] | None, as_json: bool
) -> dict[str, Any]:
    from rbmcore.experiments.evaluation.report import report_of
    from rbmcore.viz.exports.evaluation import evaluation_menu
    from rbmcore.viz.exports.menu import pick

    report = report_of(evaluation, against)
    if as_json:
        print(json.dumps(report))
    else:
        _print_report(report)
    warn(filter(None, [evaluation.problem]))
    for path in outputs or ():
        if report["fits"]:
            content = pick(evaluation_menu(report), None, _ending(path)).make(_ending(path))
            write_file(path, content, evaluation.files)
        else:
            warn([f"{path} was not written, as no fit has finished."])
    return report


@command.command("list")
def list_evaluations() -> None:
    """The saved evaluations, the newest first."""
    from rbmcore.experiments.evaluation.stored import Evaluation

    evaluations, problems = Evaluation.scan()
    rows = []
    for each in evaluations:
        try:
            done = len(each.results())
        except InputError as problem:
            problems[each.id] = str(problem)
            continue
        rows.append((each.id, each.status(done), f"{done} of {each.plan.n_trials}", each.title))
    warn(problems.values())
    if rows:
        print_table(("id", "status", "fits", "name"), rows)
    else:
        print("No evaluation is saved yet. Try: rbmcore evaluate --dataset digits --methods hybrid,svm")


@command.command()
def show(
    evaluation: EvaluationArgument,
    against: AgainstOption = None,
    outputs: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """An evaluation's results so far."""
    found = _open(evaluation)
    _check_outputs(outputs, found.files)
    _show(found, against, outputs, as_json)


@command.command()
def resume(
    evaluation: EvaluationArgument,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    against: AgainstOption = None,
    outputs: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make the fits that a cancelled or killed evaluation did not finish."""
    from rbmcore.experiments.evaluation.report import baseline

    found = _open(evaluation)
    baseline(found.plan, against)
    _check_outputs(outputs, found.files)
    found.uncancel()
    _carry_out(found, workers, scheduler, against, outputs, as_json)


@command.command()
def cancel(evaluation: EvaluationArgument) -> None:
    """Stop a running evaluation, wherever it was started. Its finished fits stay."""
    cancel_running(_open(evaluation))


@command.command()
def delete(evaluation: EvaluationArgument) -> None:
    """Delete an evaluation for good."""
    from rbmcore.experiments.evaluation.stored import Evaluation

    Evaluation.delete(folder := Evaluation.find(evaluation))
    print(f"Deleted {folder.name}")
