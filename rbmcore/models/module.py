"""A model as a trainable `torch.nn.Module`."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from rbmcore.models.base import BoltzmannModel, Classifier, Model

FIXED = ("centre", "mean")


class TorchModule(nn.Module):
    """Holds copies of a model's tensors as parameters, and runs the model's own equations on them.

    Calling it gives class logits where the model has a P(y|x), and otherwise the features. The logits are
    divided by `calibration`. With a `scaling`, rows are first taken to the model's units.
    """

    def __init__(
        self, model: Model, calibration: float = 1.0, scaling: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__()
        self.calibration = calibration
        scaling = scaling or {"kind": "none", "offset": 0.0, "scale": 1.0}
        self._clips = scaling["kind"] in ("pixels", "range", "minmax")
        self.offset: Tensor
        self.scale: Tensor
        for name in ("offset", "scale"):
            self.register_buffer(name, torch.tensor(scaling[name]), persistent=scaling["kind"] != "none")
        self._type, self._names = type(model), list(model.tensors())
        self._gaussian = isinstance(model, BoltzmannModel) and model.visible.gaussian
        for name, tensor in model.tensors().items():
            if name in FIXED:
                self.register_buffer(name, tensor.clone())
            else:
                self.register_parameter(name, nn.Parameter(tensor.clone()))

    @property
    def model(self) -> Model:
        """The equations on the present parameters, such as `module.model.marginal_free_energy(x)`."""
        return self._type.from_tensors({name: getattr(self, name) for name in self._names}, self._gaussian)

    def scaled(self, x: Tensor) -> Tensor:
        """The rows in the units that `model` takes."""
        x = (x - self.offset) / self.scale
        return x.clamp(0, 1) if self._clips else x

    def features(self, x: Tensor) -> Tensor:
        return self.model.features(self.scaled(x))

    def forward(self, x: Tensor) -> Tensor:
        model = self.model
        if isinstance(model, Classifier):
            return model.class_scores(self.scaled(x)) / self.calibration
        return self.features(x)
