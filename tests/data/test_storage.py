import json
from dataclasses import replace

import numpy as np
import pytest

from rbmcore.data import storage
from rbmcore.data.dataset import Dataset
from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.storage import dataset_key, open_dataset, read_record, save_dataset
from rbmcore.errors import InputError


@pytest.fixture
def data():
    x, y = np.arange(24, dtype=np.float32).reshape(6, 4), np.arange(6) % 2
    return Dataset(
        "é.csv",
        x[::2],
        y[:3],
        x[1::2],
        y[3:],
        ("=a", "猫"),
        (2, 2),
        "gaussian",
        tuple("pqrs"),
        Preprocessing(source="a", fill=[1.5]),
    )


def test_a_saved_dataset_opens_as_it_was(data, tmp_path):
    save_dataset(data, tmp_path / "a")
    opened = open_dataset(tmp_path / "a")
    for name, value in vars(data).items():
        assert np.array_equal(getattr(opened, name), value)
    assert [path.name for path in tmp_path.iterdir()] == ["a"]
    assert read_record(tmp_path / "a")["n_train"] == 3


def test_groups_and_raw_rows_are_kept_and_make_it_another_dataset(data, tmp_path):
    grouped, raw = replace(data, groups=np.arange(6) // 3), replace(data, x_raw=np.full((6, 2), np.nan))
    assert len({dataset_key(each) for each in (data, grouped, raw)}) == 3
    assert raw.fingerprint == data.fingerprint != grouped.fingerprint
    save_dataset(replace(grouped, x_raw=raw.x_raw), tmp_path / "a")
    opened = open_dataset(tmp_path / "a")
    assert opened.groups.tolist() == [0, 0, 0, 1, 1, 1]
    assert np.isnan(opened.x_raw).all()


def test_the_key_follows_names_as_well_as_rows(data):
    others = [replace(data, class_names=("a", "b")), replace(data, x_test=data.x_test + 1)]
    assert len({dataset_key(each) for each in [data, replace(data), *others]}) == 3


@pytest.mark.parametrize("file", [storage.ARRAYS_FILE, storage.RECORD_FILE])
@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b[:-1] + b"\x55", lambda b: b"[]"])
def test_damage_is_reported_and_saving_again_repairs_it(data, tmp_path, file, damage):
    folder = tmp_path / "a"
    save_dataset(data, folder)
    (folder / file).write_bytes(damage((folder / file).read_bytes()))
    with pytest.raises(InputError, match="damaged"):
        open_dataset(folder)
    save_dataset(data, folder)
    assert open_dataset(folder).fingerprint == data.fingerprint


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / storage.RECORD_FILE).write_text(json.dumps({"format": storage.FORMAT_VERSION + 1}))
    with pytest.raises(InputError, match="newer"):
        open_dataset(tmp_path)


def test_a_full_disk_leaves_nothing_behind(data, tmp_path, monkeypatch):
    def fill(arrays, path):
        path.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(storage, "save_file", fill)
    with pytest.raises(InputError, match="No space left"):
        save_dataset(data, tmp_path / "a")
    assert not list(tmp_path.iterdir())
