"""The Compare page's choice of runs, and its panels."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import streamlit as st

from rbmcore.errors import InputError
from rbmcore.offline.exports import comparison_pages
from rbmcore.paths import asset
from rbmcore.stage.scene import across, down
from rbmcore.store import SavedRun
from rbmcore.training.metrics import METRICS
from rbmcore.ui import plots, session
from rbmcore.ui.choices import linked
from rbmcore.ui.compare import scores
from rbmcore.ui.downloads import export_button
from rbmcore.ui.experiments.repeating import repeat_runs_button
from rbmcore.ui.mosaic_controls import mosaic_switch
from rbmcore.ui.run_picker import label_of, linked_name
from rbmcore.ui.runs import run_list
from rbmcore.ui.runs.rewinding import epoch_slider
from rbmcore.ui.text import guarded
from rbmcore.ui.unit_links import linked_panels, show_linked
from rbmcore.ui.widgets import controlled
from rbmcore.viz import comparison
from rbmcore.viz.bands import overlay
from rbmcore.viz.comparison import Group
from rbmcore.viz.exports.menu import comparison_menu
from rbmcore.viz.filters import Panel
from rbmcore.viz.plotting import Chart
from rbmcore.viz.snapshots import has_class_units

MAX_RUNS, MOSAICS_ACROSS = 24, 3
CHART_PIXELS = 460
"""The height that a laptop's screen leaves for the curves and the table's rows together."""
MOSAIC_ROW_PIXELS = 170
ROW_ASPECT = 2
"""The aspect ratio (width / height) of a row of mosaics."""


def choose(runs: list[SavedRun]) -> tuple[list[SavedRun], int]:
    """Draw the checkboxes. Return the runs that the URL names, and the number of named runs that are gone.

    If the URL names none, the latest run is compared with its parent or the run before it.
    """
    by_id = {run.id: run for run in runs}
    text, link = linked_name(
        "compare", run_list.RUNS_PARAMETER, ",".join(run_list.with_partner(runs[0], runs))
    )
    asked = dict.fromkeys(filter(None, text.split(",")))
    ids = [run_id for run_id in asked if run_id in by_id][:MAX_RUNS]
    ticked = dict.fromkeys(ids)

    def toggle(run_id: str, on: bool) -> None:
        if on:
            ticked[run_id] = None
        else:
            ticked.pop(run_id, None)
        link(",".join(ticked))

    st.markdown("**Runs to compare**")
    for run in run_list.listed(runs, ids):
        controlled(
            st.checkbox,
            f"compare.{run.id}",
            run.id in ids,
            partial(toggle, run.id),
            label=f"{label_of(run.title, run.id)}  \n:gray[:small[{run_list.caption(run)}]]",
            disabled=len(ids) >= MAX_RUNS and run.id not in ids,
        )
    return [by_id[run_id] for run_id in ids], len(asked.keys() - by_id.keys())


def choose_curve(runs: Sequence[SavedRun]) -> str:
    """Draw the picker of the metric to plot. The URL keeps a metric even if these runs lack it."""
    wanted, choose_metric = linked("compare", "curve", METRICS)
    offered = comparison.metrics_of(runs)
    metric = wanted if wanted in offered else offered[0]
    controlled(
        st.selectbox,
        "compare.curve.box",
        metric,
        choose_metric,
        label="Curve",
        options=offered,
        format_func=lambda name: METRICS[name].title,
        label_visibility="collapsed",
        width=240,
    )
    return metric


def choose_over_seeds() -> bool:
    seeds, choose_seeds = linked("compare", "seeds", ("mean", "each"))
    controlled(
        st.toggle,
        "compare.seeds.toggle",
        seeds == "mean",
        lambda on: choose_seeds("mean" if on else "each"),
        label="Mean over seeds",
        help="Join the runs that differ only in their seed.",
    )
    return seeds == "mean"


def _chart_height(groups: Sequence[Group]) -> int:
    return CHART_PIXELS - scores.ROW_PIXELS * min(len(groups), scores.MOST_ROWS)


def curves(groups: Sequence[Group], metric: str) -> None:
    runs = [run for group in groups for run in group.runs]
    lines = comparison.curves(groups, metric)
    hint = "Dotted lines mark phases, such as dip, and changes." * any(line.marks for line in lines)
    if len(runs) > len(groups):
        hint = "A band is one standard deviation over the seeds, either side of their mean."
    figure = overlay(lines, percent=METRICS[metric].is_accuracy)
    title = comparison.metric_title(metric, runs).removesuffix(" (%)")
    plots.chart(Chart(title, hint, figure), "compare.curves", _chart_height(groups))
    if not all(run.history_on_all_rows for run in runs):
        st.caption(comparison.SAMPLE_NOTE)


def choose_picture(runs: Sequence[SavedRun]) -> str:
    """Draw the switch between the weights and what excites the units, and return its choice."""
    per_class = False
    with suppress(InputError):  # a damaged snapshot is reported where its mosaic would be
        per_class = all(has_class_units(session.store().filters(run)) for run in runs)
    return mosaic_switch("compare", per_class)


def mosaics(groups: Sequence[Group], epoch: float, show: str) -> None:
    """The filters of each group's first run."""
    firsts = [group.runs[0] for group in groups]
    items: list[Panel] = []
    for label, colour, (run, *others) in groups:
        with guarded():
            filters = session.store().filters(run, epoch)
            when = f"Epoch {filters.epoch:.4g}{', its last' if filters.epoch < epoch else ''}"
            when += f", seed {run.settings.seed}" if others else ""
            for item in linked_panels(
                firsts, run, filters, run_list.data_of(run), show, ROW_ASPECT / min(len(groups), 2)
            ):
                items.append(Panel(label, f"{when}. {item.title}.", colour, item.mosaic))
    columns = 2 if len(items) == 4 else min(len(items), MOSAICS_ACROSS)
    if columns:
        items += [Panel("", "", "", None)] * (-len(items) % columns)
        rows = [across(*items[first : first + columns]) for first in range(0, len(items), columns)]
        room = _chart_height(groups) - 20
        show_linked(firsts, [down(*rows)], show, f"{max(room, MOSAIC_ROW_PIXELS * len(rows))}px")


def show(to_methods: Callable[[], None]) -> None:
    """Draw the view of saved runs. `to_methods` switches to the view of methods, which needs no run."""
    runs, _ = run_list.saved_runs()
    with st.sidebar:
        chosen, n_gone = choose(runs) if runs else ([], 0)

    with st.container(key="messages"):
        if n_gone:
            st.warning(f"Left out: {n_gone} of the runs that this link names, deleted or someone else's.")

    if not runs:
        st.header("Compare", anchor=False)
        run_list.invitation("Train two runs, or one and a branch of it, and see them side by side here.")
        st.button("Or compare the methods with an SVM", icon=":material/balance:", on_click=to_methods)
    elif not chosen:
        st.info("Tick the runs to compare, on the left.", icon=":material/checklist:")
    else:
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            metric = choose_curve(chosen)
            over_seeds = choose_over_seeds()
            repeat_runs_button(chosen, run_list.data_of)
            exports = st.container(width="content")
        if len(runs) == 1:
            st.caption("This is your only run. Branch it on the Runs page, or train another in the lab.")
        groups = comparison.group_runs(chosen, over_seeds)
        st.html(asset("results.css"))
        scores.show(groups)
        left, right = st.columns([1, 1.25], gap="medium")
        with left:
            curves(groups, metric)
        epochs = comparison.common_epochs([group.runs[0] for group in groups])
        finished = all(run.status != "unfinished" for run in chosen)
        with right, st.container(key="compared-filters"):
            with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
                epoch = epoch_slider("Filters at epoch", epochs, {}, "compare.filters", finished=finished)
                picture = choose_picture(chosen)
            mosaics(groups, epoch, picture)
        with exports:
            menu = comparison_menu(session.store(), groups, metric, epoch, picture)
            export_button(comparison_pages(session.store(), groups, picture) | menu, "comparison")
