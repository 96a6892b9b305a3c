"""Links to a lesson's model. Lesson runs are not saved, so whoever opens such a link can train it again."""

import math
import time

import streamlit as st

from rbmcore.lessons.lesson import find_lessons
from rbmcore.live.runner import LiveRun
from rbmcore.stage.progress import progress_status
from rbmcore.ui import session
from rbmcore.ui.learn.lesson_runs import LessonRun, lesson_name, linked_settings
from rbmcore.ui.text import plain

CHANGES = "run.set"
"""In the URL: what the visitor changed in the lesson, as lam:5,n_hidden:20."""
POLL_SECONDS = 0.1


def write_changes(live: LiveRun | None) -> None:
    chosen = live.chosen if isinstance(live, LessonRun) else {}
    text = ",".join(f"{name}:{str(value).lower()}" for name, value in chosen.items())
    if not text:
        st.query_params.pop(CHANGES, None)
    elif st.query_params.get(CHANGES) != text:
        st.query_params[CHANGES] = text


def offer_training(run_id: str) -> bool:
    """Offer a button that trains the lesson run of this id again. Return False if it is no lesson's id."""
    is_lesson = run_id.startswith(session.LESSON_PREFIX)
    if not (lesson := find_lessons()[0].get(lesson_name(run_id)) if is_lesson else None):
        return False
    pairs = [part.partition(":")[::2] for part in st.query_params.get(CHANGES, "").split(",") if part]
    chosen = linked_settings(lesson, pairs)
    st.info(plain(f"To show the model of the lesson “{lesson.title}”, this page has to train it first."))
    if st.button("Train it now", key=f"learn.{run_id}.train", type="primary", icon=":material/play_arrow:"):
        live = LessonRun(run_id, lesson, chosen)
        session.add_side_run(run_id, live)
        paced, live.speed, bar = live.speed, math.inf, st.progress(0.0)
        live.play()
        try:
            while live.busy:
                live.ask_for_frame()
                status = progress_status(live.frame)
                bar.progress(status.share, status.progress)
                time.sleep(POLL_SECONDS)
        finally:
            live.speed = paced
        st.rerun()
    return True
