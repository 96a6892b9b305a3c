"""`rbmcore sweep`."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rbmcore.cli.data_options import preview, with_data_options
from rbmcore.cli.options import DatasetOption, JsonOption, PresetOption, SeedOption, SetOption, parse_changes
from rbmcore.cli.output import print_table, warn, write_file
from rbmcore.errors import InputError
from rbmcore.training.methods import SWEPT_METHOD

if TYPE_CHECKING:
    from rbmcore.experiments.stored import StoredExperiment
    from rbmcore.experiments.sweeps.sweep import Sweep

SHOWN_TRIALS = 10
command = typer.Typer(subcommand_metavar="[COMMAND]")

SweepArgument = Annotated[
    str, typer.Argument(metavar="SWEEP", help="An id, its first six characters, or a name.")
]
TrialArgument = Annotated[int | None, typer.Argument(help="A trial's number; by default the best.")]
WorkersOption = Annotated[int | None, typer.Option(min=1, help="Local processes; by default one a core.")]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Train on the Dask cluster that has this scheduler.")
]
ChooseOption = Annotated[
    bool, typer.Option("--choose/--no-choose", help="At the end, score the best trial on the test rows.")
]


def _open(text: str) -> "Sweep":
    from rbmcore.experiments.sweeps.sweep import Sweep, find_sweep

    return Sweep(find_sweep(text))


def _parse_vary(entries: list[str] | None) -> dict[str, str]:
    vary: dict[str, str] = {}
    for entry in entries or ():
        name, equals, text = entry.partition("=")
        if not equals:
            raise InputError(f"--vary takes KEY=VALUES, such as lam=0.1,0.5,1, not {entry!r:.60}.")
        if name.strip() in vary:
            raise InputError(f"--vary names {name.strip()} twice. Give all its values at once.")
        vary[name.strip()] = text
    return vary


@command.callback(invoke_without_command=True)
@with_data_options
def start(
    context: typer.Context,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUES", help="Such as lam=0.1,0.5,1 or dip=20:40:5 or lam=0.01:10:log."),
    ] = None,
    grid: Annotated[str | None, typer.Option(help="One of Xie's five-fold grids: xie-lam or xie-k2.")] = None,
    dataset: DatasetOption = "mnist-5k",
    method: Annotated[
        str | None, typer.Option(help="As for train; by default the grid's, or mfa-rbm.")
    ] = None,
    preset: PresetOption = "default",
    assignments: SetOption = None,
    seed: SeedOption = None,
    score: Annotated[
        str | None,
        typer.Option(help="accuracy, balanced-accuracy (default if lopsided) or pseudo-likelihood."),
    ] = None,
    search: Annotated[str, typer.Option(help="grid, or tpe for Optuna's TPE.")] = "grid",
    trials: Annotated[int | None, typer.Option(help="How many trials TPE makes (40).")] = None,
    prune: Annotated[bool, typer.Option(help="Let TPE stop trials that fall below the median.")] = True,
    folds: Annotated[int | None, typer.Option(help="Stratified folds; 1 uses the validation split.")] = None,
    seeds: Annotated[int, typer.Option(help="Repeat each trial over this many seeds.")] = 1,
    name: Annotated[str, typer.Option(help="A name for the sweep.")] = "",
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    storage: Annotated[
        str | None, typer.Option(metavar="URL", help="An Optuna database of your own.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--estimate", help="Print the cost, and do not start.")] = False,
    choose: ChooseOption = True,
    as_json: JsonOption = False,
    *,
    data_options: dict[str, Any],
) -> None:
    """Try many settings by grid or TPE, scored on held-out training rows (docs/sweeps.md)."""
    if context.invoked_subcommand:
        return
    asked = _parse_vary(vary)
    if not asked and not grid:
        raise InputError("Say what to sweep, such as --vary lam=0.1,0.5,1 or --grid xie-lam.")
    if trials is not None and search == "grid":
        raise InputError("--trials is for --search tpe. A grid tries all its values.")

    from rbmcore.data.catalogue import load_dataset
    from rbmcore.experiments.sweeps.cost import estimate
    from rbmcore.experiments.sweeps.plan import Plan, grid_preset
    from rbmcore.experiments.sweeps.sweep import Sweep
    from rbmcore.experiments.workers import local_cores
    from rbmcore.training.class_balance import usual_score
    from rbmcore.training.presets import resolve

    known = grid_preset(grid, method) if grid else None
    method = method or (known.methods[0] if known else SWEPT_METHOD)
    changes = parse_changes(method, assignments, seed)
    data = load_dataset(dataset, **data_options)
    base = resolve(data, method, preset, **changes)
    plan = Plan.of(
        base,
        (known.vary(base) if known else {}) | asked,
        search=search,
        tpe_trials=Plan.tpe_trials if trials is None else trials,
        folds=(known.folds if known else 1) if folds is None else folds,
        seeds=seeds,
        prune=prune,
        score=score or usual_score(data),
    )
    if data.is_own:
        print(preview(data), file=sys.stderr)
    cost = estimate(data, plan, workers or local_cores())
    warn(plan.warnings(data, as_flags=True))
    if dry_run:
        print(json.dumps(cost._asdict()) if as_json else cost)
        return
    print(f"{cost}{' of this machine' if scheduler else ''}", file=sys.stderr)
    _carry_out(Sweep.create(data, plan, name=name, storage=storage), workers, scheduler, choose, as_json)


@contextmanager
def reporting(
    experiment: "StoredExperiment[Any]",
    units: str,
    seconds_left: Callable[[int], float | None] = lambda workers: None,
) -> Iterator[Callable[[int, int], None]]:
    """Say how to resume a sweep or an evaluation, and give the function that shows its progress."""
    from rbmcore.experiments.sweeps.cost import duration
    from rbmcore.training.progress import progress_bar

    resume = f"rbmcore {experiment.COMMAND} resume {experiment.id}"
    print(f"{experiment.KIND.capitalize()} {experiment.id}. If stopped: {resume}", file=sys.stderr)
    waiting = []
    with progress_bar(units.capitalize(), f"{{}} of {{}} {units}") as bar:

        def report(done: int, n_workers: int) -> None:
            left = seconds_left(n_workers)
            bar(done, experiment.plan.n_trials, f", about {duration(left)} left" if left else "")
            if not n_workers and done not in waiting:
                print("waiting for a worker", file=sys.stderr)
                waiting.append(done)

        yield report


def cancel_running(experiment: "StoredExperiment[Any]") -> None:
    if not experiment.is_running:
        raise InputError(f"{experiment.subject} is not running.")
    experiment.cancel()


def _carry_out(
    sweep: "Sweep", workers: int | None, scheduler: str | None, choose: bool, as_json: bool
) -> None:
    from rbmcore.experiments.sweeps.driver import run_sweep
    from rbmcore.experiments.sweeps.trials import best_trial

    total = sweep.plan.n_trials
    with reporting(sweep, "trials") as report:
        run_sweep(sweep, workers=workers, scheduler=scheduler, report=report)
    trials = sweep.trials()
    best = best_trial(trials)
    try:
        if choose and best and len(trials) >= total and not sweep.choice:
            _choose(sweep, best.number)
    finally:
        _print_results(sweep, as_json, SHOWN_TRIALS)
    if best is None or len(trials) < total:
        raise typer.Exit(1)


def _choose(sweep: "Sweep", number: int | None) -> None:
    from rbmcore.experiments.sweeps import models
    from rbmcore.experiments.sweeps.choice import check_choice, choose
    from rbmcore.store import RunStore

    trial = models.find_trial(sweep, number)
    check_choice(sweep, trial)
    print(f"Training trial {trial.number} with no rows held out, for the test score", file=sys.stderr)
    choose(sweep, trial, RunStore())


def _print_results(sweep: "Sweep", as_json: bool, most: int | None = None) -> None:
    from rbmcore.experiments.scores import ACCURACY
    from rbmcore.experiments.sweeps.trials import Trial, best_trial, describe, ranked, spread_words
    from rbmcore.experiments.sweeps.verdict import standings, verdict
    from rbmcore.training.additions import additions_note
    from rbmcore.training.settings import as_text

    plan, trials, choice = sweep.plan, ranked(sweep.trials()), sweep.choice
    status = sweep.status(len(trials))
    found, baselines = standings(plan, trials, sweep.validation_groups), sweep.baselines()

    def row(trial: Trial) -> dict[str, Any]:
        facts = {name: value for name, value in asdict(trial).items() if name != "hits"}
        return facts | {"score": trial.score, "spread": trial.spread, "ties_with_best": found.ties(trial)}

    def remark(trial: Trial) -> str:
        if trial.score is None:
            return f"{trial.state}. {trial.failure or ''}"
        return "ties with the best" * (trial is not trials[0] and found.ties(trial))

    if as_json:
        rows = {trial.number: row(trial) for trial in trials}
        best = best_trial(trials)
        result: dict[str, Any] = {
            "sweep": sweep.id,
            "status": status,
            "best": rows[best.number] if best else None,
        }
        result |= {"score": plan.score, "not_in_papers": plan.additions}
        result |= {"baselines": {title: one.score for title, one in baselines.items()}}
        result |= {"verdict": verdict(plan, found, baselines)}
        print(json.dumps(result | {"chosen": choice, "trials": [*rows.values()]}))
        return
    print(f"{sweep.title} ({sweep.id}): {status}, {len(trials)} of {plan.n_trials} trials")
    metric = plan.metric
    print(f"{metric.title} by {plan.scoring}, ± {spread_words(plan)}")
    print_table(
        ("trial", *plan.names, f"{metric.title.lower()} {metric.unit}", ""),
        (
            (
                trial.number,
                *(as_text(trial.params[axis.name]) for axis in plan.axes),
                metric.number(trial.score, trial.spread),
                remark(trial),
            )
            for trial in trials[:most]
        ),
    )
    if most and len(trials) > most:
        print(f"... and {len(trials) - most} more: rbmcore sweep show {sweep.id}")
    for title, one in baselines.items():
        print(f"{title}: {one.state if one.score is None else metric.text(one.score, one.spread)}")
    for sentence in verdict(plan, found, baselines):
        print(sentence)
    for chosen in (trial for trial in trials if choice and trial.number == choice["trial"]):
        assert choice
        print(
            f"Chosen: trial {chosen.number} ({describe(plan, chosen.params)}). "
            f"Test accuracy: {choice['test_accuracy']:.2%} of {choice['n_test']} rows"
        )
        if plan.score != ACCURACY:
            print(f"Test {metric.title.lower()}: {metric.number(choice.get('test_score'))} {metric.unit}")
    if note := additions_note(plan.additions, as_flags=True):
        print(note)
    warn(filter(None, [sweep.problem]))


@command.command("list")
def list_sweeps() -> None:
    """The saved sweeps, the newest first."""
    from rbmcore.experiments.sweeps.sweep import scan_sweeps
    from rbmcore.experiments.sweeps.trials import best_trial

    sweeps, problems = scan_sweeps()
    rows = []
    for sweep in sweeps:
        try:
            trials = sweep.trials()
        except InputError as problem:
            problems[sweep.id] = str(problem)
            continue
        best, done = best_trial(trials), f"{len(trials)} of {sweep.plan.n_trials}"
        metric = sweep.plan.metric
        score = f"{metric.number(best.score)} {metric.unit} {metric.title.lower()}" if best else "-"
        rows.append((sweep.id, sweep.status(len(trials)), done, score, sweep.title))
    warn(problems.values())
    if rows:
        print_table(("id", "status", "trials", "best", "name"), rows)
    else:
        print("No sweep is saved yet. Try: rbmcore sweep --dataset digits --vary lam=0.1,1,10")


@command.command()
def show(
    sweep: SweepArgument,
    output: Annotated[Path | None, typer.Option(help="Also write the trials as CSV.")] = None,
    as_json: JsonOption = False,
) -> None:
    """A sweep's trials so far, the best first."""
    from rbmcore.experiments.sweeps.trials import trial_table
    from rbmcore.viz.exports.tables import to_csv

    found = _open(sweep)
    if output:
        write_file(output, to_csv(trial_table(found.plan, found.trials())), found.files)
    _print_results(found, as_json)


@command.command()
def resume(
    sweep: SweepArgument,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    choose: ChooseOption = True,
    as_json: JsonOption = False,
) -> None:
    """Train the trials that a cancelled or killed sweep did not finish."""
    found = _open(sweep)
    found.uncancel()
    _carry_out(found, workers, scheduler, choose, as_json)


@command.command()
def cancel(sweep: SweepArgument) -> None:
    """Stop a running sweep, wherever it was started. Its finished trials stay."""
    cancel_running(_open(sweep))


@command.command("choose")
def choose_trial(sweep: SweepArgument, trial: TrialArgument = None, as_json: JsonOption = False) -> None:
    """Score one trial's settings on the test rows. A sweep allows this once."""
    found = _open(sweep)
    if not found.is_running:
        found.uncancel()
    _choose(found, trial)
    _print_results(found, as_json, SHOWN_TRIALS)


@command.command()
def keep(sweep: SweepArgument, trial: TrialArgument = None) -> None:
    """Save a trial as a run, and print the run's id."""
    from rbmcore.experiments.sweeps.models import find_trial, keep_trial
    from rbmcore.store import RunStore

    found = _open(sweep)
    print(keep_trial(found, find_trial(found, trial), RunStore()))


@command.command()
def delete(sweep: SweepArgument) -> None:
    """Delete a sweep for good. Runs that were saved from it stay."""
    from rbmcore.experiments.sweeps.sweep import delete_sweep, find_sweep

    delete_sweep(folder := find_sweep(sweep))
    print(f"Deleted {folder.name}")
