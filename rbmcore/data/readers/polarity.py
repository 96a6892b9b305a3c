"""Whether images show dark ink on light paper, or light ink on dark."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rbmcore.data.preprocessing import Tone

_MARGIN = 0.1
"""How far the edge must lie from the middle of an image's range, as a share of that range."""


def paper_tones(images: NDArray[Any]) -> NDArray[Any]:
    """Each image's background, judged by its edge: "dark", "light", or "" where that is unclear."""
    grey = images.reshape(len(images), -1, *images.shape[-2:]).mean(axis=1, dtype=np.float32)
    edge = np.median(np.hstack([grey[:, 0], grey[:, -1], grey[:, :, 0], grey[:, :, -1]]), axis=1)
    low, high = grey.min(axis=(1, 2)), grey.max(axis=(1, 2))
    above_middle, margin = edge - (low + high) / 2, _MARGIN * (high - low)
    return np.select([above_middle < -margin, above_middle > margin], ["dark", "light"], "")


def match_paper(
    images: NDArray[Any], paper: Tone, black: float, white: float, notes: list[str]
) -> NDArray[Any]:
    """Invert the images whose background is the opposite of `paper`.

    One that is dark throughout stays as it is, since its values may be in other units, such as 0..1.
    """
    is_other = ~np.isin(paper_tones(images), ["", paper])
    is_other &= images.reshape(len(images), -1).max(axis=1) > black + _MARGIN * (white - black)
    if not is_other.any():
        return images
    notes.append(inverted_note(is_other.sum(), len(images), paper))
    return np.where(is_other.reshape(-1, *[1] * (images.ndim - 1)), black + white - images, images)


def inverted_note(count: int, total: int, paper: Tone) -> str:
    ink = "light ink on dark" if paper == "dark" else "dark ink on light"
    return f"{count:,} of {total:,} images were inverted, to {ink} as in training."


def common_paper(images: NDArray[Any]) -> Tone | None:
    """The background of at least 90 % of the images, if almost none has the opposite. Else None."""
    tones = paper_tones(images)
    dark, light = np.mean(tones == "dark"), np.mean(tones == "light")
    if max(dark, light) < 0.9 or min(dark, light) > 0.02:
        return None
    return "dark" if dark > light else "light"
