"""NPZ, MATLAB and IDX files."""

import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from rbmcore.data.preparation.assemble import read_dataset
from rbmcore.data.scaling import scale_rows


@pytest.fixture
def npz(tmp_path):
    def npz(*unnamed, name="a.npz", **arrays):
        np.savez(tmp_path / name, *unnamed, **arrays)
        return tmp_path / name

    return npz


@pytest.fixture
def reference(pictures, npz):
    return read_dataset(npz(name="reference.npz", x=pictures[0], y=pictures[1]))


FORMS = {
    "flat": lambda x, y: {"x": x.reshape(-1, 64), "y": y},
    "floats": lambda x, y: {"X": x.astype(">f8"), "Y": y[:, None] + 1.0},
    "a channel last": lambda x, y: {"images": x[..., None], "labels": y.astype(str)},
    "a channel first": lambda x, y: {"data": x[:, None], "target": y.astype("S")},
    "grey as colour": lambda x, y: {"x": np.stack([x] * 3, axis=-1), "y": y},
    "samples last": lambda x, y: {"x": np.moveaxis(x, 0, -1), "y": y},
    "one-hot": lambda x, y: {"x": x, "y": np.eye(3)[y]},
    "no names": lambda x, y: {"arr_0": x, "arr_1": y},
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_npz(form, pictures, npz, reference):
    data = read_dataset(npz(**FORMS[form](*pictures)))
    assert (data.fingerprint, data.image_shape, data.x_train.max()) == (reference.fingerprint, (8, 8), 1)


def test_given_test_rows_and_class_names_are_kept(pictures, npz):
    x, y = pictures
    path = npz(x_train=x[1:], y_train=y[1:], x_test=x[:1], y_test=y[:1], class_names=["c", "b", "a"])
    data = read_dataset(path)
    assert np.allclose(data.x_test * 255, x[:1].reshape(1, 64))
    assert (len(data.x_train), data.class_names) == (29, ("c", "b", "a"))
    assert len(read_dataset(path, test=npz(name="b.npz", x=x[:4], y=y[:4])).x_test) == 4


def test_transposing_applies_to_new_rows_too(pictures, npz):
    x, y = pictures[0][:, :, 1:7], pictures[1]
    data = read_dataset(npz(x_train=x, y_train=y, x_test=x, y_test=y), transpose=True, group="none")
    assert data.image_shape == (6, 8)
    assert np.allclose(data.x_train.reshape(-1, 6, 8) * 255, x.swapaxes(1, 2))
    assert np.array_equal(scale_rows(x, data.preprocessing), data.x_train)


def test_pickled_arrays_are_refused_unopened(pictures, npz, refusal, tmp_path):
    class Marker:
        def __reduce__(self):
            return Path.touch, (tmp_path / "unpickled",)

    assert "pickled" in refusal(npz(x=pictures[0], y=np.array([Marker()] * 30)))
    assert not (tmp_path / "unpickled").exists()


def test_faults_in_arrays(pictures, npz, refusal):
    x, y = pictures
    holed = x.astype(float)
    holed[4, 1, 0] = np.nan
    assert "row 5, column 9: the value is missing" in refusal(npz(x=holed, y=y))
    assert "row 11: the label is missing" in refusal(npz(x=x, y=np.where(y == 1, np.nan, y)))
    assert "30 rows, but 'y' has 29" in refusal(npz(x=x, y=y[1:]))
    assert "it has 'x', 'p', 'q'" in refusal(npz(x=x, p=y, q=y))
    assert read_dataset(npz(x=x, p=y, q=y > 0), label="q").class_names == ("False", "True")
    assert "real numbers" in refusal(npz(x=x * 1j, y=y))
    assert "looks like a measurement" in refusal(npz(x=x, y=np.linspace(0, 1, 30)))
    assert "differ in their features" in refusal(npz(x=x, y=y, x_test=x[:, :4], y_test=y))
    assert "--ignore is for tables" in refusal(npz(x=x, y=y), ignore="a")


def test_matlab_with_sparse_rows_and_a_cell_of_labels(pictures, reference, tmp_path):
    x, y = pictures
    labels = np.array(["eins", "one", "zéro"], object)[y]
    savemat(
        tmp_path / "a.mat",
        {"fea": sparse.csc_array(x.reshape(-1, 64) * 1.0), "gnd": labels},
        do_compression=True,
    )
    data = read_dataset(tmp_path / "a.mat")
    assert (data.fingerprint, data.class_names) == (reference.fingerprint, ("eins", "one", "zéro"))


def test_a_matlab_file_that_crashes_scipy_is_only_refused(tmp_path, refusal):
    path = tmp_path / "a.mat"
    savemat(path, {"x": np.ones((4, 3))})
    tag = struct.pack("<II", 9, 96)  # twelve doubles
    path.write_bytes(path.read_bytes().replace(tag, struct.pack("<II", 0, 96)))
    assert "damaged" in refusal(path)


def idx(array):
    return struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.astype("u1").tobytes()


def test_a_folder_of_idx_files(pictures, reference, save, refusal, tmp_path):
    x, y = pictures
    save(gzip.compress(idx(x)), "set/raw/train-images-idx3-ubyte.gz")
    save(idx(x), "set/raw/train-images-idx3-ubyte")
    assert "images and labels" in refusal(tmp_path / "set")
    save(idx(y), "set/raw/train-labels.idx1-ubyte")
    assert read_dataset(tmp_path / "set").fingerprint == reference.fingerprint
    save(idx(x[:5]), "set/raw/t10k-images-idx3-ubyte")
    save(idx(y[:5]), "set/raw/t10k-labels-idx1-ubyte")
    data = read_dataset(tmp_path / "set")
    assert (data.x_train.shape, data.x_test.shape, data.image_shape) == (
        (25, 64),
        (5, 64),
        (8, 8),
    )  # less the copies
    save(idx(y[:5])[:-1], "set/raw/t10k-labels-idx1-ubyte")
    assert "cut short" in refusal(tmp_path / "set")
