"""The lab's one-click demos. Each lists what its caption claims, and the tests check that it happens."""

from typing import NamedTuple

from rbmcore.lessons.claims import START, Claim

RUN, TWIN = "run", "twin"
"""The names by which a demo's claims know its two runs."""


class Demo(NamedTuple):
    title: str
    caption: str
    dataset: str
    method: str
    preset: str = "default"
    twin: str = ""
    """A name from `twins_of`, or none."""
    view: str = "filters"
    """The lab's view that it opens on."""
    claims: tuple[Claim, ...] = ()
    vary: str = ""
    """Values to train side by side, as in the URL. For claims, the first is the run and the last the twin."""


# fmt: off
DEMOS = {
    "both": Demo(
        "Both papers",
        "Our addition joins the two papers. From dip on, the digit leaves the irrelevant units, which keep"
        " the handwriting, and so any digit can be redrawn as any other.",
        "mnist-5k", "mfa-hybrid", twin="no-irrelevant",
        claims=(
            Claim("The relevant units tell the digit far better than the irrelevant ones.",
                  (RUN, "nn_relevant"), (RUN, "nn_irrelevant"), 0.2),
            Claim("1-NN does better on the relevant units than on the pixels.",
                  (RUN, "nn_relevant"), (RUN, "raw_accuracy"), 0),
            Claim("Redrawn digits read as their new class about as often as real digits do.",
                  (RUN, "swaps_recognised"), (RUN, "raw_accuracy"), -0.1),
            Claim("Irrelevant units shorten the relevant filters.",
                  (TWIN, "relevant_norm"), (RUN, "relevant_norm"), 1),
        ),
    ),
    "luo": Demo(
        "Hybrid RBM (Luo)",
        "Each digit gets units of its own, and shared units take the strokes, which keeps the relevant"
        " filters short. The strokes still give the digit away: 1-NN does well on the irrelevant units too.",
        "mnist-5k", "hybrid", "lecture", twin="no-irrelevant",
        claims=(
            Claim("Irrelevant units shorten the relevant filters.",
                  (TWIN, "relevant_norm"), (RUN, "relevant_norm"), 1),
            Claim("1-NN on the irrelevant units is about as good as on the pixels.",
                  (RUN, "nn_irrelevant"), (RUN, "raw_accuracy"), -0.03),
        ),
    ),
    "xie": Demo(
        "Labels join in (Xie)",
        "An RBM learns without labels. From dip on, marginal Fisher analysis draws each class together.",
        "mnist-5k", "mfa-rbm", twin="plain-rbm",
        claims=(Claim("The labels improve the features.", (RUN, "accuracy"), (TWIN, "accuracy"), 0.01),),
    ),
    "lambda": Demo(
        "Four values of λ",
        "Xie's MFA-RBM with four strengths of the regulariser. They are one run until dip. Then, with any λ"
        " above 0, the features vary more between the classes. Does accuracy follow?",
        "mnist-5k", "mfa-rbm", view="map", vary="lam:0,1,5,20",
        claims=(
            Claim("The features vary more between classes.",
                  (TWIN, "between_scatter"), (RUN, "between_scatter"), 1),
        ),
    ),
    "mu": Demo(
        "Four values of μ",
        "Not in the papers: the larger μ, the less of the digit is left in the irrelevant units, and the"
        " better a digit can be redrawn as another.",
        "mnist-5k", "mfa-hybrid", view="swap", vary="mu:0,5,15,50",
        claims=(
            Claim("Less of the digit is left.", (RUN, "nn_irrelevant"), (TWIN, "nn_irrelevant"), 0.15),
            Claim("Redrawn digits read as their new class.",
                  (TWIN, "swaps_recognised"), (RUN, "swaps_recognised"), 0.3),
        ),
    ),
    "clutter": Demo(
        "Clutter",
        "Luo's hybrid RBM on outlines behind random bars. The irrelevant units take the bars, which say"
        " nothing about the class.",
        "shapes", "hybrid", twin="no-irrelevant",
        claims=(
            Claim("The relevant units tell the shape far better than the irrelevant ones.",
                  (RUN, "nn_relevant"), (RUN, "nn_irrelevant"), 0.2),
        ),
    ),
    "faces": Demo(
        "Faces and lighting",
        "Luo's hybrid RBM on photographs, with our whitened update. The relevant units take the person and"
        " the irrelevant ones the lighting, so anyone can be redrawn under another's lighting.",
        "yale-b", "hybrid",
        claims=(
            Claim("The relevant units tell the person far better than the irrelevant ones.",
                  (RUN, "nn_relevant"), (RUN, "nn_irrelevant"), 0.1),
            Claim("It tells the person far better than 1-NN on the pixels, which the lighting misleads.",
                  (RUN, "accuracy"), (RUN, "raw_accuracy"), 0.1),
        ),
    ),
    "no-labels": Demo(
        "No labels",
        "A plain RBM, small enough to see every unit, learns to rebuild digits.",
        "mnist-5k", "rbm", "small",
        claims=(
            Claim("Its error on unseen digits falls.",
                  (START, "reconstruction_error"), (RUN, "reconstruction_error"), 0.03),
        ),
    ),
    "drawing": Demo(
        "Draw digits",
        "Not in the papers: with persistent chains, the hybrid RBM learns to draw each digit from noise.",
        "mnist-5k", "hybrid", "generative", view="samples",
        claims=(
            Claim("Its samples read as their digit nearly as often as real digits do.",
                  (RUN, "samples_recognised"), (RUN, "raw_accuracy"), -0.2),
        ),
    ),
    "few-labels": Demo(
        "100 labels",
        "Not in the papers: the hybrid RBM also learns from unlabelled rows, and its twin does not.",
        "mnist-5k", "hybrid", "few-labels", twin="no-unlabelled",
        claims=(Claim("Unlabelled rows improve it.", (RUN, "accuracy"), (TWIN, "accuracy"), 0.02),),
    ),
}
"""By a name that suits a URL, in the order of their buttons."""
# fmt: on
OPENING = "both"
