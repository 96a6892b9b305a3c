"""Plots of a fitted estimator or a loaded model.

Each function draws on the matplotlib axes `ax`, or on a new figure, and returns the axes. Rows are drawn as
images if the training rows were images or `image_shape` is given, and otherwise as strips. `replay` is the
exception: it returns a page that plays a run.
"""

import math
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import torch
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted, check_X_y
from torch import Tensor

from rbmcore.data.dataset import Dataset
from rbmcore.errors import InputError
from rbmcore.estimators.base import TrainedEstimator
from rbmcore.estimators.scaling import choose_units, scaled
from rbmcore.models.base import BoltzmannModel, Classifier
from rbmcore.models.graphs import batch_graphs
from rbmcore.offline.notebook import Replay
from rbmcore.store.trained_model import TrainedModel
from rbmcore.training.metrics import METRICS
from rbmcore.training.run import Run
from rbmcore.training.settings import SETTINGS
from rbmcore.training.split import as_tensor
from rbmcore.viz.exports.graphs import draw_graphs
from rbmcore.viz.mosaic import Mosaic, mosaic
from rbmcore.viz.palette import metric_colour
from rbmcore.viz.swaps import REBUILDS_TITLE, SWAP_TITLE, rebuilds_sheet, swap_sheet

MAX_CLASSES, MAX_GRAPH_ROWS = 20, 300


def _check_shape(shape: tuple[int, ...] | None, n_features: int) -> None:
    if shape and math.prod(shape) != n_features:
        raise InputError(f"image_shape {shape} has {math.prod(shape)} pixels, but a row has {n_features}.")


def _described(model: Any, image_shape: tuple[int, ...] | None) -> tuple[Any, Dataset]:
    """The torch model, and a dataset with no rows that says how to draw it."""
    if isinstance(model, TrainedModel):
        known, inner = model.preprocessor, model.model
        classes, names, shape = known.class_names, known.feature_names, image_shape or known.image_shape
    elif not isinstance(model, TrainedEstimator):
        raise InputError(f"Give one of rbmcore's estimators or a loaded model, not a {type(model).__name__}.")
    else:
        check_is_fitted(model, "components_")
        inner, names = model._model(torch.zeros(0)), tuple(getattr(model, "feature_names_in_", ())) or None
        classes = tuple(map(str, getattr(model, "classes_", ())))
        shape = image_shape or model.image_shape_
    rows, labels = inner.filters()[:0], np.zeros(0, np.int64)
    _check_shape(shape, rows.shape[1])
    visible = "gaussian" if isinstance(inner, BoltzmannModel) and inner.visible.gaussian else "bernoulli"
    return inner, Dataset("", rows, labels, rows, labels, classes, shape, visible, names)


def filters(
    model: Any,
    ax: Axes | None = None,
    *,
    n: int = 100,
    image_shape: tuple[int, ...] | None = None,
    kind: str = "",
) -> Axes:
    """Plot a model's first `n` filters. Red is positive, and blue negative.

    A hybrid RBM shows its class-relevant units, with one line for each class. Pass `kind="irrelevant"` for
    its class-irrelevant units.
    """
    inner, data = _described(model, image_shape)
    groups = {name: part for name, part in inner.unit_groups().items() if part.stop > part.start}
    if kind and kind not in groups:
        raise InputError(f"This model has no {kind!r:.40} units.")
    kind = kind or next(iter(groups), "")
    units, lines = inner.filters()[groups.get(kind, slice(None))], data.class_names[:0]
    if kind == "relevant":
        lines = data.class_names[:MAX_CLASSES]
        units = units.reshape(data.n_classes, -1, data.n_features)[:MAX_CLASSES, : max(n // len(lines), 1)]
        picture = mosaic(units.reshape(-1, data.n_features), data, units.shape[1])
    else:
        picture = mosaic(units[:n], data, math.ceil(math.sqrt(len(units[:n]))))
    return _show(picture, lines, f"Class-{kind} filters" if kind else "Filters", ax)


def _show(picture: Mosaic, lines: tuple[str, ...], title: str, ax: Axes | None) -> Axes:
    ax = ax or plt.subplots(layout="constrained")[1]
    ax.imshow(
        picture.image().convert("RGBA"), aspect="auto" if picture.strips else "equal", interpolation="none"
    )
    columns, turns = picture.column_labels, (0, 90 * picture.strips)
    for axis, names, length, turn in zip(
        (ax.yaxis, ax.xaxis), (lines, columns), picture.pixels.shape, turns, strict=True
    ):
        places = (np.arange(len(names)) + 0.5) * length / max(len(names), 1) - 0.5
        axis.set_ticks(places, names, parse_math=False, rotation=turn)
    ax.tick_params(length=0)
    ax.set(title=title, frame_on=False)
    return ax


def samples(
    model: Any,
    ax: Axes | None = None,
    *,
    n: int = 50,
    image_shape: tuple[int, ...] | None = None,
    **options: Any,
) -> Axes:
    """Plot about `n` samples that a fitted RBM draws from noise.

    A model with classes gets one line for each class. `options`, such as `random_state`, are passed to the
    estimator's `sample`.
    """
    if not hasattr(model, "sample"):
        raise InputError("Only an RBM estimator, fitted or from load_run, can draw samples.")
    inner, data = _described(model, image_shape)
    lines, columns = data.class_names[:0], math.ceil(math.sqrt(2 * n))
    if isinstance(inner, Classifier) and "y" not in options:
        lines = data.class_names[:MAX_CLASSES]
        columns = max(n // len(lines), 1)
        n, options["y"] = columns * len(lines), model.classes_[:MAX_CLASSES].repeat(columns)
    rows = model._rows(model.sample(n, **options)).numpy()
    return _show(mosaic(rows, data, columns, signed=False), lines, "Samples", ax)


def _generator_and_rows(
    model: Any, X: ArrayLike, n: int, image_shape: tuple[int, ...] | None
) -> tuple[Any, Tensor, Dataset]:
    """A hybrid's torch model, and in its units the first `n` rows, or the first alone if they are strips."""
    inner, data = _described(model, image_shape)
    if not inner.unit_groups():
        raise InputError(
            "Only a hybrid RBM has relevant and irrelevant units: use HybridRBM or MFAHybridRBM."
        )
    if n < 1:
        raise InputError(f"n must be 1 or more, not {n}.")
    is_file = isinstance(model, TrainedModel)
    x = (as_tensor(model.read(X).x) if is_file else model._rows(X))[: n if data.image_shape else 1]
    return inner if is_file else model._generative_model(x), x, data


def swap(
    model: Any,
    X: ArrayLike,
    ax: Axes | None = None,
    *,
    n: int = 8,
    image_shape: tuple[int, ...] | None = None,
) -> Axes:
    """Plot the first `n` rows of X, each redrawn by a hybrid RBM as every class.

    Each row gets one line, with up to twenty classes. If the rows are not images, only the first is drawn.
    """
    inner, x, data = _generator_and_rows(model, X, n, image_shape)
    picture = swap_sheet(inner, x, torch.arange(min(data.n_classes, MAX_CLASSES)), data)
    return _show(picture, picture.row_labels, SWAP_TITLE, ax)


def rebuilds(
    model: Any,
    X: ArrayLike,
    ax: Axes | None = None,
    *,
    n: int = 8,
    image_shape: tuple[int, ...] | None = None,
) -> Axes:
    """Plot the first `n` rows of X as a hybrid RBM rebuilds them from each kind of unit, and from both.

    The relevant units are those of the predicted class. If the rows are not images, only the first is drawn.
    """
    inner, x, data = _generator_and_rows(model, X, n, image_shape)
    picture = rebuilds_sheet(inner, x, inner.class_scores(x).argmax(1), data)
    return _show(picture, picture.row_labels, REBUILDS_TITLE, ax)


def graphs(
    X: ArrayLike,
    y: ArrayLike,
    ax: Axes | None = None,
    *,
    k1: int = 2,
    k2: int = 5,
    criterion: str = "mfa",
    n: int = 60,
    image_shape: tuple[int, ...] | None = None,
) -> Axes:
    """Plot Xie's within-class and between-class graphs of the first `n` rows of X. No model is needed.

    Blue edges pull rows of one class together, and red edges push rows of different classes apart.
    `criterion` is "mfa", "hkmfa" or "fda". In MFA, each row is joined to its `k1` nearest classmates, and
    each class to the others by its `k2` closest pairs. X is scaled as the estimators would scale it.
    """
    if criterion not in ("mfa", "hkmfa", "fda"):
        raise InputError(f'criterion must be "mfa", "hkmfa" or "fda", not {criterion!r:.40}.')
    if not 2 <= n <= MAX_GRAPH_ROWS:
        raise InputError(f"n must be from 2 to {MAX_GRAPH_ROWS}, not {n}.")
    x, labels = check_X_y(X, y, dtype=np.float32)
    units = choose_units(x, None, None)
    x, shape = scaled(x[:n], units.scaling), image_shape or units.image_shape
    classes, numbers = np.unique(labels[:n], return_inverse=True)
    _check_shape(shape, x.shape[1])
    sizes = SETTINGS["k1"].check(k1), SETTINGS["k2"].check(k2)
    within, between = batch_graphs(as_tensor(x), as_tensor(numbers), criterion, *sizes)
    data = Dataset("", x, numbers, x, numbers, tuple(map(str, classes)), shape, units.visible)
    ax = ax or plt.subplots(figsize=(6, 6), layout="constrained")[1]
    draw_graphs(ax, x, numbers, data, within.numpy(), between.numpy())
    ax.set_title("Blue pairs are pulled together, and red ones pushed apart")
    return ax


def curves(model: Any, ax: Axes | None = None, *, metric: str = "") -> Axes:
    """Plot one metric of an estimator's `history_` over the epochs.

    The default is the accuracy, or the reconstruction error if there is no accuracy. `metric="norm"` plots
    the filters' mean norm, with one line for each kind of unit.
    """
    history = getattr(model, "history_", None)
    if not history:
        raise InputError(
            "This model has no history_. Give an RBM estimator that was fitted, or from load_run."
        )
    metric = metric or ("accuracy" if "accuracy" in history else "reconstruction_error")
    names = [name for name in history if name in METRICS and metric in (name, METRICS[name].family)]
    if not names:
        offered = ", ".join(name for name in history if name in METRICS)
        raise InputError(f"There is no metric {metric!r:.60} in its history_. Choose from {offered}.")
    ax = ax or plt.subplots(layout="constrained")[1]
    for name in names:
        epochs, values = np.array([history["epoch"], history[name]])[:, np.isfinite(history[name])]
        ax.plot(epochs, values, color=metric_colour(name), label=METRICS[name].title)
    ax.set(xlabel="Epoch", ylabel=METRICS[metric if metric in METRICS else names[0]].title)
    if len(names) > 1:
        ax.legend(frameon=False)
    return ax


def replay(
    run: Run | str, *, show: str = "weights", with_example_rows: bool = False, height: int = 720
) -> Replay:
    """Make a page that plays a run's training.

    As the last value of a notebook's cell, the page shows inline. Its `save(path)` writes it as an HTML file.

    `run` is a trained `Run`, or the id or name of a saved one. It is trained again to record its epochs. With
    `show="excites"`, the page opens on what excites each unit instead of its weights. Rows of your own data
    are left out of the page unless `with_example_rows` is true.
    """
    return Replay.of(run, show, with_example_rows, height)
