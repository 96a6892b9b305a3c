"""Saved runs' mosaics in which a click on a unit leads to it in Inspect."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from rbmcore.data.dataset import Dataset
from rbmcore.paths import page_path
from rbmcore.stage.scene import Layout
from rbmcore.store import SavedRun
from rbmcore.training.snapshots import Snapshot
from rbmcore.ui import stage
from rbmcore.ui.mosaic_controls import SHOW
from rbmcore.viz.filters import Panel
from rbmcore.viz.snapshots import snapshot_panels


def linked_panels(
    runs: Sequence[SavedRun], run: SavedRun, filters: Snapshot, data: Dataset, show: str, aspect: float = 1.0
) -> list[Panel]:
    """The mosaics of a snapshot of `run`, which is one of the page's `runs`.

    Each tile's number encodes both its run and its unit. The mosaics together are about `aspect` times as
    wide as high, though each is at least square.
    """
    aspect = max(aspect / len(filters.groups), 1)
    per_class, place = run.settings.used().get("n_relevant", 0), [one.id for one in runs].index(run.id)
    return [
        item._replace(
            mosaic=replace(picture, units=tuple(unit * len(runs) + place for unit in picture.units))
        )
        for item in snapshot_panels(filters, data, aspect, show, per_class)
        if (picture := item.mosaic)
    ]


def show_linked(runs: Sequence[SavedRun], layouts: Sequence[Layout], show: str, height: str) -> None:
    """Paint layouts of these runs' `linked_panels` in turn, and go to Inspect if a tile was clicked."""
    if (number := stage.still("-".join(run.id for run in runs), layouts, height)) is not None:
        unit, place = divmod(number, len(runs))
        query = {"run": runs[place].id, "view": "filters", "unit": str(unit), SHOW: show}
        st.switch_page(page_path("inspect_run"), query_params=query)
