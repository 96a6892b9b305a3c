"""The options of an upload. Each widget shows what was detected until the visitor changes it."""

from dataclasses import fields
from functools import partial
from typing import Any

import streamlit as st

from rbmcore.data.readers.options import TEST_SHARE, TEXT_OPTIONS, ReadOptions
from rbmcore.data.readers.summary import shape_text
from rbmcore.data.scaling import SCALINGS
from rbmcore.ui.widgets import controlled
from rbmcore.ui.your_data.draft import Draft

_OPTIONS = {option.name: option.metadata for option in fields(ReadOptions)}
_UNITS = {"bernoulli": "Bernoulli, for values in 0..1", "gaussian": "Gaussian, for real values"}


def _select(
    draft: Draft, name: str, label: str, titles: dict[str, str], found: Any, about: str = "", **undone: None
) -> None:
    """`undone` names the options that a change of this one hands back to detection."""
    value = draft.chosen.get(name, found)
    controlled(
        st.selectbox,
        f"your_data.{name}",
        value if value in titles else "",
        lambda value: draft.choose(**{name: value or None} | undone),
        label=label,
        options=list(titles) if found in titles else ["", *titles],
        format_func=lambda value: titles.get(value, "Detect"),
        help=about or _OPTIONS[name]["help"],
    )


def _text(draft: Draft, name: str, label: str, found: str = "") -> None:
    controlled(
        st.text_input,
        f"your_data.{name}",
        draft.chosen.get(name, found),
        lambda text: draft.choose(**{name: text.strip() or None}),
        label=label,
        placeholder="Detect",
        help=_OPTIONS[name]["help"],
    )


def _number(draft: Draft, name: str, label: str, usual: float, **limits: Any) -> None:
    controlled(
        st.number_input,
        f"your_data.{name}",
        draft.chosen.get(name, usual),
        lambda value: draft.choose(**{name: value}),
        label=label,
        help=_OPTIONS[name]["help"],
        **limits,
    )


def _leave_out(draft: Draft, before: list[str], now: list[str]) -> None:
    ignored, included = draft.chosen.get("ignore", []), draft.chosen.get("include", [])
    added, removed = (
        [name for name in now if name not in before],
        [name for name in before if name not in now],
    )
    draft.choose(
        ignore=[name for name in ignored + added if name not in removed] or None,
        include=[name for name in included + removed if name not in added + ignored] or None,
    )


def _columns(draft: Draft, columns: list[str], found: dict[str, Any]) -> None:
    titles = dict(zip(columns, columns, strict=True))
    _select(draft, "label", "Label column", titles, found.get("label"), "The column that names the classes.")
    used = {found.get("label"), *found.get("features", ())}
    left_out = [name for name in columns if name not in used] if found else draft.chosen.get("ignore", [])
    controlled(
        lambda value, **more: st.multiselect(default=value, **more),
        "your_data.left_out",
        left_out,
        partial(_leave_out, draft, left_out),
        label="Columns left out",
        options=columns,
        placeholder="None",
        help="Ids, remarks and whatever else the model should not see.",
    )


def options_form(draft: Draft) -> None:
    data, table = draft.data, draft.table
    found = dict(data.preprocessing) if data else {}
    if table:
        _columns(draft, table.columns, found)
    elif not found.get("image_files"):
        _text(draft, "label", "Label array" if draft.parsed else "Label", found.get("label", ""))
    left, right = st.columns(2)
    with left:
        _text(draft, "image_shape", "Image shape", shape_text(data.image_shape) if data else "")
    is_split = "split" in found or (data is None and draft.test is None)
    if is_split:
        with right:
            _number(draft, "test_share", "Test share", TEST_SHARE, min_value=0.01, max_value=0.9, step=0.05)
    # Scaling and unit type lead each other, so the newer choice wins.
    scalings = {kind: f"{kind}: {about}" for kind, about in SCALINGS.items()}
    _select(draft, "scaling", "Scaling", scalings, found.get("scaling", {}).get("kind"), visible=None)
    _select(draft, "visible", "Visible units", _UNITS, data and data.visible, scaling=None)

    with st.expander("More options"):
        if is_split:
            _number(draft, "split_seed", "Seed of the split", 0, min_value=0, max_value=2**32 - 1)
        for name in TEXT_OPTIONS if table or not draft.parsed else ():
            label, choices = name.replace("_", " ").capitalize(), _OPTIONS[name]["choices"]
            if choices:
                _select(draft, name, label, {choice: choice for choice in choices}, None)
            else:
                _text(draft, name, label)
        if not table:
            _select(draft, "colour", "Colour", {"grey": "Grey", "rgb": "Red, green and blue"}, "grey")
        controlled(
            st.toggle,
            "your_data.transpose",
            draft.chosen.get("transpose", False),
            lambda on: draft.choose(transpose=on or None),
            label="Transpose the images",
            help=_OPTIONS["transpose"]["help"],
        )
    if draft.chosen:
        st.button("Back to what was detected", on_click=lambda: draft.choose(**dict.fromkeys(draft.chosen)))
