"""The baselines' models."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rbmcore.models.base import Model


@dataclass
class IdentityModel(Model):
    ones: Tensor  # (D,)

    def features(self, x: Tensor) -> Tensor:
        return x

    def components(self) -> Tensor:
        return self.ones.diag()

    def filters(self) -> NDArray[np.float32]:
        """The identity matrix, as windows that slide over a single 1: it takes no room."""
        line = np.zeros(2 * len(self.ones) - 1, np.float32)
        line[len(self.ones) - 1] = 1
        return np.lib.stride_tricks.sliding_window_view(line, len(self.ones))[::-1]

    def filter_norms(self) -> Tensor:
        return self.ones


@dataclass
class ProjectionModel(Model):
    directions: Tensor  # (n_components, D) of unit length
    mean: Tensor  # (D,)

    def features(self, x: Tensor) -> Tensor:
        return (x - self.mean) @ self.directions.T

    def components(self) -> Tensor:
        return self.directions


class PCAModel(ProjectionModel):
    """Its directions are orthogonal, so they lead back to the rows."""

    def invert(self, features: Tensor) -> Tensor:
        return torch.addmm(self.mean, features, self.directions)
