"""One update of the hybrid, for Slow motion."""

from dataclasses import replace

import torch

from rbmcore.models.gradient import Outer, dense
from rbmcore.models.hybrid import HybridChain, HybridModel
from rbmcore.models.routing import Masked
from rbmcore.training.explanation import AGAIN, ChainStep, Explanation, Layer, NegativeLabels, Term
from rbmcore.training.learner import Labelled
from rbmcore.training.settings import Settings

NEGATIVES = "$h^-$ and $g^-$ are what class $k$'s units and the irrelevant units answer to $x^-$."
REMARK = (
    "The labels only route the step. A class's units learn from its rows and unlearn those with its $y^-$"
    " (Luo eq. 16), while the irrelevant units learn from every row (eq. 15)."
)
PERSISTENT_REMARK = (
    "Each chain keeps its class, so no $y^-$ is drawn: a class's units learn from its rows and unlearn its"
    " own chains, while the irrelevant units learn from every row."
)
REPAINTING = "Both kinds of unit paint {} $x^-$, with the class held fixed (Luo eq. 12)."
ANSWERS = (
    "Every class $k$'s units answer $x^-$ with $h^-$, class after class in the picture, and the irrelevant"
    " units answer with $g^-$."
)


def explain(
    model: HybridModel, chain: HybridChain, settings: Settings, temperature: float, labelled: int
) -> Explanation:
    told = Explanation(settings, "Luo eq. 15 and 16", NEGATIVES, REMARK)
    told.join(Labelled(chain.x, chain.y), labelled)
    _add_chain_steps(told, chain, temperature)
    _add_terms(told, replace(model, route=Masked), chain, temperature, labelled)
    return told


def _add_chain_steps(told: Explanation, chain: HybridChain, temperature: float) -> None:
    told.add(
        "Hidden probabilities",
        rf"h_j = \sigma({told.drive('x', 'y')}) \qquad g_j = \sigma({told.drive('x', '0')})",
        "Only the relevant units $h$ of the row's own class $y$ answer, while the irrelevant units $g$ answer"
        " every row. Each has a filter $w$ and a bias $c$ (Luo eq. 10 and 11)." + told.key,
        Layer("relevant P(h | x, y)", chain.h),
        Layer("irrelevant P(g | x)", chain.g),
    )
    coins = r"\hat h_j \sim \mathrm{Bernoulli}(h_j) \qquad \hat g_j \sim \mathrm{Bernoulli}(g_j)"
    down = told.repainting(r"W^{y} \hat h + W^0 \hat g + b")
    up = rf"h^-_j = \sigma({told.drive('x^-', 'k')}) \qquad g^-_j = \sigma({told.drive('x^-', '0')})"
    for number, step in enumerate(chain.steps, 1):
        samples = [Layer("sampled ĥ", step.h_sample), Layer("sampled ĝ", step.g_sample)]
        if number == 1:
            told.add_samples(coins, chain.start, *samples, label="y")
        told.add(
            f"Gibbs step {number}",
            down,
            AGAIN if number > 1 else REPAINTING.format(told.negative),
            *samples * (number > 1),
            Layer(f"x⁻, step {number}", step.x, visible=True),
        )
    told.add(
        "Answers",
        up,
        ANSWERS,
        Layer("relevant h⁻, all classes", chain.input_negative.flatten(1).sigmoid()),
        Layer("irrelevant g⁻", chain.g_negative),
    )
    if chain.start is not None:  # a persistent chain keeps its class
        told.remark = PERSISTENT_REMARK
        return
    who = "Each class, in proportion," if chain.y_negative is None else "The class $y^-$ that is drawn"
    equation = (
        r"y^- \sim P_T(k \mid x^-) \propto \exp \Big( \tfrac{1}{T} \textstyle\sum_j"
        rf" \log \big(1 + \exp({told.drive('x^-', 'k')})\big) \Big)"
    )
    sentence = (
        f"Which class would claim this reconstruction? The temperature $T$, now {temperature:.3g}, blurs the"
        f" vote (Luo eq. 21). {who} will unlearn it."
    )
    labels = NegativeLabels(chain.steps[-1].x, chain.p_negative, chain.y_negative)
    told.chain_steps.append(ChainStep("Label y⁻", equation, sentence, labels=labels))


def _add_terms(
    told: Explanation, model: HybridModel, chain: HybridChain, temperature: float, labelled: int
) -> None:
    gradients, alpha = model.gradients(chain), told.settings.alpha
    relevant, irrelevant = gradients["relevant"], gradients["irrelevant"]
    assert isinstance(relevant, Outer) and isinstance(irrelevant, Outer)
    x, x_negative, symbols = told.seen("x"), told.seen("x^-"), {"the temperature $T$": temperature}
    rows = r"\sum_t P_T(k \mid x^-) \," if chain.y_negative is None else r"\sum_{t:\, y^- = k}"
    if told.is_persistent:
        rows = r"\sum_{t:\, y = k}"
    told.add_phases(
        Outer(torch.cat([relevant.hidden, irrelevant.hidden], 1), relevant.visible),
        {"relevant": rf"\sum_{{t:\, y = k}} h_j \, {x}", "irrelevant": rf"\sum_t g_j \, {x}"},
        {"relevant": rf"- {rows} h_j^- \, {x_negative}", "irrelevant": rf"- \sum_t g_j^- \, {x_negative}"},
        {} if told.is_persistent else symbols,  # with no vote on y⁻, the temperature has no part
    )
    if alpha:
        seen, y, step = chain.x[:labelled], chain.y[:labelled], told.settings.adversarial
        if step:
            seen = model.adversarial(seen, y, temperature, step)
            symbols = symbols | {r"the length of the adversarial step $\delta$": step}
        slope = dense(model.discriminative_gradients(seen, y, temperature)["relevant"], model.relevant)
        row = r"x + \delta" if step else "x"
        told.terms["discriminative"] = Term(
            torch.cat([alpha * temperature * slope.flatten(0, 1), torch.zeros_like(model.irrelevant)]),
            {"relevant": rf"+ \alpha \, T {told.over_labelled} \nabla \log P_T(y \mid {row})"},
            symbols | {r"the discriminative term's weight $\alpha$": alpha},
            "Discriminative term α",
        )
        told.remark += r" The term with $\alpha$ is not in the paper."
        told.remark += r" It sees each row moved by the $\delta$ that misleads the model most." * bool(step)
