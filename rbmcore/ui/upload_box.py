"""An upload box whose files are freed when it leaves the page. Streamlit alone would keep them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from rbmcore.data.readers.limits import MAX_FILE_BYTES


def _boxes() -> dict[str, bool]:
    """For each box's key, whether the box has been drawn in this rerun of the page."""
    return st.session_state.setdefault("upload_box.drawn", {})


def upload_box(label: str, key: str, **more: Any) -> Any:
    """Like `st.file_uploader`. When any box leaves the page, all of the tab's uploaded files are freed."""
    _boxes()[key] = True
    return st.file_uploader(label, key=key, max_upload_size=MAX_FILE_BYTES // 10**6, **more)


@contextmanager
def forgetting_files() -> Iterator[None]:
    """Wrap a page in this to free the uploads once a box has gone. An interrupted rerun frees nothing."""
    boxes = _boxes()
    boxes.update(dict.fromkeys(boxes, False))
    yield
    if (gone := [key for key, drawn in boxes.items() if not drawn]) and (context := get_script_run_ctx()):
        context.uploaded_file_mgr.remove_session_files(context.session_id)
        for key in gone:
            del boxes[key]
