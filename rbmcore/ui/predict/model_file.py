"""The box for a model file, and what the page says of the model in it."""

import pandas as pd
import streamlit as st

from rbmcore.data.readers.names import listed
from rbmcore.paths import page_path
from rbmcore.store.trained_model import TrainedModel
from rbmcore.training.methods import METHODS
from rbmcore.ui.markup import heading_html
from rbmcore.ui.text import guarded, plain
from rbmcore.ui.upload_box import upload_box

SHOWN_COLUMNS = 500


def model_box() -> TrainedModel | None:
    """The uploaded model, with a few facts under its box. None until a good file is given."""
    model, file = None, upload_box("1. A model file", "predict.model", help="Its name ends in .safetensors.")
    if file is not None:
        with guarded():
            model = TrainedModel.from_bytes(file.getvalue())
            st.caption(plain(_facts(model)))
    return model


def _facts(model: TrainedModel) -> str:
    names = model.preprocessor.class_names
    facts = [METHODS[model.settings.method].title + (f", epoch {model.epoch:.4g}." if model.epoch else ".")]
    facts += [f"{len(names):,} classes: {listed(list(names))}."] if names else []
    if model.accuracies:
        facts.append(str(model.accuracies))
    if model.neighbours:
        facts.append(f"It holds the labels and features of {len(model.neighbours.y):,} training rows.")
    return " ".join(facts)


def invitation() -> None:
    st.info(
        "Open a model file that you exported or were sent, drop in new rows, and download the answers. "
        "You need neither the run nor its data, and nothing is kept.",
        icon=":material/label:",
    )
    st.page_link(
        page_path("runs"), label="No model file yet? Export one from a run", icon=":material/history:"
    )


def describe_input(model: TrainedModel) -> None:
    """Say what new rows must look like."""
    preprocessor = model.preprocessor
    features, categories = preprocessor.preprocessing.features, preprocessor.preprocessing.categories
    if shape := preprocessor.image_shape:
        wanted = f"Images of any size, or rows of {' × '.join(map(str, shape))} pixels."
    elif features:
        wanted = f"A table with these {len(features):,} columns, in any order and in their raw units."
    else:
        wanted = f"Rows of {preprocessor.n_features:,} numbers, in their raw units."
    st.html(heading_html("Now drop in new rows", f"{wanted} Labels are not needed."))
    if features and not shape:
        shown = features[:SHOWN_COLUMNS]
        values = [listed(categories[name]) if name in categories else "a number" for name in shown]
        st.dataframe(pd.DataFrame({"Column": shown, "Holds": values}), hide_index=True)
