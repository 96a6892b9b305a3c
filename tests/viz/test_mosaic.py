import base64
import io

import numpy as np
from PIL import Image

from rbmcore.data.dataset import Dataset
from rbmcore.ui.markup import picture_html
from rbmcore.viz.exports.figures import mosaics_figure
from rbmcore.viz.mosaic import mosaic

ROWS = np.array([[1, 0, 0, 0, 0, -1], [0, 0.5, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0]], np.float32)


def dataset(**more):
    return Dataset("mine", ROWS, np.arange(3), ROWS, np.arange(3), ("a", "b", "c"), **more)


def test_filters_are_tiled_upright_on_a_scale_centred_on_zero():
    made = mosaic(ROWS, dataset(image_shape=(2, 3)), columns=2)
    assert made.pixels.tolist() == [
        [254, 127, 127, 255, 127, 254, 127],
        [127, 127, 0, 255, 127, 127, 127],
        [255, 255, 255, 255, 255, 255, 255],
        [127, 127, 127, 255, 255, 255, 255],
        [127, 127, 127, 255, 255, 255, 255],
    ]
    png = Image.open(io.BytesIO(base64.b64decode(made.uri.partition(",")[2]))).convert("RGBA")
    assert (png.size, png.getpixel((3, 0))[3], png.getpixel((0, 0))[3]) == ((7, 5), 0, 255)


def test_views_lie_side_by_side():
    made = mosaic(ROWS[:1], dataset(image_shape=(2, 3, 1)), columns=1)
    assert made.pixels.tolist() == [[254, 127], [127, 127], [127, 0]]


def test_a_table_gets_strips_whose_labels_stay_text():
    made = mosaic(ROWS, dataset(feature_names=("<img src=x>", *"bcdef")), columns=2, labels=["<b>", "b", "c"])
    assert made.pixels.shape == (3, 6)
    html = picture_html(made, alt='"quoted"', height="20rem")
    assert (html.count("<img"), html.count("<b>")) == (1, 0)
    assert "&lt;img src=x&gt;" in html


def test_gutters_are_ruled_over_tiles_that_lie_edge_to_edge():
    made = mosaic(ROWS, dataset(image_shape=(2, 3)), columns=2)
    assert made.gapless.pixels.tolist() == np.delete(np.delete(made.pixels, 2, 0), 3, 1).tolist()
    assert picture_html(made, "", "20rem").count("<i>") == 2


def test_exported_mosaics_have_even_gutters_and_a_wider_gap_between_them():
    black = mosaic(np.zeros((42, 6), np.float32), dataset(image_shape=(2, 3)), columns=7, signed=False)
    pixels = np.asarray(Image.open(io.BytesIO(mosaics_figure([("", black)] * 2, "png"))).convert("L"))
    white = np.diff(np.flatnonzero(pixels.min(0) < 128)) - 1
    *gutters, gap = sorted(white[white > 0])
    assert (len(gutters), len(set(gutters))) == (12, 1)
    assert gap > 8 * gutters[0]
