"""Your data: upload a file, see how it was read, and take it to the lab."""

import streamlit as st

from rbmcore.paths import asset
from rbmcore.ui import disk_space
from rbmcore.ui.markup import heading_html
from rbmcore.ui.shell import enter
from rbmcore.ui.your_data import form, preview, uploads

enter(__file__)

st.html(asset("your_data.css"))
with st.container(horizontal=True, vertical_alignment="center"):
    st.header("Your data", anchor=False)
    disk_space.meter()
uploads.boxes()

if (draft := uploads.current_draft()) is None:
    uploads.invitation()
else:
    if not draft.is_read:
        with st.spinner("Reading", show_time=True):
            draft.read()
    name = draft.upload.name + (f", tested on {draft.test.name}" if draft.test else "")
    row, messages = st.container(horizontal=True, vertical_alignment="center"), st.container(key="messages")
    with row:
        st.html(heading_html(name, preview.headline(draft.data) if draft.data else "It cannot be used yet."))
        with st.container(horizontal=True, width="content", key="your_data_actions"):
            uploads.train_button(draft, messages)
            uploads.keep_button(draft, messages)
        uploads.clear_button()
    if draft.test or draft.unlabelled:
        uploads.further_files(draft)

    options, shown = st.columns([1, 2.8], gap="large")
    with options:
        form.options_form(draft)
    with shown:
        if draft.data:
            preview.show(draft.data)
        else:
            form.show_problem(draft)
        if draft.table:
            preview.first_rows(draft.table)

uploads.kept()
