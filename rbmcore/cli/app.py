"""`rbmcore app`."""

import runpy
import sys

import typer

from rbmcore.memory import share_memory_between_threads
from rbmcore.paths import app_dir

CONTEXT = {"allow_extra_args": True, "ignore_unknown_options": True}


def command(context: typer.Context) -> None:
    """Open the lab in a browser. Options are passed to `streamlit run`, as in --server.port 8600."""
    share_memory_between_threads()  # before Streamlit starts its first threads
    # In this process, so that Ctrl-C and exit statuses need no passing on.
    sys.argv = ["streamlit", "run", str(app_dir() / "app.py"), *context.args]
    runpy.run_module("streamlit", run_name="__main__")
