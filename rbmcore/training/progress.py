"""Progress on standard error: a bar on a terminal or in a notebook with widgets, or else about ten lines."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from rich.console import Console
from rich.progress import Progress, TextColumn

from rbmcore import work

QUIET_SECONDS = 5.0
"""Where there is no bar, the least time before each line about a job of long work."""


@contextmanager
def progress_bar(title: str = "", line: str = "") -> Iterator[Callable[..., None]]:
    """Gives the function that hears how much is done, of how much, and perhaps a remark.

    `line` has a {} for each of the two numbers.
    Any job of long work in the block gets a bar of its own, so without a title there are only those.
    """
    console, said = Console(stderr=True), set[object]()
    columns = (*Progress.get_default_columns(), TextColumn("{task.fields[count]}"))
    is_live = bool(find_spec("ipywidgets")) if console.is_jupyter else console.is_terminal  # or rich warns
    due = time.monotonic() + QUIET_SECONDS
    with Progress(*columns, console=console, transient=True, disable=not is_live) as bars:
        bar = bars.add_task(title, total=None, visible=bool(title), count="")
        job_bar, shown = bars.add_task("", total=1, visible=False, count=""), ""

        def report(done: float, total: float, remark: str = "") -> None:
            bars.update(bar, completed=done, total=total, count=f"{int(done)}/{int(total)}{remark}")
            if line and not is_live and done not in said and done % max(total // 10, 1) == 0:
                print(line.format(done, total) + remark, file=sys.stderr)
                said.add(done)

        def hear(progress: work.Progress | None) -> None:
            nonlocal due, shown
            name, share = progress or ("", 0)
            if name != shown:
                bars.reset(job_bar, description=(shown := name), visible=bool(name), count="")
            bars.update(job_bar, completed=share)
            tenth = name, int(10 * share)
            if progress and not is_live and tenth not in said and time.monotonic() >= due:
                print(progress, file=sys.stderr)
                said.add(tenth)
                due = time.monotonic() + QUIET_SECONDS

        with work.heard_by(hear):
            yield report
