"""Rows without labels, from empty cells or from a second file."""

import numpy as np

from rbmcore.data.preparation.assemble import read_dataset
from rbmcore.data.storage import open_dataset, save_dataset


def test_empty_labels_and_a_second_file_give_the_same_unlabelled_rows(rows, save, refusal, tmp_path):
    few, rest = rows[:13], [row[:-1] for row in rows[13:]]
    path = save(few + [[*row, ""] for row in rest])
    assert "(--empty-labels unlabelled)" in refusal(path)
    data, alone = read_dataset(path, empty_labels="unlabelled"), read_dataset(save(few, "few.csv"))
    apart = read_dataset(tmp_path / "few.csv", unlabelled=save(rest, "rest.csv"))
    assert (data.x_unlabelled.shape, data.x_unlabelled.dtype) == ((24, 4), np.float32)
    assert np.array_equal(data.x_train, alone.x_train)
    assert data.fingerprint == apart.fingerprint != alone.fingerprint
    assert data.preprocessing["notes"][-1].endswith(": 24.")
    for each in (alone, data):
        save_dataset(each, tmp_path / "kept")
        assert open_dataset(tmp_path / "kept").fingerprint == each.fingerprint


def test_minus_one_is_asked_about_unless_it_is_plainly_a_class(save, refusal):
    def table(*labels):
        return save([["a", "label"], *([at / 7, labels[at % len(labels)]] for at in range(30))])

    assert read_dataset(table(-1, 1)).class_names == ("-1", "1")
    path = table(0, 1, "-1.0")
    assert all(each in refusal(path) for each in ("row 4", "--empty-labels unlabelled", "--not-missing -1"))
    assert read_dataset(path, not_missing=-1).class_names == ("-1", "0", "1")
    data = read_dataset(path, empty_labels="unlabelled")
    assert (data.class_names, len(data.x_unlabelled)) == (("0", "1"), 10)


def test_unlabelled_images_in_arrays(pictures, tmp_path):
    x, y = pictures
    np.savez(tmp_path / "a.npz", x=x, y=np.where(np.arange(30) % 2, np.nan, y))
    np.savez(tmp_path / "b.npz", x=x[:2])
    data = read_dataset(tmp_path / "a.npz", empty_labels="unlabelled", unlabelled=tmp_path / "b.npz")
    assert np.allclose(data.x_unlabelled * 255, np.r_[x[1::2], x[:2]].reshape(17, 64))
