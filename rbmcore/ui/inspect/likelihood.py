"""Inspect: the held-out rows' log-likelihood, by annealed importance sampling."""

import streamlit as st

from rbmcore.models import ais
from rbmcore.ui import panels
from rbmcore.ui.address import linked_widget
from rbmcore.ui.inspect.generation import generator_of
from rbmcore.ui.inspected_run import InspectedRun
from rbmcore.ui.text import plain
from rbmcore.ui.working import working

STEPS = (200, 1000, *ais.UNTIL_RELIABLE)
TOSSED = " Each value between 0 and 1 was sampled as 0 or 1, as a coin is tossed. The interval covers that."
ABOUT = (
    "**Log-likelihood** is the log of the probability that the model gives a row, with any label summed out: "
    "higher is better. It needs the sum $Z$ over all possible rows, which annealed importance sampling (AIS) "
    "estimates, by leading chains in small steps from a model whose $Z$ is known. This is not in the papers."
)


def _report(found: ais.LogLikelihood) -> None:
    nats, (low, high) = "{:.1f}".format, found.interval
    figures = [
        panels.figure("Steps", found.steps, text="{:.0f}".format),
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
            help="Too few steps overestimate the likelihood. More are tried if few chains carry weight.",
        )
        is_asked = st.button("Estimate", type="primary", icon=":material/calculate:")
    if is_asked and steps not in estimates:
        with working("Reading the rows"):
            rows, attempts = inspected.results.rows.x, STEPS[STEPS.index(steps) :]
            found = ais.log_likelihood(model, rows, steps=attempts)
            estimates |= {made: found for made in attempts if made <= found.steps}
    for found in sorted(
        {each.steps: each for each in estimates.values()}.values(), key=lambda each: each.steps
    ):
        _report(found)
    if estimates:
        found = estimates.get(steps, estimates[max(estimates)])
        st.caption(
            f"On all {len(inspected.results.rows.y)} {inspected.run.scored_on} rows. The interval comes "
            "from resampling the chains. It covers neither the choice of rows nor the bias of too few steps."
            + TOSSED
            * bool(found.tosses)
        )
        for warning in found.warnings:
            st.warning(plain(warning), icon=":material/warning:")
