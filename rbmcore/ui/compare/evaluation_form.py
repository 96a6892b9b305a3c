"""The form for a new evaluation."""

import re
from collections.abc import Callable
from typing import Any

import streamlit as st

from rbmcore.experiments.evaluation.plan import COMPARED_SCORES, MAX_REPEATS, TITLES, EvaluationPlan
from rbmcore.experiments.evaluation.rivals import RIVALS
from rbmcore.experiments.evaluation.stored import Evaluation
from rbmcore.experiments.scores import SCORES
from rbmcore.records import validated
from rbmcore.training.class_balance import usual_score
from rbmcore.training.methods import DEFAULT_METHOD, METHODS, SWEPT_METHOD
from rbmcore.training.presets import DEFAULT, presets_for
from rbmcore.ui.datasets import open_data
from rbmcore.ui.experiments import control
from rbmcore.ui.experiments.draft import SweepDraft, current_draft
from rbmcore.ui.markup import heading_html
from rbmcore.ui.text import plain
from rbmcore.ui.visitor import visitor_home


def _splits(draft: SweepDraft) -> tuple[str, str, int]:
    """Draw the Data column. Return the dataset's key, the label budgets as text, and the repeats."""
    st.html(heading_html("1. Data", "Every method gets the same rows."))
    key = draft.dataset()
    about = "Such as 100, 1000, all. The other rows go unlabelled to the methods that can use them."
    labels = draft.text("labels", "Budgets of labels", "all", help=about)
    about = "Each repeat has a new seed, and new test rows unless the dataset came with its own."
    return key, labels, draft.count("repeats", "Repeats", EvaluationPlan.repeats, MAX_REPEATS, help=about)


def _ours(draft: SweepDraft, key: str) -> tuple[list[str], str, list[str]]:
    """Draw the column of our methods. Return their names, the preset and the changed settings."""
    st.html(heading_html("2. Our methods", "They are not tuned here."))
    titles = {name: TITLES[name] for name in METHODS}
    ours = draft.select_several("ours", "Methods", titles, [DEFAULT_METHOD, SWEPT_METHOD], wrap=True)
    offered = [DEFAULT, *(name for method in ours for name in presets_for(open_data(key), method))]
    about = "For the methods that have it. The others take the dataset's defaults."
    preset = draft.select("preset", "Preset", {name: name.capitalize() for name in offered}, help=about)
    about = "Separated by commas: epochs=20, hybrid.alpha=3. n_train=5000 caps every method's rows."
    changes = draft.text("changes", "Changed settings", "", placeholder="None", help=about)
    return ours, preset, re.sub(r"\s*=\s*", "=", changes).replace(",", " ").split()


def _rivals(draft: SweepDraft, key: str) -> tuple[list[str], str, int]:
    """Draw the Rivals column. Return the rivals' names, the score and the number of workers."""
    st.html(heading_html("3. Rivals", "Each is tuned on validation rows."))
    titles = {name: TITLES[name] for name in RIVALS}
    rivals = draft.select_several("rivals", "From scikit-learn", titles, ["svm", "logistic"], wrap=True)
    about = "The score that tunes the rivals and ranks all methods. Balanced weights classes equally."
    titles = {name: SCORES[name].title for name in COMPARED_SCORES}
    score = draft.select("score", "Compare by", titles, usual_score(open_data(key)), help=about)
    return rivals, score, draft.workers()


@st.cache_data(max_entries=64, show_spinner="Checking the methods and the data")
def _warnings(key: str, record: dict[str, Any]) -> list[str]:
    data, plan = open_data(key), validated(EvaluationPlan, record)
    plan.check(data)
    return plan.warnings(data)


def show_form(open_evaluation: Callable[[str], None]) -> None:
    """`open_evaluation` is given the id of the evaluation that the form starts."""
    draft = current_draft("compare", only_the_dataset=True)
    st.subheader("Does it beat what you use?", anchor=False)
    columns = st.columns(3, gap="large")
    with columns[0]:
        key, labels, repeats = _splits(draft)
    with columns[1]:
        ours, preset, changes = _ours(draft, key)
    with columns[2]:
        rivals, score, workers = _rivals(draft, key)
    draft.check()
    if not ours + rivals:
        st.info("Pick the methods to evaluate.", icon=":material/balance:")
        return
    plan = EvaluationPlan.of(
        ",".join(ours + rivals), labels, changes, repeats=repeats, preset=preset, score=score
    )
    data, warnings = open_data(key), _warnings(key, plan.record())
    with st.container(key="messages"):
        for warning in warnings:
            st.warning(plain(warning))
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.html(heading_html(plan.size, "The time left appears once each method has finished a fit."))
        name = draft.name(width=180)
        label, about = "Start the evaluation", None
        if control.same_sweep(data, plan, name, visitor_home(), Evaluation):
            label, about = (
                "Open the evaluation",
                "You already have this evaluation. To run it again, give it another name.",
            )
        pressed = st.button(
            label, f"compare.start.{key}", about, type="primary", icon=":material/play_arrow:"
        )
    st.caption("It goes on if you close the browser, and can be cancelled and resumed.")
    if pressed:
        evaluation = control.start_once(data, plan, name, workers, visitor_home(), Evaluation)
        st.session_state[f"workers.{evaluation.id}"] = workers
        open_evaluation(evaluation.id)
        st.rerun()
