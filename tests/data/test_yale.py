import numpy as np
import pytest
from scipy.io import savemat

from rbmcore import load_dataset
from rbmcore.data import sources
from rbmcore.data.download import damaged
from rbmcore.errors import InputError
from tests.data.stand_ins import write_yale


def test_the_images_are_upright_and_a_fifth_of_each_persons_are_held_out():
    images, y = write_yale()
    with pytest.warns(UserWarning, match="not the published file"):
        data = load_dataset("yale-b")
    person = {image.tobytes(): label for image, label in zip(images, y, strict=True)}
    raw = data.preprocessing.scaling.undo(np.vstack([data.x_train, data.x_test])).round().astype(np.uint8)
    assert [person.pop(row.tobytes()) for row in raw] == [*data.y_train, *data.y_test]
    assert np.bincount(data.y_test).tolist() == [3] * 38
    assert (data.x_train.mean(), data.x_train.std()) == pytest.approx((0, 1), abs=1e-4)


def test_a_file_of_other_images_is_refused():
    sources.YALE_B.directory.mkdir(parents=True)
    savemat(sources.YALE_B.paths[0], {"features": np.zeros((5, 1024), np.uint8), "Label": np.ones(5)})
    with pytest.raises(InputError, match="32 x 32 bytes"):
        load_dataset("yale-b")


def test_the_real_file_has_the_published_checksum_and_size(real_data):
    if sources.YALE_B.missing():
        pytest.skip("needs yale-b in RBMCORE_DATA")
    data = load_dataset("yale-b")
    assert damaged(sources.YALE_B) == []
    assert (len(data.y_train), len(data.y_test), data.n_classes) == (1931, 483, 38)
