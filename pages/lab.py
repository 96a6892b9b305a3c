"""The lab: train one model, watch it and steer it."""

import streamlit as st

from rbmcore.paths import asset
from rbmcore.stage.feed import controls_state
from rbmcore.ui import session, stage
from rbmcore.ui.lab import comparing, demos, player, sidebar, views
from rbmcore.ui.shell import enter
from rbmcore.ui.text import plain

enter(__file__)
st.html(asset("lab.css"))

player.catch_up()
data = session.chosen_data()
settings = session.config().settings(data)
with st.sidebar:
    sidebar.pickers()

# Messages have a place of their own, so that the stage below never moves in the page's tree and remounts.
first_row = st.container(key="player", horizontal=True, vertical_alignment="center", gap="xsmall")
messages = st.container(key="messages")
with messages:
    live = player.run_for(data, settings)
    for message in st.session_state.pop("messages", []):
        st.warning(plain(message))
state = controls_state(live) if live else ""
with st.sidebar:
    sidebar.settings_form(data, settings)
session.write_url()

with first_row:
    if live:
        player.buttons(live)
        comparing.carry_on_menu(live)
    st.space("stretch")
    demos.buttons()
if live:
    with messages:
        player.restart_notice(live, data, settings)
        player.sample_notice(live)
        player.advice(live)
        stage.alerts(live)
    views.show(live, views.controls(live, demos.caption(live)), state)
