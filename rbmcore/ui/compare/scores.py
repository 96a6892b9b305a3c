"""Compare's table of runs, and its verdict on whether their differences are real."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from rbmcore.store import SavedRun
from rbmcore.training.validation_rows import RowHits, validation_hits
from rbmcore.ui import session
from rbmcore.ui.experiments.repeating import LABEL
from rbmcore.ui.runs.run_list import data_of
from rbmcore.ui.text import guarded
from rbmcore.ui.working import working
from rbmcore.viz import comparison, run_table
from rbmcore.viz.comparison import Group
from rbmcore.viz.run_table import BEHIND, MARGIN, Pairing

ROW_PIXELS, MOST_ROWS = 28, 6
AT_ONCE_ROWS = 10_000
"""Runs with more training rows than this take seconds to score, so they are scored only on request."""
HELP = {
    BEHIND: "Percentage points behind the best run, after the last epoch, on the same validation rows.",
    MARGIN: "A run that is behind by less than this is within the noise.",
    "± seeds": "One standard deviation over the seeds.",
}


def _hits(runs: Sequence[SavedRun]) -> dict[str, RowHits]:
    """Which validation rows each run gets right. The tab caches this until the run changes."""
    known: dict[str, tuple[float, RowHits]] = st.session_state.setdefault("compare.hits", {})
    if missing := [run for run in runs if known.get(run.id, (None,))[0] != run.updated]:
        with working("Scoring the runs row by row"):
            for run in missing:
                known[run.id] = run.updated, validation_hits(session.store().load(run.id))
    return {run.id: known[run.id][1] for run in runs}


def _pairing(groups: Sequence[Group]) -> Pairing | None:
    runs = [run for group in groups for run in group.runs]
    key = f"compare.asked.{runs[0].data.fingerprint}"
    if len(data_of(runs[0]).y_train) > AT_ONCE_ROWS and not st.session_state.get(key):
        st.button("Are the differences real?", on_click=st.session_state.__setitem__, args=(key, True))
        return None
    return run_table.pair(groups, _hits(runs))


def _sentences(groups: Sequence[Group], pairing: Pairing | None) -> tuple[str, str]:
    """The verdict, and a sentence that says what it covers or why there is no verdict."""
    if pairing:
        return run_table.verdict(pairing), pairing.coverage
    if len({(group.runs[0].data.fingerprint, group.runs[0].scored_on) for group in groups}) > 1:
        return "", "These runs are scored on different data, so their accuracies cannot be compared."
    if len(groups) > 1 and not run_table.pairable(groups):
        return "", f"These runs share no validation rows, so there is no verdict. {LABEL} gives one."
    return "", ""


def show(groups: Sequence[Group]) -> None:
    place, pairing = st.container(), None
    if paired := run_table.pairable(groups):
        with guarded():
            pairing = _pairing(paired)
    table = run_table.run_table(groups, pairing)
    figures = [name for name in table if name in HELP or name.endswith(" %")]
    columns = {name: st.column_config.NumberColumn(format="%.6g") for name in table.select_dtypes("number")}
    columns |= {name: st.column_config.NumberColumn(format="%.1f", help=HELP.get(name)) for name in figures}
    place.dataframe(
        table,
        height=ROW_PIXELS * min(len(table), MOST_ROWS) + 37,
        row_height=ROW_PIXELS,
        hide_index=True,
        column_config=columns | {"Run": st.column_config.TextColumn(pinned=True)},
        placeholder="–",
        alt="The runs, the settings in which they differ, and their accuracy. A heading sorts them.",
    )
    verdict, coverage = map(escape, _sentences(groups, pairing))
    notes = escape(" ".join(comparison.additions_notes(groups)))
    st.html(f'<p class="verdict"><b>{verdict}</b> {coverage} <small>{notes}</small></p>')
