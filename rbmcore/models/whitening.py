"""The whitened update, which is not in the papers. N rows, D visible units, k leading components.

The largest stable learning rate is set by the variance along the rows' first principal component. In
photographs that is hundreds of times the variance along the directions that tell the classes apart, so those
are learnt slowly. Whitening shrinks the leading components in the gradient alone, which allows a higher rate.
The model, its energy and its filters stay as they are.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from rbmcore.models.gradient import Product
from rbmcore.models.random_streams import RandomStreams

SPARE_DIRECTIONS, ITERATIONS = 20, 3
NEGLIGIBLE = 1e-5
"""A variance below this share of the largest is taken for rounding."""


class Whitening(NamedTuple):
    directions: Tensor  # (k, D) the leading principal components, orthonormal
    variances: Tensor  # (k + 1,) along those, and along the next

    @classmethod
    def fit(cls, x: Tensor, count: int) -> "Whitening":
        """From rows as the weights see them, by subspace iteration (Halko, Martinsson and Tropp, 2011).

        Rows that span `count` directions or fewer keep the weakest of those as it is.
        """
        width = min(count + SPARE_DIRECTIONS, *x.shape)
        basis = RandomStreams(0).weights("whitening", (x.shape[1], width), 1).to(x)
        for _ in range(ITERATIONS):
            basis = torch.linalg.qr(x.T @ (x @ basis)).Q
        _, lengths, rotation = torch.linalg.svd(x @ basis, full_matrices=False)
        variances = lengths.square() / len(x)
        count = min(count, int((variances > NEGLIGIBLE * variances[0]).sum()) - 1)
        if count < 0:  # all rows are the same
            return cls(x[:0].clone(), x.new_ones(1))
        return cls(rotation[:count] @ basis.T, variances[: count + 1].clone())

    @property
    def level(self) -> Tensor:
        """The variance that the leading components are brought down to."""
        return self.variances[-1]

    def rows(self, x: Tensor) -> Tensor:
        """x − Σᵢ (1 − level / varianceᵢ) (x · uᵢ) uᵢ along the last axis, with uᵢ the directions."""
        flat = x.reshape(-1, x.shape[-1])
        excess = (flat @ self.directions.T).mul_(1 - self.level / self.variances[:-1])  # (N, k)
        return torch.addmm(flat, excess, self.directions, alpha=-1).view_as(x)

    def gradient(self, gradient: Tensor | Product) -> Tensor | Product:
        """Of weights or visible biases. A product HᵀX is whitened through X, and still need not be built."""
        if isinstance(gradient, Tensor):
            return self.rows(gradient)
        return gradient.with_visible(self.rows)
