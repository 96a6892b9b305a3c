"""Xie's baselines: 1-NN on the inputs, and four linear projections."""

from typing import Any

from rbmcore.training.declarations import ESSENTIAL, Method, Setting
from rbmcore.training.shared_settings import NEIGHBOURS, ROWS

# fmt: off
N_COMPONENTS = Setting("n_components", 50, "Output dimension",
        "How many directions the rows are projected onto.",
        ESSENTIAL, (1, 20_000))
REG = Setting("reg", 100.0, "Ridge",
        "Added to the scatter matrix's diagonal, so that it can be inverted.",
        ESSENTIAL, (0, 1e9), symbol="reg")
# fmt: on
MARGINAL = (*NEIGHBOURS, N_COMPONENTS, REG)


def _method(name: str, title: str, about: str, kind: str, *settings: Setting, **more: Any) -> Method:
    paths = f"{__name__}.learner:{kind}Learner", f"{__name__}.estimator:{kind}"
    return Method(name, title, about, *paths, (*settings, *ROWS), paper_defaults=lambda data: {}, **more)


# fmt: off
METHODS = [
    _method("nn", "1-NN on inputs", "No learning: each input is a feature.", "Identity"),
    _method("pca", "PCA", "The directions in which the rows vary most, without labels.", "PCA", N_COMPONENTS),
    _method("fda", "FDA", "The directions that set the class means furthest apart.", "FDA", N_COMPONENTS, REG,
            criterion="fda"),
    _method("mfa", "MFA", "The directions that keep neighbours close, and rivals apart.", "MFA", *MARGINAL,
            criterion="mfa", defaults={"k2": 0}),
    _method("hkmfa", "hkMFA", "MFA in which closer pairs count for more.", "MFA", *MARGINAL,
            criterion="hkmfa", defaults={"k2": 0}, estimator_parameters={"heat_kernel": True}),
]
