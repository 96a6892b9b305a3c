"""The colours, all told apart with common colour blindness, and legible on light and dark."""

import numpy as np
from numpy.typing import NDArray

from rbmcore.training.metrics import METRICS

RELEVANT = "#00A07A"
IRRELEVANT = "#A36AE0"
GROUP_COLOURS = {"relevant": RELEVANT, "irrelevant": IRRELEVANT}
MODEL = "#2F7FE0"
TWIN = "#E08A00"
TWINS = (TWIN, "#D6457F", "#7A9A01", "#17A9C9", "#A0714F")
NEUTRAL = "#8A8F98"
CLASSES = (
    "#0077BB",
    "#EE7733",
    "#009988",
    "#CC3311",
    "#33BBEE",
    "#EE3377",
    "#999933",
    "#AA4499",
    "#DDAA33",
    "#888888",
)
SHADES = 255
"""A mosaic's pixels are 0..254, with 127 for zero weight. 255 is the gap between tiles."""


def metric_colour(name: str) -> str:
    return GROUP_COLOURS.get(METRICS[name].group, MODEL)


def _ramp(*stops: tuple[int, int, int]) -> NDArray[np.uint8]:
    at, known = np.linspace(0, 1, SHADES), np.linspace(0, 1, len(stops))
    return np.stack([np.interp(at, known, channel) for channel in zip(*stops, strict=True)], 1).astype(
        np.uint8
    )


SIGNED = _ramp((16, 62, 130), (84, 154, 208), (244, 243, 240), (236, 128, 76), (150, 20, 30))
INK = _ramp((0, 0, 0), (255, 255, 255))
