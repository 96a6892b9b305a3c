"""Play, pause and the rest, and the rule for when the controls start a new run."""

import math
from functools import partial

import streamlit as st

from rbmcore.data.dataset import Dataset
from rbmcore.paths import page_path
from rbmcore.training.methods import METHODS
from rbmcore.training.settings import TABLE, Settings
from rbmcore.ui import session
from rbmcore.ui.live import WATCHABLE, LiveRun
from rbmcore.ui.presenting import hidden
from rbmcore.ui.text import guarded, plain
from rbmcore.ui.widgets import controlled

SPEEDS = {
    WATCHABLE: "Watchable speed",
    math.inf: "Full speed",
    4.0: "4 epochs a second",
    1.0: "1 epoch a second",
    0.25: "1 epoch in 4 s",
}


def _differences(live: LiveRun, data: Dataset, settings: Settings) -> list[str]:
    if live.data.fingerprint != data.fingerprint:
        return ["Dataset"]
    if live.settings.method != settings.method:
        return ["Method"]
    return [TABLE[name].title for name in settings.difference(live.settings)]


def run_for(data: Dataset, settings: Settings) -> LiveRun | None:
    """The run to show. The controls replace it unasked only while it has learnt nothing."""
    live = session.current_run()
    if live is None or (live.untouched and _differences(live, data, settings)):
        with guarded():
            live = session.start_run(data, settings)
    if live is not None:
        live.race_against(session.plan().rivals(live.settings.method))
        live.speed = st.session_state.setdefault("speed", live.speed)
    return live


def _restart(data: Dataset, settings: Settings, play: bool) -> None:
    with guarded():
        live = session.start_run(data, settings)
        if play:
            live.play()


def _train_further(live: LiveRun) -> None:
    if live.frame.done:  # a second click must not add as much again
        more = max(int(live.frame.epoch) // 2, 1)
        with guarded():
            changes = live.steer_by(lambda run: run.trainer.further(more) if run.trainer.done else {})
            if session.plan().method == live.settings.method:
                session.plan().changes.update(changes)
            live.play()


def buttons(live: LiveRun, data: Dataset, settings: Settings) -> None:
    """Play and Pause are separate buttons, so that one that fires twice does no harm."""
    finished = live.frame.done and not live.frame.failure and not live.playing
    with st.container(horizontal=True, vertical_alignment="center"):
        if live.playing:
            st.button("Pause", icon=":material/pause:", type="primary", on_click=live.pause, width=140)
        elif finished and "epochs" in live.settings.used():
            st.button(
                "Train further",
                icon=":material/fast_forward:",
                type="primary",
                on_click=_train_further,
                args=(live,),
                width=140,
            )
        else:
            stuck = live.frame.done and not live.busy
            st.button(
                "Play",
                icon=":material/play_arrow:",
                type="primary",
                on_click=live.play,
                disabled=stuck,
                width=140,
            )
        st.button(
            "Step",
            icon=":material/skip_next:",
            on_click=live.step,
            disabled=live.frame.done,
            help="One epoch.",
        )
        st.button(
            "Reset",
            icon=":material/replay:",
            on_click=_restart,
            args=(data, settings, False),
            disabled=live.untouched,
            help="Back to epoch 0. This run stays on the Runs page.",
        )
        if not hidden("speed"):
            controlled(
                st.selectbox,
                "lab.speed",
                live.speed,
                partial(st.session_state.__setitem__, "speed"),
                label="Speed",
                options=list(SPEEDS),
                format_func=SPEEDS.get,
                label_visibility="collapsed",
                width=175,
            )
        method = METHODS[live.settings.method]
        if method.control and not hidden("twin"):
            controlled(
                st.toggle,
                "lab.twin",
                session.plan().twin,
                partial(setattr, session.plan(), "twin"),
                label=f"Twin with {method.control_title}",
                help="Trains the control too, with the same random numbers. The gap is the paper's claim.",
            )
        if live.keeper and not live.untouched and not hidden("links"):
            st.space("stretch")
            st.page_link(
                page_path("runs"),
                label="Rewind or export",
                icon=":material/history:",
                query_params={"run": live.keeper.id},
            )


def restart_notice(live: LiveRun, data: Dataset, settings: Settings) -> None:
    if not (changed := _differences(live, data, settings)):
        return
    named = ", ".join(changed[:3]) + (f" and {len(changed) - 3} more" if len(changed) > 3 else "")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(f"Needs a restart: {plain(named)}. Until then, this run keeps its own settings.")
        st.button("Restart", type="primary", on_click=_restart, args=(data, settings, live.playing))
        st.button("Undo", on_click=session.follow, args=(live,), help="Set the controls back to this run's.")
