"""Saved runs side by side: their curves, the settings that differ, and their scores."""

import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from rbmcore.store import SavedRun
from rbmcore.training.additions import additions_note
from rbmcore.training.metrics import METRICS
from rbmcore.training.monitor import REFERENCE_ROWS, SCORED_ROWS
from rbmcore.training.naming import Attempt, names_apart
from rbmcore.training.settings import SETTINGS, as_text
from rbmcore.viz.bands import Curve
from rbmcore.viz.palette import CLASSES

UNUSED = "–"
SAMPLE_NOTE = (
    f"The curves' sample is at most {SCORED_ROWS:,} held-out rows and, for 1-NN, "
    f"{REFERENCE_ROWS:,} training rows."
)


class Group(NamedTuple):
    """One run, or several that differ only in their seed."""

    label: str
    colour: str
    runs: list[SavedRun]


def metrics_of(runs: Sequence[SavedRun]) -> list[str]:
    present = {name for run in runs for point in run.history for name in point}
    return [name for name in METRICS if name in present]


def metric_title(metric: str, runs: Sequence[SavedRun]) -> str:
    rows = " or ".join(sorted({run.scored_on for run in runs}, reverse=True))
    sample = "" if all(run.history_on_all_rows for run in runs) else " on a sample"
    return METRICS[metric].title + f"{sample}, {rows} rows (%)" * METRICS[metric].is_accuracy


def full_score(run: SavedRun) -> float | None:
    """A run's last accuracy on all the rows that it is `scored_on`, if that is known."""
    on_curve = run.latest["accuracy"] if run.latest and run.history_on_all_rows else None
    return run.final_scores.get(run.scored_on, on_curve)


def last_score(run: SavedRun) -> tuple[float | None, list[str]]:
    """A run's last accuracy, and the words that must go with it: "test", "sample", both or neither."""
    words = ["test"] if run.scored_on == "test" else []
    if (score := full_score(run)) is not None:
        return score, words
    return (run.latest["accuracy"], [*words, "sample"]) if run.latest else (None, [])


def steering(run: SavedRun) -> str:
    """Its mid-run changes, such as "λ → 2 at epoch 12"."""
    return "; ".join(
        ", ".join(f"{SETTINGS[name].symbol or name} → {as_text(value)}" for name, value in changes.items())
        + f" at epoch {step / run.batches_per_epoch:.4g}"
        for step, changes in run.events
    )


def _facts(run: SavedRun) -> dict[str, str]:
    settings = {SETTINGS[name].title: as_text(value) for name, value in run.settings.used().items()}
    for name, first in run.initial_settings.difference(run.settings).items():
        settings[SETTINGS[name].title] = f"{as_text(first)} → {settings[SETTINGS[name].title]}"
    data = {"Dataset": run.data.name, "Data fingerprint": run.data.fingerprint[:8]}
    return data | {"Method": run.settings.method} | settings | {"Changed mid-run": steering(run) or UNUSED}


def group_runs(runs: Sequence[SavedRun], over_seeds: bool = False) -> list[Group]:
    """A label is a letter, and the run's own name or else what sets it apart from the others."""

    def recipe(run: SavedRun) -> object:
        paused_at = run.epoch if run.epoch < run.planned_epochs else None
        return run.data.fingerprint, run.initial_settings.changed({"seed": 0}), run.events, paused_at

    families: list[list[SavedRun]] = []
    for run in runs:
        kin = (
            family
            for family in families
            if recipe(family[0]) == recipe(run) and all(run.settings.seed != r.settings.seed for r in family)
        )
        if over_seeds and (family := next(kin, None)):
            family.append(run)
        else:
            families.append([run])

    def attempt(family: list[SavedRun]) -> Attempt:
        own = family[0].attempt
        return own._replace(settings=own.settings.changed({"seed": 0})) if has_means else own

    has_means = any(len(family) > 1 for family in families)
    names = names_apart([*map(attempt, families)])
    return [
        Group(
            f"{chr(ord('A') + number % 26)}{number // 26 or ''}: {family[0].name or names[number]}"
            + (f" ({len(family)} seeds)" if len(family) > 1 else ""),
            CLASSES[number % len(CLASSES)],
            family,
        )
        for number, family in enumerate(families)
    ]


def curves(groups: Sequence[Group], metric: str) -> list[Curve]:
    """Over seeds: the mean and standard deviation, at the epochs that all of them measured."""
    scale, found = 100 if METRICS[metric].is_accuracy else 1, []
    for label, colour, runs in groups:
        values = [{p["epoch"]: scale * p[metric] for p in run.history if metric in p} for run in runs]
        if epochs := sorted(set.intersection(*map(set, values))):
            columns = [[one[epoch] for one in values] for epoch in epochs]
            spread = [*map(statistics.stdev, columns)] if len(runs) > 1 else None
            marks = {
                *runs[0].milestones.values(),
                *(e.step / runs[0].batches_per_epoch for e in runs[0].events),
            }
            inside = tuple(sorted(mark for mark in marks if 0 < mark < epochs[-1]))
            found.append(Curve(label, colour, epochs, [*map(statistics.fmean, columns)], spread, inside))
    return found


def differences(groups: Sequence[Group]) -> pd.DataFrame:
    """A row for each setting on which the runs disagree, and a column for each group."""
    columns = {}
    for label, _, runs in groups:
        seeds = ", ".join(str(run.settings.seed) for run in runs)
        columns[label] = _facts(runs[0]) | {SETTINGS["seed"].title: seeds}
    table = pd.DataFrame(columns, dtype=object).fillna(UNUSED)
    differs = table.nunique(axis=1) > 1
    differs["Data fingerprint"] &= not differs["Dataset"]
    return table[differs].rename_axis("setting").reset_index()


def additions_notes(groups: Sequence[Group]) -> list[str]:
    """What is not in the papers, once for all the groups that share it, by their letters."""
    letters: dict[str, list[str]] = {}
    for label, _, runs in groups:
        letters.setdefault(additions_note(runs[0].additions), []).append(label.partition(":")[0])
    return [f"{', '.join(names)}: {note[0].lower()}{note[1:]}" for note, names in letters.items() if note]


def _mean_and_spread(values: Sequence[float]) -> tuple[float | None, float | None]:
    return statistics.fmean(values) if values else None, statistics.stdev(values) if len(values) > 1 else None


def scores(groups: Sequence[Group]) -> pd.DataFrame:
    """Accuracy from 0 to 1: `last` on all rows where that is known, and `curve_last` and `best` on the curve.

    A run scored on the test rows has no best epoch: that would choose by them.
    """
    rows = []
    for label, _, runs in groups:
        on_curve = [run.latest["accuracy"] for run in runs if run.latest]
        full = [score for run in runs if (score := full_score(run)) is not None]
        bests = [run.best for run in runs if run.best and run.scored_on == "validation"]
        rows.append(
            [
                label,
                len(runs),
                runs[0].scored_on,
                min(run.epoch for run in runs),
                *_mean_and_spread(full if len(full) == len(runs) else on_curve),
                *_mean_and_spread([point["accuracy"] for point in bests]),
                _mean_and_spread([point["epoch"] for point in bests])[0],
                *_mean_and_spread(on_curve),
                len(full) == len(runs),
                all(run.history_on_all_rows for run in runs),
            ]
        )
    numbers = ["epochs", "last", "last_spread", "best", "best_spread", "best_epoch"]
    numbers += ["curve_last", "curve_last_spread"]
    columns = ["run", "seeds", "scored_on", *numbers, "last_on_all_rows", "curve_on_all_rows"]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(numbers, float))


def shown_scores(table: pd.DataFrame) -> dict[str, tuple["pd.Series[float]", "pd.Series[float]"]]:
    """The means and spreads of `scores` to show, by heading. A sample's never share a column with others."""

    def column(
        name: str, shown: "pd.Series[bool] | None" = None
    ) -> tuple["pd.Series[float]", "pd.Series[float]"]:
        rows = table if shown is None else table.where(shown, axis=0)
        return rows[name], rows[f"{name}_spread"]

    if table["curve_on_all_rows"].all():
        return {"last": column("last"), "best": column("best")}
    full, has_best = table["last_on_all_rows"], table["best"].notna().any()
    columns = {"all rows": column("last", full)} if full.any() else {}
    columns |= {"sample, last": column("curve_last")} if has_best or not full.all() else {}
    return columns | ({"sample, best": column("best")} if has_best else {})


def score_columns(table: pd.DataFrame, percent: Callable[[float, float], str]) -> dict[str, list[str]]:
    """The same as text."""
    return {heading: [*map(percent, *pair)] for heading, pair in shown_scores(table).items()}


def common_epochs(runs: Sequence[SavedRun]) -> list[float]:
    """Those at which every run that got so far has a snapshot of its filters."""
    held = Counter(epoch for run in runs for epoch in run.snapshots)
    return sorted(epoch for epoch, count in held.items() if count == sum(run.epoch >= epoch for run in runs))
