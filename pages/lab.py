"""The lab: train one model, watch it and steer it."""

import streamlit as st

from rbmcore.paths import asset
from rbmcore.ui import panels, session
from rbmcore.ui.lab import player, sidebar, views, welcome
from rbmcore.ui.shell import enter
from rbmcore.ui.text import plain

enter(__file__)
st.html(asset("lab.css"))

data = session.planned_data()
settings = session.config().settings(data)
with st.sidebar:
    sidebar.pickers()
welcome.show(data)

# Messages have places of their own, so that the panels below never move in the page's tree and remount.
controls, messages = st.container(), st.container(key="messages")
with messages:
    live = player.run_for(data, settings)
    for message in st.session_state.pop("messages", []):
        st.warning(plain(message))
with st.sidebar:
    sidebar.settings_form(data, settings)
session.write_url()

if live is not None:
    before = panels.view_state(live)
    with controls:
        player.buttons(live)
    with messages:
        player.restart_notice(live, data, settings)
        player.sample_notice(live)
        player.advice(live)
        panels.alerts(live)
    views.show(live, before)
