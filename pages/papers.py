"""Our results beside the papers' published figures."""

import pandas as pd
import streamlit as st

from rbmcore.experiments.reproduction.papers import CITATIONS, EXPERIMENTS
from rbmcore.experiments.reproduction.report import flat_rows
from rbmcore.experiments.reproduction.results import Results, own_folder, shipped_folder
from rbmcore.paths import asset
from rbmcore.ui.choices import linked_choice
from rbmcore.ui.papers import findings, tables
from rbmcore.ui.shell import enter
from rbmcore.ui.text import plain
from rbmcore.viz.exports.tables import to_csv

enter(__file__)
st.html(asset("papers.css"))

st.subheader("The papers, run again", anchor=False)
titles = {name: f"{one.paper}, {one.title}" for name, one in EXPERIMENTS.items()}
name = linked_choice("papers", "experiment", titles, "Experiment")
experiment = EXPERIMENTS[name]

SOURCES = {"shipped": "Shipped results", "own": "This machine", "quick": "Quick mode"}
own = {"own": Results(own_folder(), name), "quick": Results(own_folder(quick=True), name)}
sources = {"shipped": Results(shipped_folder(), name)}
sources |= {key: results for key, results in own.items() if results.path.is_file()}
with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown(
        "**Ours** ± the standard deviation over seeds, and :orange[(the published figure)]. "
        "Click one of ours to see how it was made, or to open it in the lab."
    )
    source = "shipped"
    if len(sources) > 1:
        source = linked_choice("papers", "results", {key: SOURCES[key] for key in sources}, "Results")
results = sources[source]
records = results.read()
if any(record.quick for record in records.values()):
    st.warning("Quick mode: the RBMs' runs are short, so their figures do not compare with the papers'.")
if not records:
    datasets = " ".join(dict.fromkeys(job.dataset for job in experiment.jobs))
    st.info(f"Not run yet. To fill it in: `rbmcore data fetch {datasets}`, then `rbmcore reproduce {name}`.")

left, right = st.columns([3, 2], gap="large")
with left:
    for table in experiment.tables:
        tables.show_table(experiment, table, records)
with right:
    findings.comparison(experiment, records)
    findings.claims(experiment, records)
findings.figures(experiment, results, records)

st.caption("\n".join(f"- {plain(note)}" for note in (*experiment.notes, CITATIONS[experiment.paper])))
with st.container(horizontal=True, vertical_alignment="center"):
    csv = to_csv(pd.DataFrame(flat_rows(experiment, records)))
    st.download_button("Tables as CSV", csv, f"{name}.csv", "text/csv", icon=":material/download:")
    st.markdown(f"Run it yourself: `rbmcore reproduce {name}`")
