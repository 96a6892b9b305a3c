"""Slow motion: step through one real update."""

import streamlit as st

from rbmcore.errors import InputError
from rbmcore.ui.inspected_run import choose_inspected
from rbmcore.ui.shell import enter
from rbmcore.ui.slow_motion import player
from rbmcore.ui.text import plain

enter(__file__)

if inspected := choose_inspected("slow down"):
    try:
        player.show(inspected)
    except InputError as error:
        st.info(plain(error))
