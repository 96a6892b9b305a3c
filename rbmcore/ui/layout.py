"""Layout helpers that Learn, Inspect, Graphs and Slow motion share."""

from collections.abc import Sequence
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from torch import Tensor

from rbmcore.data.dataset import Dataset, Rows
from rbmcore.ui.markup import heading_html, picture_html
from rbmcore.viz.mosaic import Mosaic


def array(tensor: Tensor) -> Rows:
    return tensor.cpu().numpy()


def class_names(data: Dataset, labels: Tensor) -> list[str]:
    return [data.class_names[label] for label in labels.tolist()]


def columns(key: str, widths: Sequence[float]) -> Sequence[DeltaGenerator]:
    """Columns that go one below the other at a tablet's width."""
    return st.container(key=f"wrap-{key}").columns(widths, gap="medium")


def figure_html(
    title: str,
    hint: str,
    picture: Mosaic,
    height: str,
    colour: str = "",
    *,
    narrow: bool = False,
) -> str:
    """A mosaic under its heading, with its column labels upright. A `narrow` one takes little room."""
    drawn = picture_html(picture, f"{title}. {hint}".strip(". "), height)
    kinds = "upright" + " narrow" * narrow + " footed" * bool(picture.column_labels)
    return f'<div class="{kinds}">{heading_html(title, hint, colour)}{drawn}</div>'


def figure(title: str, hint: str, picture: Mosaic, height: str, colour: str = "") -> None:
    st.html(figure_html(title, hint, picture, height, colour))


def drawing_html(title: str, hint: str, uri: str, height: str, colour: str = "") -> str:
    image = f'<img class="drawing" style="--height:{height}" src="{uri}" alt="{escape(f"{title}. {hint}")}">'
    return f"<div>{heading_html(title, hint, colour)}{image}</div>"
