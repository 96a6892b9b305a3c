"""One update as a method explains it: the steps of its chain, and the named terms of its gradient.

Equations are LaTeX, and sentences Markdown.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from rbmcore.models.gradient import Outer
from rbmcore.models.graphs import Graphs
from rbmcore.training.learner import Labelled
from rbmcore.training.settings import Settings

ALL = ""
"""The unit group of a model whose units are of one kind."""
COINS = "Each unit tosses a coin with its probability. That stops the model from simply copying its input."
PERSISTENT = (
    "Not in the papers: the chains do not start at the data, but go on from where earlier updates left them."
    " So they wander to whatever the model finds likely, which is unlearnt unless the data bear it out."
)
CHAIN_LABELS = {
    "y": " Each row takes a chain of its own class, and has nothing else in common with it.",
    r"\tilde y": r" A chain has a label $\tilde y$ of its own, and nothing to do with the row above it.",
    "": " A chain has nothing to do with the row above it.",
}
CHAIN_COINS = "Each unit answers the chain, not the data, and tosses a coin with that probability."
AGAIN = "The chain goes round again, with new coins. Each round leads further from its start."
CHAINS_LAYER = "chains x̃"


class Layer(NamedTuple):
    name: str
    values: Tensor  # (K, D) or (K, units)
    visible: bool = False


class NegativeLabels(NamedTuple):
    x: Tensor  # (K, D) x⁻
    probabilities: Tensor  # (K, C)
    y: Tensor | None  # (K,) drawn from them, unless their expectation is used


class ChainStep(NamedTuple):
    name: str
    equation: str
    sentence: str
    layers: tuple[Layer, ...] = ()
    """Those that it adds to the chain. Their rows are the batch's, the labelled first."""
    labels: NegativeLabels | None = None


class Term(NamedTuple):
    values: Tensor  # (units, D)
    latex: dict[str, str]
    """The term with its sign, for each unit group that it moves."""
    symbols: dict[str, float]
    """The present value of each number in the LaTeX, by a phrase such as "the temperature $T$"."""
    title: str = ""


class Explanation:
    def __init__(self, settings: Settings, source: str, negatives: str, remark: str) -> None:
        self.settings = settings
        self.source, self.negatives, self.remark = source, negatives, remark
        """The equations that CD follows, what its negative phase's symbols mean, and what the terms do."""
        self.chain_steps: list[ChainStep] = []
        self.terms: dict[str, Term] = {}
        """Summed over the batch. `data` and `model` are CD's two phases."""
        self.graphs: Graphs | None = None
        self.rows = 0
        """How many the terms sum over, unlabelled ones included."""
        self.is_persistent = settings.sampler == "pcd"
        self.negative = "the chain's next state" if self.is_persistent else "a reconstruction"
        """What x⁻ is."""
        self.weight = ""
        """The LaTeX of any factor on the generative terms."""
        self.rule = "PCD" if self.is_persistent else "CD"
        self.unlabelled: Labelled | None = None
        """The rows that joined the batch with no label, and the class drawn for each, or else −1."""

    def join(self, rows: Labelled, labelled: int) -> None:
        """Note which of the update's rows came with no label."""
        if len(rows.y) > labelled:
            self.unlabelled = Labelled(rows.x[labelled:], rows.y[labelled:])

    @property
    def over_labelled(self) -> str:
        """The sum of a term that needs true labels."""
        return r"\sum_t" if self.unlabelled is None else r"\sum_{t \text{ labelled}}"

    def weigh_supervised(self, weight: float) -> None:
        """Multiply the terms that sum over the labelled rows alone."""
        for name, term in self.terms.items():
            if weight != 1 and any(self.over_labelled in latex for latex in term.latex.values()):
                weighted = rf"\rho {self.over_labelled}"
                self.terms[name] = term._replace(
                    values=weight * term.values,
                    latex={
                        group: old.replace(self.over_labelled, weighted) for group, old in term.latex.items()
                    },
                    symbols=term.symbols | {r"the update's rows per labelled row $\rho$": weight},
                )

    def add(self, name: str, equation: str, sentence: str, *layers: Layer) -> None:
        self.chain_steps.append(
            ChainStep(name, equation, sentence, tuple(one for one in layers if one.values.numel()))
        )

    def add_phases(
        self, gradient: Outer, data: dict[str, str], model: dict[str, str], symbols: dict[str, float]
    ) -> None:
        """The first half of the gradient's rows is the data's phase, and the second the model's."""
        (h, h_negative), (x, x_negative) = (rows.chunk(2) for rows in gradient)
        self.rows = len(x)
        self.terms["data"] = Term(h.T @ x, data, {})
        self.terms["model"] = Term(h_negative.T @ x_negative, model, symbols)

    def add_samples(self, equation: str, start: Tensor | None, *samples: Layer, label: str = "") -> None:
        """The first hidden samples: of the data's answer, or else of the persistent chains' at `start`.

        `label` is the symbol of a chain's class, if the units h see one.
        """
        if start is not None:
            self.add(
                "Persistent chains",
                r"\tilde x = \text{the } x^- \text{ of an earlier update, or noise at first}",
                PERSISTENT + CHAIN_LABELS[label],
                Layer(CHAINS_LAYER, start, True),
            )
            given = f", {label}" if label else ""
            equation = equation.replace("(h_j)", rf"\big(P(h_j{{=}}1 \mid \tilde x{given})\big)")
            equation = equation.replace("(g_j)", r"\big(P(g_j{=}1 \mid \tilde x)\big)")
        self.add("Samples", equation, COINS if start is None else CHAIN_COINS, *samples)

    def add_centring(self, mean: Tensor | None, chain: Any, group: str = ALL) -> None:
        """What centring the last hidden units, around this running mean, adds to CD."""
        if mean is not None:
            values = torch.zeros_like(self.terms["data"].values)
            values[-len(mean) :] = -mean[:, None] * (chain.x - chain.steps[-1].x).sum(0)
            bar = r"\bar g_j" if group == "irrelevant" else r"\bar h_j"
            latex = rf"- {self.weight}{bar} \sum_t (x - x^-)"
            self.terms["centring"] = Term(values, {group: latex}, {}, "Centring the hidden units")
            self.remark += f" The term with a unit's running mean ${bar}$ is not in the papers."

    def seen(self, x: str) -> str:
        """The input `x` as the weights see it."""
        return rf"({x} - \bar x)" if self.settings.centre else x

    def drive(self, x: str, kind: str = "") -> str:
        """What `x` sends to a hidden unit, whose filter and bias bear `kind` as their superscript."""
        mark = f"^{{{kind}}}" if kind else ""
        return rf"w{mark}_j \cdot {self.seen(x)} + c{mark}_j"

    def repainting(self, drive: str) -> str:
        """How x⁻ comes of what the hidden units send down."""
        gaussian = self.settings.visible == "gaussian"
        mean = drive if gaussian else rf"\sigma({drive})"
        if not self.settings.sample_visible and not self.is_persistent:
            return f"x^- = {mean}"
        return r"x^- \sim " + (
            rf"\mathcal{{N}}({mean},\ 1)" if gaussian else rf"\mathrm{{Bernoulli}}({mean})"
        )

    @property
    def key(self) -> str:
        """How to read a picture of hidden units."""
        centring = r" The weights see each row less the training mean $\bar x$." * self.settings.centre
        return rf" $\sigma$ squashes the sum into 0 to 1. A cell is a unit, and white is 1.{centring}"
