"""How much longer an evaluation will take, judged by the fits that have finished."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from rbmcore.experiments.evaluation.fits import Result
from rbmcore.experiments.evaluation.plan import EvaluationPlan


def seconds_left(plan: EvaluationPlan, results: Sequence[Result], workers: int) -> float | None:
    """Each fit that is left should take as long as the finished ones of its method and budget of labels.

    None while some method and budget has no finished fit, since methods differ many times over.
    """
    taken = defaultdict(list)
    for result in results:
        taken[result.method, result.labels].append(result.seconds + result.tuning_seconds)
    finished = {result.case for result in results}
    left = [taken[case.method, case.labels] for case in plan.cases() if case not in finished]
    if not all(left):
        return None
    seconds = [*map(fmean, left)]
    return max(sum(seconds) / max(workers, 1), max(seconds, default=0))
