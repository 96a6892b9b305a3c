"""Inspect: the model as a generator."""

from typing import NamedTuple

import streamlit as st
import torch
from torch import Tensor

from rbmcore.models import generation
from rbmcore.models.base import BoltzmannModel, Classifier
from rbmcore.models.sampling import SWEEPS
from rbmcore.training.contrastive import ContrastiveLearner
from rbmcore.training.methods import METHODS
from rbmcore.training.monitor import subsample
from rbmcore.ui.address import linked_buttons, linked_value, linked_widget
from rbmcore.ui.inspect.one_input import pick_row
from rbmcore.ui.inspected_run import InspectedRun
from rbmcore.ui.layout import array, class_names, columns, figure
from rbmcore.viz.sheets import sheet
from rbmcore.viz.swaps import classes_around

STEPS = (1, 5, 20, 100, 500, 1000)
CHAINS, AVERAGED_ROWS = 5, 2000
PICKED, NOISE, MEANS = "row", "noise", "means"
STARTS = {PICKED: "This row", NOISE: "Noise", MEANS: "Class means"}
SEEDS = 1000
STRIPS = "20rem"


class Sampling(NamedTuple):
    start: str
    steps: int
    seed: int


def sampling_seed() -> int:
    seed, resample = linked_value("inspect", "sample", range(SEEDS), 0)
    st.button("Sample again", icon=":material/casino:", on_click=resample, args=((seed + 1) % SEEDS,))
    return seed


def _sampling(scope: str, starts: list[str], usual_steps: int) -> Sampling:
    titles = {start: STARTS[start] for start in starts}
    start = linked_buttons(scope, "start", titles, "The chains start from")
    steps = linked_widget(
        st.select_slider, scope, "steps", STEPS, usual_steps, label="Gibbs steps", options=STEPS
    )
    return Sampling(start, steps, sampling_seed())


def _is_persistent(inspected: InspectedRun) -> bool:
    return inspected.run.settings.sampler == "pcd"


def _step_names(shown: dict[int, Tensor]) -> list[str]:
    return [f"step {step}" if step else "start" for step in shown]


def _classes(
    inspected: InspectedRun, model: BoltzmannModel, x: Tensor, labels: Tensor, how: Sampling, hold: bool
) -> None:
    data, train = inspected.run.data, subsample(inspected.results.train, AVERAGED_ROWS)
    start = x.expand(len(labels), -1)
    if how.start == NOISE:
        start = generation.noise_rows(model.visible, len(labels), how.seed)
    elif how.start == MEANS:
        every = inspected.results.train
        start = torch.stack([every.x[every.y == label].mean(0) for label in labels]).nan_to_num()
    g = generation.shared_units(model, train.x).mean(0) if hold else None
    shown = generation.gibbs_chain(model, start, how.steps, how.seed, labels, g)
    rows, steps, names = (
        array(torch.stack(list(shown.values()))),
        _step_names(shown),
        class_names(data, labels),
    )
    kept = sorted({0, len(rows) // 2, len(rows) - 1})
    picture = sheet(rows[kept], data, [steps[at] for at in kept], names)
    if picture.strips:
        picture = sheet(rows[-1:], data, steps[-1:], names)
    if hold:
        hint = "The label is held, and the irrelevant units rest at their mean: the relevant units draw."
    elif _is_persistent(inspected):
        hint = (
            "Only the label is held, to say what to draw. Persistent chains, not in the papers, trained it."
        )
    else:
        hint = "Only the label is held. Long chains may fade, since CD shapes the model only near the data."
    figure("Each class, by Gibbs sampling", hint, picture, STRIPS if picture.strips else "20rem")


def _by_label(inspected: InspectedRun, model: BoltzmannModel, row: int, how: Sampling, hold: bool) -> None:
    n_classes = inspected.run.data.n_classes
    x, y = (values[[row]] for values in inspected.results.rows)
    labels = classes_around(y, n_classes)
    if len(labels) < n_classes:
        st.caption(f"Of the {n_classes} classes, the {len(labels)} around the picked row's are shown.")
    _classes(inspected, model, x, labels, how, hold)


def _chains(inspected: InspectedRun, model: BoltzmannModel, row: int, how: Sampling) -> None:
    start = inspected.results.rows.x[[row]].expand(CHAINS, -1)
    if how.start == NOISE:
        start = generation.noise_rows(model.visible, CHAINS, how.seed)
    shown = generation.gibbs_chain(model, start, how.steps, how.seed)
    rows = array(torch.stack(list(shown.values()), 1))
    picture = sheet(rows, inspected.run.data, columns=_step_names(shown))
    if picture.strips:
        picture = sheet(rows[:1], inspected.run.data, columns=_step_names(shown))
    hint = (
        "Up to the hidden units and down again. A chain drifts from its start to what the model finds likely."
    )
    figure("A Gibbs chain" if picture.strips else f"{CHAINS} Gibbs chains", hint, picture, "32rem")


def generator_of(inspected: InspectedRun) -> BoltzmannModel | None:
    """The model to sample from. If the run has none, show a message and return None."""
    learner = inspected.run.trainer.learner
    if not isinstance(learner, ContrastiveLearner):
        title = METHODS[inspected.run.settings.method].title
        st.info(f"{title} is not a generative model, so it has nothing to sample. Choose a run of an RBM.")
        return None
    if (model := learner.generative_model()) is not inspected.run.model:
        st.caption("These use the weights from before fine-tuning, which only helps to classify.")
    return model


def show(inspected: InspectedRun) -> None:
    if (model := generator_of(inspected)) is None:
        return
    left, right = columns("generation", [1, 3])
    label, is_free = "Hold the irrelevant units still", _is_persistent(inspected)
    starts = [NOISE, MEANS, PICKED] if isinstance(model, Classifier) else [PICKED, NOISE]
    starts.sort(key=lambda start: is_free and start != NOISE)
    scope = f"inspect.{len(starts)} starts.{inspected.run.settings.sampler}"
    with left:
        row = pick_row(inspected)
        how = _sampling(scope, starts, SWEEPS if is_free else 20)
        has_shared = generation.shared_units(model, inspected.results.rows.x[:1]).numel() > 0
        hold = has_shared and linked_widget(st.toggle, scope, "hold", [False, True], not is_free, label=label)
    with right:
        if isinstance(model, Classifier):
            _by_label(inspected, model, row, how, hold)
        else:
            _chains(inspected, model, row, how)
