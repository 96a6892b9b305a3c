"""The Compare page's view of methods: the visitor's evaluations, and a new one."""

import streamlit as st

from rbmcore.experiments.evaluation.stored import Evaluation
from rbmcore.ui.compare import evaluation_form, evaluation_results
from rbmcore.ui.experiments import progress
from rbmcore.ui.experiments.draft import FORM_PREFIX
from rbmcore.ui.run_picker import label_of, linked_name, pick_one
from rbmcore.ui.runs import run_list
from rbmcore.ui.text import plain
from rbmcore.ui.visitor import visitor_home

NEW = "new"


def show() -> None:
    folder, (evaluations, problems) = Evaluation.folder_in(visitor_home()), Evaluation.scan(visitor_home())
    running = [each.id for each in evaluations if each.is_running]
    shown, link = linked_name("compare", "evaluation", running[0] if running else NEW)

    def open_evaluation(evaluation_id: str) -> None:
        for key in [key for key in st.query_params if key.startswith(FORM_PREFIX)]:
            del st.query_params[key]
        link(evaluation_id)

    labels, captions = {NEW: ":material/add: New evaluation"}, [""]
    for each in evaluations:
        labels[each.id] = label_of(each.title, each.id)
        when, repeats = "running" if each.id in running else run_list.when(each.created), each.plan.repeats
        captions.append(f"{repeats} repeat{'s' * (repeats > 1)} · {when}")
    with st.sidebar:
        pick_one("Evaluations", labels, captions, shown, open_evaluation)
        for evaluation_id, problem in problems.items():
            st.warning(plain(problem))
            progress.delete_button(Evaluation, folder / evaluation_id, evaluation_id)

    if shown == NEW:
        evaluation_form.show_form(open_evaluation)
    elif shown in labels:
        evaluation_results.show_results(folder / shown)
    else:
        st.header("Compare", anchor=False)
        st.info(
            "That evaluation was deleted, or is someone else's. Pick another on the left, or a new one.",
            icon=":material/delete:",
        )
