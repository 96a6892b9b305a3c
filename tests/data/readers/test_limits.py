"""Past a limit, a file is refused before its rows are held in memory."""

import gzip
import io
import struct
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from PIL import Image
from pyarrow.parquet import write_table
from scipy import sparse
from scipy.io import savemat

from rbmcore import load_dataset
from rbmcore.data.readers import images, limits, text


@pytest.fixture
def unread(monkeypatch):
    def fail(*args, **more):
        pytest.fail("the contents were read")

    monkeypatch.setattr(text.pd, "read_csv", fail)
    monkeypatch.setattr(images, "_pixels", fail)


def test_file_size(tmp_path, refusal, unread):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    assert "limit of 500 MB" in refusal(tmp_path / "a.csv")


def test_rows_features_and_values_of_text(save, refusal, unread, monkeypatch):
    assert "20,000 features" in refusal(save([[1] * 30_000] * 2))
    monkeypatch.setattr(limits, "MAX_VALUES", 10_000)
    assert "10,000 values" in refusal(save([[1] * 20] * 3000))
    monkeypatch.setattr(limits, "MAX_ROWS", 500)
    assert "500 rows" in refusal(save([[1, 2]] * 3000))


def test_classes(save, refusal):
    assert "1,000 classes" in refusal(save([[at / 2, f"c{at % 1001}"] for at in range(3003)]))


def test_unpacked_size(save, refusal, unread, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1_000_000)
    content = b"1,a\n" * 300_000
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", content)
    for path in (tmp_path / "a.zip", save(gzip.compress(content), "a.csv.gz")):
        assert "1 MB when unpacked" in refusal(path)


@pytest.mark.parametrize(("shape", "cause"), [((10**7, 10**4), "limit"), ((10**5, 10**3), "cut short")])
def test_an_npz_header_that_promises_much(shape, cause, tmp_path, refusal):
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive, archive.open("x.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"descr": "<f8", "fortran_order": False, "shape": shape})
    assert cause in refusal(tmp_path / "a.npz")


def test_an_idx_header_that_promises_much(save, refusal):
    assert "limit" in refusal(save(struct.pack(">4I", 0x803, 2**31, 28, 28), "train-images-idx3-ubyte"))


def test_a_sparse_matrix_too_large_to_be_dense(tmp_path, refusal):
    savemat(tmp_path / "a.mat", {"x": sparse.csc_array((900_000, 15_000))})
    assert "100,000,000 values" in refusal(tmp_path / "a.mat")


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (lambda: ["x" * 5000] * 400, "1 MB when unpacked"),
        (lambda: pa.array(["x" * 5000] * 400).dictionary_encode(), "1 MB when unpacked"),
        (lambda: pa.array([["x" * 5000]] * 400), "1 MB when unpacked"),
        (lambda: [[0] * 30] * 400, "10,000 values"),
    ],
    ids=["a repeated text", "a category", "texts in lists", "numbers in lists"],
)
def test_a_small_parquet_file_that_unpacks_to_much(column, cause, refusal, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1_000_000)
    monkeypatch.setattr(limits, "MAX_VALUES", 10_000)
    monkeypatch.delattr(text.pd, "read_parquet")
    write_table(pa.table({"a": column(), "label": [0, 1] * 200}), tmp_path / "a.parquet")
    assert cause in refusal(tmp_path / "a.parquet")


def test_a_workbook_is_measured_by_its_filled_rows_before_it_is_parsed(rows, refusal, monkeypatch, tmp_path):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.active["A90"].number_format = "0.0"
    book.save(tmp_path / "a.xlsx")
    monkeypatch.setattr(limits, "MAX_ROWS", 36)
    assert load_dataset(tmp_path / "a.xlsx").n_features == 4
    monkeypatch.setattr(limits, "MAX_ROWS", 30)
    monkeypatch.delattr(text.pd, "ExcelFile")
    assert "30 rows" in refusal(tmp_path / "a.xlsx")


def test_images(save, refusal, unread, monkeypatch, tmp_path):
    buffer = io.BytesIO()
    Image.new("L", (20, 20)).save(buffer, "PNG")
    save(buffer.getvalue(), "set/a/1.png")
    assert "20,000 features" in refusal(tmp_path / "set", image_shape="500x500")
    monkeypatch.setattr(limits, "MAX_IMAGE_PIXELS", 399)
    assert "399 pixels" in refusal(tmp_path / "set")
