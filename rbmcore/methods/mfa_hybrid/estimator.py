"""The MFA hybrid RBM as a scikit-learn classifier and transformer."""

from dataclasses import KW_ONLY, dataclass

from rbmcore.estimators.docstrings import documented
from rbmcore.methods.hybrid.estimator import HybridRBM


@documented()
@dataclass(repr=False, eq=False)
class MFAHybridRBM(HybridRBM):
    """Luo's hybrid RBM, trained to keep the class in its relevant units only. It is in neither paper.

    From epoch `dip` on, Xie's MFA criterion (`lam`) separates the classes in the relevant units, and `mu`
    removes them from the irrelevant units. With `lam=0` and `mu=0` it is `HybridRBM`.

    Attributes
    ----------
    The same as `HybridRBM`'s.
    """

    _: KW_ONLY
    lam: float | None = None
    mu: float | None = None
    dip: int | None = None
    k1: int | None = None
    k2: int | None = None

    def _method(self) -> str:
        return "mfa-hybrid"
