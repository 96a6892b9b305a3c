"""The chart and the table in which a trial is picked. The URL holds the one picked last."""

from collections.abc import Callable

import streamlit as st

from rbmcore.experiments.sweeps.sweep import Sweep
from rbmcore.experiments.sweeps.trials import Trial, ranked, trial_table
from rbmcore.ui.markup import heading_html
from rbmcore.ui.run_picker import linked_name
from rbmcore.viz import sweep_charts

TRIAL_KEY = "trial"
Pick = Callable[[str], None]


def selected(sweep: Sweep, trials: list[Trial]) -> tuple[Trial, Pick]:
    """The trial that was picked last or, until one is, the best; and how to pick one by its number."""
    number, pick = linked_name(f"tune.{sweep.id}", TRIAL_KEY, "best")
    return next((trial for trial in trials if str(trial.number) == number), None) or ranked(trials)[0], pick


def overview(sweep: Sweep, trials: list[Trial], shown: Trial, pick: Pick) -> None:
    chart, numbers = sweep_charts.overview(sweep.plan, trials, shown.number)
    key = f"overview_{sweep.id}"

    def marked() -> set[tuple[int, int]]:
        groups = st.session_state[key]["selection"]["selected"]
        return {(group["series_index"], index) for group in groups for index in group["data_indices"]}

    def clicked() -> None:
        """Each series marks its last clicked point, and unmarks it when it is clicked again."""
        for series, index in marked() - before or before - marked():
            if series < len(numbers) and index < len(numbers[series]):
                pick(str(numbers[series][index]))

    before: set[tuple[int, int]] = set()
    with st.container(gap=None):
        st.html(heading_html(chart.title, chart.hint))
        alt = f"{chart.title}. {chart.hint}"
        st.echarts_chart(chart.option, height=330, key=key, on_select=clicked, renderer="svg", alt=alt)
    before = marked()


def table(sweep: Sweep, trials: list[Trial], shown: Trial, pick: Pick) -> None:
    rows = trial_table(sweep.plan, trials).drop(columns="failure")
    metric = sweep.plan.metric
    rows[[metric.column, "spread"]] *= metric.scale
    numbers = rows["trial"].tolist()

    # A click on the marked cell is not reported, so a new key drops a mark that is not on the trial on show.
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
    st.dataframe(
        rows,
        height=250,
        hide_index=True,
        column_config=columns | {"spread": number("±", format="%.2f")},
        placeholder="–",
        key=key,
        on_select=clicked,
        selection_mode="single-cell",
        alt="The trials, the best first. Click one to see it.",
    )
