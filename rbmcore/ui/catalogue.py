"""A catalogue dataset on a page: the offer to download it, or its classes with samples."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from rbmcore.data import download
from rbmcore.data.catalogue import Entry
from rbmcore.data.dataset import Dataset
from rbmcore.data.sources import megabytes
from rbmcore.ui.markup import heading_html, picture_html
from rbmcore.ui.text import guarded, plain
from rbmcore.viz.mosaic import mosaic, tile_aspect

FEW_CLASSES = 10


def download_panel(entry: Entry, then: Callable[[], object] = lambda: None) -> None:
    """Show a dataset's size and terms. Nothing is downloaded until the button is pressed.

    `then` is called after a download.
    """
    source = entry.source
    if source is None or not (files := download.needed(source)):
        return
    size = megabytes(sum(file.size for file in files))
    replacing = not source.missing()
    with st.container(border=True):
        if not replacing:
            st.markdown(f"**Not downloaded yet: {size}.**")
        else:
            st.markdown(f"**The files here are not the published ones. Downloading replaces them: {size}.**")
        st.markdown(f"Terms: {plain(source.terms)}  \nFrom: {plain(source.addresses[0])}")
        if st.button(f"Download {size}", type="primary", icon=":material/download:", key="download"):
            place = st.empty()

            def report(done: int, total: int) -> None:
                place.progress(done / total, f"{megabytes(done)} of {size}. Leaving this view cancels it.")

            with guarded():
                try:
                    place.progress(0.0, "Connecting")
                    download.fetch(source, report)
                finally:
                    place.empty()
                if replacing:
                    st.cache_resource.clear()  # the rows of the old files may be loaded
                then()
                st.rerun()
        with st.expander("No connection here?"):
            st.markdown(f"On another machine, {plain(source.by_hand(files))}. Then reload this page.")


def facts(data: Dataset) -> None:
    shape = " × ".join(map(str, data.image_shape or (data.n_features,)))
    values = {
        "Training rows": f"{len(data.y_train):,}",
        "Test rows": f"{len(data.y_test):,}",
        "Classes": str(data.n_classes),
        "Values a row": shape,
        "Visible units": data.visible.capitalize(),
    }
    cells = "".join(f"<div><small>{label}</small><b>{value}</b></div>" for label, value in values.items())
    st.html(f'<div class="status">{cells}</div>')


def classes(data: Dataset, draw: int) -> None:
    """Each class's name, counts and a few training rows. `draw` seeds the choice of rows."""
    rng = np.random.default_rng(draw)
    train, test = (np.bincount(y, minlength=data.n_classes) for y in (data.y_train, data.y_test))
    lines = 3 if data.n_classes <= FEW_CLASSES else 2
    columns = 2 if (tile_aspect(data, signed=False) or 1) > 1.5 else 4  # a stereo pair is twice as wide
    cards = []
    for label, name in enumerate(data.class_names):
        rows = rng.permutation(np.flatnonzero(data.y_train == label))[: lines * columns]
        card = heading_html(name, f"{train[label]:,} training, {test[label]:,} test")
        if len(rows):
            samples = mosaic(data.x_train[rows], data, columns, signed=False)
            card += picture_html(samples, f"Samples of the class {name}", height="20rem")
        cards.append(f"<div>{card}</div>")
    st.html(f'<div class="classes">{"".join(cards)}</div>')
