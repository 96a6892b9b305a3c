"""The Export button."""

import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

import streamlit as st
from streamlit import runtime
from streamlit.delta_generator import DeltaGenerator

from rbmcore.errors import InputError
from rbmcore.live.scheduler import scheduler
from rbmcore.ui.closed_tabs import session_id
from rbmcore.ui.text import guarded, plain
from rbmcore.ui.working import BAR_SECONDS, FREE_SECONDS, working
from rbmcore.viz.exports.menu import Export, file_stem
from rbmcore.work import Progress, UnwantedError, job

FORMAT_NAMES = {"py": "Python", "sh": "Command line", "safetensors": "Model file"}
TITLE_WIDTH, NOTE_WIDTH = 170, 460
BROWSER_WAITS = 180.0
"""The seconds after which Streamlit's page gives up on a file."""


def _is_a_fault(record: logging.LogRecord) -> bool:
    """False for an export that was refused. The page explains that, so the log needs no traceback."""
    error = record.exc_info and record.exc_info[1]
    return not (error and isinstance(error.__cause__, InputError))


logging.getLogger("streamlit.runtime.backend_operation_handler").addFilter(_is_a_fault)


@dataclass
class Downloads:
    """The exports that are being made for one tab.

    Streamlit makes each file on a thread that cannot draw, so the page polls this object for their progress.
    """

    is_connected: Callable[[], bool]
    making: dict[tuple[str, str], Progress] = field(default_factory=dict)
    """The progress of each file, by the export's title and the file's extension."""
    problem: str | None = None

    def make(self, export: Export, ending: str) -> bytes:
        key, deadline = (export.title, ending), time.monotonic() + BROWSER_WAITS

        def on_progress(progress: Progress | None) -> None:
            if progress is None:
                return
            self.making[key] = progress
            if time.monotonic() > deadline:
                self.problem = "This file takes too long for a browser. Export it with `rbmcore`'s commands."
                raise UnwantedError
            if not self.is_connected():
                raise UnwantedError

        try:
            with scheduler().taking_turns(on_progress, FREE_SECONDS), job("Making the file"):
                return export.make(ending)
        except UnwantedError:
            return b""  # nobody receives it
        finally:
            self.making.pop(key, None)


def _downloads() -> Downloads:
    tab = session_id()
    new = Downloads(lambda: not runtime.exists() or runtime.get_instance().is_active_session(tab))
    return st.session_state.setdefault("downloads", new)


def _show_progress(downloads: Downloads, titles: Mapping[str, DeltaGenerator]) -> None:
    """Show progress until the files are made. A bar replaces its row's title, so that no button moves."""
    making: dict[str, Progress] | None = None
    while making != {}:
        time.sleep(BAR_SECONDS)
        making = {title: one for (title, _), one in downloads.making.copy().items() if title in titles}
        for title, place in titles.items():
            if progress := making.get(title):
                place.progress(progress.share, plain(progress), width=TITLE_WIDTH)
            else:
                place.markdown(plain(title), width=TITLE_WIDTH)
    if downloads.problem:
        st.warning(downloads.problem)
        downloads.problem = None


@st.fragment
def export_rows(menu: Mapping[str, Export], title: str, refused: Mapping[tuple[str, str], str] = {}) -> None:
    """Draw a row of download buttons for each export. A file is made only when its button is pressed.

    `refused` holds the reason for each (export, extension) that cannot be made. Its button is disabled.
    """
    downloads, titles, pressed = _downloads(), {}, None
    entries = st.container(gap="xsmall")
    for what, export in menu.items():
        at = "" if export.epoch is None else f"epoch {export.epoch:.4g}"
        entry = entries.container(gap=None)
        with entry.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"export_{what}"):
            titles[export.title] = st.empty()
            titles[export.title].markdown(plain(export.title), width=TITLE_WIDTH)
            for ending in export.formats:
                reason = refused.get((what, ending))
                if st.download_button(
                    FORMAT_NAMES.get(ending, ending.upper()),
                    partial(downloads.make, export, ending),
                    f"{file_stem(title)}-{file_stem(f'{what} {at}')}.{ending}",
                    key=f"download_{what}_{ending}",
                    disabled=reason is not None,
                    help=reason and plain(reason),
                ):
                    pressed = what
        if export.note:
            entry.caption(plain(export.note), width=NOTE_WIDTH)
        if pressed == what:
            report_place = entry.container(width=NOTE_WIDTH)  # in its row, or later rows would be made anew
    if pressed:
        _show_progress(downloads, titles)
        with report_place, guarded():
            with working("Making the file"):
                report = menu[pressed].report()
            if report:
                st.success(plain(report))


def export_button(
    menu: Mapping[str, Export], title: str, refused: Mapping[tuple[str, str], str] = {}
) -> None:
    with st.popover("Export", icon=":material/download:"):
        if dated := [export for export in menu.values() if export.epoch is not None]:
            st.caption(f"The filters, features, code and model are those of **epoch {dated[0].epoch:.4g}**.")
        export_rows(menu, title, refused)
