"""Slow motion's buttons, and the copy of the run that they move."""

from functools import partial

import streamlit as st

from rbmcore.experiments.teaching.trace import Trace, ready_copy, trace_update
from rbmcore.training.run import Run
from rbmcore.ui.choices import button_row
from rbmcore.ui.teaching.slow_motion import stages
from rbmcore.ui.teaching.subject import Subject
from rbmcore.ui.text import guarded, plain

STAGE = "slow.stage"


def _copy(subject: Subject) -> Run:
    return subject.memo.get("slow.run", subject.run)


def _next_batch(subject: Subject) -> None:
    with guarded():
        copy, _ = ready_copy(_copy(subject))
        copy.advance()
        subject.memo.update({"slow.run": copy, "slow.trace": None})


def _trace(subject: Subject, early: bool) -> Trace:
    if subject.memo.get("slow.trace") is None or subject.memo["slow.early"] != early:
        run = _copy(subject)
        if early:
            run = run.copy()
            run.trainer.change({"dip": 0})
        subject.memo.update({"slow.trace": trace_update(run), "slow.early": early})
    return subject.memo["slow.trace"]


def show(subject: Subject) -> None:
    trainer = _copy(subject).trainer
    waiting = trainer.epoch < trainer.learner.milestones(trainer.settings).get("dip", 0)
    trace = _trace(subject, waiting and st.session_state.get("slow.early", False))
    told = stages(trace, subject.run.data, trainer.learner.unit_groups())
    names = [stage.name for stage in told]
    at = names.index(st.session_state[STAGE]) if st.session_state.get(STAGE) in names else 0
    go = partial(st.session_state.__setitem__, STAGE)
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
            on_click=_next_batch,
            args=(subject,),
            help="Makes this update in the copy, and shows the one after.",
        )
        if waiting:
            st.toggle("Let the labels join in now", key="slow.early", help="The run has not reached dip yet.")
        epoch, batch = divmod(trainer.step, trainer.batches_per_epoch)
        st.caption(
            plain(f"Batch {batch + 1} of {trainer.batches_per_epoch} in epoch {epoch + 1}. {trace.note}")
        )
    button_row("slow.stages", "Stage", {name: name for name in names}, names[at], go)
    with st.container(border=True, gap=None):
        st.markdown(f"**{at + 1}. {names[at]}.** {told[at].sentence}")
        st.latex(told[at].equation)
    told[at].draw()
