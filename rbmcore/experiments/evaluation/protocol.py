"""How an evaluation was made, in words. Every output carries them."""

from collections.abc import Sequence
from typing import Any

from rbmcore.experiments.evaluation.differences import CONFIDENCE
from rbmcore.experiments.evaluation.fits import Result
from rbmcore.experiments.evaluation.plan import ALL, TITLES, EvaluationPlan
from rbmcore.experiments.evaluation.rivals import ALL_FOLDS_ROWS, BALANCED, FOLDS, RIVALS, TUNING_ROWS
from rbmcore.experiments.scores import SCORES
from rbmcore.store.record import DataNote
from rbmcore.training.additions import additions, additions_note
from rbmcore.training.methods import METHODS
from rbmcore.training.presets import DEFAULT
from rbmcore.training.settings import Settings, as_text

OTHER_AUTHORS = {"classrbm": "the model itself, which is Larochelle and Bengio's"}
"""Our methods that neither Luo nor Xie proposes or runs."""


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def unlabelled_used(result: Result) -> int:
    return result.n_unlabelled if result.settings.get("use_unlabelled") else 0


def departures(method: str, results: Sequence[Result]) -> str:
    """All that is not in the papers in these fits of one method, as a list in words."""
    if method in RIVALS:
        return ""
    found: dict[str, Any] = {}
    for settings in filter(None, (result.settings for result in results)):
        for name, value in additions(Settings(method).changed(settings)).items():
            found.setdefault(name, {})[as_text(value, 4)] = value
    values = {
        name: next(iter(seen.values())) if len(seen) == 1 else ",".join(seen) for name, seen in found.items()
    }
    parts = [
        OTHER_AUTHORS.get(method),
        "learning from unlabelled rows" * any(map(unlabelled_used, results)),
        additions_note(values).partition(": ")[2].removesuffix("."),
    ]
    return ", ".join(filter(None, parts))


def tuning(plan: EvaluationPlan, method: str, results: Sequence[Result]) -> str:
    """What was done to choose a method's settings in these fits."""
    if method in METHODS:
        preset = next((result.preset for result in results if result.preset), DEFAULT)
        changes = ", ".join(
            f"{name}={as_text(value)}" for name, value in plan.changes.get(method, {}).items()
        )
        start = "the dataset's defaults" if preset == DEFAULT else f"the preset {preset}"
        return f"not tuned here; {start}" + f", with {changes} as given" * bool(changes)
    rival = plan.rival(method)
    grid = "; ".join(
        f"{name.replace('_', ' ')} {', '.join(sorted(map(as_text, values)))}"
        for name, values in rival.values.items()
    )
    return f"the best of {len(rival.candidates)} settings ({grid})"


def has_same_test_rows(results: Sequence[Result]) -> bool:
    return any(result.parts for result in results)


def _splits(plan: EvaluationPlan, data: DataNote, results: Sequence[Result]) -> str:
    own, first, plural = data.preprocessing, results[0], "s" * (plan.repeats > 1)
    if has_same_test_rows(results):
        text = (
            f"Every method is tested on the {first.n_test:,} test rows that came with the dataset, "
            f"after training with {plan.repeats} seed{plural} (from {plan.seed})."
        )
    else:
        about = "about " * (len({result.n_test for result in results}) > 1)
        text = (
            f"Every method has the same {plan.repeats} stratified split{plural} of all {first.n_rows:,} rows "
            f"(seed {plan.seed}), with {about}{first.n_test:,} test rows in each."
        )
    if plan.n_train:
        text += f" At most {plan.n_train:,} of the others train."
    if plan.rules_of_format_1:
        text += (
            " RBM Lab 0.1 began this evaluation. It pooled any test rows that came with the dataset, filled "
            "missing values once for all splits, and let copies of a row fall on both sides."
        )
    elif own:
        text += " The preprocessing is fitted on each repeat's training rows."
    return text


def _labels(plan: EvaluationPlan, results: Sequence[Result]) -> str:
    text = ""
    if plan.labels != (ALL,):
        text = "All get the same labelled rows, a budget evenly by class. Validation rows count among them. "
    if any(result.n_unlabelled for result in results):
        users = [TITLES[name] for name in dict.fromkeys(r.method for r in results if unlabelled_used(r))]
        text += f"Rows without a label go to {listed(users) or 'none of these methods'}."
    return text.strip()


def _tuning(plan: EvaluationPlan, data: DataNote, results: Sequence[Result]) -> str:
    by_text: dict[str, list[str]] = {}
    for method in (*plan.ours, *plan.rivals):
        own = [result for result in results if result.method == method]
        by_text.setdefault(tuning(plan, method, own), []).append(TITLES[method])
    text = " ".join(f"{listed(titles)}: {words}." for words, titles in by_text.items())
    if plan.rivals:
        text += (
            f" A rival is tuned anew in each fit, by {SCORES[plan.score].title.lower()} on validation rows: "
            f"{FOLDS} folds of up to {ALL_FOLDS_ROWS:,} labelled rows, or else one such fold of at most "
            f"{TUNING_ROWS:,}. It is then trained on all its labels."
        )
    if any(result.method in RIVALS and result.preset == DEFAULT for result in results):
        text += " With one row or group a class there is nothing to validate on, so it has its first setting."
    if plan.score == BALANCED and (
        unweighted := [TITLES[m] for m in plan.methods if not plan.weighs_classes(m)]
    ):
        text += f" Classes are not weighted in {listed(unweighted)}."
    if plan.ours and not data.preprocessing and not has_same_test_rows(results):
        text += " Our defaults were set beforehand, with rows that can be test rows here, which favours ours."
    return text


def _departures(plan: EvaluationPlan, results: Sequence[Result]) -> str:
    text = "Repeated seeds" if has_same_test_rows(results) else "Repeated splits"
    text += " and budgets of labels" * (plan.labels != (ALL,)) + "."
    for method in plan.ours:
        if found := departures(method, [result for result in results if result.method == method]):
            text += f" {TITLES[method]}: {found}."
    return text


def _failures(results: Sequence[Result]) -> str:
    by_method: dict[str, list[str]] = {}
    for result in results:
        by_method.setdefault(result.method, []).extend(filter(None, [result.failure]))
    text = " ".join(
        f"{TITLES[method]} failed in {len(causes)} of its fits. {causes[0].rstrip('.')}."
        for method, causes in by_method.items()
        if causes
    )
    return text and f"{text} Failed fits are left out, which flatters what remains."


def notes(plan: EvaluationPlan, data: DataNote, results: Sequence[Result]) -> dict[str, str]:
    """Paragraphs by their headings. There must be a result."""
    reading = "One repeat gives no spread and no interval."
    if plan.repeats > 1 and has_same_test_rows(results):
        reading = (
            "± is one standard deviation over the seeds. Differences are paired, with "
            f"{100 * CONFIDENCE:.0f} % intervals that cover the seeds and the choice of test rows, "
            "and no allowance for making several."
        )
    elif plan.repeats > 1:
        reading = (
            "± is one standard deviation over the splits. Differences are paired, with "
            f"{100 * CONFIDENCE:.0f} % intervals by Nadeau and Bengio's corrected resampled t, "
            "and no allowance for making several."
        )
    found = {
        "Failures": _failures(results),
        "Splits": _splits(plan, data, results),
        "Labels": _labels(plan, results),
        "Tuning": _tuning(plan, data, results),
        "Numbers": f"{reading} Times are seconds a fit, on one thread: to train and classify, and to tune.",
        "Not in the papers": _departures(plan, results),
    }
    return {heading: text for heading, text in found.items() if text}
