from dataclasses import replace

import numpy as np
import pytest

from rbmcore import load_dataset
from rbmcore.viz.mosaic import mosaic
from tests.data.stand_ins import lit_patterns


@pytest.mark.parametrize(
    "options", [{"scaling": "global"}, {"scaling": "standard"}, {"scaling": "standard", "transpose": True}]
)
def test_a_standardised_photograph_is_drawn_as_it_was_before_scaling(tmp_path, options):
    images, y = lit_patterns(classes=2, each=20, side=16)
    images[:, :2, :5], images[:, -1] = 0, 255
    np.savez(tmp_path / "photos.npz", x=images, y=y)
    plain = load_dataset(tmp_path / "photos.npz", **options | {"scaling": "pixels"})
    data = load_dataset(tmp_path / "photos.npz", **options)
    expected = mosaic(plain.x_train[:4], plain, 4, signed=False)
    for known in (data, replace(data, x_train=data.x_train[:0])):
        drawn = mosaic(data.x_train[:4], known, 4, signed=False)
        assert abs(drawn.pixels.astype(int) - expected.pixels).max() <= 1
    assert drawn.image().convert("RGB").getpixel((0, 0)) == (0, 0, 0)
