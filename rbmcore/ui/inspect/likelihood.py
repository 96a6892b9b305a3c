"""Inspect: the held-out rows' log-likelihood, by annealed importance sampling."""

import streamlit as st

from rbmcore.models import ais
from rbmcore.ui import panels
from rbmcore.ui.address import linked_widget
from rbmcore.ui.inspect.generation import generator_of
from rbmcore.ui.inspected_run import InspectedRun
from rbmcore.ui.text import plain
from rbmcore.ui.working import working

STEPS = (200, 1000, ais.STEPS, 20_000)
ABOUT = (
    "**Log-likelihood** is the log of the probability that the model gives a row, with any label summed out: "
    "higher is better. It needs the sum $Z$ over all possible rows, which annealed importance sampling (AIS) "
    "estimates, by leading chains in small steps from a model whose $Z$ is known. This is not in the papers."
)


def _report(steps: int, found: ais.LogLikelihood) -> None:
    nats, (low, high) = "{:.1f}".format, found.interval
    figures = [
        panels.figure("Steps", steps, text="{:.0f}".format),
        panels.figure("Log-likelihood, nats a row", found.mean, text=nats),
        panels.figure("95 % interval", low, text=lambda _: f"{nats(low)} to {nats(high)}"),
        panels.figure("Chains that carry weight", found.effective_chains, text=nats),
    ]
    st.html(f'<div class="status">{"".join(figures)}</div>')


def show(inspected: InspectedRun) -> None:
    if (model := generator_of(inspected)) is None:
        return
    st.markdown(ABOUT)
    estimates: dict[int, ais.LogLikelihood] = inspected.memo.setdefault("likelihood", {})
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        steps = linked_widget(
            st.select_slider,
            "inspect",
            "anneal",
            STEPS,
            STEPS[1],
            label="Annealing steps",
            options=STEPS,
            width=320,
            help="More take longer. Too few flatter a model: raise them until the estimate holds still.",
        )
        is_asked = st.button("Estimate", type="primary", icon=":material/calculate:")
    if is_asked and steps not in estimates:
        with working("Reading the rows"):
            estimates[steps] = ais.log_likelihood(model, inspected.evaluation.rows.x, steps=steps)
    for made in sorted(estimates):
        _report(made, estimates[made])
    if estimates:
        warnings = estimates.get(steps, estimates[max(estimates)]).warnings
        st.caption(
            f"On all {len(inspected.evaluation.rows.y)} {inspected.run.scored_on} rows. The interval comes "
            "from resampling the chains. It covers neither the choice of rows nor the bias of too few steps."
            + f" {ais.BINARISED}"
            * (ais.BINARISED in warnings)
        )
        for warning in warnings:
            if warning != ais.BINARISED:
                st.warning(plain(warning), icon=":material/warning:")
