"""The datasets: what is in them, whose they are, and their downloads."""

import streamlit as st

from rbmcore.data.catalogue import CATALOGUE
from rbmcore.data.sources import megabytes
from rbmcore.paths import asset
from rbmcore.ui import catalogue, session
from rbmcore.ui.choices import linked
from rbmcore.ui.datasets import open_data
from rbmcore.ui.shell import enter
from rbmcore.ui.text import plain
from rbmcore.ui.widgets import controlled

enter(__file__)
st.html(asset("papers.css"))

name, choose = linked("datasets", "show", CATALOGUE)
with st.sidebar:
    controlled(
        st.radio,
        "datasets.picker",
        name,
        choose,
        label="Dataset",
        options=list(CATALOGUE),
        format_func=lambda name: CATALOGUE[name].title,
        captions=[
            "built in"
            if entry.source is None
            else "downloaded"
            if entry.is_available()
            else f"{megabytes(entry.source.size)} to download"
            for entry in CATALOGUE.values()
        ],
    )
entry = CATALOGUE[name]

st.subheader(plain(entry.title), anchor=False)
st.markdown(f"{plain(entry.about)} Its name on the command line is `{name}`.")
terms = f" Terms: {entry.source.terms}" if entry.source and entry.is_available() else ""
st.caption(plain(f"Credit: {entry.credit}{terms}"))
catalogue.download_panel(entry)

if entry.is_available():
    data = open_data(name)
    with st.container(horizontal=True, vertical_alignment="center"):
        catalogue.facts(data)
        if st.button("Other samples", icon=":material/casino:"):
            st.session_state["samples"] = st.session_state.get("samples", 0) + 1
        if st.button("Open in the lab", type="primary", icon=":material/science:"):
            session.start_in_lab(name)
    catalogue.classes(data, st.session_state.get("samples", 0))
