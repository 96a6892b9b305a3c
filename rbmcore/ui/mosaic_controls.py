"""The switch between two pictures of each unit: its weights, or what excites it."""

from collections.abc import Callable, Collection

import streamlit as st

from rbmcore.ui.choices import button_row, linked
from rbmcore.ui.presenting import hidden
from rbmcore.viz.units import PICTURE_TITLES, usual_picture

SHOW = "show"


def linked_about(
    inspected: str, page: str, name: str, options: Collection[str]
) -> tuple[str, Callable[[str], None]]:
    """Like `linked`, but the choice is reset when `inspected`, such as the dataset, changes."""
    kept = f"{page}.{name}.subject"
    if st.session_state.get(kept, inspected) != inspected:
        st.query_params.pop(name, None)
    st.session_state[kept] = inspected
    return linked(f"{page}.{inspected}", name, options)


def mosaic_switch(page: str, per_class: bool) -> str:
    """Draw the switch, and return its choice, which the URL keeps.

    Runs with and without units `per_class` have different defaults, and each kind remembers its own choice.
    """
    usual = usual_picture(per_class)
    show, choose = linked_about(usual, page, SHOW, dict.fromkeys([usual, *PICTURE_TITLES]))
    if not hidden(SHOW):
        button_row(f"{page}.{usual}.{SHOW}.buttons", "Picture of each unit", PICTURE_TITLES, show, choose)
    return show
