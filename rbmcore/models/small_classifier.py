"""The classifier that takes the place of 1-NN in a model file: one hidden layer on the model's features."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from rbmcore import work

FEWEST_UNITS, MOST_UNITS, ROWS_A_UNIT = 8, 64, 3
BATCH, BATCHES_A_ROUND = 128, 25
EPOCHS, FEWEST_ROUNDS, MOST_ROUNDS = 30, 8, 120
ROW_LENGTH = 3.0
"""The features are centred and scaled to this typical length. One scale serves all, as in 1-NN."""


@dataclass(frozen=True, eq=False)
class SmallClassifier:
    hidden_weights: Tensor  # (units, H)
    hidden_bias: Tensor  # (H,)
    output_weights: Tensor  # (H, A)
    output_bias: Tensor  # (A,)
    classes: Tensor  # (A,) the classes that it can answer

    @classmethod
    def fit(cls, features: Tensor, y: Tensor) -> "SmallClassifier":
        """Fitted by Adam with fixed settings and a fixed seed. `y` needs two classes at least."""
        from sklearn.neural_network import MLPClassifier  # a second of importing that answering is spared

        x, labels = features.numpy(), y.numpy()
        mean = x.mean(0, dtype=np.float64).astype(np.float32)
        scale = float(np.sqrt(features.var(0, correction=0).sum().item())) / ROW_LENGTH or 1.0
        units = int(np.clip(len(x) // ROWS_A_UNIT, FEWEST_UNITS, MOST_UNITS))
        rounds = int(np.clip(EPOCHS * len(x) // (BATCH * BATCHES_A_ROUND), FEWEST_ROUNDS, MOST_ROUNDS))
        network = MLPClassifier((units,), alpha=0.01, learning_rate_init=0.01, random_state=0)
        random, classes = np.random.default_rng(0), np.unique(labels)
        batch = min(BATCH, len(x))
        network.set_params(batch_size=batch)
        for _ in work.steps(range(rounds)):
            drawn = random.integers(len(x), size=batch * BATCHES_A_ROUND)
            network.partial_fit((x[drawn] - mean) / scale, labels[drawn], classes=classes)
        (hidden, output), (hidden_bias, output_bias) = network.coefs_, network.intercepts_
        if len(classes) == 2:  # scikit-learn then has one output, the second class's logit
            output, output_bias = np.hstack([-output, output]), np.hstack([-output_bias, output_bias])
        parts = hidden / scale, hidden_bias - mean @ hidden / scale, output, output_bias
        return cls(*(torch.from_numpy(part).float() for part in parts), classes=torch.from_numpy(classes))  # type: ignore[misc]

    def predict(self, features: Tensor) -> Tensor:
        hidden = (features @ self.hidden_weights.to(features) + self.hidden_bias).relu()
        return self.classes[(hidden @ self.output_weights.to(features) + self.output_bias).argmax(1)]
