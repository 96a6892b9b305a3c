"""Headings and pictures as HTML. Users' text is escaped here, so that it stays text."""

from html import escape

import streamlit as st

from rbmcore.viz.mosaic import Mosaic


def heading_html(title: str, hint: str = "", colour: str = "") -> str:
    dot = f'<i style="background:{escape(colour)}"></i>' if colour else ""
    return f'<div class="heading"><b>{dot}{escape(title)}</b><span>{escape(hint)}</span></div>'


def picture_html(mosaic: Mosaic, alt: str, height: str) -> str:
    """A mosaic with crisp pixels and its labels, as large as fits the width and the CSS `height`."""

    def labels(side: str, names: tuple[str, ...]) -> str:
        spans = "".join(f'<span title="{escape(name)}"><bdi>{escape(name)}</bdi></span>' for name in names)
        return f'<div class="{side}">{spans}</div>' if names else ""

    def gutters(side: str, tiles: int) -> str:
        return f'<div class="gutters {side}">{"<i></i>" * (tiles - 1)}</div>' if tiles > 1 else ""

    (rows, columns), (down, across) = mosaic.gapless.pixels.shape, mosaic.grid
    down = max(down, len(mosaic.row_labels))  # labelled strips are ruled apart too
    size = f"--aspect:{columns / rows:.4f};--height:{height};--rows:{rows}"
    return (
        f'<div class="mosaic{" strips" * mosaic.strips}{" ink" * (not mosaic.signed)}" style="{size}">'
        f"{labels('rows', mosaic.row_labels)}"
        f'<img src="{mosaic.gapless.uri}" alt="{escape(alt)}" decoding="sync">'
        f"{gutters('across', across)}{gutters('down', down)}{labels('columns', mosaic.column_labels)}</div>"
    )


class Markup(str):
    """HTML that `st.html` sends as it is. It dedents a plain string, which is slow with pictures inside."""

    def _repr_html_(self) -> str:
        return str(self)


def picture(mosaic: Mosaic, alt: str, height: str) -> None:
    st.html(Markup(picture_html(mosaic, alt, height)))
