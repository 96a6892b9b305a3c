"""Where files come in, and the list of those that were kept."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from rbmcore.data.readers import limits
from rbmcore.data.storage import dataset_bytes
from rbmcore.paths import page_path
from rbmcore.ui import datasets, session
from rbmcore.ui.deleting import delete_button
from rbmcore.ui.lab_config import LabConfig
from rbmcore.ui.markup import heading_html
from rbmcore.ui.text import guarded, plain
from rbmcore.ui.upload_box import upload_box
from rbmcore.ui.your_data.draft import Draft, Upload, example

_DRAFT, _ROUND = "your_data.draft", "your_data.round"

FORMATS = f"""
| What you have | How to lay it out |
|---|---|
| A table: CSV, Excel, Parquet, ARFF or LIBSVM | A row an example: a label, and numbers or categories |
| Images, in a zip or a folder | One folder a class, named after it. Sizes and colour may be mixed |
| NPZ or MATLAB | Arrays `x` and `y`, or `x_train`, `y_train`, `x_test` and `y_test` |
| IDX files, in a zip or a folder | Named as MNIST's are, such as `train-images-idx3-ubyte.gz` |

Up to {limits.MAX_FILE_BYTES // 10**6} MB a file, {limits.MAX_ROWS:,} rows, {limits.MAX_FEATURES:,} features,
{limits.MAX_VALUES // 10**6} million values and {limits.MAX_CLASSES:,} classes.
"""


def current_draft() -> Draft | None:
    return st.session_state.get(_DRAFT)


def _received(key: str) -> Upload | None:
    given = st.session_state.get(key) or []
    files = given if isinstance(given, list) else [given]
    return Upload({file.name: file.getvalue() for file in files}) if files else None


def _take(key: str) -> None:
    upload = _received(key)
    st.session_state[_DRAFT] = upload and Draft(
        upload, _received(f"{key}.test"), _received(f"{key}.unlabelled")
    )


def _take_test(key: str) -> None:
    if draft := current_draft():
        draft.set_test(_received(key))


def _take_unlabelled(key: str) -> None:
    if draft := current_draft():
        draft.set_unlabelled(_received(key))


def _start_afresh(draft: Draft | None) -> None:
    st.session_state[_DRAFT] = draft
    st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1  # new keys empty the boxes


def boxes() -> None:
    """Draw the upload boxes. They lose their files when the page is left, but the draft keeps them."""
    kind, own, test, unlabelled = st.columns([1, 2.6, 2.6, 2.6])
    with kind:
        is_folder = st.radio("Upload", ["A file", "A folder"], key="your_data.kind") == "A folder"
    key = f"your_data.{st.session_state.get(_ROUND, 0)}.{is_folder}"
    box = partial(upload_box, accept_multiple_files="directory" if is_folder else False)
    with own:
        box("Your data", key, on_change=partial(_take, key))
    with test:
        box(
            "Test data, if you keep them apart",
            f"{key}.test",
            on_change=partial(_take_test, f"{key}.test"),
            help="Without them, a share of each class is held out for testing.",
        )
    with unlabelled:
        box(
            "Unlabelled data, if you have more",
            f"{key}.unlabelled",
            on_change=partial(_take_unlabelled, f"{key}.unlabelled"),
            help="More rows or images of the same kind, with no labels. They are never tested on.",
        )


def invitation() -> None:
    st.markdown("Drop a file above. You will see how it was read, and can change that, before you train.")
    st.markdown(FORMATS)
    st.button(
        "Try an example table",
        icon=":material/table:",
        on_click=lambda: _start_afresh(Draft(example())),
        help="178 wines from three grapes (UCI; the copy in scikit-learn).",
    )


def clear_button() -> None:
    st.button("Clear", icon=":material/close:", on_click=_start_afresh, args=(None,), help="Start again.")


def _remove(draft: Draft, detach: Callable[[None], None]) -> None:
    detach(None)
    _start_afresh(draft)


def further_files(draft: Draft) -> None:
    """Draw buttons that remove the test file and the unlabelled file, as their boxes may be empty by now."""
    others = {"test": (draft.test, draft.set_test), "unlabelled": (draft.unlabelled, draft.set_unlabelled)}
    with st.container(horizontal=True):
        for role, (upload, detach) in others.items():
            if upload:
                label = f"Remove the {role} data, {plain(upload.name)}"
                st.button(
                    label, icon=":material/close:", type="tertiary", on_click=_remove, args=(draft, detach)
                )


def keep_button(draft: Draft, messages: DeltaGenerator) -> None:
    is_kept = draft.key in datasets.uploads()
    pressed = st.button(
        "Kept" if is_kept else "Keep",
        f"your_data.keep.{draft.upload.name}",
        "Put it in every page's list of datasets, without training on it.",
        icon=":material/check:" if is_kept else ":material/bookmark_add:",
        disabled=is_kept or not draft.data,
    )
    if pressed and draft.data:
        with messages, guarded():
            session.store().check_room("this dataset", dataset_bytes(draft.data))
            draft.key = datasets.keep_upload(draft.data)
            st.rerun()


def train_button(draft: Draft, messages: DeltaGenerator) -> None:
    label, key = "Train in the lab", f"your_data.train.{draft.upload.name}"
    pressed = st.button(label, key, icon=":material/play_arrow:", type="primary", disabled=not draft.data)
    if pressed and draft.data:
        with messages, guarded():
            if not datasets.is_kept(draft.data):  # its first run keeps a second copy
                session.store().check_room("this dataset and a run on it", 2 * dataset_bytes(draft.data))
            dataset, live = datasets.keep_upload(draft.data), session.current_run()
            draft.key = dataset
            if live and live.playing and datasets.key_of(live.data) == dataset:  # a second click
                st.switch_page(page_path("lab"))
            session.start_in_lab(dataset, play=True)


def _delete(key: str) -> None:
    datasets.delete_upload(key)
    if session.config().dataset not in datasets.choices():
        st.session_state["config"] = LabConfig(method=session.config().method)


def kept() -> None:
    if not (found := datasets.uploads()):
        return
    st.subheader("Kept datasets", anchor=False)
    st.caption("They are in every page's list of datasets. Deleting one does not affect saved runs.")
    for key, (title, sizes) in reversed(found.items()):
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.html(heading_html(title, sizes))
            if st.button("Open in the lab", key=f"your_data.open.{key}"):
                session.start_in_lab(key)
            delete_button("dataset", key, title, "Saved runs keep their own copy.", partial(_delete, key))
