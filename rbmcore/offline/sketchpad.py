"""What a page needs to answer the reader's drawing: a hybrid's weights, and how its images are placed.

assets/offline/hybrid.js and placing.js repeat `HybridModel`, `swap_class` and `drawing_row` in the browser.
"""

from dataclasses import asdict, replace

import numpy as np
import torch
from torch import Tensor

from rbmcore.live.frame import Frame
from rbmcore.models.base import BoltzmannModel
from rbmcore.models.swap import STEPS
from rbmcore.probes.inputs import measure_layout
from rbmcore.stage.lab_view import ASPECT
from rbmcore.stage.scene import Scene, Status, across, down
from rbmcore.stage.wire import Encoder, Json
from rbmcore.training.additions import additions_note
from rbmcore.training.calibration import calibrate
from rbmcore.viz.filters import Panel, class_pages, filter_panels
from rbmcore.viz.mosaic import LARGEST_TILE
from rbmcore.viz.sheets import sheet

MOST_WEIGHTS = 1_500_000
"""Each takes under three bytes of the page."""
LARGEST_INTEGER = 2**15 - 1
LIT = "The units that your drawing switches on stand out."


def _models(frame: Frame) -> dict[str, BoltzmannModel]:
    """The model that classifies and, after fine-tuning, the earlier one that still generates."""
    assert frame.generator and isinstance(frame.model, BoltzmannModel)
    return {"model": frame.model} | ({} if frame.generator is frame.model else {"generator": frame.generator})


def can_draw(frame: Frame) -> bool:
    """Whether it is a hybrid of single, small images, with few enough weights for a page."""
    shape = frame.data.image_shape
    if not (frame.unit_groups and frame.generator and shape and len(shape) == 2):
        return False
    return max(shape) <= LARGEST_TILE and len(_models(frame)) * frame.filters.size <= MOST_WEIGHTS


def _rounded(tensor: Tensor) -> Json:
    """As 16-bit integers, and the value of 1 among those."""
    values = np.nan_to_num(tensor.cpu().numpy()).ravel()
    scale = float(np.abs(values).max(initial=1e-9)) / LARGEST_INTEGER
    return {"integers": (values / scale).round().astype("<i2").tobytes(), "scale": scale}


def _weights(model: BoltzmannModel) -> Json:
    centre = model.visible.centre
    return {
        "weights": _rounded(model.components()),
        "hiddenBias": model.hidden_biases().tolist(),
        "visibleBias": model.visible.bias.tolist(),
        "centre": (torch.zeros_like(model.visible.bias) if centre is None else centre).tolist(),
        "classBias": model.tensors().get("class_bias", torch.zeros(0)).tolist(),
        "gaussian": model.visible.gaussian,
        "relevantUnits": model.unit_groups()["relevant"].stop,
    }


def sketchpad(frame: Frame) -> Json:
    """Its `frame` is for the stage. The browser fills in the first panel, and lights up the units."""
    data, classes = frame.data, class_pages(frame.data.n_classes)[0]
    names = ["yours", *(data.class_names[label] for label in classes)]
    blank = sheet(np.zeros((1, len(names), data.n_features), np.float32), data, columns=names)
    hint = "The irrelevant units are held, and each class's own units draw the rest."
    swap = Panel("As the model sees it, and redrawn as each class", hint, "", replace(blank, breaks=(1,)))
    units = [
        one._replace(hint=LIT) if one.mosaic else one for one in filter_panels(frame, aspect=1.1 * ASPECT)
    ]
    status = Status(
        frame.epoch, f"The model of epoch {frame.epoch:.4g}", badge=additions_note(frame.additions)
    )
    return {name: _weights(model) for name, model in _models(frame).items()} | {
        "classNames": data.class_names,
        "calibration": calibrate(frame.model, frame.task, frame.settings),
        "steps": STEPS,
        "layout": asdict(measure_layout(data)),
        "shades": (-2.5, 2.5) if data.visible == "gaussian" else (0, 1),  # as in `mosaic`
        "frame": Encoder().message(Scene(down(swap, across(*units), shares=(1, 3)), status)),
    }
