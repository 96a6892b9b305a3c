"""An offline page as the output of a notebook's cell."""

import html
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rbmcore import work
from rbmcore.errors import InputError
from rbmcore.offline.page import Page
from rbmcore.offline.run_page import run_page, saved_run_page
from rbmcore.store import RunStore
from rbmcore.store.outputs import write_output
from rbmcore.store.record import DataNote
from rbmcore.training.progress import progress_bar
from rbmcore.training.run import Run
from rbmcore.viz.units import PICTURE_TITLES


@dataclass(frozen=True, repr=False)
class Replay:
    page: Page
    height: int
    sources: Sequence[Path]
    """The files of the run's data, which `save` never replaces."""

    @classmethod
    def of(cls, run: Run | str, show: str, with_rows: bool, height: int) -> "Replay":
        if not isinstance(run, Run | str):
            raise InputError(
                f"Give a Run, or the id or name of a saved one, not a {type(run).__name__}. "
                "An estimator keeps no training rows, so it cannot be replayed."
            )
        if show not in PICTURE_TITLES:
            raise InputError(f"show must be {' or '.join(map(repr, PICTURE_TITLES))}, not {show!r:.40}.")
        if isinstance(run, Run) and not run.trainer.step:
            raise InputError("This run has not begun. Call its train() first.")
        with progress_bar(), work.job("Recording the run"):
            if isinstance(run, Run):
                page, data = run_page(run, show, with_rows), DataNote.of(run.data)
            else:
                store = RunStore()
                saved = store.read(store.find(run))
                page, data = saved_run_page(store, saved, show, with_rows), saved.data
        return cls(page, int(height), data.files)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page as one HTML file."""
        write_output(Path(path), self.page.html.encode(), self.sources)

    def __repr__(self) -> str:
        return f"A page that plays a run: show it in a notebook, or call save(path). {self.page.contents}"

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="A run, replayed" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: {self.height}px; border: 0" '
            f'srcdoc="{html.escape(self.page.html)}"></iframe>'
        )
