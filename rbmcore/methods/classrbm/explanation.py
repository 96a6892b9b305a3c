"""One update of the classification RBM, for Slow motion."""

from rbmcore.models.classrbm import ClassRBMModel, LabelledChain
from rbmcore.models.gradient import Outer, dense
from rbmcore.training.explanation import AGAIN, ALL, ChainStep, Explanation, Layer, NegativeLabels, Term
from rbmcore.training.learner import Labelled
from rbmcore.training.settings import Settings

NEGATIVES = "$h^-$ is the hidden layer's answer to $x^-$ and $y^-$."
REMARKS = {
    "generative": "The objective is generative, so {} is the whole step.",
    "discriminative": "The objective is discriminative, so {} has the weight 0, and training runs no chain.",
    "hybrid": r"{} raises $P(x, y)$, and the exact discriminative term raises $P(y \mid x)$.",
}
REPAINTING = (
    "The units that are on paint {} $x^-$, and vote for a label $y^-$ through $U$ and the"
    " class biases $d$. The hidden layer answers both in turn."
)


def explain(
    model: ClassRBMModel, chain: LabelledChain, settings: Settings, share: float, labelled: int
) -> Explanation:
    told = Explanation(settings, "Larochelle and Bengio", NEGATIVES, "")
    told.remark, told.weight = REMARKS[settings.objective].format(told.rule), r"\gamma \, "
    told.join(Labelled(chain.x, chain.y), labelled)
    told.add(
        "Hidden probabilities",
        rf"h_j = P(h_j{{=}}1 \mid x, y) = \sigma({told.drive('x')} + U_{{yj}})",
        "Each hidden unit compares the row with its filter $w_j$, and adds its bias $c_j$ and its weight"
        " $U_{yj}$ for the row's class." + told.key,
        Layer("P(h | x, y)", chain.h),
    )
    told.add_samples(
        r"\hat h_j \sim \mathrm{Bernoulli}(h_j)",
        chain.start,
        Layer("sampled ĥ", chain.steps[0].h_sample),
        label=r"\tilde y",
    )
    for number, step in enumerate(chain.steps, 1):
        told.add(
            f"Gibbs step {number}",
            told.repainting(r"W \hat h + b") + rf" \qquad h^-_j = \sigma({told.drive('x^-')} + U_{{y^- j}})",
            AGAIN if number > 1 else REPAINTING.format(told.negative),
            Layer(f"x⁻, step {number}", step.x, visible=True),
            Layer(f"P(h | x⁻, y⁻), step {number}", step.h),
        )
    vote = r"y^- \sim P(k \mid \hat h) \propto \exp(d_k + U_k \cdot \hat h)"
    sentence = "Which class do the sampled hidden units stand for? The one that is drawn will be unlearnt."
    sentence += " It stays with the chain, as its next label." * told.is_persistent
    told.chain_steps.append(
        ChainStep("Label y⁻", vote, sentence, labels=NegativeLabels(step.x, step.p, step.y))
    )
    gradient, x = model.generative_gradients(chain)["weights"], told.seen("x")
    assert isinstance(gradient, Outer)
    told.add_phases(
        Outer(share * gradient.hidden, gradient.visible),
        {ALL: rf"\gamma \sum_t h_j \, {x}"},
        {ALL: rf"- \gamma \sum_t h_j^- \, {told.seen('x^-')}"},
        {r"the generative weight $\gamma$": share},
    )
    if settings.objective != "generative":
        slope = dense(
            model.discriminative_gradients(chain.x[:labelled], chain.y[:labelled])["weights"], model.weights
        )
        told.terms["discriminative"] = Term(
            slope, {ALL: rf"+ {told.over_labelled} \nabla \log P(y \mid x)"}, {}, "Discriminative term"
        )
    return told
