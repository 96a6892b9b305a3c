"""Luo's hybrid RBM: generative epochs under the paper's stopping rule, then optional fine-tuning."""

from dataclasses import replace
from functools import partial
from typing import Any

from torch import Tensor
from torch.nn.functional import one_hot

from rbmcore.methods.hybrid.explanation import explain
from rbmcore.models.gradient import adam, dense
from rbmcore.models.hybrid import HybridChain, HybridModel, Penalty
from rbmcore.models.random_streams import RandomStreams
from rbmcore.training.contrastive import STUCK, ContrastiveLearner, supervised_weight
from rbmcore.training.explanation import Explanation
from rbmcore.training.learner import Labelled, Task
from rbmcore.training.scoring import error_rate
from rbmcore.training.settings import Settings

FINE_TUNED = ("relevant", "relevant_bias")
FINE_TUNING_SLOTS = ("generative.", "best.", "mean.", "square.")


def temperature_at(settings: Settings, time: float) -> float:
    return settings.temperature * (1 - (1 - settings.cooling) * min(time / settings.epochs, 1))


class HybridLearner(ContrastiveLearner):
    """Trains a `HybridModel`.

    Its notes: `lowest_error` on the training rows and the `lowest_at` epoch, `stopped_at` once the
    stopping rule has fired, and fine-tuning's `adam_steps` and `best_error` on the validation rows.
    `generative_until` holds the end of the generative epochs where it is, whatever `epochs` is cut to."""

    model: HybridModel
    model_type = HybridModel

    def __init__(self, settings: Settings, task: Task, random: RandomStreams) -> None:
        super().__init__(settings, task, random)
        shape = (task.n_classes, settings.n_relevant, settings.n_irrelevant)
        biases = settings.relevant_bias, settings.irrelevant_bias
        self.model = HybridModel.start(self.visible, shape, random, settings.init_std, *biases)
        if settings.class_bias_rate:
            self.model.class_bias = self.visible.bias.new_zeros(task.n_classes)

    @staticmethod
    def n_units(settings: Settings, n_features: int, n_classes: int) -> int:
        return n_classes * settings.n_relevant + settings.n_irrelevant

    def rate_factor(self, parameter: str, settings: Settings) -> float:
        if parameter == "class_bias":
            return settings.class_bias_rate
        return settings.relevant_rate if parameter.startswith("relevant") else 1.0

    def generative_epochs(self, settings: Settings) -> int:
        epochs: int = settings.epochs
        planned = min(self.notes.get("stopped_at", epochs), epochs)
        return self.notes.get("generative_until", planned)

    def generative_model(self) -> HybridModel:
        if "adam_steps" not in self.notes:
            return self.model
        weights, bias = (self.slot("generative", name) for name in FINE_TUNED)
        return replace(self.model, relevant=weights, relevant_bias=bias)

    def planned_epochs(self, settings: Settings) -> int:
        return self.generative_epochs(settings) + settings.finetune_epochs

    def further(self, settings: Settings, epochs: int) -> dict[str, Any]:
        if "adam_steps" in self.notes:
            return {"finetune_epochs": settings.finetune_epochs + epochs}
        wanted = self.generative_epochs(settings) + epochs
        if wanted == settings.epochs:  # the plan is long enough, and only the stopping rule is in the way
            return {"patience": 0}
        return {"epochs": wanted}

    def changed(self, names: set[str], settings: Settings, time: float) -> None:
        if names & {"epochs", "patience"}:
            if self.notes.pop("stopped_at", None) is not None:
                self.notes["lowest_at"] = int(time)
            if time < settings.epochs:
                self._resume_generating()
            elif "adam_steps" not in self.notes:
                self.notes["generative_until"] = int(time)
        if (
            "finetune_epochs" in names
            and "adam_steps" in self.notes
            and time >= self.planned_epochs(settings)
        ):
            self._end_fine_tuning(settings)

    def _resume_generating(self) -> None:
        """Undo any fine-tuning: its weights no longer suit the irrelevant units."""
        if "adam_steps" in self.notes:
            self._go_back_to("generative")
        for note in ("generative_until", "adam_steps", "best_error"):
            self.notes.pop(note, None)
        self.slots = {key: slot for key, slot in self.slots.items() if not key.startswith(FINE_TUNING_SLOTS)}

    def milestones(self, settings: Settings) -> dict[str, int]:
        if settings.finetune_epochs:
            return {"fine-tuning": self.generative_epochs(settings)}
        return {"stopping rule": self.notes["stopped_at"]} if "stopped_at" in self.notes else {}

    def chain(self, batch: Labelled, settings: Settings, time: float) -> HybridChain:
        chain = partial(
            self.model.chain,
            *batch,
            settings.cd_steps,
            self.random,
            temperature=temperature_at(settings, time),
            sample_visible=settings.sample_visible,
            sample_label=settings.sample_label,
        )
        if settings.sampler == "cd":
            return chain()
        # A class's rows take its chains in turn, from a random one on. Past the last, the first come again.
        each, n_classes = settings.chains_per_class, self.task.n_classes
        turn = one_hot(batch.y, n_classes).cumsum(0).gather(1, batch.y[:, None])[:, 0] - 1
        first = (self.random.uniform("chains", (n_classes,)) * each).long()
        chains, taken = self.chains(n_classes * each), batch.y * each + (first[batch.y] + turn) % each
        moved = chain(start=chains[taken])
        chains[taken[turn < each]] = moved.steps[-1].x[turn < each]
        return moved

    def penalty(self, batch: Labelled, chain: HybridChain, settings: Settings, time: float) -> Penalty:
        """What a subclass adds to the update. The batch is the first rows of the chain."""
        return Penalty()

    def explain_penalty(self, told: Explanation, batch: Labelled, chain: HybridChain, time: float) -> None:
        """Add the terms of `penalty` to an explanation."""

    def may_stop(self, settings: Settings, epochs_done: int) -> bool:
        """Whether the stopping rule watches this epoch."""
        return True

    def explain(
        self, batch: Labelled, settings: Settings, time: float, unlabelled: Tensor | None = None
    ) -> Explanation:
        chain = self.chain(self.joined(batch, unlabelled, settings, time), settings, time)
        told = explain(self.model, chain, settings, temperature_at(settings, time), len(batch.y))
        self.explain_penalty(told, batch, chain, time)
        told.weigh_supervised(supervised_weight(settings, len(chain.x), len(batch.y)))
        told.add_centring(
            self.centre_hidden(self.model.gradients(chain), "irrelevant", chain.g, settings),
            chain,
            "irrelevant",
        )
        return told

    def update(
        self, batch: Labelled, settings: Settings, time: float, unlabelled: Tensor | None = None
    ) -> None:
        if time >= self.generative_epochs(settings):
            self._fine_tune(batch, settings, time)
            return
        chain = self.chain(self.joined(batch, unlabelled, settings, time), settings, time)
        temperature, penalty = temperature_at(settings, time), self.penalty(batch, chain, settings, time)
        weight = supervised_weight(settings, len(chain.x), len(batch.y))
        penalty = Penalty(*(None if slope is None else slope.mul_(weight) for slope in penalty))
        gradients = self.model.gradients(
            chain, weight * settings.alpha, temperature, len(batch.y), penalty, settings.adversarial
        )
        if isinstance(class_bias := gradients.get("class_bias"), Tensor):
            class_bias.mul_(weight)
        self.centre_hidden(gradients, "irrelevant", chain.g, settings)
        self.apply(gradients, len(chain.x), settings, time)

    def _fine_tune(self, batch: Labelled, settings: Settings, time: float) -> None:
        if "adam_steps" not in self.notes:
            self.notes["generative_until"] = self.generative_epochs(settings)
            self._keep("generative")
            self._remember_if_best(settings)  # the generative model is a candidate too
        step = self.notes["adam_steps"] = self.notes.get("adam_steps", 0) + 1
        x = batch.x
        if settings.finetune_dropout:  # a hidden input takes the value that the weights see as zero
            kept = self.random.uniform("dropout", x.shape).ge_(settings.finetune_dropout)
            seen = self.visible.centred(x)
            x = x - seen + seen * kept / (1 - settings.finetune_dropout)
        if settings.finetune_adversarial:
            x = self.model.adversarial(
                x, batch.y, settings.finetune_temperature, settings.finetune_adversarial
            )
        gradients = self.model.discriminative_gradients(x, batch.y, settings.finetune_temperature)
        rate = settings.finetune_rate * (self.planned_epochs(settings) - time) / settings.finetune_epochs
        for name in FINE_TUNED:
            parameter = self.model.parameters()[name]
            gradient = dense(gradients[name], parameter) / len(x)
            adam(
                parameter, gradient, self.slot("mean", name), self.slot("square", name), step=step, rate=rate
            )

    def _remember_if_best(self, settings: Settings) -> None:
        if self.task.validation is None or settings.finetune_keep == "last":
            return
        error = error_rate(self.model, *self.task.validation)
        if error <= self.notes.get("best_error", 1):
            self.notes["best_error"] = error
            self._keep("best")

    def _keep(self, kind: str) -> None:
        for name in FINE_TUNED:
            self.slot(kind, name).copy_(self.model.parameters()[name])

    def _go_back_to(self, kind: str) -> None:
        for name in FINE_TUNED:
            self.model.parameters()[name].copy_(self.slot(kind, name))

    def _end_fine_tuning(self, settings: Settings) -> None:
        self._remember_if_best(settings)
        if "best_error" in self.notes:
            self._go_back_to("best")

    def end_epoch(self, settings: Settings, epochs_done: int) -> None:
        if epochs_done > self.generative_epochs(settings):
            if epochs_done < self.planned_epochs(settings):
                self._remember_if_best(settings)
            else:
                self._end_fine_tuning(settings)
        elif settings.patience and self.may_stop(settings, epochs_done):
            error = error_rate(self.model, *self.task.train)
            if error < self.notes.get("lowest_error", 2):
                self.notes.update(lowest_error=error, lowest_at=epochs_done)
            elif epochs_done - self.notes["lowest_at"] >= settings.patience:
                self.notes["stopped_at"] = epochs_done

    def health_check(self, probe: Labelled, settings: Settings) -> str | None:
        if found := super().health_check(probe, settings):
            return found
        silent = self.model.relevant_input(probe.x).amax((0, 2)).sigmoid() < STUCK / 1000
        if count := int(silent[probe.y.unique()].sum()):
            otherwise = ", or raise the temperature" if settings.centre else ", or centre the inputs"
            return f"The relevant units of {count} of the classes died. {self.remedy(settings, otherwise)}"
        return None
