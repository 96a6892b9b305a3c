"""A Dataset in a folder: safetensors for the arrays and JSON for the rest."""

import hashlib
import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from rbmcore.data import migrations
from rbmcore.data.dataset import Dataset, digest_of
from rbmcore.data.preprocessing import Preprocessing
from rbmcore.errors import InputError
from rbmcore.records import NewerFormatError, check_format

FORMAT_VERSION = 3
"""Format 2 added unlabelled rows, and format 3 groups and raw rows. An earlier format is read as a dataset
without them, so the runs on it keep their splits."""
ARRAYS_FILE, RECORD_FILE = "rows.safetensors", "dataset.json"
_ARRAYS = ("x_train", "y_train", "x_test", "y_test")
_OPTIONAL_ARRAYS = ("x_unlabelled", "groups", "x_raw")


def save_dataset(data: Dataset, folder: Path) -> None:
    """Write the folder atomically. A folder that already holds the same data is left alone."""
    if _holds(folder, data):
        return
    record = {
        "format": FORMAT_VERSION,
        "name": data.name,
        "fingerprint": data.fingerprint,
        "raw_digest": _raw_digest(data),
        "n_train": len(data.x_train),
        "n_test": len(data.x_test),
        "n_features": data.n_features,
        "class_names": data.class_names,
        "image_shape": data.image_shape,
        "visible": data.visible,
        "feature_names": data.feature_names,
        "preprocessing": data.preprocessing.record(),
    }
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".saving-", dir=folder.parent) as scratch:
            draft = Path(scratch, "new")
            draft.mkdir()
            arrays = {name: np.ascontiguousarray(array) for name, array in _arrays(data).items()}
            save_file(arrays, draft / ARRAYS_FILE)
            (draft / RECORD_FILE).write_text(json.dumps(record, indent=1), encoding="utf-8")
            if (folder / RECORD_FILE).exists():
                folder.rename(Path(scratch, "old"))
            draft.rename(folder)
    except (OSError, SafetensorError) as error:
        if not _holds(folder, data):  # another thread may have saved the same data first
            cause = getattr(error, "strerror", None) or error
            raise InputError(
                f"The dataset {data.name!r} could not be saved: {cause}. "
                "Free some disk space, or set RBMCORE_HOME to a folder that can be written."
            ) from error


def read_record(folder: Path) -> dict[str, Any]:
    """A saved dataset's name, sizes, classes and preprocessing, without its arrays."""
    try:
        record = json.loads((folder / RECORD_FILE).read_text(encoding="utf-8"))
        check_format(record["format"], FORMAT_VERSION, f"The dataset {folder.name!r}")
    except NewerFormatError:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise _damaged(folder) from error
    if not record.keys() >= {"name", "n_train", "n_test", "n_features", "class_names"}:
        raise _damaged(folder)
    return record


def open_dataset(folder: Path) -> Dataset:
    """The dataset that `save_dataset` wrote, checked against its fingerprint."""
    record = migrations.dataset_from_formats_1_and_2(read_record(folder))
    try:
        arrays: Any = load_file(folder / ARRAYS_FILE)
        data = Dataset(
            name=str(record["name"]),
            **{name: arrays[name] for name in _ARRAYS},
            class_names=tuple(map(str, record["class_names"])),
            image_shape=tuple(map(int, record["image_shape"])) if record["image_shape"] else None,
            visible=str(record["visible"]),
            feature_names=tuple(map(str, record["feature_names"])) if record["feature_names"] else None,
            preprocessing=Preprocessing.model_validate(record["preprocessing"]),
            **{name: arrays.get(name) for name in _OPTIONAL_ARRAYS},
        )
        digests = record["fingerprint"], record.get("raw_digest")
        sound = (data.fingerprint, _raw_digest(data)) == digests and data.y_train.max() < data.n_classes
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise _damaged(folder) from error
    if not sound:
        raise _damaged(folder)
    return data


def dataset_bytes(data: Dataset) -> int:
    """The disk space that a saved copy needs. It is 0 for a catalogue dataset, which is never copied."""
    return sum(array.nbytes for array in _arrays(data).values()) if data.is_own else 0


def dataset_key(data: Dataset) -> str:
    """A folder name that differs whenever the rows, the names or the preprocessing do."""
    described = (data.name, data.class_names, data.image_shape, data.visible, data.feature_names)
    text = json.dumps([data.fingerprint, described, data.preprocessing.record()], sort_keys=True)
    return hashlib.sha256((text + (_raw_digest(data) or "")).encode()).hexdigest()[:32]


def _arrays(data: Dataset) -> dict[str, NDArray[Any]]:
    arrays = {name: getattr(data, name) for name in (*_ARRAYS, *_OPTIONAL_ARRAYS)}
    return {name: array for name, array in arrays.items() if array is not None}


def _raw_digest(data: Dataset) -> str | None:
    return None if data.x_raw is None else digest_of(data.x_raw)


def _holds(folder: Path, data: Dataset) -> bool:
    try:
        return dataset_key(open_dataset(folder)) == dataset_key(data)
    except InputError:
        return False


def _damaged(folder: Path) -> InputError:
    return InputError(f"The saved dataset {folder.name!r} is missing or damaged. Load its file again.")
