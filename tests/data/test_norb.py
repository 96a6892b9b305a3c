import gzip
import hashlib

import numpy as np
import pytest

from rbmcore import load_dataset
from rbmcore.data import norb, sources
from rbmcore.data.preprocessor import Preprocessor
from rbmcore.errors import InputError
from tests.data.stand_ins import norb_matrix, toy_pairs, write_norb

pytestmark = pytest.mark.filterwarnings("ignore:.*not the published file")


@pytest.fixture
def arrays(tmp_path, monkeypatch):
    monkeypatch.setenv("RBMCORE_DATA", str(tmp_path))
    monkeypatch.setattr(norb, "BLOCK_ROWS", 16)
    return write_norb()


def test_the_generated_format_has_the_published_md5(tmp_path):
    labels = np.tile(np.arange(5, dtype=np.int32), 4860)
    assert hashlib.md5(norb_matrix(labels)).hexdigest() == "fd5120d3f770ad57ebe620eb61a0b633"
    (tmp_path / "cat.gz").write_bytes(gzip.compress(norb_matrix(labels)))
    blocks = norb.read_blocks(tmp_path / "cat.gz", norb.INT32_MAGIC, ())
    assert np.array_equal(np.concatenate(list(blocks)), labels)


def test_pairs_are_averaged_then_standardised_by_the_training_rows(arrays):
    train, test = (
        sum(images[:, :, i::3, j::3] / 9 for i, j in np.ndindex(3, 3)).reshape(len(images), -1)
        for images in arrays[::2]
    )
    data = load_dataset("norb")
    assert (data.image_shape, data.visible) == ((2, 32, 32), "gaussian")
    assert np.array_equal(data.y_test, arrays[3])
    np.testing.assert_allclose(data.x_train, (train - train.mean(0)) / train.std(0), atol=1e-4)
    np.testing.assert_allclose(data.x_test, (test - train.mean(0)) / train.std(0), atol=1e-4)
    np.testing.assert_allclose(Preprocessor.of(data).read(test).x, data.x_test, atol=1e-4)


def test_the_foveal_form_is_the_centre_and_the_rings_block_means():
    pairs, _ = toy_pairs(2, seed=0)
    expected, edge = pairs.astype(np.float32), 0
    for width in (8, 4, 2, 2):
        starts = range(edge, 96 - edge, width)
        for i in starts:
            for j in starts:
                if {i, j} & {starts[0], starts[-1]}:
                    block = np.s_[..., i : i + width, j : j + width]
                    expected[block] = pairs[block].mean((2, 3), keepdims=True)
        edge += width
    rows = norb.foveate(pairs)
    assert rows.shape == (2, 8976)
    np.testing.assert_allclose(norb.unfoveate(rows), expected)


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        (0, lambda a: norb_matrix(a[0])[:-1], "ends before"),
        (0, lambda a: norb_matrix(a[0]) + b"!", "goes on after"),
        (0, lambda a: norb_matrix(a[1]), "header"),
        (1, lambda a: norb_matrix(a[1][:-1]), "59 labels for 60 images"),
        (1, lambda a: norb_matrix(a[1] + 1), "5 classes"),
    ],
)
def test_damage_is_explained(arrays, file, content, cause):
    sources.NORB.paths[file].write_bytes(gzip.compress(content(arrays), compresslevel=0))
    with pytest.raises(InputError, match=cause):
        load_dataset("norb")
