"""The switch between the two pictures of a mosaic's units."""

from collections.abc import Callable, Collection

import streamlit as st

from rbmcore.ui.choices import button_row, linked
from rbmcore.ui.presenting import hidden
from rbmcore.viz.units import PICTURE_TITLES, usual_picture

SHOW = "show"


def linked_about(
    inspected: str, page: str, name: str, options: Collection[str]
) -> tuple[str, Callable[[str], None]]:
    """`linked`, for a choice that must not carry over when its `inspected`, such as the dataset, changes."""
    kept = f"{page}.{name}.subject"
    if st.session_state.get(kept, inspected) != inspected:
        st.query_params.pop(name, None)
    st.session_state[kept] = inspected
    return linked(f"{page}.{inspected}", name, options)


def mosaic_switch(page: str, per_class: bool) -> str:
    """The switch, and its choice: the `show` of `filter_panels` or `snapshot_panels`, kept in the URL.

    Runs with and without units `per_class` open on different pictures, and each kind keeps its own choice.
    """
    usual = usual_picture(per_class)
    show, choose = linked_about(usual, page, SHOW, dict.fromkeys([usual, *PICTURE_TITLES]))
    if not hidden(SHOW):
        button_row(f"{page}.{usual}.{SHOW}.buttons", "Picture of each unit", PICTURE_TITLES, show, choose)
    return show
