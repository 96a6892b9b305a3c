"""The lab's settings."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from rbmcore.data.dataset import Dataset
from rbmcore.live.runner import LiveRun
from rbmcore.training.declarations import ESSENTIAL, GROUPS, Setting
from rbmcore.training.learner import check_size
from rbmcore.training.methods import METHODS
from rbmcore.training.presets import presets_for, resolve
from rbmcore.training.settings import SETTINGS, Settings, settings_of
from rbmcore.ui import session
from rbmcore.ui.datasets import choices
from rbmcore.ui.lab import comparing
from rbmcore.ui.lab_config import LabConfig
from rbmcore.ui.presenting import hidden
from rbmcore.ui.text import guarded, plain
from rbmcore.ui.widgets import controlled, setting_widget

LABELLED = "n_labelled"
WITH_UNLABELLED = {"unlabelled_after", "full_supervised_step"}
LENGTHENING = ("epochs", "finetune_epochs", "patience")
LABELS_PER_CLASS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)


def _choose(what: str, value: str) -> None:
    """Change the dataset, method or preset. This resets the settings, except for the seed."""
    old = session.config()
    kept: dict[str, Any] = {"dataset": old.dataset, "method": old.method, "twin": old.twin, what: value}
    seed = {"seed": old.changes["seed"]} if "seed" in old.changes else {}
    st.session_state["config"] = replace(LabConfig(changes=seed, tries=old.tries), **kept)


def _while_chosen(act: Callable[..., None], *arguments: Any) -> Callable[[Any], None]:
    """Wrap a control's callback, so that it does nothing once the dataset or method has changed."""
    drawn_for = session.config().dataset, session.config().method

    def on_change(value: Any) -> None:
        if (session.config().dataset, session.config().method) == drawn_for:
            act(*arguments, value)

    return on_change


def _set(data: Dataset, name: str, value: Any) -> None:
    with guarded():
        config, live = session.config(), session.steerable_run()
        task = live.task if live and SETTINGS[name].live else None
        check_size(config.settings(data).changed({name: value}), data.n_features, data.n_classes, task)
        # A finished run accepts only changes that lengthen it. Others wait for a new run or Train further.
        is_over = live and live.frame.done and not live.frame.failure and name not in LENGTHENING
        is_compared = live and live.comparison and live.comparison.name == name
        if SETTINGS[name].live and live and not (live.untouched or is_over or is_compared):
            live.steer({name: value})
        config.changes[name] = value


def _start_regulariser(live: LiveRun) -> None:
    config = session.config()
    if live is session.steerable_run():
        config.changes |= live.steer_by(
            lambda run: {"dip": min(math.ceil(run.trainer.epoch), run.settings.dip)}
        )


def _idle(data: Dataset, settings: Settings) -> set[str]:
    """The settings that have no effect, given the other settings. They are not shown."""
    idle = {"chains_per_class"} if settings.sampler == "cd" else {"sample_visible", "sample_label"}
    if not settings.n_labelled and data.x_unlabelled is None:
        return idle | {"use_unlabelled", *WITH_UNLABELLED}
    return idle if settings.use_unlabelled else idle | WITH_UNLABELLED


def _labels_slider(data: Dataset, settings: Settings, usual: int) -> None:
    """Draw the slider of labelled rows. Its stops are multiples of the number of classes; 0 means all."""
    rows = min(len(data.y_train) * (1 - settings.validation), settings.n_train or math.inf)
    stops = {each * data.n_classes for each in LABELS_PER_CLASS if each * data.n_classes < rows}
    controlled(
        st.select_slider,
        f"lab.{LABELLED}.stops",
        settings.n_labelled,
        _while_chosen(_set, data, LABELLED),
        label=SETTINGS[LABELLED].title,
        help=f"{SETTINGS[LABELLED].help} A change needs a restart.",
        options=sorted({*stops, data.n_classes, 0, usual, settings.n_labelled}, key=lambda n: n or math.inf),
        format_func=lambda n: str(n or "all"),
    )


def pickers() -> None:
    config, datasets = session.config(), choices()
    datasets.setdefault(config.dataset, config.dataset)
    if not hidden("dataset"):
        controlled(
            st.selectbox,
            "lab.dataset",
            config.dataset,
            partial(_choose, "dataset"),
            label="Dataset",
            options=list(datasets),
            format_func=datasets.get,
            help="More are on the Datasets page, and yours on Your data.",
        )
    if not hidden("method"):
        controlled(
            st.selectbox,
            "lab.method",
            config.method,
            partial(_choose, "method"),
            label="Method",
            options=list(METHODS),
            format_func=lambda name: METHODS[name].title,
            help=METHODS[config.method].about,
        )


def settings_form(data: Dataset, settings: Settings) -> None:
    config = session.config()
    presets = presets_for(data, config.method)
    if len(presets) > 1 and not hidden("preset"):
        controlled(
            st.selectbox,
            "lab.preset",
            config.preset,
            _while_chosen(_choose, "preset"),
            label="Preset",
            options=list(presets),
            help="\n\n".join(f"**{name}**: {plain(about)}" for name, about in presets.items()),
        )
    usual = resolve(data, config.method, config.preset)
    idle = _idle(data, settings)
    shown = [row for name, row in settings_of(config.method).items() if name not in idle and not hidden(name)]
    if usual.n_labelled or LABELLED in config.changes:  # once in view it stays, even when moved to "all"
        shown = [replace(row, group=ESSENTIAL) if row.name == LABELLED else row for row in shown]
        shown.sort(key=lambda row: row.name != LABELLED)

    def widget(setting: Setting, sliders: bool) -> None:
        name = setting.name
        if name == LABELLED and not st.session_state.get("lab.exact"):
            return _labels_slider(data, settings, usual.n_labelled)
        if comparing.is_compared(setting):
            return comparing.values_box(setting, getattr(usual, name))
        setting_widget(
            setting,
            getattr(settings, name),
            _while_chosen(_set, data, name),
            key=f"lab.{name}",
            usual=getattr(usual, name) if sliders else None,
            up_to=settings.epochs if sliders and name == "dip" else None,
        )
        if name == "dip" and (live := session.steerable_run()):
            session.run_button(
                "Start the regulariser now",
                _start_regulariser,
                disabled=live.frame.done or math.ceil(live.frame.epoch) >= live.settings.dip,
                help="Sets dip to the epoch in progress.",
                width="stretch",
            )

    def widgets(group: str, sliders: bool) -> None:
        for setting in shown:
            if setting.group == group:
                with st.container(key=f"setting-{setting.name}"):
                    widget(setting, sliders)
                    if SETTINGS[setting.name].group == ESSENTIAL:
                        comparing.switch(setting, settings)

    if any(setting.group == ESSENTIAL for setting in shown):
        widgets(ESSENTIAL, sliders=not st.session_state.get("lab.exact"))
        st.toggle("Type exact values", key="lab.exact", persist_state="session")
    for group in GROUPS[1:]:
        if any(setting.group == group for setting in shown):
            section = st.expander(group, key=f"lab.group.{group}", on_change="rerun")
            if section.open:
                with section:
                    widgets(group, sliders=False)
