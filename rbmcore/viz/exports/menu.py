"""What can be exported from one run and from a comparison, for the app and the command line alike."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from rbmcore import work
from rbmcore.data.dataset import Dataset
from rbmcore.data.preprocessor import NewRows
from rbmcore.errors import InputError
from rbmcore.store import RunStore, SavedRun
from rbmcore.store.archive import export_run
from rbmcore.store.model_file import encode
from rbmcore.store.trained_model import TrainedModel
from rbmcore.training.learner import classifies
from rbmcore.training.metrics import labels
from rbmcore.training.snapshots import Snapshot
from rbmcore.viz import comparison
from rbmcore.viz.comparison import Group
from rbmcore.viz.exports import contents
from rbmcore.viz.exports.figures import FIGURE_FORMATS, Panel, animation, curves_figure, mosaics_figure
from rbmcore.viz.exports.recipes import command_line, python_snippet
from rbmcore.viz.exports.tables import features_file, history_table, to_csv, to_npz
from rbmcore.viz.palette import metric_colour
from rbmcore.viz.snapshots import snapshot_panels
from rbmcore.viz.units import EXCITES, WEIGHTS

WITH_ROWS = "model-with-training-rows"


class Export(NamedTuple):
    title: str
    formats: tuple[str, ...]
    make: Callable[[str], bytes]
    """Given one of the formats. Nothing is computed until then."""
    note: str = ""
    """What to know before handing the file on."""
    report: Callable[[], str] = str
    """What was found out while the file was made."""
    epoch: float | None = None
    """Set where the file is of another epoch than a finished run's last, so that its name can say so."""


def file_stem(title: str) -> str:
    """Safe on any file system."""
    return re.sub(r"[\W_]+", "-", title.lower()).strip("-")[:60] or "run"


def pick(menu: Mapping[str, Export], what: str | None, file_format: str) -> Export:
    """By name or, with none, the first that comes in this format."""
    if what is not None and what not in menu:
        raise InputError(f"{what!r:.60} cannot be exported. Choose from {', '.join(menu)}.")
    offered = [menu[what]] if what else [*menu.values()]
    if found := next((export for export in offered if file_format in export.formats), None):
        return found
    endings = dict.fromkeys(f".{ending}" for export in offered for ending in export.formats)
    raise InputError(f"The file's name must end in {', '.join(endings)}.")


def _panels(filters: Snapshot, data: Dataset, show: str, above: str = "") -> list[Panel]:
    above += "What excites each unit\n" if show == EXCITES else ""
    return [
        (f"{above}{title}, epoch {filters.epoch:.4g}", picture)
        for title, _, _, picture in snapshot_panels(filters, data, show=show)
        if picture
    ]


def run_charts(saved: SavedRun) -> list[tuple[str, list[comparison.Curve]]]:
    """Accuracy, if it was measured, and the norms."""
    charts = []
    for family in ("accuracy", "norm"):
        named = labels(family, classifies(saved.settings.method)).items()
        groups = {name: Group(label, metric_colour(name), [saved]) for name, label in named}
        if lines := [curve for name, group in groups.items() for curve in comparison.curves([group], name)]:
            charts.append((comparison.metric_title(family, [saved]), lines))
    return charts


def run_menu(
    store: RunStore, saved: SavedRun, epoch: float | None = None, show: str = WEIGHTS
) -> dict[str, Export]:
    """`epoch` applies to the filters, the features, the recipe and the model, and `show` to the mosaics."""

    def curves(file_format: str) -> bytes:
        if file_format == "csv":
            return to_csv(history_table([saved]))
        return curves_figure(run_charts(saved), file_format)

    def filters(file_format: str) -> bytes:
        return mosaics_figure(_panels(store.filters(saved, epoch), store.data(saved), show), file_format)

    def forming(_: str) -> bytes:
        data = store.data(saved)
        return animation(
            [_panels(store.filters(saved, taken), data, show) for taken in work.steps([*saved.snapshots])]
        )

    def recipe(file_format: str) -> bytes:
        if file_format == "py":
            return python_snippet(saved, epoch).encode()
        return f"{command_line(saved, store.data(saved), epoch)}\n".encode()

    @cache
    def model() -> tuple[bytes, str]:
        whole = TrainedModel.of(store.load(saved.id, epoch))
        shared = whole.without_training_features()
        return encode(shared), contents.of_model(shared, whole)

    def model_with_rows(_: str) -> bytes:
        return TrainedModel.of(store.load(saved.id, epoch)).to_bytes(with_training_rows=True)

    def features(file_format: str) -> bytes:
        return features_file(store.load(saved.id, epoch), file_format)

    at = saved.epoch if epoch is None else epoch
    dated = partial(Export, epoch=None if at == saved.epoch and saved.status == "finished" else at)
    return {
        "curves": Export("Curves", ("csv", *FIGURE_FORMATS), curves),
        "filters": dated("Filters", FIGURE_FORMATS, filters),
        "forming": Export("Filters forming", ("gif",), forming),
        "features": dated("Features", ("csv", "npz"), features, contents.of_features(saved)),
        "recipe": dated("Code to reproduce it", ("py", "sh"), recipe),
        "model": dated("The model", ("safetensors",), lambda _: model()[0], report=lambda: model()[1]),
        WITH_ROWS: dated(
            "With training rows", ("safetensors",), model_with_rows, contents.of_model_with_rows(saved)
        ),
        "run": Export(
            "The whole run", ("zip",), lambda _: export_run(store, saved.id), contents.of_run(saved)
        ),
    }


def answers_menu(model: TrainedModel, rows: NewRows) -> dict[str, Export]:
    """What a model makes of new rows."""

    def features(file_format: str) -> bytes:
        table = model.feature_table(rows)
        if file_format == "csv":
            return to_csv(table)
        names = np.array(table.columns[1:], str)
        return to_npz(x=table.iloc[:, 1:].to_numpy(), ids=np.array(rows.ids, str), feature_names=names)

    def predictions(_: str) -> bytes:
        return to_csv(model.prediction_table(rows, as_text=True))

    return {
        "predictions": Export("Download the answers", ("csv",), predictions),
        "new-features": Export("Or their features", ("csv", "npz"), features),
    }


def _compared_curves(groups: Sequence[Group], metric: str, file_format: str) -> bytes:
    runs = [run for group in groups for run in group.runs]
    if file_format == "csv":
        return to_csv(history_table(runs, [group.label for group in groups for _ in group.runs]))
    return curves_figure(
        [(comparison.metric_title(metric, runs), comparison.curves(groups, metric))], file_format
    )


def comparison_menu(
    store: RunStore,
    groups: Sequence[Group],
    metric: str = "accuracy",
    epoch: float | None = None,
    show: str = WEIGHTS,
) -> dict[str, Export]:
    def filters(file_format: str) -> bytes:
        panels = []
        for label, _, (first, *_) in groups:
            panels += _panels(store.filters(first, epoch), store.data(first), show, f"{label}\n")
        return mosaics_figure(panels, file_format)

    return {
        "curves": Export("Curves", ("csv", *FIGURE_FORMATS), partial(_compared_curves, groups, metric)),
        "filters": Export("Filters", FIGURE_FORMATS, filters),
        "scores": Export("Scores", ("csv",), lambda _: to_csv(comparison.scores(groups))),
        "settings": Export(
            "Settings that differ", ("csv",), lambda _: to_csv(comparison.differences(groups))
        ),
    }
