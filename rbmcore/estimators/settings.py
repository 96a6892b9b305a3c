"""From an estimator's parameters and its training rows to its settings."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_random_state

from rbmcore.data.dataset import Dataset, Labels
from rbmcore.data.preprocessing import Preprocessing
from rbmcore.training.presets import method_defaults, resolve
from rbmcore.training.settings import Settings, settings_of


class TrainingRows(NamedTuple):
    """What `fit` was given, in the model's units. Rows are numpy arrays or SciPy CSR matrices."""

    x: Any
    y: Labels
    """Numbered from 0. All are 0 for a method that takes no labels."""
    classes: Any
    unlabelled: Any
    visible: str
    image_shape: tuple[int, ...] | None


def as_seed(random_state: Any) -> int:
    """A number stays itself. None, or a `RandomState`, draws one."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def given_settings(method: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters that are settings of the method, and are not None."""
    return {name: parameters[name] for name in settings_of(method) if parameters.get(name) is not None}


def resolve_settings(
    method: str, parameters: Mapping[str, Any], rows: TrainingRows, *, is_stream: bool = False
) -> Settings:
    """The settings that `rbmcore train` derives for such rows, but for the parameters that are set.

    No rows are held out, unless fine-tuning needs them to choose its best epoch. `is_stream` says that
    more rows will follow, so that these do not count as a table with fewer rows than columns, and do
    not decide the principal components to whiten.
    """
    given = given_settings(method, parameters)
    share = method_defaults(method).validation if given.get("finetune_epochs") else 0
    given = {"validation": share, "seed": as_seed(parameters.get("random_state", 0))} | given
    given = {"whiten": 0} | given if is_stream else given
    y = np.resize(rows.y, max(rows.x.shape)) if is_stream else rows.y
    data = Dataset(
        name="X",
        x_train=rows.x,
        y_train=y,
        x_test=rows.x[:0],
        y_test=y[:0],
        class_names=tuple(map(str, rows.classes)),
        image_shape=rows.image_shape,
        visible=rows.visible,
        preprocessing=Preprocessing(source="X"),
        x_unlabelled=rows.unlabelled,
    )
    return resolve(data, method, **given)
