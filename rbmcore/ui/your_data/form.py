"""The options of an upload. Each widget shows what was detected until the visitor changes it."""

from dataclasses import fields
from functools import partial
from itertools import cycle
from typing import Any

import streamlit as st

from rbmcore.data.preparation.classes import MARKER, EmptyLabelError, MarkerError
from rbmcore.data.preparation.labels import AmbiguousLabelError
from rbmcore.data.preparation.rows import MissingValueError
from rbmcore.data.preparation.summary import shape_text
from rbmcore.data.preprocessing import SCALINGS, Preprocessing
from rbmcore.data.readers.options import NO_GROUPS, TEST_SHARE, TEXT_OPTIONS, ReadOptions
from rbmcore.ui.text import plain
from rbmcore.ui.widgets import controlled
from rbmcore.ui.your_data.draft import Draft, control

_OPTIONS = {option.name: option.metadata for option in fields(ReadOptions)}
_MISSING = {"refuse": "Refuse them", "drop": "Drop their rows", "fill": "Fill them"}
_EMPTY_LABELS = {"refuse": "Count as missing", "unlabelled": "Keep as unlabelled"}
_UNITS = {"bernoulli": "Bernoulli, for values in 0..1", "gaussian": "Gaussian, for real values"}


def _select(
    draft: Draft, name: str, titles: dict[str, str], found: Any, about: str = "", **undone: None
) -> None:
    """Draw a select box for an option. Changing it resets the options in `undone` to detection."""
    value = draft.chosen.get(name, found)
    controlled(
        st.selectbox,
        f"your_data.{name}",
        value if value in titles else "",
        lambda value: draft.choose(**{name: value or None} | undone),
        label=control(name),
        options=list(titles) if found in titles else ["", *titles],
        format_func=lambda value: titles.get(value, "Detect"),
        help=about or _OPTIONS[name]["help"],
    )


def _text(draft: Draft, name: str, found: str = "", label: str = "") -> None:
    controlled(
        st.text_input,
        f"your_data.{name}",
        draft.chosen.get(name, found),
        lambda text: draft.choose(**{name: text.strip() or None}),
        label=label or control(name),
        placeholder="Detect",
        help=_OPTIONS[name]["help"],
    )


def _number(draft: Draft, name: str, usual: float, **more: Any) -> None:
    """Draw a number box without limits, so that a bad value is reported and refused.

    With limits, the box would turn red and send nothing, and training would use the old value.
    """
    controlled(
        st.number_input,
        f"your_data.{name}",
        draft.chosen.get(name, usual),
        lambda value: draft.choose(**{name: value}),
        label=control(name),
        help=_OPTIONS[name]["help"],
        **more,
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


def _columns(draft: Draft, columns: list[str], found: Preprocessing) -> None:
    titles = {name: name for name in (*columns, draft.chosen.get("label"), found.label) if name}
    _select(draft, "label", titles, found.label, "The column that names the classes.")
    used = {found.label, *found.label_columns, *found.features}
    left_out = (
        [name for name in columns if name not in used] if draft.data else draft.chosen.get("ignore", [])
    )
    controlled(
        lambda value, **more: st.multiselect(default=value, **more),
        "your_data.left_out",
        left_out,
        partial(_leave_out, draft, left_out),
        label=control("ignore"),
        options=columns,
        placeholder="None",
        help="Ids, remarks and whatever else the model should not see.",
    )


def _group(draft: Draft, columns: list[str], found: Preprocessing) -> None:
    titles = {"": "Copies of a row" if draft.data and not found.group_column else "Detect"}
    titles |= {name: f"Same {name}" for name in columns if name != found.label}
    titles[NO_GROUPS] = "None: all are independent"
    about = "The rows of one patient, say, are all for training or all for testing. So are copies of a row."
    _select(draft, "group", titles, draft.chosen.get("group", found.group_column or ""), about)


def _names(draft: Draft, name: str, offered: list[str], placeholder: str) -> None:
    chosen = draft.chosen.get(name, [])
    controlled(
        lambda value, **more: st.multiselect(default=value, **more),
        f"your_data.{name}",
        chosen,
        lambda names: draft.choose(**{name: names or None}),
        label=control(name),
        options=offered,
        placeholder=placeholder,
        help=_OPTIONS[name]["help"],
    )


def show_problem(draft: Draft) -> None:
    """Why the upload cannot be used, and a button for each choice that would settle it."""
    st.error(plain(draft.problem), icon=":material/error:")
    remedies: dict[str, dict[str, Any]] = {}
    keep: dict[str, dict[str, Any]] = {_EMPTY_LABELS["unlabelled"]: {"empty_labels": "unlabelled"}}
    names = draft.chosen.get("not_missing", ())
    if isinstance(draft.error, MarkerError):
        remedies = keep | {"−1 is a class": {"not_missing": [*names, MARKER]}}
    elif isinstance(draft.error, AmbiguousLabelError):
        remedies = {f"The label is {plain(name)}": {"label": name} for name in draft.error.choices}
    elif isinstance(draft.error, MissingValueError) and draft.chosen.get("missing", "refuse") == "refuse":
        drop: dict[str, dict[str, Any]] = {"Drop those rows": {"missing": "drop"}}
        remedies = {"Fill the missing values": {"missing": "fill"}} | drop
        if isinstance(draft.error, EmptyLabelError):
            remedies = keep | drop
        if name := draft.error.name:
            remedies[f"{plain(name)} is a name"] = {"not_missing": [*names, name]}
    with st.container(horizontal=True):
        for text, changes in remedies.items():
            st.button(text, on_click=draft.choose, kwargs=changes)


def options_form(draft: Draft) -> None:
    data, table = draft.data, draft.table
    found = data.preprocessing if data else Preprocessing()
    if table:
        _columns(draft, table.columns, found)
    elif not found.image_files:
        _text(draft, "label", found.label or "", "Label array" if draft.parsed else "")
    if not found.image_files:
        _select(draft, "missing", _MISSING, "refuse")
    _group(draft, table.columns if table else [], found)
    left, right = st.columns(2)
    with left:
        _text(draft, "image_shape", shape_text(data.image_shape) if data else "")
    is_split = found.split or (data is None and draft.test is None)
    if is_split:
        with right:
            _number(draft, "test_share", TEST_SHARE, step=0.05)
    # Scaling and unit type depend on each other, so the newer choice wins.
    scalings = {kind: f"{kind}: {about}" for kind, about in SCALINGS.items()}
    _select(draft, "scaling", scalings, data and found.scaling.kind, visible=None)
    _select(draft, "visible", _UNITS, data and data.visible, scaling=None)

    with st.expander("More options"):
        if is_split:
            _number(draft, "split_seed", 0)
        if table:
            _names(draft, "categorical", table.columns, "Those with words")
        if not found.image_files:
            _select(draft, "empty_labels", _EMPTY_LABELS, "refuse")
            names = ["NA", "N/A", "null", "nan", MARKER, *draft.chosen.get("not_missing", ())]
            _names(draft, "not_missing", list(dict.fromkeys(names)), "None")
        for name in TEXT_OPTIONS if table or not draft.parsed else ():
            if choices := _OPTIONS[name]["choices"]:
                _select(draft, name, {choice: choice for choice in choices}, None)
            else:
                _text(draft, name)
        if not table:
            _select(draft, "colour", {"grey": "Grey", "rgb": "Red, green and blue"}, "grey")
        controlled(
            st.toggle,
            "your_data.transpose",
            draft.chosen.get("transpose", False),
            lambda on: draft.choose(transpose=on or None),
            label=control("transpose"),
            help=_OPTIONS["transpose"]["help"],
        )
    if draft.chosen:
        st.button("Back to what was detected", on_click=lambda: draft.choose(**dict.fromkeys(draft.chosen)))


def new_row_options(key: str) -> dict[str, Any]:
    """Draw the options for reading new rows. The model has already fixed their columns and scaling."""
    chosen: dict[str, Any] = {}
    with st.expander("How to read it"):
        cells = cycle(st.columns(4))
        for name in TEXT_OPTIONS:
            shared = {"key": f"{key}.{name}", "placeholder": "Detect", "help": _OPTIONS[name]["help"]}
            if choices := _OPTIONS[name]["choices"]:
                chosen[name] = next(cells).selectbox(control(name), choices, None, **shared)
            else:
                chosen[name] = next(cells).text_input(control(name), **shared).strip() or None
        chosen["missing"] = next(cells).selectbox(
            control("missing"),
            ["fill", "refuse"],
            format_func=_MISSING.__getitem__,
            key=f"{key}.missing",
            help="Filling uses the training rows' median or commonest category.",
        )
        chosen["ignore"] = next(cells).multiselect(
            control("ignore"), [], key=f"{key}.ignore", accept_new_options=True, placeholder="Name or number"
        )
    return chosen
