"""An evaluation on disk."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BeforeValidator

from rbmcore.experiments.evaluation.fits import Result
from rbmcore.experiments.evaluation.plan import TITLES, EvaluationPlan
from rbmcore.experiments.stored import RESULT, StoredExperiment
from rbmcore.records import FAULTS, Moment, validated
from rbmcore.store.record import DataNote, Name
from rbmcore.training.methods import METHODS
from rbmcore.training.settings import Settings

NAMED_IN_A_TITLE = 2


def _plan_of_format_1(plan: dict[str, Any]) -> dict[str, Any]:
    """Only format 1 lacks this field."""
    return {"rules_of_format_1": True} | plan


@dataclass(frozen=True)
class EvaluationRecord:
    name: Name
    created: Moment
    storage: str | None
    data: DataNote
    plan: Annotated[EvaluationPlan, BeforeValidator(_plan_of_format_1)]


class Evaluation(StoredExperiment[EvaluationPlan]):
    KIND, COMMAND, RECORD, FORMAT_VERSION = "evaluation", "evaluate", EvaluationRecord, 2

    @property
    def title(self) -> str:
        methods = self.plan.methods
        named = " and ".join(map(TITLES.__getitem__, methods))
        if len(methods) > NAMED_IN_A_TITLE:
            named = f"{TITLES[methods[0]]} and {len(methods) - 1} others"
        return self.name or f"{named} on {self.data_note.name}"

    def results(self) -> list[Result]:
        """The finished fits, in the plan's order. One whose result is damaged counts as not fitted yet."""
        found = {}
        for trial in self.stored_trials():
            with suppress(*FAULTS):
                result = validated(Result, trial.user_attrs[RESULT])
                if result.method in METHODS:
                    Settings(result.method).changed(result.settings)
                if result.failure or None not in (result.accuracy, result.balanced_accuracy):
                    found[result.case] = result
        return [found[case] for case in self.plan.cases() if case in found]
