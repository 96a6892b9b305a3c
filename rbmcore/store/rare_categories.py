"""Categories that one or two training rows have, which a model file leaves out.

Such a value may be a name or an id. And the weights of its one-hot input were learnt from those rows alone,
so they hint at the rows' other values.
"""

import copy
from dataclasses import replace
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from rbmcore.data.preprocessor import Preprocessor
from rbmcore.models.base import BoltzmannModel, Model
from rbmcore.store.disclosure import FEWEST_ROWS
from rbmcore.store.model_file import ModelFile
from rbmcore.training.learner import Task

PLACEHOLDER = "(rare value {})"

File = TypeVar("File", bound=ModelFile)


def _one_hot_inputs(preprocessor: Preprocessor) -> dict[int, tuple[str, str]]:
    """The column and the value of each one-hot input, by its number."""
    categories = preprocessor.preprocessing.categories
    inputs = [
        (name, value) for name in preprocessor.preprocessing.features for value in categories.get(name, [""])
    ]
    return {at: (name, value) for at, (name, value) in enumerate(inputs) if value}


def _absent(preprocessor: Preprocessor) -> Tensor:
    """A raw 0 in the model's units, for each input."""
    return torch.from_numpy(
        preprocessor.preprocessing.scaling.apply(np.zeros((1, preprocessor.n_features)))[0]
    )


def rare_categories(preprocessor: Preprocessor, task: Task) -> dict[int, tuple[str, str]]:
    """The column and the value of each, by the number of its input."""
    absent, parts = (
        _absent(preprocessor),
        [task.train.x, *([] if task.unlabelled is None else [task.unlabelled])],
    )
    return {
        at: category
        for at, category in _one_hot_inputs(preprocessor).items()
        if sum(int((x[:, at] > absent[at] + 1e-4).sum()) for x in parts) < FEWEST_ROWS
    }


def without_rare_categories(file: File, task: Task) -> tuple[File, Task]:
    """The file without their names and weights, and the rows as it reads them, with those values unseen."""
    if not (rare := rare_categories(file.preprocessor, task)):
        return file, task
    inputs, absent = torch.tensor([*rare]), _absent(file.preprocessor)

    def seen(x: Tensor) -> Tensor:
        return x.index_copy(1, inputs, absent[inputs].expand(len(x), -1))

    task = task._replace(
        train=task.train._replace(x=seen(task.train.x)),
        validation=task.validation and task.validation._replace(x=seen(task.validation.x)),
        unlabelled=None if task.unlabelled is None else seen(task.unlabelled),
    )
    model, preprocessor = _ignoring(file.model, inputs, absent), _renamed(file.preprocessor, rare)
    return replace(file, model=model, preprocessor=preprocessor), task


def _ignoring(model: Model, inputs: Tensor, absent: Tensor) -> Model:
    """A copy with no weights on these inputs. What they sent when absent moves into the hidden biases."""
    model = copy.deepcopy(model)
    if isinstance(model, BoltzmannModel):
        for name, bias in model.LAYERS.items():
            weights = getattr(model, name)
            getattr(model, bias).add_(weights[..., inputs] @ model.visible.centred(absent)[inputs])
            weights[..., inputs] = 0
    elif (directions := model.tensors().get("directions")) is not None:
        directions[:, inputs] = 0
    return model


def _renamed(preprocessor: Preprocessor, rare: dict[int, tuple[str, str]]) -> Preprocessor:
    new = {category: PLACEHOLDER.format(at) for at, category in rare.items()}
    fitted, names = preprocessor.preprocessing, preprocessor.feature_names
    fitted = fitted.updated(
        categories={
            name: [new.get((name, v), v) for v in values] for name, values in fitted.categories.items()
        },
        fill=[new.get((name, str(v)), v) for name, v in zip(fitted.features, fitted.fill, strict=False)],
    )
    if names:
        names = tuple(
            f"{rare[at][0]}={new[rare[at]]}" if at in rare else name for at, name in enumerate(names)
        )
    return replace(preprocessor, preprocessing=fitted, feature_names=names)
