"""The form for a new sweep."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from rbmcore.data.dataset import Dataset
from rbmcore.experiments.scores import scores_for
from rbmcore.experiments.sweeps.axes import FORMS, NOT_SWEPT
from rbmcore.experiments.sweeps.cost import Cost, estimate
from rbmcore.experiments.sweeps.plan import GRID_PRESETS, MAX_FOLDS, MAX_SEEDS, MAX_TRIALS, Plan
from rbmcore.training.class_balance import usual_score
from rbmcore.training.declarations import ESSENTIAL
from rbmcore.training.methods import METHODS
from rbmcore.training.presets import presets_for, resolve
from rbmcore.training.settings import SETTINGS, Settings, as_text, settings_of
from rbmcore.ui.datasets import open_data
from rbmcore.ui.experiments import control
from rbmcore.ui.experiments.draft import VALUES, VARIED, SweepDraft, current_draft
from rbmcore.ui.markup import heading_html
from rbmcore.ui.settings_grid import out_of_range, settings_grid
from rbmcore.ui.text import plain
from rbmcore.ui.visitor import visitor_home

OWN_GRID = "own"


def suggestion(name: str, base: Settings) -> str:
    """A few values around the present one."""
    setting, value = SETTINGS[name], getattr(base, name)
    if setting.bounds is None:
        return ", ".join(setting.choices or ("false", "true"))
    low, high = setting.bounds
    if name == "dip":
        values: list[Any] = [base.epochs * eighths // 8 for eighths in (4, 5, 6, 7)]
    elif name == "n_train" and not value:
        values = [250, 500, 1000]
    elif isinstance(value, int):
        values = [round((value or setting.default or 10) * factor) for factor in (0.5, 1, 2)]
    else:
        values = [float(f"{(value or high / 100) * factor:.3g}") for factor in (0.1, 0.3, 1, 3)]
    return ", ".join(map(as_text, sorted({type(value)(min(max(each, low), high)) for each in values})))


def _model(draft: SweepDraft) -> tuple[str, Dataset, Settings]:
    st.html(heading_html("1. Model", "It starts from the lab's settings."))
    key = draft.dataset()
    tunable = [name for name in METHODS if any(s.group == ESSENTIAL for s in settings_of(name).values())]
    method = draft.select("method", "Method", {name: METHODS[name].title for name in tunable})
    data = open_data(key)
    preset = draft.select("preset", "Preset", {name: name.capitalize() for name in presets_for(data, method)})
    return key, data, resolve(data, method, preset, **draft.fixed(method))


def _values(draft: SweepDraft, base: Settings) -> tuple[dict[str, str], int]:
    """Each swept setting's values as text, and the folds that go with them."""
    st.html(heading_html("2. What to vary", "Two settings give a heat map."))
    grids = {name: grid for name, grid in GRID_PRESETS.items() if base.method in grid.methods}
    titles = {OWN_GRID: "My own values"} | {name: grid.title for name, grid in grids.items()}
    about = "Xie's grids are for FDA-RBM (dip × λ), and for MFA-RBM and hkMFA-RBM (dip × k₂)."
    grid = grids.get(draft.select("grid", "Grid", titles, help=about))
    given = grid.vary(base) if grid else {}
    table = {name: setting for name, setting in settings_of(base.method).items() if name not in NOT_SWEPT}
    usual = [name for name, setting in table.items() if setting.group == ESSENTIAL][:2]
    names = draft.select_several(
        VARIED, "Settings", {name: SETTINGS[name].title for name in table}, [*given] or usual
    )
    vary = {
        name: draft.text(
            VALUES + name,
            SETTINGS[name].title,
            given.get(name) or suggestion(name, base),
            help=SETTINGS[name].help,
        )
        for name in names
    }
    st.caption(plain(FORMS))
    return vary, grid.folds if grid else 1


def _search(draft: SweepDraft, method: str, folds: int, score: str) -> tuple[dict[str, Any], int]:
    st.html(heading_html("3. Search and score", "The test rows take no part in it."))
    searches = {"grid": "Grid: every combination", "tpe": "TPE: learn where to look"}
    options: dict[str, Any] = {"search": draft.select("search", "Search", searches)}
    if options["search"] == "tpe":
        left, right = st.columns(2, vertical_alignment="bottom")
        with left:
            options["tpe_trials"] = draft.count("trials", "Trials", Plan.tpe_trials, MAX_TRIALS)
        with right:
            options["prune"] = draft.toggle("prune", "Prune", help="Stop trials that fall below the median.")
    scorings = {count: f"{count}-fold cross-validation" for count in range(2, MAX_FOLDS // 2 + 1)}
    titles = {name: each.title for name, each in scores_for(method).items()}
    about = "Balanced accuracy weights the classes equally. Pseudo-likelihood ignores the labels."
    options["score"] = draft.select("score", "Score", titles, score, help=about)
    options["folds"] = draft.select("folds", "Scored by", {1: "The validation split"} | scorings, folds)
    left, right = st.columns(2)
    with left:
        options["seeds"] = draft.count(
            "seeds", "Seeds", 1, MAX_SEEDS, help="Each trial is repeated on this many seeds."
        )
    with right:
        return options, draft.workers()


@st.cache_data(max_entries=64, show_spinner="Timing a few batches")
def _cost(key: str, record: dict[str, Any], workers: int) -> Cost:
    return estimate(open_data(key), Plan.from_record(record), workers)


def show_form(open_sweep: Callable[[str], None]) -> None:
    """`open_sweep` is given the id of the sweep that the form starts."""
    draft = current_draft()
    columns = st.columns([1, 1.25, 1], gap="large")
    with columns[0]:
        key, data, base = _model(draft)
    with columns[1]:
        vary, folds = _values(draft, base)
    with columns[2]:
        options, workers = _search(draft, base.method, folds, usual_score(data))
    with st.expander("Settings that stay fixed"):
        fixed = [setting for name, setting in settings_of(base.method).items() if name not in vary]
        refused = {name: value for name, value in draft.refused(base.method).items() if name not in vary}
        settings_grid(fixed, base, refused, draft.fix, "tune.fixed", across=4)
    draft.check(*out_of_range(refused))

    if not vary:
        st.info("Pick at least one setting to vary.", icon=":material/tune:")
        return
    plan = Plan.of(base, vary, **options)
    cost = _cost(key, plan.record(), workers)
    with st.container(key="messages"):
        for warning in plan.warnings(data):
            st.warning(plain(warning))
    hint = "It goes on if you close the browser, and can be cancelled and resumed."
    if cost.epochs < cost.epochs_from_scratch:
        hint = f"Trials share their epochs before dip. {hint}"
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.html(heading_html(str(cost), hint))
        name = draft.name(width=210)
        label, about = "Start the sweep", None
        if control.same_sweep(data, plan, name, visitor_home()):
            label, about = (
                "Open the sweep",
                "You already have this sweep. To run it again, give it another name.",
            )
        pressed = st.button(label, f"tune.start.{key}", about, type="primary", icon=":material/play_arrow:")
    if pressed:
        sweep = control.start_once(data, plan, name, workers, visitor_home())
        st.session_state[f"workers.{sweep.id}"] = workers
        open_sweep(sweep.id)
        st.rerun()
