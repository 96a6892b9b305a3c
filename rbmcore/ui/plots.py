"""Plotly charts on a page, with hover, zoom and a download. Live curves are drawn by the stage instead."""

from collections.abc import Callable

import streamlit as st

from rbmcore.ui.markup import heading_html
from rbmcore.ui.presenting import is_presenting
from rbmcore.viz.exports.menu import file_stem
from rbmcore.viz.plotting import Chart, with_text_size

PRESENTED_TEXT, LARGE_PRESENTED_TEXT, LARGE_CHART = 15, 18, 290
"""In pixels: two sizes of text in presentation mode, and the chart height that allows the larger."""
UNUSED_TOOLS = ["zoomIn2d", "zoomOut2d", "autoScale2d"]


def chart(item: Chart, key: str, height: int, on_pick: Callable[[int], None] | None = None) -> None:
    """A chart under its heading. `on_pick` is given the number of a `pickable` point that is clicked."""

    def clicked() -> None:
        for point in st.session_state[key]["selection"]["points"][-1:]:
            if on_pick and isinstance(number := point.get("customdata"), int):
                on_pick(number)

    figure = item.figure
    if is_presenting():
        figure = with_text_size(figure, LARGE_PRESENTED_TEXT if height >= LARGE_CHART else PRESENTED_TEXT)
    download = {"filename": file_stem(item.title), "scale": 2}
    with st.container(gap=None):
        st.html(heading_html(item.title, item.hint))
        st.plotly_chart(
            figure,
            height=height,
            key=key,
            on_select=clicked if on_pick else "ignore",
            selection_mode="points",
            config={"modeBarButtonsToRemove": UNUSED_TOOLS, "toImageButtonOptions": download},
            alt=f"{item.title}. {item.hint}",
        )
