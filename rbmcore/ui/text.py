"""Text and errors on a page. Users' text passes through here, so that it stays text."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from rbmcore.errors import InputError


def plain(text: object) -> str:
    """Text made safe for labels, options and messages, all of which render Markdown."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).splitlines()))
    # Links, icons, emoji and arrows are found after the escapes are read. An empty span breaks them, and
    # unlike an invisible character it is not copied with the text.
    return re.sub(r"(\\[:@]|www)(?=\S)|\\[-<>~](?=\\[-=>])", r"\g<0>:red[]", escaped, flags=re.IGNORECASE)


@contextmanager
def guarded() -> Iterator[None]:
    """Show an error in this block as a message, never as a traceback.

    The shell wraps every page in this. Fragments, dialogs and callbacks need their own.
    """
    try:
        yield
    except InputError as error:
        st.error(plain(error), icon=":material/error:")
    except Exception as error:  # Streamlit's own rerun and stop signals are not Exceptions
        logging.getLogger(__name__).exception("A page failed")
        st.error(
            f"Something went wrong here ({type(error).__name__}). Your runs are safe: reload the page. "
            "The server's log has the details.",
            icon=":material/error:",
        )
