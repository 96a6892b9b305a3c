"""Which of a sweep's differences are real: the trials that tie with the best, and the best's lead."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rbmcore.data.dataset import Labels
from rbmcore.experiments.sweeps.plan import Plan
from rbmcore.experiments.sweeps.trials import Trial, describe, ranked
from rbmcore.training import paired
from rbmcore.training.paired import NOISE, ROWS_ONLY, PairedDifference

MOST_NAMED = 3


class Standings(NamedTuple):
    """The trials that have a score, the best first, and each one's score less the best's."""

    trials: list[Trial]
    behind: dict[int, PairedDifference]
    groups: Labels | None = None
    """Those of the validation rows."""

    def ties(self, trial: Trial) -> bool:
        """Whether it is the best, or within the noise of it."""
        return trial.number in self.behind and self.behind[trial.number].verdict == NOISE

    @property
    def tied(self) -> list[Trial]:
        """Without the best itself."""
        return [trial for trial in self.trials[1:] if self.ties(trial)]

    @property
    def noise(self) -> float:
        """How far behind the best a trial can be, and still tie."""
        return self.behind[self.trials[0].number].margin if len(self.trials) > 1 else 0.0


def _have_hits(trials: Sequence[Trial]) -> bool:
    return all(trial.hits and trial.n_scored == trials[0].n_scored for trial in trials)


def _scores_and_errors(trials: Sequence[Trial]) -> tuple[list[float], list[float]]:
    return [trial.score or 0 for trial in trials], [trial.spread or 0 for trial in trials]


def standings(plan: Plan, trials: Sequence[Trial], groups: Labels | None = None) -> Standings:
    """Paired by repeat or, with one fit a trial, by row where the rows' hits are known."""
    scored = [trial for trial in ranked(trials) if trial.score is not None]
    if not scored:
        return Standings([], {})
    if plan.repeats > 1:
        behind = paired.behind_best_over_seeds([trial.scores for trial in scored], scored[0].n_scored)
    elif _have_hits(scored):
        behind = paired.behind_best_on_rows([trial.row_hits for trial in scored], groups)
    else:
        behind = paired.behind_best_unpaired(*_scores_and_errors(scored))
    return Standings(scored, {trial.number: each for trial, each in zip(scored, behind, strict=True)}, groups)


def _lead(plan: Plan, trial: Trial, other: Trial, best_of: int, groups: Labels | None) -> PairedDifference:
    """One trial's score less another's."""
    if plan.repeats > 1:
        return paired.difference_over_seeds(trial.scores, other.scores, trial.n_scored, best_of)
    if _have_hits([trial, other]):
        return paired.difference_on_rows(trial.row_hits, other.row_hits, best_of, groups)
    return paired.difference_unpaired(*_scores_and_errors([trial, other]), best_of)


def _coverage(plan: Plan) -> str:
    if plan.seeds > 1:
        return f"This covers {plan.seeds} seeds, each with its own split of this dataset."
    return f"This covers {plan.folds} folds, and not the seeds." if plan.folds > 1 else ROWS_ONLY


def verdict(plan: Plan, found: Standings, baselines: Mapping[str, Trial]) -> list[str]:
    """Sentences on the best trial, against the other trials and against the baselines, by their titles."""
    if not found.trials:
        return []
    (best, *others), tied = found.trials, found.tied
    name, metric = describe(plan, best.params), plan.metric

    def against(title: str, other: Trial, best_of: int = 1) -> str:
        text = _lead(plan, best, other, best_of, found.groups).text(
            metric.scale, "points" if metric.is_percent else metric.unit
        )
        return f"{title}: {text}."

    sentences = []
    if len(others) == 1:
        sentences.append(against(f"{name} against {describe(plan, others[0].params)}", others[0]))
    elif len(tied) > MOST_NAMED:
        sentences.append(
            f"The best is {name}, but {len(tied)} of the other {len(others)} trials tie with it."
        )
    elif tied:
        names = "; ".join(describe(plan, trial.params) for trial in tied)
        sentences.append(f"The best is {name}, but it ties with {names}.")
    elif others:
        sentences.append(f"The best is {name}, clearly ahead of the other {len(others)} trials.")
    for title, baseline in baselines.items():
        if baseline.number == best.number:
            sentences.append("The best trial is the control itself.")
        elif baseline.score is not None and [baseline.number] != [other.number for other in others]:
            sentences.append(
                against(f"Against the {title[0].lower()}{title[1:]}", baseline, len(found.trials))
            )
    return [*sentences, _coverage(plan)] if sentences else []
