"""One lesson: its text beside its live experiment."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import streamlit as st

from rbmcore.lessons.lesson import Lesson, Verdict
from rbmcore.live.frame import Frame
from rbmcore.live.runner import LiveRun
from rbmcore.training.settings import SETTINGS
from rbmcore.ui import panels, session
from rbmcore.ui.inspected_run import hand_over
from rbmcore.ui.layout import columns
from rbmcore.ui.learn import lesson_panels
from rbmcore.ui.learn.lesson_runs import LessonRun, LessonSetup, experiment_in, run_of
from rbmcore.ui.mosaic_controls import SHOW, clicked_unit, mosaic_switch
from rbmcore.ui.presenting import hidden, is_presenting
from rbmcore.ui.samples import samples_of
from rbmcore.ui.text import plain
from rbmcore.ui.widgets import controlled
from rbmcore.viz.units import WEIGHTS


def _controls(experiment: LessonSetup, live: LessonRun) -> str:
    """The button, the sliders and the mosaics' switch, whose choice it returns."""
    lesson = live.lesson

    def main_button(label: str, icon: str, command: Callable[[], None]) -> None:
        key = f"learn.{live.id}.{label}"
        st.button(
            label,
            key=key,
            icon=f":material/{icon}:",
            type="primary",
            on_click=command,
            width=130 + 40 * is_presenting(),
        )

    with st.container(key="lesson-controls", horizontal=True, vertical_alignment="center"):
        if live.playing:
            main_button("Pause", "pause", live.pause)
        elif live.frame.done:
            main_button("Run again", "replay", partial(experiment.run_again, live))
        else:
            main_button("Play", "play_arrow", live.play)
        for name, values in lesson.controls.items():
            if not hidden(name):
                value = live.chosen.get(name, lesson.settings[name])
                controlled(
                    st.select_slider,
                    f"learn.{lesson.name}.{name}",
                    value,
                    partial(experiment.change, name),
                    label=SETTINGS[name].title,
                    options=sorted({value, *values}),
                    format_func=lambda value: f"{value:g}" if isinstance(value, float) else str(value),
                    help=f"{SETTINGS[name].help} A change runs the experiment again, from the same seed.",
                )
        if "filters" not in lesson.panels:
            return WEIGHTS
        return mosaic_switch("learn", "lam" not in live.settings.used())  # a regulariser leaves speckle


def _verdict_html(verdict: Verdict | None, says: str) -> str:
    if verdict is None:
        return f"<li><b>To check</b>{escape(says)}</li>"
    badge = '<b class="no">Too close</b>' if verdict.is_close else '<b class="no">Not this time</b>'
    badge = '<b class="yes">Seen</b>' if verdict.holds else badge
    measured = ": ".join(filter(None, [verdict.figures, verdict.margin]))
    return f"<li>{badge}{escape(says)} <small>{escape(measured)}</small></li>"


def _outcome(lesson: Lesson, live: LiveRun, frame: Frame) -> None:
    frames = [frame, *frame.twins.values()]
    verdicts: list[Verdict | None] = [None] * len(lesson.claims)
    if len(frames) == len(lesson.runs) and all(one.done and not one.failure for one in frames):
        verdicts = [*lesson.judge(frames, samples_of(live, frame) if "samples" in lesson.panels else ())]
    items = "".join(
        _verdict_html(verdict, claim.says) for verdict, claim in zip(verdicts, lesson.claims, strict=True)
    )
    done = min(frame.epoch / frame.planned_epochs, 1)
    waiting = f"The server is busy: number {live.place} in the queue" if live.busy and live.place else ""
    st.html(
        f'<div class="status outcome"><div class="progress">'
        f"<b>Epoch {frame.epoch:.0f} of {frame.planned_epochs}</b>"
        f"<span>{waiting or ('Press Play' if live.untouched else '')}</span>"
        f'<div class="bar"><div style="width:{done:.1%}"></div></div></div>'
        f'<ul class="verdicts">{items}</ul></div>'
    )


def _further(live: LessonRun, show: str) -> None:
    if (unit := clicked_unit("learn-unit")) is not None:
        hand_over(live, "inspect_run", view="filters", unit=str(unit), **{SHOW: show})
    if hidden("links"):
        return

    def further(label: str, **more: Any) -> bool:
        return st.button(label, key=f"learn.{live.id}.{label}", type="tertiary", **more)

    with st.container(key="lesson-links", horizontal=True, gap="medium"):
        if further("Inspect this model", icon=":material/search:", disabled=live.untouched):
            hand_over(live, "inspect_run", **{SHOW: show})
        if further("Slow motion", icon=":material/slow_motion_video:"):
            hand_over(live, "slow_motion")
        if further("Open in the lab", icon=":material/science:"):
            session.start_in_lab(live.lesson.dataset, live.settings)


def _text(lesson: Lesson) -> None:
    if is_presenting():
        st.expander("The idea and its formula").markdown(lesson.text)
    else:
        st.markdown(lesson.text)
    if lesson.look_for:
        st.container(border=True).markdown(f"**What to look for**\n\n{lesson.look_for}")


def show(lesson: Lesson) -> None:
    is_wide = is_presenting() or hidden("text")
    if is_wide:
        stage, text = st.container(), st.container()
    else:
        text, stage = columns("lesson", [4, 8])
        text.subheader(plain(lesson.question), anchor=False)
    with stage.container(key="experiment"):
        if is_wide:
            st.subheader(plain(lesson.question), anchor=False)
        with (messages := st.container(key="messages")):
            experiment = experiment_in(lesson)
        live = run_of(lesson, experiment)
        before = panels.view_state(live)
        show = _controls(experiment, live)
        with messages:
            panels.alerts(live)
        label = next(iter(lesson.runs.values())).label

        def draw(frame: Frame) -> None:
            scene = lesson_panels.Scene(live, lesson.panels, {label: frame} | frame.twins, show, is_wide)
            with st.container(key="lesson-beside" if is_wide else "lesson-below"):
                with st.container(key="lesson-outcome"):
                    _outcome(lesson, live, frame)
                    lesson_panels.pictures(scene)
                lesson_panels.curves(scene)

        panels.watch(live, draw, before)
    with stage:
        _further(live, show)
    with text:
        if not hidden("text"):
            _text(lesson)
