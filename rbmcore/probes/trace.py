"""A run's next update, taken apart. It works on a copy, so the run itself does not move."""

from dataclasses import dataclass

import torch
from torch import Tensor

from rbmcore.errors import InputError
from rbmcore.models.whitening import Whitening
from rbmcore.training.contrastive import ContrastiveLearner, momentum_at, rate_at
from rbmcore.training.explanation import ALL, Explanation, Term
from rbmcore.training.learner import Labelled
from rbmcore.training.methods import METHODS
from rbmcore.training.run import Run
from rbmcore.training.settings import Settings

FILTERS = {ALL: "w_j", "relevant": "w^k_j", "irrelevant": "w^0_j"}
RATES = {ALL: r"\eta", "relevant": r"r \, \eta", "irrelevant": r"\eta"}
RATE = r"the learning rate $\eta$"


@dataclass(frozen=True)
class Trace:
    """One update. K rows, D visible units, and hidden units in the order of the model's `components`."""

    settings: Settings
    batch: Labelled
    explanation: Explanation
    groups: dict[str, slice]
    """The kinds of unit that the model has some of."""
    terms: dict[str, Term]
    """The method's terms and the optimiser's `whitening`, `decay` and `momentum`, where at work.

    They are in the weights' own units, and sum to `after − before`.
    """
    before: Tensor
    after: Tensor
    """What the trainer's own update made of the weights, not the sum of the parts."""
    note: str = ""
    """What was changed in the copy so that it had an update to show."""
    whitening: Whitening | None = None

    @property
    def parts(self) -> dict[str, Tensor]:
        """Each term's numbers."""
        return {name: term.values for name, term in self.terms.items()}

    @property
    def contrastive(self) -> Tensor:
        return self.parts["data"] + self.parts["model"]

    @property
    def mismatch(self) -> float:
        """The largest difference between the parts' sum and the real update: rounding."""
        return float((torch.stack(list(self.parts.values())).sum(0) - (self.after - self.before)).abs().max())


def ready_copy(run: Run) -> tuple[Run, str]:
    """A copy whose next update is one of contrastive divergence, and a note on what that took."""
    copy, settings = run.copy(), run.settings
    trainer, learner = copy.trainer, copy.trainer.learner
    if not isinstance(learner, ContrastiveLearner):
        raise InputError(
            f"{METHODS[settings.method].title} is solved in one go, so it has no updates to slow down. "
            "Choose one of the RBMs in the lab."
        )
    trainer.failure = None
    if trainer.epoch < learner.generative_epochs(settings):
        return copy, ""
    trainer.change({"epochs": max(int(trainer.epoch), settings.epochs) + 1})
    return copy, "The run's generative epochs are over, so this is the update that one more would begin with."


def after_updates(run: Run, count: int) -> Run:
    """`run` as that many more updates of contrastive divergence would leave it. It does not move itself."""
    for _ in range(count):
        run, _ = ready_copy(run)
        run.advance()
    return run


def _as_changes(
    learner: ContrastiveLearner, sums: dict[str, Term], rows: int, settings: Settings, time: float
) -> dict[str, Term]:
    """Sums over a batch as changes of the weights, and after them the optimiser's own terms."""
    model, eta = learner.model, rate_at(settings, time)
    weights, groups = model.components(), model.unit_groups() or {ALL: slice(None)}
    rate, rates = weights.new_full((len(weights), 1), eta), {RATE: eta}
    if "relevant" in groups:
        factor = rates["the relevant units' rate factor $r$"] = learner.rate_factor("relevant", settings)
        rate[groups["relevant"]] *= factor
    terms = {
        name: term._replace(
            values=rate / rows * term.values, symbols=rates | {"the batch's rows $K$": rows} | term.symbols
        )
        for name, term in sums.items()
    }
    if (whitening := learner.whitening(settings)) is not None:
        step = torch.stack([term.values for term in terms.values()]).sum(0)
        removed = r"- \textstyle \sum_{{i=1}}^{{p}} (1 - e_{{p+1}} / e_i) (u_i \cdot \Delta {}) \, u_i"
        latex = {group: removed.format(FILTERS[group]) for group in groups}
        symbols = {
            "the whitened components $p$": len(whitening.directions),
            "the largest variance $e_1$": float(whitening.variances[0]),
            "the first that is left alone, $e_{p+1}$": float(whitening.level),
        }
        terms["whitening"] = Term(whitening.rows(step) - step, latex, symbols)
    if decay := settings.weight_decay:
        latex = {group: rf"- {RATES[group]} \, d \, {FILTERS[group]}" for group in groups}
        terms["decay"] = Term(-rate * decay * weights, latex, rates | {"the weight decay $d$": decay})
    if momentum := momentum_at(settings, time):
        velocity = torch.cat([learner.slot("velocity", name).flatten(0, -2) for name in model.LAYERS])
        latex = dict.fromkeys(groups, r"+ m \, v")
        terms["momentum"] = Term(momentum * velocity, latex, {"the momentum $m$": momentum})
    return terms


def trace_update(run: Run) -> Trace:
    """The update that `run` would make next, with the very random numbers that it would draw."""
    copy, note = ready_copy(run)
    trainer, settings, time = copy.trainer, copy.settings, copy.trainer.epoch
    learner, batch, unlabelled = (
        trainer.learner,
        trainer.next_batch(),
        trainer.batches.unlabelled(trainer.step),
    )
    explainer = trainer.copy().learner
    assert isinstance(explainer, ContrastiveLearner)
    told, before = explainer.explain(batch, settings, time, unlabelled), copy.model.components().clone()
    terms = _as_changes(explainer, told.terms, told.rows, settings, time)
    groups = {name: units for name, units in copy.model.unit_groups().items() if len(before[units])}
    learner.update(batch, settings, time, unlabelled)
    if unlabelled is not None and settings.use_unlabelled and told.unlabelled is None:
        note = f"{note} The unlabelled rows have no part in this update.".strip()
    groups, after = groups or {ALL: slice(None)}, copy.model.components()
    return Trace(settings, batch, told, groups, terms, before, after, note, explainer.whitening(settings))
