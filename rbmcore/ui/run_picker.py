"""Picking among saved runs, sweeps and their parts. The URL names what is picked."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from rbmcore.store.folder import SHORTEST_PREFIX
from rbmcore.ui.choices import linked
from rbmcore.ui.text import plain
from rbmcore.ui.widgets import controlled


class _AnyText(list[str]):
    """A list of options that claims to contain any text, so that `linked` accepts whatever the URL holds."""

    def __contains__(self, text: object) -> bool:
        return True


def linked_name(scope: str, key: str, default: str) -> tuple[str, Callable[[str], None]]:
    """Return the text that the URL holds under `key`, or else `default`, and a function that changes it.

    An unknown name is returned unchanged, so that a deleted object is never silently replaced by another.
    """
    if key not in st.query_params:
        st.query_params[key] = default
    return linked(scope, key, _AnyText([default]))


def label_of(title: str, object_id: str) -> str:
    """A title with the start of its id. Labels must be unique, as the browser reports a choice by label."""
    return f"{plain(title)} :gray[:small[{object_id[:SHORTEST_PREFIX]}]]"


def pick_one(
    label: str,
    labels: Mapping[str, str],
    captions: Sequence[str],
    current: str,
    on_change: Callable[[str], None],
) -> None:
    """Radio buttons for the ids in `labels`. None is on if `current` is not among them."""
    ids = [*labels]

    def radio(value: str | None, **more: Any) -> None:
        index = None if value is None else ids.index(value)
        st.radio(label, ids, index, labels.__getitem__, captions=captions, **more)

    # A new name makes a new widget, or the browser would go on reporting the old label.
    key = f"picker.{hash((*labels.values(),))}"
    controlled(radio, key, current if current in labels else None, on_change)
