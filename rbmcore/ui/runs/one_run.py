"""One saved run: its name, its past, and what can be done with it."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from rbmcore.data.dataset import Dataset
from rbmcore.errors import InputError
from rbmcore.offline.exports import run_pages
from rbmcore.paths import page_path
from rbmcore.stage.scene import across
from rbmcore.store import SavedRun
from rbmcore.store.record import LONGEST_NAME
from rbmcore.training.additions import additions_note
from rbmcore.training.methods import METHODS
from rbmcore.ui import plots, session
from rbmcore.ui.downloads import export_button
from rbmcore.ui.presenting import is_presenting
from rbmcore.ui.runs import new_rows
from rbmcore.ui.runs.branching import branch_dialog
from rbmcore.ui.runs.run_list import RUNS_PARAMETER, with_partner
from rbmcore.ui.text import guarded, plain
from rbmcore.ui.unit_links import linked_panels, show_linked
from rbmcore.ui.visitor import is_private
from rbmcore.ui.widgets import controlled
from rbmcore.viz.bands import overlay
from rbmcore.viz.comparison import steering
from rbmcore.viz.exports.menu import run_charts, run_menu
from rbmcore.viz.exports.recipes import command_line, python_snippet
from rbmcore.viz.exports.tables import check_features
from rbmcore.viz.plotting import Chart

MOSAIC_HEIGHT, ASPECT = "max(240px, 100vh - 20.5rem)", 1.3


def name_box(saved: SavedRun) -> None:
    def rename(name: str) -> None:
        with guarded():
            if saved.id in session.store():  # or else the page says that it is gone
                session.store().rename(saved.id, name)

    controlled(
        st.text_input,
        f"name.{saved.id}",
        saved.name,
        rename,
        label="Name",
        max_chars=LONGEST_NAME,
        placeholder=f"Name this run: {METHODS[saved.settings.method].title} on {saved.data.name}",
        label_visibility="collapsed",
        icon=":material/edit:",
    )


def _refused(saved: SavedRun, data: Dataset) -> dict[tuple[str, str], str]:
    units = METHODS[saved.settings.method].learner.n_units(saved.settings, data.n_features, data.n_classes)
    refused = {}
    for what, ending in (("features", "csv"), ("features", "npz"), ("recipe", "py"), ("recipe", "sh")):
        try:
            if what == "recipe":
                python_snippet(saved)
            else:
                check_features(units * (len(data.y_train) + len(data.y_test)), ending)
        except InputError as reason:
            refused[what, ending] = str(reason)
    return refused


def actions(saved: SavedRun, data: Dataset, epoch: float, show: str, runs: Sequence[SavedRun]) -> None:
    def pressed(label: str, icon: str, **more: Any) -> bool:
        return st.button(label, f"{icon}.{saved.id}", icon=f":material/{icon}:", **more)

    if saved.settings.has_epochs and pressed(
        "Branch", "fork_right", type="primary", help="Go on with other settings."
    ):
        branch_dialog(saved, epoch)
    if pressed("Open in the lab", "science"):
        session.open_in_lab(saved.id)
    if pressed("Compare", "compare_arrows"):
        st.switch_page(
            page_path("compare"), query_params={RUNS_PARAMETER: ",".join(with_partner(saved, runs))}
        )
    if pressed("Inspect", "search"):
        st.switch_page(page_path("inspect_run"), query_params={"run": saved.id})
    if pressed("Try new rows", "upload_file", help="Classify a file with this model."):
        new_rows.dialog(saved, epoch)
    menu = run_pages(session.store(), saved, show) | run_menu(session.store(), saved, epoch, show)
    export_button(menu, saved.title, _refused(saved, data))


def story(saved: SavedRun) -> None:
    facts = [f"{METHODS[saved.settings.method].title} on {saved.data.name}, seed {saved.settings.seed}."]
    facts += [saved.origin, f"Changed: {steering(saved)}." if saved.events else ""]
    if scores := [f"{rows} {100 * score:.1f} %" for rows, score in reversed(saved.final_scores.items())]:
        facts.append(f"Final accuracy on all rows: {', '.join(scores)}.")
    facts += [f"Final {rows} accuracy: {score}." for rows, score in reversed(saved.sampled_scores.items())]
    facts += ["Open it in the lab to score all rows." * bool(saved.sampled_scores)]
    facts += [f"{note.partition(';')[0]}." for note in saved.balance_notes]  # each class's recall is long
    by_class = "\n\n".join(map(plain, saved.balance_notes)) or None
    st.caption(plain(" ".join(filter(None, [*facts, additions_note(saved.additions)]))), help=by_class)
    if saved.failure:
        remedy = "Branch" if saved.settings.has_epochs else "Open it in the lab"
        st.warning(plain(f"It stopped at epoch {saved.epoch:g}. {saved.failure} {remedy} to try that."))


def past(saved: SavedRun, data: Dataset, epoch: float, replay: bool, show: str) -> None:
    """The filters at an epoch, beside the curves. A replay shows all snapshots in turn first."""
    left, right = st.columns([1.25, 1], gap="medium")
    height = 180 if is_presenting() else 200
    with right:
        for number, (title, curves) in enumerate(run_charts(saved)):
            marks = "; dotted ones mark phases and changes" * any(curve.marks for curve in curves)
            hint = f"The grey line is the epoch on show{marks}."
            figure = overlay(curves, percent="%" in title, cursor=epoch)
            plots.chart(
                Chart(title.removesuffix(" (%)"), hint if not number else "", figure),
                f"past.{number}",
                height,
            )
    layouts = []
    for shown in [*saved.snapshots, epoch] if replay else [epoch]:
        filters = session.store().filters(saved, shown)
        items = linked_panels([saved], saved, filters, data, show, ASPECT)
        items[0] = items[0]._replace(title=f"Epoch {filters.epoch:.4g} · {items[0].title}")
        layouts.append(across(*items))
    with left:
        show_linked([saved], layouts, show, MOSAIC_HEIGHT)


def recipes(saved: SavedRun, data: Dataset, epoch: float) -> None:
    with st.expander("Reproduce this run", icon=":material/code:"), guarded():
        if saved.data.copy:
            st.caption("Run either in the folder that holds your data file.")
        st.code(command_line(saved, data, epoch), "bash", wrap_lines=True)
        st.code(python_snippet(saved, epoch), "python")
        where = "after `rbmcore runs import`, by its new id" if is_private() else "on this machine"
        st.caption(f"Or load this very model for raw rows, {where}:")
        rewound = f", epoch={epoch!r}" * (epoch != saved.epoch)
        st.code(f'from rbmcore import load_model\n\nmodel = load_model("{saved.id}"{rewound})', "python")
