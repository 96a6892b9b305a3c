"""What the two criteria add to the hybrid's update, for Slow motion."""

import torch
from torch import Tensor

from rbmcore.models.hybrid import HybridModel, Penalty
from rbmcore.training.explanation import Explanation, Term

PULL = (
    r" The term with $\lambda$ is Xie's criterion $L_2$ on the answers $s$ of all classes' relevant units:"
    " it draws neighbours of one class together, and rivals apart."
)
REMOVAL = (
    r" The term with $\mu$ moves each irrelevant unit's mean answer to a class, $\bar g_j(y)$, towards its"
    r" mean answer to the whole batch, $\langle g_j \rangle$."
)


def add_criteria(told: Explanation, model: HybridModel, x: Tensor, penalty: Penalty) -> None:
    settings = told.settings
    if penalty.relevant is None and penalty.irrelevant is None:
        when = f", and join in at epoch {settings.dip}" if settings.lam or settings.mu else ""
        told.remark += rf" The criteria with $\lambda$ and $\mu$ have no part in this update{when}."
        return

    def values(group: str, slope: Tensor) -> Tensor:
        change = torch.zeros_like(model.components())
        change[model.unit_groups()[group]] = -slope.T @ model.visible.centred(x)
        return change

    rows, seen = told.over_labelled, told.seen("x")
    if penalty.relevant is not None:
        latex = rf"- \lambda {rows} \frac{{\partial L_2}}{{\partial s_j}} \, s_j (1 - s_j) \, {seen}"
        told.terms["regulariser"] = Term(
            values("relevant", penalty.relevant),
            {"relevant": latex},
            {r"the regulariser's strength $\lambda$": settings.lam},
            "Regulariser λ",
        )
        told.remark += PULL
    if penalty.irrelevant is not None:
        latex = rf"- \mu {rows} \big(\bar g_j(y) - \langle g_j \rangle\big) \, g_j (1 - g_j) \, {seen}"
        told.terms["removal"] = Term(
            values("irrelevant", penalty.irrelevant),
            {"irrelevant": latex},
            {r"the class removal's strength $\mu$": settings.mu},
            "Class removal μ",
        )
        told.remark += REMOVAL
    told.remark += " Neither paper trains the hybrid this way."
