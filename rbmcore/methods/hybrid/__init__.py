"""Luo's hybrid third-order RBM."""

from rbmcore.methods.hybrid.defaults import own_data_defaults, paper_defaults
from rbmcore.training.declarations import ESSENTIAL, FINE_TUNING, MODEL, OPTIMISER, Method, Setting, Twin
from rbmcore.training.shared_settings import (
    BALANCE_CLASSES,
    CONTRASTIVE,
    FULL_SUPERVISED_STEP,
    UNLABELLED_AFTER,
)

# fmt: off
SETTINGS = (
    Setting("n_relevant", 20, "Relevant units per class",
            "Units that learn from one class only, and that decide the class.",
            ESSENTIAL, (1, 2000), symbol="R"),
    Setting("n_irrelevant", 100, "Irrelevant units",
            "Units that all classes share; they soak up what says nothing of the class.",
            ESSENTIAL, (0, 20_000), symbol="IR"),
    Setting("temperature", 10.0, "Temperature",
            "Higher blurs P(y|x⁻), so the negative phase reaches more of the wrong classes.",
            ESSENTIAL, (0.01, 1000), symbol="T", live=True),
    *CONTRASTIVE,
    BALANCE_CLASSES,
    UNLABELLED_AFTER,
    FULL_SUPERVISED_STEP,
    Setting("chains_per_class", 30, "Chains per class",
            "How many persistent chains each class keeps, when the sampler is pcd.",
            OPTIMISER, (1, 1000)),
    Setting("relevant_rate", 1.0, "Relevant rate factor",
            "Multiplies the relevant units' rate, as they see only their own class.",
            OPTIMISER, (0.01, 1000), live=True, off=1),
    Setting("cooling", 1.0, "Cooling",
            "The temperature falls steadily to this share of itself by the end; 1 holds it.",
            OPTIMISER, (0.001, 1), live=True, needs_an_end=True),
    Setting("patience", 0, "Patience",
            "Stop when training error has not fallen for this many epochs (Luo: 10); 0 is never.",
            OPTIMISER, (0, 10_000), live=True, needs_an_end=True),
    Setting("sample_label", True, "Sample the negative label",
            "Draw y⁻, as Luo does, instead of weighting classes by P(y|x⁻).",
            MODEL, live=True, off=True),
    Setting("alpha", 0.0, "Discriminative term",
            "Not in the paper: the weight of a term that raises P(y|x) directly.",
            MODEL, (0, 1000), symbol="α", live=True, off=0),
    Setting("adversarial", 0.0, "Adversarial step for α",
            "Not in the paper: the discriminative term sees each row moved this far in the direction that"
            " misleads the model most.",
            MODEL, (0, 1e6), live=True, off=0, needs="alpha"),
    Setting("class_bias_rate", 0.0, "Class biases' rate factor",
            "Not in the paper: above 0, each class has a bias that learns at this multiple of the rate.",
            MODEL, (0, 10_000), off=0),
    Setting("relevant_bias", 0.0, "Starting relevant bias",
            "Below zero, relevant units start mostly off and learn to specialise.",
            MODEL, (-20, 20), off=0),
    Setting("irrelevant_bias", 0.0, "Starting irrelevant bias",
            "Below zero, irrelevant units leave more of a row to the others.",
            MODEL, (-20, 20), off=0),
    Setting("finetune_epochs", 0, "Fine-tuning epochs",
            "Epochs on P(y|x) alone after the generative ones.",
            FINE_TUNING, (0, 10_000), live=True, needs_an_end=True),
    Setting("finetune_keep", "best", "Epoch that is kept",
            "best is the fine-tuning epoch with the best validation accuracy, which that choice flatters.",
            FINE_TUNING, choices=("best", "last")),
    Setting("finetune_rate", 0.001, "Fine-tuning rate",
            "Adam's first step size, which falls steadily to zero.",
            FINE_TUNING, (1e-7, 1), live=True),
    Setting("finetune_temperature", 3.0, "Fine-tuning temperature",
            "The temperature of the P(y|x) that fine-tuning raises.",
            FINE_TUNING, (0.01, 1000), live=True),
    Setting("finetune_dropout", 0.15, "Fine-tuning dropout",
            "Not in the paper: the share of inputs hidden in each row.",
            FINE_TUNING, (0, 0.9), live=True, off=0, needs="finetune_epochs"),
    Setting("finetune_adversarial", 0.0, "Adversarial step",
            "Not in the paper: each row first moves this far in the direction that misleads the model most.",
            FINE_TUNING, (0, 100), live=True, off=0, needs="finetune_epochs"),
)
DEFAULTS = {"learning_rate": 0.2, "relevant_rate": 2, "rate_decay": 0.5, "momentum": 0, "weight_decay": 0,
            "centre": True, "sample_visible": True, "init_std": 0.03, "relevant_bias": -2,
            "full_supervised_step": True}
PCD_DEFAULTS = {"learning_rate": 0.1, "relevant_rate": 3, "relevant_bias": -4, "centre_hidden": True,
                "temperature": 3, "cooling": 1, "alpha": 10, "class_bias_rate": 30, "momentum": 0}
# fmt: on


HYBRID = Method(
    "hybrid",
    "Hybrid RBM",
    "Each class has units of its own; shared units take what all classes have in common (Luo).",
    f"{__name__}.learner:HybridLearner",
    f"{__name__}.estimator:HybridRBM",
    SETTINGS,
    DEFAULTS,
    own_data_defaults=own_data_defaults,
    paper_defaults=paper_defaults,
    pcd_defaults=PCD_DEFAULTS,
    twins={"no-irrelevant": Twin("no irrelevant units", {"n_irrelevant": 0})},
)
METHODS = [HYBRID]
