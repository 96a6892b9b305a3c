"""Slow motion's buttons, and the copy of the run that they move."""

import streamlit as st

from rbmcore.probes.trace import Trace, after_updates, trace_update
from rbmcore.training.run import Run
from rbmcore.ui.address import linked_value
from rbmcore.ui.choices import button_row
from rbmcore.ui.inspected_run import InspectedRun
from rbmcore.ui.slow_motion.steps import slides
from rbmcore.ui.text import plain
from rbmcore.ui.widgets import controlled

MAX_UPDATES = 200
"""The most updates that can be made in the copy of the run. A reload repeats them all."""


def _moved(inspected: InspectedRun, updates: int, join: int | None) -> tuple[Run, Trace]:
    """The copy after `updates` updates, and the trace of its next one.

    The labels count from update `join`.
    """
    made, joined, run, trace = inspected.memo.get("slow", (0, None, inspected.run, None))
    if trace and (made, joined) == (updates, join):
        return run, trace
    if made > updates or joined not in (None, join) or (join is not None and joined is None and join < made):
        made, joined, run = 0, None, inspected.run
    if join is not None and joined is None:
        made, run = join, after_updates(run, join - made).copy()
        run.trainer.change({"dip": 0})
    run = after_updates(run, updates - made)
    inspected.memo["slow"] = updates, join, run, trace_update(run)
    return inspected.memo["slow"][2:]


def _is_before_dip(run: Run) -> bool:
    return run.trainer.epoch < run.milestones.get("dip", 0)


def show(inspected: InspectedRun) -> None:
    scope = f"slow.{inspected.key}.{inspected.run.trainer.step}"
    updates, move_to = linked_value(scope, "updates", range(MAX_UPDATES + 1), 0)
    join, join_at = None, None
    if _is_before_dip(inspected.run):
        join, join_at = linked_value(scope, "join", range(updates + 1), None)
    run, trace = _moved(inspected, updates, join)
    trainer = run.trainer
    told = slides(trace, run.data)
    names = [slide.name for slide in told]
    slide, go = linked_value(f"slow.{inspected.key}", "slide", names, names[0])
    at = names.index(slide)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Back", icon=":material/arrow_back:", on_click=go, args=(names[at - 1],), disabled=not at)
        following = names[(at + 1) % len(names)]
        st.button(
            "Next",
            icon=":material/arrow_forward:",
            type="primary",
            on_click=go,
            args=(following,),
            disabled=at + 1 == len(names),
        )
        st.button(
            "Another batch",
            key=f"{scope}.another",
            on_click=move_to,
            args=(updates + 1,),
            disabled=updates == MAX_UPDATES,
            help="Makes this update in the copy, and shows the one after.",
        )
        if join_at and (join is not None or _is_before_dip(run)):
            controlled(
                st.toggle,
                "slow.early",
                join is not None,
                lambda is_on: join_at(updates if is_on else None),
                label="Let the labels join in now",
                help="The run has not reached dip yet. The labels stay on for the later batches too.",
            )
        epoch, batch = divmod(trainer.step, trainer.batches_per_epoch)
        st.caption(
            plain(f"Batch {batch + 1} of {trainer.batches_per_epoch} in epoch {epoch + 1}. {trace.note}")
        )
    button_row("slow.slides", "Slide", {name: name for name in names}, slide, go)
    with st.container(border=True, gap=None):
        st.markdown(f"**{at + 1}. {names[at]}.** {told[at].sentence}")
        st.latex(told[at].equation)
    told[at].draw()
