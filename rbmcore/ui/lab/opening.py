"""What the lab says and shows before anything has trained. It needs no torch, so it can be drawn at once."""

import numpy as np

from rbmcore.data.dataset import Dataset
from rbmcore.viz.mosaic import mosaic

SENTENCE = "A restricted Boltzmann machine (RBM) learns features from data like these."
SAMPLE_COLUMNS, SAMPLE_PIXELS = 10, 29  # an MNIST digit and its gutter


def sentence_html(is_new: bool = True) -> str:
    """What this is and, for a run that `is_new`, how to start it."""
    return f'<p class="sentence">{SENTENCE}{" Press <b>Play</b>." * is_new}</p>'


def samples_html(data: Dataset, lines: int) -> str:
    """Training rows, taken from the classes in turn."""
    count = lines * SAMPLE_COLUMNS
    by_class = [np.flatnonzero(data.y_train == label)[:count] for label in range(min(data.n_classes, count))]
    rows = [members[turn] for turn in range(count) for members in by_class if turn < len(members)][:count]
    picture = mosaic(data.x_train[rows], data, SAMPLE_COLUMNS, signed=False)
    look = (
        f'class="samples{" strips" if picture.strips else ""}" style="height:{lines * SAMPLE_PIXELS - 1}px"'
    )
    return f'<img {look} src="{picture.uri}" alt="{len(rows)} training rows">'
