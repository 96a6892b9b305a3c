"""Predict: open a model file, drop in new rows, and download the answers."""

import streamlit as st

from rbmcore.ui.predict import answers, model_file
from rbmcore.ui.shell import enter

enter(__file__)

st.header("Predict", anchor=False)
inputs, results = st.columns([1, 2.4], gap="large")
with inputs:
    model = model_file.model_box()
    rows = answers.rows_box("predict.rows", "2. New rows: a table, or images")
with results:
    if model is None:
        model_file.invitation()
    elif rows is None:
        model_file.describe_input(model)
    else:
        answers.show(model, rows, "predict")
