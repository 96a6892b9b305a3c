"""Each tab's own run of each lesson. The URL names it, so that a reload finds it again."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from rbmcore.errors import InputError
from rbmcore.lessons.lesson import Lesson
from rbmcore.live.runner import LiveRun
from rbmcore.training.learner import check_size
from rbmcore.training.run import Run
from rbmcore.ui import session
from rbmcore.ui.address import left_out
from rbmcore.ui.datasets import open_data

RUN, SETTING = "run", "set."
"""The URL's key for the run's id, and the prefix of a setting's key. The bare names belong to the lab."""
LAST_SHOWN = "learn.last shown"
SECONDS = 8
"""An experiment is slowed down to last this long, so that there is time to see it."""


class LessonRun(LiveRun):
    """A lesson's runs, with the visitor's changes to its settings."""

    def __init__(self, run_id: str, lesson: Lesson, chosen: dict[str, Any]) -> None:
        data = open_data(lesson.dataset)
        for settings in lesson.settings_for(data, chosen).values():
            check_size(settings, data.n_features, data.n_classes)
        first, twins = lesson.group(data, chosen)
        super().__init__(Run(data, first), twins)
        self.id, self.lesson, self.chosen = run_id, lesson, dict(chosen)
        self.speed = self.frame.planned_epochs / SECONDS
        self.tabs = {_tab(): _experiments()}
        """Every tab that has shown it, the latest last, with where that tab stands in each lesson. A copied
        address gives a second tab the same run, and so does a reload, which to the server is a new tab."""


@dataclass
class LessonSetup:
    """One tab's state in one lesson: its run, and the settings that the visitor has changed."""

    run_id: str = ""
    chosen: dict[str, Any] = field(default_factory=dict)
    is_restarting: bool = False

    def change(self, name: str, value: Any) -> None:
        self.chosen[name], self.is_restarting = value, True

    def run_again(self, finished: LessonRun) -> None:
        self.is_restarting |= find(self.run_id) is finished


def _tab() -> str:
    return st.session_state.setdefault("learn.tab", secrets.token_hex(8))


def _experiments() -> dict[str, LessonSetup]:
    return st.session_state.setdefault("learn.experiments", {})


def lesson_name(run_id: str) -> str:
    return run_id.removeprefix(session.LESSON_PREFIX).rpartition(".")[0]


def find(run_id: str) -> LessonRun | None:
    """This visitor's lesson run of that id, if the server still holds it.

    Learn then goes on with it too and, as after a reload, with the other lessons of the tabs that showed it.
    """
    live = session.side_run(run_id)
    if not isinstance(live, LessonRun):
        return None
    earlier = [] if _tab() in live.tabs else [*live.tabs.values()]
    live.tabs[_tab()] = live.tabs.pop(_tab(), _experiments())
    _experiments().setdefault(live.lesson.name, LessonSetup(run_id, dict(live.chosen)))
    st.session_state.setdefault("learn.lesson", live.lesson.name)  # `linked` keeps its last choice there
    for experiments in reversed(earlier):
        for name, theirs in list(experiments.items()):
            if name not in _experiments():
                _experiments()[name] = replace(theirs, chosen=dict(theirs.chosen), is_restarting=False)
                find(theirs.run_id)  # which keeps it on the server while this tab is open
    return live


def trained() -> list[LessonRun]:
    """This tab's lesson runs that have learnt something."""
    found = [find(experiment.run_id) for experiment in list(_experiments().values())]
    return [live for live in found if live and not live.untouched]


def linked_settings(lesson: Lesson, texts: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """The settings that a link gives by name. One that cannot be used is left out, with a warning."""
    chosen = {}
    for name, text in texts:
        try:
            chosen[name] = lesson.checked(name, text)
        except InputError as error:
            left_out(error)
    return chosen


def experiment_in(lesson: Lesson) -> LessonSetup:
    """This tab's state in a lesson. The URL is read only when the tab first opens that lesson."""
    if lesson.name not in _experiments():
        experiment = _experiments()[lesson.name] = LessonSetup()
        run_id = st.query_params.get(RUN, "")
        if st.session_state.get(LAST_SHOWN) and lesson_name(run_id) != lesson.name:
            return experiment  # the URL still speaks of the lesson before
        experiment.run_id = run_id if lesson_name(run_id) == lesson.name else ""
        keys = [key for key in st.query_params if key.startswith(SETTING)]
        texts = [(key.removeprefix(SETTING), st.query_params[key]) for key in keys]
        experiment.chosen = linked_settings(lesson, texts)
    return _experiments()[lesson.name]


def _write_url(live: LessonRun) -> None:
    present = st.query_params.to_dict()
    wanted = {key: text for key, text in present.items() if not key.startswith(SETTING)} | {RUN: live.id}
    wanted |= {SETTING + name: str(value).lower() for name, value in live.chosen.items()}
    if wanted != present:
        st.query_params.from_dict(wanted)
    st.session_state[LAST_SHOWN] = st.session_state[session.ON_SCREEN] = live.id


def run_of(lesson: Lesson, experiment: LessonSetup) -> LessonRun:
    """The experiment's run: a new one if the visitor has asked for that, or the lesson's file has changed."""
    live = find(experiment.run_id)
    if live is None or experiment.is_restarting or (live.lesson, live.chosen) != (lesson, experiment.chosen):
        if live is None or live.tabs.keys() != {_tab()}:  # the same id would replace another tab's run
            experiment.run_id = f"{session.LESSON_PREFIX}{lesson.name}.{secrets.token_hex(3)}"
        live = LessonRun(experiment.run_id, lesson, experiment.chosen)
        session.add_side_run(live.id, live)
        if experiment.is_restarting:
            live.play()
        experiment.is_restarting = False
    _write_url(live)
    return live
