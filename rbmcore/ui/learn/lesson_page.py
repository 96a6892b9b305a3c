"""One lesson: its text beside its live experiment."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from rbmcore.lessons.lesson import Lesson
from rbmcore.paths import page_path
from rbmcore.stage.feed import Showing, controls_state
from rbmcore.stage.lesson_view import LessonView, views_of
from rbmcore.training.settings import SETTINGS
from rbmcore.ui import session, stage
from rbmcore.ui.choices import button_row
from rbmcore.ui.layout import columns
from rbmcore.ui.learn.lesson_runs import RUN, LessonRun, LessonSetup, experiment_in, run_of
from rbmcore.ui.mosaic_controls import SHOW, linked_about
from rbmcore.ui.presenting import hidden, is_presenting
from rbmcore.ui.text import plain
from rbmcore.ui.widgets import controlled
from rbmcore.viz.units import PICTURE_TITLES


def _controls(experiment: LessonSetup, live: LessonRun) -> str:
    """Draw the Play button, the sliders and the switch between views. Return the chosen view."""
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
        views = views_of(lesson)
        if len(views) == 1:
            return next(iter(views))
        kind = "-".join(views)  # lessons with the same views share the choice
        show, choose = linked_about(kind, "learn", SHOW, views)
        if not hidden(SHOW):
            titles = {name: plain(title) for name, title in views.items()}
            button_row(f"learn.{lesson.name}.{SHOW}.buttons", "What to show", titles, show, choose)
        return show


def _hand_over(live: LessonRun, page: str, **query: str) -> None:
    """Go to `page` with the lesson's run. Not for use in a callback."""
    st.switch_page(page_path(page), query_params={RUN: live.id, **query})


def _inspect(live: LessonRun, show: str, **query: str) -> None:
    _hand_over(live, "inspect_run", **query, **({SHOW: show} if show in PICTURE_TITLES else {}))


def _further(live: LessonRun, show: str) -> None:
    if hidden("links"):
        return

    def further(label: str, **more: Any) -> bool:
        return st.button(label, key=f"learn.{live.id}.{label}", type="tertiary", **more)

    with st.container(key="lesson-links", horizontal=True, gap="medium"):
        if further("Inspect this model", icon=":material/search:", disabled=live.untouched):
            _inspect(live, show)
        if further("Slow motion", icon=":material/slow_motion_video:"):
            _hand_over(live, "slow_motion")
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
        shown, text = st.container(), st.container()
    else:
        text, shown = columns("lesson", [4, 8])
        text.subheader(plain(lesson.question), anchor=False)
    with shown.container(key="experiment"):
        if is_wide:
            st.subheader(plain(lesson.question), anchor=False)
        with (messages := st.container(key="messages")):
            experiment = experiment_in(lesson)
        live = run_of(lesson, experiment)
        state = controls_state(live)
        show = _controls(experiment, live)
        with messages:
            stage.alerts(live)
        showing = Showing(live, LessonView(lesson, show, is_wide), live.id)
        if (unit := stage.follow(showing, state).unit) is not None:
            _inspect(live, show, view="filters", unit=str(unit))
    with shown:
        _further(live, show)
    with text:
        if not hidden("text"):
            _text(lesson)
