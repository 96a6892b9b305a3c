"""Inspect: the model as a generator."""

import streamlit as st
import torch
from torch import Tensor

from rbmcore.experiments.teaching.generation import (
    gibbs_chain,
    noise_rows,
    partial_reconstructions,
    swap_label,
)
from rbmcore.training.learners.hybrid import HybridLearner
from rbmcore.training.learners.rbm import RBMLearner
from rbmcore.training.methods import METHODS
from rbmcore.ui.teaching.inspect_input import pick_row
from rbmcore.ui.teaching.layout import array, class_names, columns, figure
from rbmcore.ui.teaching.subject import Subject
from rbmcore.viz.sheets import sheet

STEPS = (1, 5, 20, 100, 500, 1000)
CHAINS, MOST_CLASSES, SWAP_STEPS = 5, 10, 20
IMAGE, NOISE = "The picked row", "Noise"


def _chain_controls(start: str) -> tuple[bool, int, int]:
    """Whether to start from noise, the steps, and the seed."""
    chosen = st.segmented_control(
        "The chains start from", [IMAGE, NOISE], default=start, required=True, key=f"inspect.start.{start}"
    )
    steps = st.select_slider("Gibbs steps", STEPS, 100, key="inspect.steps")
    if st.button("Sample again", icon=":material/casino:"):
        st.session_state["inspect.seed"] = st.session_state.get("inspect.seed", 0) + 1
    return chosen == NOISE, steps, st.session_state.get("inspect.seed", 0)


def _chains(
    subject: Subject, title: str, hint: str, shown: dict[int, Tensor], names: list[str], height: str
) -> None:
    data, steps = subject.run.data, [f"step {step}" if step else "start" for step in shown]
    rows = array(torch.stack(list(shown.values())))
    if not names:
        picture = sheet(rows.swapaxes(0, 1), data, columns=steps)
        picture = sheet(rows[:, :1], data, steps) if picture.strips else picture
    else:
        kept = sorted({0, len(rows) // 3, 2 * len(rows) // 3, len(rows) - 1})
        picture = sheet(rows[kept], data, [steps[at] for at in kept], names)
        picture = sheet(rows[-1:], data, steps[-1:], names) if picture.strips else picture
    figure(title, hint, picture, height)


def _hybrid(
    subject: Subject, learner: HybridLearner, x: Tensor, y: Tensor, noisy: bool, steps: int, seed: int
) -> None:
    data, model = subject.run.data, learner.generative_model()
    first = max(min(int(y) - int(y) % MOST_CLASSES, data.n_classes - MOST_CLASSES), 0)
    labels = torch.arange(first, min(first + MOST_CLASSES, data.n_classes), device=y.device)
    names = class_names(data, labels)
    if model is not learner.model:
        st.caption(
            "These use the weights from before fine-tuning, which trains the model to classify, not to generate."
        )
    if len(labels) < data.n_classes:
        st.caption(f"Of the {data.n_classes} classes, the {len(labels)} around the picked row's are shown.")
    parts = {f"class {data.class_names[int(y)]}": x} | partial_reconstructions(model, x, y)
    picture = sheet(array(torch.cat(list(parts.values())))[None], data, columns=list(parts))
    tall, low = ("24rem", "24rem") if picture.strips else ("19rem", "6rem")
    figure(
        "Rebuilt from each kind of unit",
        "The relevant units should bring the class, and the irrelevant ones the rest.",
        picture,
        low,
    )
    swapped = sheet(array(swap_label(model, x, labels, SWAP_STEPS, seed))[None], data, columns=names)
    hint = "The irrelevant units stay as the row set them. The less changes, the more of the row they hold."
    figure("The same row under each label", hint, swapped, low)
    start = noise_rows(model.visible, len(labels), seed) if noisy else x.expand(len(labels), -1)
    shown = gibbs_chain(model, start, steps, seed, labels)
    _chains(
        subject,
        "Each class, by Gibbs sampling",
        "The label is held fixed, and everything else is sampled.",
        shown,
        names,
        tall,
    )


def show(subject: Subject) -> None:
    learner, rows = subject.survey.learner, subject.survey.rows
    if not isinstance(learner, HybridLearner | RBMLearner):
        title = METHODS[subject.run.settings.method].title
        st.info(
            f"{title} is not a generative model, so it has nothing to sample. Choose a run of one of the RBMs."
        )
        return
    left, right = columns("generation", [1, 3])
    with left:
        row = [pick_row(subject)]
        noisy, steps, seed = _chain_controls(NOISE if isinstance(learner, HybridLearner) else IMAGE)
    with right:
        if isinstance(learner, HybridLearner):
            _hybrid(subject, learner, rows.x[row], rows.y[row], noisy, steps, seed)
            return
        start = noise_rows(learner.visible, CHAINS, seed) if noisy else rows.x[row].expand(CHAINS, -1)
        hint = "Up to the hidden units and down again. A chain forgets its start, and drifts to what the model finds likely."
        _chains(subject, "Gibbs chains", hint, gibbs_chain(learner.model, start, steps, seed), [], "32rem")
