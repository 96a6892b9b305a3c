"""Learn: short lessons, each with a live experiment."""

import streamlit as st

from rbmcore.lessons.lesson import find_lessons, numbered
from rbmcore.ui.choices import linked_choice
from rbmcore.ui.learn import lesson_page
from rbmcore.ui.shell import enter
from rbmcore.ui.text import plain

enter(__file__)

lessons, faults = find_lessons()
with st.container(key="lessons"):
    for fault in faults:
        st.warning(plain(fault))
    if (linked := st.query_params.get("lesson")) and linked not in lessons:
        st.warning(plain(f"There is no lesson {linked!r:.60} here, so this is the first."))
    titles = {one.name: plain(f"{number}. {one.title}") for number, one in numbered(lessons.values())}
    name = linked_choice("learn", "lesson", titles, "Lesson") if lessons else None
if name:
    lesson_page.show(lessons[name])
