"""The plain RBM."""

from rbmcore.methods.rbm.defaults import own_data_defaults, paper_defaults, pcd_data_defaults
from rbmcore.training.declarations import OPTIMISER, Method, Setting
from rbmcore.training.shared_settings import CONTRASTIVE, N_HIDDEN

# fmt: off
AVERAGING = Setting("averaging", 0.0, "Weight averaging",
        "Not in the papers: the final model is the mean of the weights over this last share of the epochs.",
        OPTIMISER, (0, 1), needs_an_end=True, off=0)
# fmt: on
PLAIN = Method(
    "rbm",
    "Plain RBM",
    "Learns to generate the data, and never sees a label.",
    f"{__name__}.learner:RBMLearner",
    f"{__name__}.estimator:RBM",
    (N_HIDDEN, *CONTRASTIVE, AVERAGING),
    own_data_defaults=own_data_defaults,
    paper_defaults=paper_defaults,
    pcd_defaults={
        "learning_rate": 0.2,
        "rate_decay": 1,
        "momentum": 0,
        "weight_decay": 0,
        "centre": True,
        "centre_hidden": True,
    },
    pcd_data_defaults=pcd_data_defaults,
    shared_prefix=lambda settings: ("rbm", settings.epochs),
)
METHODS = [PLAIN]
