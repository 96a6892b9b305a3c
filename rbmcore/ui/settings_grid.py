"""A grid of boxes for exact values of settings, as in the Branch dialog and the form for a sweep."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from rbmcore.errors import InputError
from rbmcore.training.declarations import Setting
from rbmcore.training.settings import SETTINGS, Settings, as_text
from rbmcore.ui.widgets import setting_widget


def settings_grid(
    table: Iterable[Setting],
    settings: Settings,
    changes: Mapping[str, Any],
    on_change: Callable[[str, Any], None],
    key: str,
    across: int = 3,
) -> None:
    """Draw a box for each setting in `table`, with its value from `changes` or else from `settings`.

    `on_change` is called with a setting's name and its new value.
    """
    for number, setting in enumerate(table):
        if number % across == 0:
            columns = st.columns(across, vertical_alignment="bottom")
        with columns[number % across]:
            value = changes.get(setting.name, getattr(settings, setting.name))
            setting_widget(
                setting, value, partial(on_change, setting.name), key=f"{key}.{setting.name}", bounded=False
            )


def out_of_range(changes: Mapping[str, Any]) -> list[str]:
    """A sentence for each value that its setting does not allow."""
    found = []
    for name, value in changes.items():
        try:
            SETTINGS[name].check(value)
        except InputError:
            found.append(f"{SETTINGS[name].title} must be {SETTINGS[name].allowed}, not {as_text(value)}.")
    return found
