"""Inspect: poke a trained model."""

import streamlit as st

from rbmcore.ui.choices import linked_choice
from rbmcore.ui.inspect import completion, filters, generation, likelihood, mistakes, one_input, swap
from rbmcore.ui.inspected_run import choose_inspected
from rbmcore.ui.shell import enter
from rbmcore.ui.working import working

enter(__file__)

VIEWS = {  # title, what draws it, and its keys in the URL
    "filters": ("Filters", filters.show, {"unit", "show"}),
    "mistakes": ("Mistakes", mistakes.show, {"cell", "page"}),
    "map": ("2-D map", mistakes.show_maps, set()),
    "input": ("Draw or damage", one_input.show, {"input", "row", "noise", "erase", "blur"}),
    "swap": ("Swap", swap.show, {"row"}),
    "generate": ("Generate", generation.show, {"row", "start", "steps", "sample", "hold"}),
    "complete": ("Complete", completion.show, {"row", "part", "erase", "sample"}),
    "likelihood": ("Likelihood", likelihood.show, {"anneal"}),
}

if inspected := choose_inspected("inspect"):
    view = linked_choice("inspect", "view", {name: title for name, (title, *_) in VIEWS.items()}, "View")
    _, show, own_keys = VIEWS[view]
    for key in {key for *_, keys in VIEWS.values() for key in keys - own_keys} & st.query_params.keys():
        del st.query_params[key]
    with working("Working"):
        show(inspected)
