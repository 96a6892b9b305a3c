"""One saved run: its name, its past, and what can be done with it."""

import time

import streamlit as st

from rbmcore.data.dataset import Dataset
from rbmcore.errors import InputError
from rbmcore.paths import page_path
from rbmcore.training.methods import METHODS
from rbmcore.training.store import SavedRun
from rbmcore.training.store.record import LONGEST_NAME
from rbmcore.ui import panels, session
from rbmcore.ui.registry import registry
from rbmcore.ui.text import guarded, plain
from rbmcore.ui.tuning.branching import branch_dialog
from rbmcore.ui.tuning.downloads import export_button
from rbmcore.ui.visitor import is_private, visitor_id
from rbmcore.viz.bands import overlay
from rbmcore.viz.charts import Chart
from rbmcore.viz.comparison import steering
from rbmcore.viz.exports.menu import run_charts, run_menu
from rbmcore.viz.exports.recipes import command_line, python_snippet
from rbmcore.viz.exports.tables import check_features
from rbmcore.viz.snapshots import snapshot_exhibits

FRAME_SECONDS = 0.14
MOSAIC_HEIGHT = "max(240px, 100vh - 420px)"


def _rename(saved: SavedRun) -> None:
    with guarded():
        session.store().rename(saved.id, st.session_state[f"name.{saved.id}"])


def delete_button(saved: SavedRun) -> None:
    with st.popover("Delete", icon=":material/delete:", key=f"delete.{saved.id}"):
        st.markdown("This cannot be undone. Its branches stay.")
        if st.button("Delete this run", type="primary"):
            registry().evict((visitor_id(), saved.id))
            session.store().delete(saved.id)
            st.rerun()


def name_box(saved: SavedRun) -> None:
    st.text_input(
        "Name",
        saved.name,
        LONGEST_NAME,
        key=f"name.{saved.id}",
        placeholder=f"Name this run: {METHODS[saved.settings.method].title} on {saved.data.name}",
        label_visibility="collapsed",
        icon=":material/edit:",
        on_change=_rename,
        args=(saved,),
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


def actions(saved: SavedRun, data: Dataset, epoch: float) -> None:
    if st.button("Branch", icon=":material/fork_right:", type="primary", help="Go on with other settings."):
        branch_dialog(saved, epoch)
    if st.button("Open in the lab", icon=":material/science:"):
        session.open_in_lab(saved.id)
    if st.button("Compare", icon=":material/compare_arrows:"):
        st.switch_page(page_path("compare"), query_params={"runs": saved.id})
    if st.button("Inspect", icon=":material/search:"):
        st.switch_page(page_path("inspect_run"), query_params={"run": saved.id})
    export_button(run_menu(session.store(), saved, epoch), saved.title, _refused(saved, data))


def story(saved: SavedRun) -> None:
    facts = [f"{METHODS[saved.settings.method].title} on {saved.data.name}, seed {saved.settings.seed}."]
    facts += [saved.origin, f"Changed: {steering(saved)}." if saved.events else ""]
    st.caption(plain(" ".join(filter(None, facts))))
    if saved.failure:
        st.warning(plain(f"It stopped at epoch {saved.epoch:g}. {saved.failure} Branch to try that."))


def epoch_slider(label: str, epochs: list[float], marks: dict[str, int], key: str) -> float:
    """Starts at the last."""
    if len(epochs) < 2:
        return epochs[0]
    names = {float(at): f" ({name})" for name, at in marks.items()}

    def shown(epoch: float) -> str:
        return f"{round(epoch, 2):g}{names.get(epoch, '')}"

    return st.select_slider(label, epochs, epochs[-1], shown, key=f"{key}.{epochs[-1]}")


def past(saved: SavedRun, data: Dataset, epoch: float, replay: bool) -> None:
    """The filters at an epoch, beside the curves. A replay shows all snapshots in turn first."""
    left, right = st.columns([1.25, 1], gap="medium")
    stage = left.empty()
    with right:
        for number, (title, curves) in enumerate(run_charts(saved)):
            hint = "The solid line is the epoch on show; dotted ones mark dip and changes."
            option = overlay(curves, percent="%" in title, cursor=epoch)
            panels.chart(
                Chart(title.removesuffix(" (%)"), hint if not number else "", option), f"past.{number}", 215
            )
    for shown in [*saved.snapshots, epoch] if replay else [epoch]:
        filters = session.store().filters(saved, shown)
        items = snapshot_exhibits(filters, data)
        with stage:
            panels.exhibits(
                [item._replace(title=f"Epoch {filters.epoch:.4g} · {item.title}") for item in items],
                MOSAIC_HEIGHT,
            )
        time.sleep(FRAME_SECONDS if replay else 0)


def recipes(saved: SavedRun, data: Dataset) -> None:
    with st.expander("Reproduce this run", icon=":material/code:"), guarded():
        if saved.data.copy:
            st.caption("Run either in the folder that holds your data file.")
        st.code(command_line(saved, data), "bash", wrap_lines=True)
        st.code(python_snippet(saved), "python")
        where = "after `rbmcore runs import`, by its new id" if is_private() else "on this machine"
        st.caption(f"Or load this very model as a fitted estimator, {where}:")
        st.code(f'from rbmcore import load_run\n\nmodel = load_run("{saved.id}")', "python")
