"""One lesson: its text beside its live experiment."""

from functools import partial
from html import escape
from typing import Any

import streamlit as st

from rbmcore.errors import InputError
from rbmcore.experiments.teaching.lessons import Lesson, Verdict
from rbmcore.training.limits import check_size
from rbmcore.training.run import Run
from rbmcore.training.settings import TABLE
from rbmcore.ui import panels, session
from rbmcore.ui.datasets import open_data
from rbmcore.ui.live import LiveRun
from rbmcore.ui.presenting import hidden, is_presenting
from rbmcore.ui.teaching import lesson_panels
from rbmcore.ui.teaching.layout import columns
from rbmcore.ui.teaching.subject import hand_over, offer_lesson
from rbmcore.ui.text import plain
from rbmcore.ui.widgets import controlled
from rbmcore.viz.frame import Frame

PREFIX = "set."
"""Before a setting's name in the URL. The bare names belong to the lab."""
SECONDS = 8
"""An experiment is slowed down to last this long, so that there is time to see it."""


def _chosen(lesson: Lesson) -> dict[str, Any]:
    """The visitor's changes to this lesson, which a tab's first page reads from the link."""
    in_url = {name: text for name, text in st.query_params.items() if name.startswith(PREFIX)}
    is_first = "learn.chosen" not in st.session_state
    chosen = st.session_state.setdefault("learn.chosen", {}).setdefault(lesson.name, {})
    for name, text in in_url.items() if is_first else ():
        try:
            chosen[name.removeprefix(PREFIX)] = lesson.checked(name.removeprefix(PREFIX), text)
        except InputError as error:
            st.warning(plain(f"Part of the link was left out. {error}"))
    wanted = {PREFIX + name: str(value).lower() for name, value in chosen.items()}
    if wanted != in_url:
        st.query_params.from_dict({k: v for k, v in st.query_params.items() if k not in in_url} | wanted)
    return chosen


def _experiment(lesson: Lesson, chosen: dict[str, Any], *, anew: bool = False) -> LiveRun:
    data = open_data(lesson.dataset)
    for settings in lesson.settings_for(data, chosen).values():
        check_size(settings, data.n_features, data.n_classes)
    first, rivals = lesson.race(data, chosen)

    def make() -> LiveRun:
        live = LiveRun(Run(data, first), rivals)
        live.speed = live.frame.planned_epochs / SECONDS
        return live

    live = session.side_run(f"lesson {lesson.name}", make, anew=anew)
    if (live.settings, live.rivals) != (first, rivals):
        return session.side_run(f"lesson {lesson.name}", make, anew=True)
    return live


def _change(chosen: dict[str, Any], name: str, value: Any) -> None:
    chosen[name] = value
    st.session_state["learn.again"] = True


def _controls(lesson: Lesson, chosen: dict[str, Any], live: LiveRun) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        if live.playing:
            st.button("Pause", icon=":material/pause:", type="primary", on_click=live.pause, width=150)
        elif live.frame.done:
            again = partial(st.session_state.update, {"learn.again": True})
            st.button("Run again", icon=":material/replay:", type="primary", on_click=again, width=150)
        else:
            st.button("Play", icon=":material/play_arrow:", type="primary", on_click=live.play, width=150)
        for name, values in lesson.controls.items():
            if not hidden(name):
                value = chosen.get(name, lesson.settings[name])
                controlled(
                    st.select_slider,
                    f"learn.{lesson.name}.{name}",
                    value,
                    partial(_change, chosen, name),
                    label=TABLE[name].title,
                    options=sorted({value, *values}),
                    format_func=lambda value: f"{value:g}" if isinstance(value, float) else str(value),
                    help=f"{TABLE[name].help} A change runs the experiment again, from the same seed.",
                )


def _verdict_html(verdict: Verdict | None, says: str) -> str:
    if verdict is None:
        return f"<li><b>To check</b>{escape(says)}</li>"
    badge = '<b class="yes">Seen</b>' if verdict.holds else '<b class="no">Not this time</b>'
    return f"<li>{badge}{escape(says)} Measured: {escape(verdict.figures)}.</li>"


def _outcome(lesson: Lesson, live: LiveRun, frame: Frame) -> None:
    frames = [frame, *frame.rivals.values()]
    verdicts: list[Verdict | None] = [None] * len(lesson.claims)
    if len(frames) == len(lesson.arms) and all(one.done and not one.failure for one in frames):
        verdicts = [*lesson.verdicts([one.history for one in frames])]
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


def _further(lesson: Lesson, live: LiveRun) -> None:
    if hidden("links"):
        return
    with st.container(horizontal=True):
        if st.button("Inspect this model", icon=":material/search:", disabled=live.untouched):
            hand_over(lesson.title, live, "inspect_run")
        if st.button("Slow motion", icon=":material/slow_motion_video:"):
            hand_over(lesson.title, live, "slow_motion")
        if st.button("Open in the lab", icon=":material/science:"):
            session.start_in_lab(lesson.dataset, live.settings)


def _text(lesson: Lesson) -> None:
    if is_presenting():
        st.expander("The idea and its formula").markdown(lesson.text)
    else:
        st.markdown(lesson.text)
    if lesson.look_for:
        st.container(border=True).markdown(f"**What to look for**\n\n{lesson.look_for}")


def show(lesson: Lesson) -> None:
    if is_presenting() or hidden("text"):
        st.subheader(plain(lesson.question), anchor=False)
        experiment, text = st.container(key="experiment"), st.container()
    else:
        text, experiment = columns("lesson", [4, 7])
        text.subheader(plain(lesson.question), anchor=False)
    with text:
        if not hidden("text"):
            _text(lesson)
    with experiment:
        with st.container():
            chosen = _chosen(lesson)
        again = st.session_state.pop("learn.again", False)
        live = _experiment(lesson, chosen, anew=again)
        if again:
            live.play()
        if not live.untouched:
            offer_lesson(lesson.title, live)
        before = panels.outlook(live)
        _controls(lesson, chosen, live)
        label = next(iter(lesson.arms.values())).label

        def draw(frame: Frame) -> None:
            _outcome(lesson, live, frame)
            lesson_panels.show(lesson.panels, live, frame, label)

        panels.watch(live, draw, before)
        panels.alerts(live)
        _further(lesson, live)
