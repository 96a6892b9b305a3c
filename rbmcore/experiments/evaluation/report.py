"""An evaluation's results as JSON-ready values. Every table and figure is made from these."""

import itertools
import statistics
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from rbmcore.errors import InputError
from rbmcore.experiments.evaluation import protocol
from rbmcore.experiments.evaluation.differences import (
    BETTER,
    NOISE,
    UNKNOWN,
    WORSE,
    difference_on_same_rows,
    paired_difference,
)
from rbmcore.experiments.evaluation.fits import Result
from rbmcore.experiments.evaluation.plan import ALL, TITLES, EvaluationPlan
from rbmcore.experiments.evaluation.stored import Evaluation
from rbmcore.experiments.scores import SCORES

FORMAT_VERSION = 1
VERBS = {
    BETTER: "beats",
    WORSE: "loses to",
    NOISE: "is within the noise of",
    UNKNOWN: "cannot be told apart, on so few repeats or test rows, from",
}
Fits = dict[str, list[Result]]
"""Those of one budget, by method."""


def baseline(plan: EvaluationPlan, against: str | None = None) -> str:
    """The method that the table's differences are from: by default the first rival, or else the first."""
    if against is not None and against not in plan.methods:
        raise InputError(f"{against!r:.60} is not in this evaluation. Choose from {', '.join(plan.methods)}.")
    return against or (plan.rivals or plan.methods)[0]


def _difference(plan: EvaluationPlan, fits: Fits, method: str, other: str) -> dict[str, Any] | None:
    """Over the repeats in which both have a score."""
    ours, theirs = ({r.repeat: r for r in fits[name] if not r.failure} for name in (method, other))
    if method == other or not (pairs := [(ours[each], theirs[each]) for each in ours if each in theirs]):
        return None
    first, step = pairs[0][0], max(one.step for one, _ in pairs)
    if first.parts:
        return difference_on_same_rows([np.subtract(a.parts, b.parts) for a, b in pairs], step)._asdict()
    column = SCORES[plan.score].column
    differences = [getattr(a, column) - getattr(b, column) for a, b in pairs]
    return paired_difference(differences, first.n_rows - first.n_test, first.n_test, step)._asdict()


def _summary(plan: EvaluationPlan, method: str, results: Sequence[Result]) -> dict[str, Any]:
    good = [result for result in results if not result.failure]
    summary: dict[str, Any] = {"fits": len(good), "failed": len(results) - len(good)}
    for name in ("accuracy", "balanced_accuracy", "seconds", "tuning_seconds"):
        values = [getattr(result, name) for result in good]
        summary[name] = statistics.fmean(values) if values else None
        summary[f"{name}_sd"] = statistics.stdev(values) if len(values) > 1 else None
    return summary | {
        "unlabelled": max(map(protocol.unlabelled_used, results), default=0),
        "tuning": protocol.tuning(plan, method, results),
        "not_in_papers": protocol.departures(method, results),
    }


def _points(difference: dict[str, Any]) -> str:
    mean, low, high = (difference[name] for name in ("mean", "low", "high"))
    interval = "" if low is None else f", {100 * low:+.2f} to {100 * high:+.2f}"
    return f"{100 * mean:+.2f} points{interval}".replace("-", "−")


def _verdicts(plan: EvaluationPlan, fits: Fits, against: str, opening: str) -> list[str]:
    """A sentence for each of our methods against the rivals and the baseline."""
    others = [*dict.fromkeys([against, *plan.rivals])] if plan.ours else [against]
    sentences = []
    for method in plan.ours or plan.rivals:
        told: dict[str, list[str]] = {}
        for other in others:
            if found := _difference(plan, fits, method, other):
                told.setdefault(found["verdict"], []).append(f"{TITLES[other]} ({_points(found)})")
        clauses = [
            f"{verb} {protocol.listed(told[verdict])}" for verdict, verb in VERBS.items() if verdict in told
        ]
        if failed := sum(bool(result.failure) for result in fits[method]):
            clauses.insert(0, f"failed in {failed} of {len(fits[method])} repeats")
            clauses[1:2] = [f"in the rest it {clause}" for clause in clauses[1:2]]
        if clauses:
            sentences.append(f"{opening}{TITLES[method]} {', and '.join(clauses)}.")
    return sentences


def report_of(evaluation: Evaluation, against: str | None = None) -> dict[str, Any]:
    """Of the fits that are finished so far. Scores and differences are shares of 1."""
    plan, results = evaluation.plan, evaluation.results()
    against, status = baseline(plan, against), evaluation.status(len(results))
    rows, differences, verdicts = [], [], []
    for labels in plan.labels:
        if not (found := [result for result in results if result.labels == labels]):
            continue
        fits = {method: [result for result in found if result.method == method] for method in plan.methods}
        budget = {"budget": "all" if labels == ALL else str(labels), "labels": found[0].n_labelled}
        rows += [
            {"method": method, "title": TITLES[method], **budget, **_summary(plan, method, fits[method])}
            | {"difference": _difference(plan, fits, method, against)}
            for method in plan.methods
        ]
        differences += [
            {"method": method, "against": other, **budget, **difference}
            for method, other in itertools.combinations(plan.methods, 2)
            if (difference := _difference(plan, fits, method, other))
        ]
        opening = f"With {'all ' * (labels == ALL)}{found[0].n_labelled:,} labels, "
        verdicts += _verdicts(plan, fits, against, opening * (plan.labels != (ALL,)))
    notes = protocol.notes(plan, evaluation.data_note, results) if results else {}
    if len(results) < plan.n_trials:
        notes = {"Unfinished": f"{len(results)} of {plan.n_trials} fits are done."} | notes
    return {
        "format": FORMAT_VERSION,
        "evaluation": evaluation.id,
        "title": evaluation.title,
        "dataset": evaluation.data_note.name,
        "status": status,
        "plan": plan.record(),
        "score": SCORES[plan.score].column,
        "against": against,
        "same_test_rows": protocol.has_same_test_rows(results),
        "results": rows,
        "differences": differences,
        "verdicts": verdicts,
        "notes": notes,
        "fits": [
            {k: v for k, v in asdict(result).items() if k not in ("step", "parts")} for result in results
        ],
    }
