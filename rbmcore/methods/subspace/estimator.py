"""Xie's regularised RBMs as a scikit-learn transformer."""

from dataclasses import dataclass
from typing import Any

from rbmcore.errors import InputError
from rbmcore.estimators.docstrings import documented
from rbmcore.methods.rbm.estimator import RBM
from rbmcore.methods.subspace.learner import Loss, SubspaceLearner
from rbmcore.training.learner import Task
from rbmcore.training.presets import method_defaults
from rbmcore.training.settings import Settings
from rbmcore.training.trainer import Trainer

_DEFAULT = method_defaults("mfa-rbm")
CRITERIA = ("fda", "mfa", "hkmfa")


@documented(
    criterion='"fda", "mfa", "hkmfa" or a callable\nWhat the labels minimise. A callable is any torch loss'
    " `criterion(h, y)` of a batch's hidden probabilities (rows, n_hidden) and labels from 0. Like the"
    " others it is divided by the batch's rows, so sum over them.",
    lam="None, or a number from 0 to 100000\nRegulariser strength (λ). None suits the criterion, since their"
    " scales differ a thousandfold.",
)
@dataclass(repr=False, eq=False, kw_only=True)
class SubspaceRBM(RBM):
    """An RBM whose features are also shaped by the labels, from epoch `dip` on (Xie et al.).

    Attributes
    ----------
    Those of `RBM`, and `classes_`.

    Examples
    --------
    >>> from rbmcore import SubspaceRBM, load_dataset
    >>> data = load_dataset("digits")
    >>> model = SubspaceRBM(criterion="mfa", n_hidden=16, dip=1, epochs=2).fit(data.x_train, data.y_train)
    >>> model.transform(data.x_test).shape
    (359, 16)
    """

    criterion: str | Loss = "mfa"
    lam: float | None = None
    dip: int | None = None
    k1: int | None = None
    k2: int | None = None
    graph_space: str = _DEFAULT.graph_space
    balance_classes: bool = _DEFAULT.balance_classes
    unlabelled: Any = None
    full_supervised_step: bool = _DEFAULT.full_supervised_step

    _needs_labels = True

    def _method(self) -> str:
        if callable(self.criterion):
            return "mfa-rbm"
        if self.criterion not in CRITERIA:
            raise InputError(
                f"criterion must be {', '.join(CRITERIA)} or a callable, not {self.criterion!r}."
            )
        return f"{self.criterion}-rbm"

    def _trainer(self, settings: Settings, task: Task) -> Trainer:
        trainer = super()._trainer(settings, task)
        assert isinstance(trainer.learner, SubspaceLearner)
        trainer.learner.loss = self.criterion if callable(self.criterion) else None
        return trainer
