"""What the teaching pages lay out in the same way."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from torch import Tensor

from rbmcore.data.dataset import Dataset, Rows
from rbmcore.ui.presenting import hidden, is_presenting
from rbmcore.ui.text import heading_html, picture_html
from rbmcore.ui.widgets import controlled
from rbmcore.viz.mosaic import Mosaic


def array(tensor: Tensor) -> Rows:
    return tensor.cpu().numpy()


def class_names(data: Dataset, labels: Tensor) -> list[str]:
    return [data.class_names[label] for label in labels.tolist()]


def columns(key: str, widths: Sequence[float]) -> Sequence[DeltaGenerator]:
    """Columns that go one below the other at a tablet's width."""
    return st.container(key=f"wrap-{key}").columns(widths, gap="medium")


def figure_html(
    title: str, hint: str, picture: Mosaic, height: str, colour: str = "", *, narrow: bool = False
) -> str:
    """A mosaic under its heading, with its column labels upright. A `narrow` one takes little room."""
    drawn = picture_html(picture, f"{title}. {hint}".strip(". "), height)
    return f'<div class="upright{" narrow" * narrow}">{heading_html(title, hint, colour)}{drawn}</div>'


def figure(title: str, hint: str, picture: Mosaic, height: str, colour: str = "") -> None:
    st.html(figure_html(title, hint, picture, height, colour))


def drawing_html(title: str, hint: str, uri: str, height: str, colour: str = "") -> str:
    image = f'<img class="drawing" style="--height:{height}" src="{uri}" alt="{escape(f"{title}. {hint}")}">'
    return f"<div>{heading_html(title, hint, colour)}{image}</div>"


def side_by_side(cells: Sequence[str]) -> None:
    st.html(f'<div class="exhibits">{"".join(cells)}</div>')


def button_row(
    key: str, label: str, titles: dict[str, str], chosen: str, on_change: Callable[[str], None]
) -> None:
    """One of `titles`' keys is always pressed. The titles are Markdown."""

    def pills(value: str, **more: Any) -> None:
        st.pills(
            label,
            list(titles),
            default=value,
            required=True,
            wrap=not is_presenting(),
            label_visibility="collapsed",
            **more,
        )

    controlled(pills, key, chosen, on_change, format_func=titles.get)


def linked_choice(page: str, name: str, titles: dict[str, str], label: str) -> str:
    """One of `titles`' keys, chosen with a row of buttons and kept in the URL as `name`."""
    kept = f"{page}.{name}"
    wanted = st.query_params.get(name, st.session_state.get(kept))
    value = st.session_state[kept] = wanted if wanted in titles else next(iter(titles))
    if st.query_params.get(name) != value:
        st.query_params[name] = value
    if not hidden(name):
        button_row(f"{kept}.buttons", label, titles, value, partial(st.query_params.__setitem__, name))
    return value
