"""Whether rows that are redrawn as another class read as that class, and keep their handwriting."""

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from torch import Tensor

from rbmcore.models.base import BoltzmannModel
from rbmcore.models.swap import swap_table
from rbmcore.training.learner import Labelled


class Reader:
    """An RBF SVM on the training rows, which owes nothing to the model under test.

    The kernel is computed outside libsvm, which would take many times longer.
    """

    def __init__(self, train: Labelled) -> None:
        self.rows = train.x.cpu().numpy()
        self.gamma = 1 / (self.rows.shape[1] * self.rows.var())
        self.svm = SVC(C=10, kernel="precomputed").fit(self._kernel(train.x), train.y.cpu())

    def _kernel(self, x: Tensor) -> NDArray[np.float32]:
        return rbf_kernel(x.cpu().numpy(), self.rows, gamma=self.gamma)

    def read(self, x: Tensor) -> Tensor:
        return torch.from_numpy(
            np.concatenate([self.svm.predict(self._kernel(part)) for part in x.split(2000)])
        )


def ink(images: Tensor) -> Tensor:
    return images.sum((1, 2))


def slant(images: Tensor) -> Tensor:
    """The slope of an image's columns on its lines, from its second moments."""
    weight = images / ink(images)[:, None, None]
    line, column = torch.meshgrid(*map(torch.arange, images.shape[1:]), indexing="ij")
    line, column = (place - (weight * place).sum((1, 2), keepdim=True) for place in (line, column))
    return (weight * line * column).sum((1, 2)) / (weight * line**2).sum((1, 2))


def crispness(x: Tensor) -> float:
    """The mean brightness of the ink: 1 for black and white, and less where strokes are grey or blurred."""
    return float((x.square().sum(1) / x.sum(1)).mean())


def _less_class_means(values: Tensor, y: Tensor) -> Tensor:
    return values - (y.bincount(values) / y.bincount())[y]


def swap_scores(
    model: BoltzmannModel, rows: Labelled, reader: Reader, image_shape: tuple[int, ...] | None
) -> dict[str, float]:
    """Every row is redrawn as each class but its own.

    `read` is the share that the reader gives the new class. For images, `ink` and `slant` are correlations
    between a row and its redrawings, each less the mean of its class.
    """
    classes = rows.y.unique()
    table = swap_table(model, rows.x, classes).cpu()
    y, classes = rows.y.cpu(), classes.cpu()
    row, column = (y[:, None] != classes).nonzero().T
    redrawn, labels = table[row, column], classes[column]
    scores = {"read": float((reader.read(redrawn) == labels).float().mean())}
    if image_shape is None:
        return scores
    for name, style in (("ink", ink), ("slant", slant)):
        before = _less_class_means(style(rows.x.cpu().view(-1, *image_shape)), y)[row]
        after = _less_class_means(style(redrawn.view(-1, *image_shape)), labels)
        scores[name] = float(torch.stack([before, after]).corrcoef()[0, 1])
    return scores | {"crispness": crispness(redrawn)}
