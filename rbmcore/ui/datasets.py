"""The datasets that a visitor may use. A key may come from a URL, so it is never taken for a path."""

import streamlit as st

from rbmcore.data.catalogue import CATALOGUE, load_dataset
from rbmcore.data.dataset import Dataset
from rbmcore.errors import InputError


def choices() -> dict[str, str]:
    """Each key with its plain-text title."""
    return {name: entry.title for name, entry in CATALOGUE.items() if entry.is_available()}


@st.cache_resource(max_entries=6, show_spinner="Loading the data")
def _from_catalogue(name: str) -> Dataset:
    return load_dataset(name)


def open_data(key: str) -> Dataset:
    if key not in CATALOGUE:
        raise InputError(f"There is no dataset {key!r:.60}.")
    return _from_catalogue(key)


def key_of(data: Dataset) -> str:
    """The key under which `open_data` gives this dataset."""
    return data.name
