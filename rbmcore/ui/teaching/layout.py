"""What the teaching pages lay out in the same way."""

from collections.abc import Sequence
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from torch import Tensor

from rbmcore.data.dataset import Dataset, Rows
from rbmcore.ui.presenting import hidden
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


def figure_html(title: str, hint: str, picture: Mosaic, height: str, colour: str = "") -> str:
    """A mosaic under its heading, with its column labels upright."""
    drawn = picture_html(picture, f"{title}. {hint}", height)
    return f'<div class="upright">{heading_html(title, hint, colour)}{drawn}</div>'


def figure(title: str, hint: str, picture: Mosaic, height: str, colour: str = "") -> None:
    st.html(figure_html(title, hint, picture, height, colour))


def drawing_html(title: str, hint: str, uri: str, height: str, colour: str = "") -> str:
    image = f'<img class="drawing" style="--height:{height}" src="{uri}" alt="{escape(f"{title}. {hint}")}">'
    return f"<div>{heading_html(title, hint, colour)}{image}</div>"


def side_by_side(cells: Sequence[str]) -> None:
    st.html(f'<div class="exhibits">{"".join(cells)}</div>')


def linked_choice(page: str, name: str, titles: dict[str, str], label: str) -> str:
    """One of `titles`' keys, chosen with a row of buttons and kept in the URL as `name`. Titles are Markdown."""
    kept = f"{page}.{name}"
    wanted = st.query_params.get(name, st.session_state.get(kept))
    value = st.session_state[kept] = wanted if wanted in titles else next(iter(titles))
    if st.query_params.get(name) != value:
        st.query_params[name] = value
    if not hidden(name):
        controlled(
            st.pills,
            f"{kept}.buttons",
            value,
            lambda chosen: st.query_params.update({name: chosen}),
            label=label,
            options=list(titles),
            format_func=titles.get,
            required=True,
            wrap=True,
            label_visibility="collapsed",
        )
    return value
