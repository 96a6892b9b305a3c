"""Links that hide controls."""

import streamlit as st


def hidden(name: str) -> bool:
    """Whether the link says `hide=name`."""
    return name in st.query_params.get("hide", "").split(",")
