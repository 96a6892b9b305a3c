"""Running an evaluation on the shared driver."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from optuna.trial import TrialState, create_trial

from rbmcore.data.dataset import Dataset
from rbmcore.experiments.driver import Driver, OnProgress, Steps
from rbmcore.experiments.evaluation.fits import EvaluationWorker
from rbmcore.experiments.evaluation.plan import Case, EvaluationPlan
from rbmcore.experiments.evaluation.report import report_of
from rbmcore.experiments.evaluation.stored import Evaluation
from rbmcore.experiments.stored import RESULT


class _EvaluationDriver(Driver):
    experiment: Evaluation

    def load(self) -> None:
        self.finished = {result.case for result in self.experiment.results()}

    @property
    def n_finished(self) -> int:
        return len(self.finished)

    def worker(self) -> EvaluationWorker:
        return EvaluationWorker(self.experiment.data, self.experiment.plan)

    def waiting(self) -> Iterator[Steps]:
        return (self._steps(case) for case in self.experiment.plan.cases() if case not in self.finished)

    def _steps(self, case: Case) -> Steps:
        result = yield case
        state = TrialState.FAIL if result.failure else TrialState.COMPLETE
        trial = create_trial(state=state, value=result.accuracy, user_attrs={RESULT: asdict(result)})
        self.experiment.study.add_trial(trial)
        self.finished.add(case)


def run_evaluation(
    evaluation: Evaluation,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    report: OnProgress = lambda done, workers: None,
) -> None:
    """Make the fits that are not finished, until all are or the evaluation is cancelled."""
    _EvaluationDriver(evaluation).run(workers, scheduler, report)


def evaluate(
    data: Dataset, methods: str, labels: str = "", workers: int = 1, **options: Any
) -> dict[str, Any]:
    """Save and run an evaluation, and give what `--json` prints. `EvaluationPlan.of` has the options."""
    evaluation = Evaluation.create(data, EvaluationPlan.of(methods, labels, **options))
    run_evaluation(evaluation, workers=workers)
    return report_of(evaluation)
