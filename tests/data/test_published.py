import shutil

import numpy as np
import pytest

from rbmcore import load_dataset
from rbmcore.data import sources
from rbmcore.data.catalogue import CATALOGUE
from rbmcore.data.download import damaged
from rbmcore.data.published import draw_strokes
from rbmcore.errors import InputError

SIZES = {
    "mnist": (60000, 10000, 784, 10),
    "mnist-1k": (1000, 1000, 784, 10),
    "pendigits": (7494, 3498, 256, 10),
    "pendigits-dyn": (7494, 3498, 16, 10),
    "caltech20": (2364, 1281, 784, 20),
    "caltech101": (6364, 2307, 784, 101),
}


@pytest.mark.parametrize("name", SIZES)
def test_the_real_files_have_the_published_checksums_and_sizes(real_data, name):
    data = load_dataset(name)
    assert damaged(CATALOGUE[name].source) == []
    assert (len(data.x_train), len(data.x_test), data.n_features, data.n_classes) == SIZES[name]
    assert (data.x_train.min(), data.x_train.max(), data.x_train.dtype) == (0, 1, np.float32)
    assert set(data.y_train) == set(data.y_test) == set(range(data.n_classes))


def test_bitmaps_and_strokes_agree_on_the_digits(real_data):
    assert np.array_equal(load_dataset("pendigits").y_train, load_dataset("pendigits-dyn").y_train)


def test_aeroplanes_lie_level_and_are_the_ink(real_data):
    data = load_dataset("caltech20")
    plane = data.x_train[data.y_train == 0].mean(0).reshape(28, 28)
    assert data.class_names[0].startswith("Airplanes")
    assert plane[0, 0] == 0
    assert plane[14].sum() > 1.5 * plane[:, 14].sum()


def test_a_stroke_along_the_tablets_top_is_drawn_at_the_top():
    (image,) = draw_strokes(np.stack([np.linspace(0, 1, 8), np.ones(8)], 1).reshape(1, 16))
    assert image[:6].any(0).sum() > 30
    assert not image[6:].any()


@pytest.mark.parametrize("name", ["mnist-1k", "pendigits", "pendigits-dyn", "caltech20", "yale-b"])
@pytest.mark.parametrize("damage", [lambda raw: b"", lambda raw: raw[:5003], lambda raw: b"<html>" * 50])
def test_a_damaged_file_is_named_in_one_line(real_data, tmp_path, monkeypatch, name, damage):
    source = CATALOGUE[name].source
    shutil.copytree(source.directory, tmp_path / "own" / source.folder, copy_function=shutil.copyfile)
    monkeypatch.setenv("RBMCORE_DATA", str(tmp_path / "own"))
    source.paths[0].write_bytes(damage(source.paths[0].read_bytes()))
    with pytest.raises(InputError, match=source.files[0].name) as caught:
        load_dataset(name)
    assert "\n" not in str(caught.value)


def test_a_readable_file_that_is_not_the_published_one_warns(tmp_path, monkeypatch):
    monkeypatch.setenv("RBMCORE_DATA", str(tmp_path))
    sources.PENDIGITS_STROKES.directory.mkdir()
    for path in sources.PENDIGITS_STROKES.paths:
        path.write_text(" 50," * 16 + " 8\n")
    with pytest.warns(UserWarning, match="not the published file"):
        assert load_dataset("pendigits-dyn").y_train.tolist() == [8]
