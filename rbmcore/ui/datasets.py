"""The datasets that a visitor may use, each known by a key.

A key may come from a URL, so it is checked and never used as a path.
"""

import re
import shutil
from collections import Counter
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

import streamlit as st

from rbmcore.data.catalogue import CATALOGUE
from rbmcore.data.dataset import Dataset
from rbmcore.data.storage import dataset_key, open_dataset, read_record, save_dataset
from rbmcore.errors import InputError
from rbmcore.store import RunStore
from rbmcore.ui.loading import from_catalogue
from rbmcore.ui.visitor import visitor_home

_OWN = "own-"
_DIGEST = re.compile("[0-9a-f]{32}")
_RECENT, RECENT_DATASETS = "datasets.recent", 3
_in_use: WeakValueDictionary[Path, Dataset] = WeakValueDictionary()


def _places(digest: str) -> tuple[Path, Path]:
    """The two folders that may hold a visitor's dataset: the upload, and the copy kept for saved runs."""
    return visitor_home() / "uploads" / digest, RunStore(visitor_home() / "runs").data_path(digest)


def _folders_beside(place: Path) -> list[Path]:
    """The dataset folders in the same parent folder as `place`, oldest first."""
    dated = []
    for folder in place.parent.glob("*"):
        with suppress(OSError):  # another tab may be deleting it
            dated += [(folder.stat().st_mtime, folder)] if _DIGEST.fullmatch(folder.name) else []
    return [folder for _, folder in sorted(dated)]


class _About(NamedTuple):
    name: str
    label: str | None
    sizes: str


@lru_cache(maxsize=1024)
def _read_about(folder: Path) -> _About:
    record = read_record(folder)
    sizes = (record["n_train"] + record["n_test"], record["n_features"], len(record["class_names"]))
    label = record["preprocessing"].get("label")
    return _About(record["name"], label, "{:,} rows, {:,} features, {:,} classes".format(*sizes))


def _about(folder: Path) -> _About:
    try:
        return _read_about(folder)
    except (InputError, KeyError, AttributeError):
        return _About("A damaged upload", None, "It cannot be opened.")


def title_of(folder: Path) -> str:
    """The plain-text name of the dataset in a folder."""
    return _about(folder).name


def _described() -> dict[str, tuple[str, str]]:
    """The title and sizes of each upload, and of each copy that a saved run keeps.

    Datasets with the same name are told apart by their label and the start of their key. Numbering them would
    not do, as the numbers would shift when one is deleted.
    """
    found = {folder.name: _about(folder) for place in _places("any") for folder in _folders_beside(place)}
    counts, described = Counter(about.name for about in found.values()), {}
    for digest, (name, label, sizes) in found.items():
        marks = f" ({f'label {label}, ' * bool(label)}#{digest[:4]})" * (counts[name] > 1)
        described[_OWN + digest] = name + marks, sizes
    return described


def uploads() -> dict[str, tuple[str, str]]:
    """The key of each dataset that this visitor has kept, with its plain-text title and its sizes."""
    kept = {_OWN + folder.name for folder in _folders_beside(_places("any")[0])}
    return {key: described for key, described in _described().items() if key in kept}


def choices() -> dict[str, str]:
    """The plain-text title of each dataset that this visitor can open now, by key."""
    titles = {name: entry.title for name, entry in CATALOGUE.items() if entry.is_available()}
    return titles | {key: f"Yours: {title}" for key, (title, _) in _described().items()}


def _from_folder(folder: Path) -> Dataset:
    """Open a saved dataset. It stays in memory only while a run uses it, or a tab used it recently."""
    if (data := _in_use.get(folder)) is None:
        with st.spinner("Loading the data"):
            data = _in_use[folder] = open_dataset(folder)
    recent = [other for other in st.session_state.get(_RECENT, []) if other is not data]
    st.session_state[_RECENT] = [data, *recent][:RECENT_DATASETS]
    return data


def _digest(key: str) -> str:
    if not (key.startswith(_OWN) and _DIGEST.fullmatch(key.removeprefix(_OWN))):
        raise InputError(f"There is no dataset {key!r:.60}.")
    return key.removeprefix(_OWN)


def open_data(key: str) -> Dataset:
    if key in CATALOGUE:
        return from_catalogue(key)
    for folder in _places(_digest(key)):
        if folder.is_dir():
            return _from_folder(folder)
    raise InputError("That dataset was deleted, or is someone else's upload. Add its file on Your data.")


def is_kept(data: Dataset) -> bool:
    return _places(dataset_key(data))[0].is_dir()


def keep_upload(data: Dataset) -> str:
    """Save a visitor's dataset, and give its key."""
    digest = dataset_key(data)
    save_dataset(data, _places(digest)[0])
    return _OWN + digest


def delete_upload(key: str) -> None:
    """Delete an upload. Saved runs are not affected, as they keep their own copies."""
    st.session_state.pop(_RECENT, None)
    try:
        shutil.rmtree(_places(_digest(key))[0])
    except FileNotFoundError:
        pass
    except OSError as error:
        raise InputError(f"The upload could not be deleted: {error.strerror}. Check the disk.") from error


def key_of(data: Dataset) -> str:
    """The key under which `open_data` gives this dataset."""
    if not data.is_own and data.name in CATALOGUE:
        return data.name
    digest = dataset_key(data)
    return _OWN + digest if any(place.is_dir() for place in _places(digest)) else keep_upload(data)
