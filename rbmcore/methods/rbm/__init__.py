"""The plain RBM."""

from rbmcore.methods.rbm.defaults import own_data_defaults, paper_defaults, pcd_data_defaults
from rbmcore.training.declarations import Method
from rbmcore.training.shared_settings import CONTRASTIVE, N_HIDDEN

PLAIN = Method(
    "rbm",
    "Plain RBM",
    "Learns to generate the data, and never sees a label.",
    f"{__name__}.learner:RBMLearner",
    f"{__name__}.estimator:RBM",
    (N_HIDDEN, *CONTRASTIVE),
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
