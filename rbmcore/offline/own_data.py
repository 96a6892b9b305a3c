"""What a page may show of the user's own data, when its example rows have not been asked for."""

from dataclasses import dataclass, replace

from rbmcore.data.catalogue import CATALOGUE
from rbmcore.data.dataset import Dataset
from rbmcore.data.preprocessor import Preprocessor
from rbmcore.live.frame import Frame
from rbmcore.models.base import Model
from rbmcore.stage import curves
from rbmcore.stage.carryover import Carryover
from rbmcore.stage.lab_view import ASPECT, LabView
from rbmcore.stage.scene import Layout, Status, across, down
from rbmcore.store.disclosure import rebuilt_rows
from rbmcore.store.handover import training_rows
from rbmcore.store.model_file import ModelFile, model_from
from rbmcore.store.rare_categories import without_rare_categories
from rbmcore.training.learner import Labelled, Task
from rbmcore.viz.filters import Panel, filter_panels

LEFT_OUT = Panel("The weights are left out", "Training rows could be rebuilt from them.", "", None)
NO_ROWS = (
    "It holds the curves, the weights and the names of the classes and columns, but no rows of the data."
)
WITH_ROWS = (
    "It holds training and held-out rows of the data with their labels, besides the curves, the weights "
    "and the names of the classes and columns."
)
SOME_LEFT_OUT = "Weights from which training rows could be rebuilt are left out."


def is_own(data: Dataset) -> bool:
    """Unlike `Dataset.is_own`, it is also true of a dataset that was made in Python, from no file."""
    return data.is_own or data.name not in CATALOGUE


def contents(has_own_data: bool, with_rows: bool, has_all_weights: bool) -> str:
    """What a page holds of the data, for its foot and for whoever exports it."""
    if not has_own_data:
        return "It holds the curves, the weights, and example rows of public data."
    return (WITH_ROWS if with_rows else NO_ROWS) + ("" if has_all_weights else f" {SOME_LEFT_OUT}")


def _shareable_file(frame: Frame, model: Model) -> ModelFile | None:
    x, y = frame.task.train
    unlabelled = frame.task.unlabelled
    task = Task(
        Labelled(x.cpu(), y.cpu()),
        frame.data.n_classes,
        None,
        None if unlabelled is None else unlabelled.cpu(),
    )
    model = model_from(frame.settings, {name: tensor.cpu() for name, tensor in model.tensors().items()})
    file, task = without_rare_categories(ModelFile(model, frame.settings, Preprocessor.of(frame.data)), task)
    return None if rebuilt_rows(file, *training_rows(task)) else file


def shareable(frame: Frame) -> Frame | None:
    """The frame under the rules of a model file: without rare categories' names and weights.

    None if training rows can be rebuilt from its weights.
    """
    file = _shareable_file(frame, frame.model)
    if frame.generator and frame.generator is not frame.model and not _shareable_file(frame, frame.generator):
        return None
    if file is None:
        return None
    data = replace(frame.data, feature_names=file.preprocessor.feature_names)
    return replace(frame, model=file.model, data=data)


@dataclass(frozen=True)
class WeightsView:
    """The weights and the curves. It is a view of its own so that no new picture of the lab can slip in."""

    with_weights: bool

    def status(self, frame: Frame, carryover: Carryover) -> Status:
        return LabView().status(frame, carryover)

    def layout(self, now: Frame, pictured: Frame, carryover: Carryover) -> Layout:
        units = filter_panels(pictured, aspect=0.7 * ASPECT) if self.with_weights else [LEFT_OUT]
        charts = down(curves.accuracy_chart(now), curves.norm_chart(now))
        return across(across(*units), charts, shares=(1.6, 1))
