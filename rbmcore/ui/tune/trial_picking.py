"""The chart and the table in which a trial is picked. The URL holds the one picked last."""

from collections.abc import Callable

import streamlit as st

from rbmcore.experiments.sweeps.sweep import Sweep
from rbmcore.experiments.sweeps.trials import COMPLETE, Trial, ranked, trial_table
from rbmcore.ui import plots
from rbmcore.ui.markup import heading_html
from rbmcore.ui.run_picker import linked_name
from rbmcore.viz import sweep_charts
from rbmcore.viz.sweep_charts import BEST, TIES, SweepResults

TRIAL_KEY = "trial"
ROW_PIXELS, MOST_ROWS = 27, 6
Pick = Callable[[str], None]


def selected(sweep: Sweep, trials: list[Trial]) -> tuple[Trial, Pick]:
    """Return the picked trial, or else the best, and a function that picks one by its number."""
    number, pick = linked_name(f"tune.{sweep.id}", TRIAL_KEY, "best")
    return next((trial for trial in trials if str(trial.number) == number), None) or ranked(trials)[0], pick


def overview(sweep: Sweep, results: SweepResults, pick: Pick, height: int) -> None:
    def clicked(number: int) -> None:
        if number >= 0:  # a baseline is no trial
            pick(str(number))

    plots.chart(sweep_charts.overview(results), f"overview_{sweep.id}", height, clicked)


def table(sweep: Sweep, results: SweepResults, pick: Pick) -> None:
    rows = trial_table(sweep.plan, results.trials).drop(columns="failure")
    metric, shown = sweep.plan.metric, results.selected
    rows[[metric.column, "spread"]] *= metric.scale
    standing = {BEST: f"{BEST} best", TIES: f"{TIES} ties", "": "worse"}
    states = [standing[results.mark(t)] if t.state == COMPLETE else t.state for t in ranked(results.trials)]
    rows = rows.drop(columns="state").assign(verdict=states)
    numbers = rows["trial"].tolist()

    # Streamlit reports no click on a selected cell. So when another trial is shown, a new key deselects it.
    state = st.session_state.setdefault(f"table.{sweep.id}", {"resets": 0, "row": None})
    if state["row"] is not None and numbers[state["row"]] != shown.number:
        state |= {"resets": state["resets"] + 1, "row": None}
    key = f"table.{sweep.id}.{state['resets']}"

    def clicked() -> None:
        for row, _ in st.session_state[key]["selection"]["cells"]:
            state["row"] = row
            pick(str(numbers[row]))

    number = st.column_config.NumberColumn
    columns = {a.name: number(a.label, format="%.4g") if a.is_numeric else a.label for a in sweep.plan.axes}
    columns[metric.column] = number(metric.title.lower(), format=f"%.2f {metric.unit.replace('%', '%%')}")
    with st.container(gap=None):
        st.html(
            heading_html("All trials", "Click a row, or sort by a heading.")
        )  # the toolbar lies over this
        st.dataframe(
            rows,
            height=ROW_PIXELS * min(len(rows), MOST_ROWS) + 36,
            row_height=ROW_PIXELS,
            hide_index=True,
            column_config=columns | {"spread": number("±", format="%.2f")},
            placeholder="–",
            key=key,
            on_select=clicked,
            selection_mode="single-cell",
            alt="The trials, the best first. Click one to see it.",
        )
