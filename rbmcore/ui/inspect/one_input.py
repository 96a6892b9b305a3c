"""Inspect: a row that the visitor draws or damages, and what the model makes of it."""

import numpy as np
import streamlit as st
import torch
from streamlit.delta_generator import DeltaGenerator
from torch import Tensor

from rbmcore.data.dataset import Rows
from rbmcore.data.splits import balanced_order
from rbmcore.models.base import Classifier
from rbmcore.probes.inputs import drawing_row, erased, with_noise
from rbmcore.training.contrastive import ContrastiveLearner
from rbmcore.ui import plots
from rbmcore.ui.address import linked_buttons, linked_value, linked_widget
from rbmcore.ui.inspect.components import ERASER, picker, sketch
from rbmcore.ui.inspected_run import InspectedRun
from rbmcore.ui.layout import array, class_names, columns, figure, figure_html
from rbmcore.ui.markup import heading_html
from rbmcore.ui.panels import side_by_side
from rbmcore.ui.widgets import controlled
from rbmcore.viz.inspection import class_bars
from rbmcore.viz.mosaic import Mosaic, mosaic
from rbmcore.viz.palette import IRRELEVANT, MODEL, RELEVANT
from rbmcore.viz.sheets import layer_strips, layer_tiles, sheet
from rbmcore.viz.swaps import SWAP_TITLE, classes_around, swap_hint, swap_sheet

MODES = {"draw": "Draw", "pick": "Pick and damage"}
OFFERED, NEIGHBOURS, MAX_BARS, MAX_LISTED_COLUMNS = 20, 6, 12, 300
CALIBRATED = 0.0
TEMPERATURES = (CALIBRATED, 0.1, 0.3, 1.0, 2.0, 3.0, 5.0, 10.0, 20.0, 50.0, 100.0)
HEIGHT = "7rem"


def pick_row(inspected: InspectedRun) -> int:
    """Let the visitor pick a held-out row, from a mosaic or by its number, and return its index."""
    data, rows = inspected.run.data, inspected.results.rows
    labels = rows.y.cpu().numpy()
    offered = sorted(balanced_order(labels, seed=0)[:OFFERED].tolist(), key=labels.__getitem__)
    key = f"inspect.{inspected.key}"
    row, pick = linked_value(key, "row", range(len(labels)), offered[0])
    names = [(number, f"Row {number}, class {data.class_names[labels[number]]}") for number in offered]
    picture = mosaic(array(rows.x[offered]), data, 7, signed=False)
    picker("inspect-rows", picture, 7, names, row, pick, f"Some {inspected.run.scored_on} rows")
    label = f"Or any {inspected.run.scored_on} row, by its number"
    controlled(
        st.number_input,
        f"{key}.row.box",
        row,
        pick,
        label=label,
        min_value=0,
        max_value=len(labels) - 1,
    )
    return row


def erased_columns(inspected: InspectedRun) -> list[int]:
    """Let the visitor pick the columns to erase. The URL keeps them, as in `erase=2,5`."""
    data, sent = inspected.run.data, st.query_params.get("erase", "").split(",")
    names = data.feature_names or [f"Column {number + 1}" for number in range(data.n_features)]
    numbers = {str(number): number for number in range(len(names))}
    gone = [numbers[text] for text in dict.fromkeys(sent) if text in numbers]
    controlled(
        lambda value, **more: st.multiselect("Columns to erase", numbers.values(), default=value, **more),
        f"inspect.{inspected.key}.erase",
        gone,
        lambda chosen: st.query_params.update(erase=",".join(map(str, chosen))),
        format_func=names.__getitem__,
        help="Each is set to its mean.",
    )
    return gone


def erase_by_hand(inspected: InspectedRun, shown: Rows, values: Rows) -> Rows:
    """Let the visitor drag over the image `shown`, and return `values` with those pixels erased."""
    whole = mosaic(shown[None], inspected.run.data, 1, signed=False)
    views = inspected.layout.shape[0] if len(inspected.layout.shape) == 3 else 1
    first_view = Mosaic(whole.pixels[:, : whole.pixels.shape[1] // views], whole.signed)
    strokes = sketch(
        f"erase-{inspected.key}", "The picked image. Drag over it to erase.", "Drag to erase", first_view
    )
    return erased(values, strokes, inspected.layout, ERASER)


def _damaged(inspected: InspectedRun) -> Rows:
    data, number = inspected.run.data, pick_row(inspected)
    share = linked_widget(
        st.slider,
        "inspect",
        "noise",
        range(101),
        0,
        label="Noise",
        min_value=0,
        max_value=100,
        step=5,
        format="%d %%",
        help="The share of values replaced at random.",
    )
    row = with_noise(array(inspected.results.rows.x[number]), share / 100, data)
    if data.image_shape is None:
        if data.n_features > MAX_LISTED_COLUMNS:
            return row
        gone = erased_columns(inspected)
        row[gone] = array(inspected.results.train.x.mean(0))[gone]
        return row
    return erase_by_hand(inspected, row, row)


def _temperature(inspected: InspectedRun) -> float:
    temperature = linked_widget(
        st.select_slider,
        "inspect",
        "blur",  # `temperature` is one of the lab's settings
        TEMPERATURES,
        CALIBRATED,
        label="Temperature (T)",
        options=TEMPERATURES,
        format_func=lambda value: "calibrated" if value == CALIBRATED else f"{value:g}",
        help="Higher blurs P(y|x), but never changes which class leads (Luo eq. 21). The calibrated "
        "temperature makes the model about as sure as it is right.",
    )
    return inspected.results.calibration if temperature == CALIBRATED else temperature


def _probabilities(inspected: InspectedRun, model: Classifier, x: Tensor, temperature: float) -> None:
    odds = model.class_probabilities(x, temperature)[0]
    ranks = model.class_scores(x)[0].argsort(
        descending=True, stable=True
    )  # the odds themselves round to zero
    top = ranks[:MAX_BARS].sort().values
    hint = f"The likeliest class has {100 * float(odds.max()):.1f} % at T = {temperature:.3g}."
    hint += f" The likeliest {len(top)} classes are shown." if len(top) < len(odds) else ""
    chart = class_bars(
        "P(y|x)", hint, class_names(inspected.run.data, top), odds[top].tolist(), RELEVANT, unit=True
    )
    plots.chart(chart, key="inspect.odds", height=140)


def _activations(inspected: InspectedRun, x: Tensor) -> list[str]:
    data, model = inspected.run.data, inspected.run.model
    activity, groups = array(model.features(x)), model.unit_groups()
    if not groups:
        hint = "A cell a unit: white is 1."
        if activity.min() < 0 or activity.max() > 1:
            activity, hint = activity / (2 * np.abs(activity).max()) + 0.5, "A cell a feature: grey is 0."
        return [figure_html("Activations", hint, layer_tiles(activity, 2), HEIGHT, MODEL)]
    by_class = activity[0, groups["relevant"]].reshape(data.n_classes, -1)
    top = np.sort(np.argsort(-by_class.sum(1), kind="stable")[:10])
    strips = layer_strips(by_class[top], [data.class_names[label] for label in top])
    hint = "A line a class: white is 1." if len(top) == data.n_classes else "The most active classes."
    cells = [figure_html("Relevant activations", hint, strips, HEIGHT, RELEVANT)]
    if (shared := activity[:, groups["irrelevant"]]).size:
        cells.append(
            figure_html(
                "Irrelevant activations",
                "They do not affect P(y|x).",
                layer_tiles(shared),
                HEIGHT,
                IRRELEVANT,
            )
        )
    return cells


def _redrawn(inspected: InspectedRun, x: Tensor) -> None:
    data, learner = inspected.run.data, inspected.run.trainer.learner
    if isinstance(learner, ContrastiveLearner) and inspected.run.model.unit_groups():
        model, classes = (
            learner.generative_model(),
            classes_around(inspected.results.predict(x)[0], data.n_classes),
        )
        picture = swap_sheet(model, x, classes, data)
        figure(SWAP_TITLE, swap_hint(model), picture, "16rem" if picture.strips else "4.5rem")


def _answer(inspected: InspectedRun, row: Rows, controls: DeltaGenerator) -> None:
    data, results = inspected.run.data, inspected.results
    model, x = results.model, torch.from_numpy(row[None].copy()).to(results.train.x.device)
    rule = (
        "By P(y|x)."
        if isinstance(model, Classifier)
        else "By the nearest training row. This method has no P(y|x)."
    )
    st.html(
        heading_html(f"The model's answer: {class_names(data, results.predict(x))[0]}", rule).replace(
            "heading", "heading answer", 1
        )
    )
    rebuilt = model.reconstruct(x)
    lines = {"input": x} if rebuilt is None else {"input": x, "rebuilt": rebuilt}
    hint = "This method cannot rebuild it." if rebuilt is None else "The rebuild keeps only what was learnt."
    seen = sheet(array(torch.cat(list(lines.values())))[None], data, columns=list(lines))
    side_by_side([figure_html("What the model sees", hint, seen, HEIGHT), *_activations(inspected, x)])
    if isinstance(model, Classifier):
        _redrawn(inspected, x)
        odds, near = st.columns(2, gap="medium")
        with controls:
            temperature = _temperature(inspected)
        with odds:
            _probabilities(inspected, model, x, temperature)
    else:
        near = st.container()
    spaces = {
        "relevant units" if model.unit_groups() else "features": None,
        "inputs": lambda rows: rows,
    }
    with near:
        for name, transform in spaces.items():
            rows = results.neighbours(x, NEIGHBOURS, transform)[0]
            picture = sheet(
                array(results.train.x[rows])[None],
                data,
                columns=class_names(data, results.train.y[rows]),
            )
            figure(
                f"Nearest training rows by {name}",
                "Nearest first, with their classes.",
                picture,
                "13rem" if picture.strips else "3.5rem",
            )


def show(inspected: InspectedRun) -> None:
    left, right = columns("input", [1, 3])
    with left:
        mode = "pick"
        if inspected.run.data.image_shape is None:
            st.caption("These rows are not images, so there is nothing to draw. Pick one and damage it.")
        else:
            mode = linked_buttons("inspect", "input", MODES, "Input", label_visibility="collapsed")
        if mode == "draw":
            alt = "A square to draw on. Without a pointer, choose Pick and damage."
            row = drawing_row(sketch("draw", alt, "Draw here"), inspected.layout)
            st.caption("Any size, anywhere: it is scaled, centred and inked as this dataset's images are.")
        else:
            row = _damaged(inspected)
    with right:
        if row is None:
            st.info("Draw in the square with a mouse or a finger. The model answers after each stroke.")
        else:
            _answer(inspected, row, left)
