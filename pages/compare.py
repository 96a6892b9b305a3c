"""Compare: saved runs side by side, or methods on repeated splits."""

import streamlit as st

from rbmcore.ui.choices import linked_choice, relink
from rbmcore.ui.compare import evaluations, side_by_side
from rbmcore.ui.runs.run_list import RUNS_PARAMETER
from rbmcore.ui.shell import enter

enter(__file__)

VIEWS = {"runs": "Saved runs", "methods": "Methods"}
if "view" not in st.query_params and RUNS_PARAMETER in st.query_params:  # a link from Runs
    relink("compare", "view", "runs")
with st.sidebar:
    view = linked_choice("compare", "view", VIEWS, "What to compare")

if view == "methods":
    evaluations.show()
else:
    side_by_side.show(lambda: relink("compare", "view", "methods"))
