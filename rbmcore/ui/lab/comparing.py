"""Compare values: several values of one essential setting, trained side by side in the lab."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from rbmcore.errors import InputError
from rbmcore.live.comparison import MOST_VALUES, Comparison
from rbmcore.live.runner import LiveRun
from rbmcore.stage.comparison_view import views_of_each
from rbmcore.stage.lab_view import FILTERS
from rbmcore.store import Checkpointer
from rbmcore.training.declarations import Setting
from rbmcore.training.settings import Settings, as_text
from rbmcore.ui import session
from rbmcore.ui.choices import relink
from rbmcore.ui.experiments.repeating import repeat_button
from rbmcore.ui.lab import player
from rbmcore.ui.presenting import hidden
from rbmcore.ui.text import guarded, plain
from rbmcore.ui.widgets import controlled, stops


def _compare(comparison: Comparison | None, changes: dict[str, Any]) -> None:
    """Restart the lab with these values. The previous run stays among the saved runs."""
    config = session.config()
    if comparison != config.comparison:
        live = player.restart(
            replace(config, comparison=comparison, changes=config.changes | changes), play=False
        )
        if bool(comparison) != bool(config.comparison):
            relink("lab", "view", next(iter(views_of_each(live.frame))) if comparison else FILTERS)


def _choose(setting: Setting, texts: Sequence[str]) -> None:
    with guarded():
        if len(values := {setting.parse(text) for text in texts}) > 1:
            comparison = Comparison.of(setting.name, texts, session.config().method)
            if (live := session.steerable_run()) and (
                refused := comparison.refused(live.settings, live.task)
            ):
                raise InputError(next(iter(refused.values())))
            _compare(comparison, {})
        else:
            _compare(None, {setting.name: values.pop()} if values else {})


def is_compared(setting: Setting) -> bool:
    comparison = session.config().comparison
    return comparison is not None and comparison.name == setting.name


def switch(setting: Setting, settings: Settings) -> None:
    """Draw the small button beside a setting that starts or stops comparing its values."""

    def click(comparison: Comparison | None, method: str) -> None:
        with guarded():
            if session.config().method == method:
                _compare(comparison, {})

    if not hidden("compare"):
        is_on = is_compared(setting)
        label = (
            f"{'Stop comparing' if is_on else 'Compare'} values of {setting.symbol or setting.label.lower()}"
        )
        st.button(
            label,
            key=f"lab.compare.{setting.name}.{is_on}",
            icon=":material/close:" if is_on else ":material/stacked_line_chart:",
            help=label if is_on else "Compare values: train several side by side.",
            type="tertiary",
            on_click=click,
            args=(None if is_on else Comparison.suggested(setting.name, settings), settings.method),
        )


def _offered(setting: Setting, usual: Any, chosen: Sequence[Any]) -> list[str]:
    """The values to pick from, in ascending order.

    Enter takes the first one that begins with the typed text. So where 150 is offered, 15 and 1 are too.
    """
    values = {*(stops(setting, usual, usual) if setting.bounds else setting.choices), *chosen}
    for text in [*map(as_text, values)]:
        for end in range(1, len(text)):
            with suppress(InputError):
                values.add(setting.parse(text[:end]))
    return [*map(as_text, sorted(values))]


def values_box(setting: Setting, usual: Any) -> None:
    """Draw the box of values that replaces the slider of the setting being compared."""
    comparison = session.config().comparison
    assert comparison

    def box(value: list[str], **more: Any) -> None:
        st.multiselect(
            setting.title,
            default=value,
            max_selections=MOST_VALUES,
            accept_new_options=True,
            filter_mode="prefix",
            select_all=False,
            wrap=True,
            **more,
        )

    controlled(
        box,
        f"lab.{setting.name}.values",
        [*map(as_text, comparison.values)],
        partial(_choose, setting),
        options=_offered(setting, usual, comparison.values),
        help=f"{setting.help} Pick or type up to {MOST_VALUES} values. A change starts them all again.",
    )


def _carry_on(place: int, live: LiveRun) -> None:
    if (comparison := live.comparison) is None:
        return
    was_playing, chosen = live.playing, live
    live.pause()
    live.save_now()
    if saved := live.saved_value(comparison.labels[place]):
        chosen = session.take_up(Checkpointer.resume(session.store(), saved.id))
    elif place:  # it has yet to train
        return _compare(None, {comparison.name: comparison.values[place]})
    chosen.compare(None)
    session.follow(chosen, twin="")
    if was_playing:
        chosen.play()


def carry_on_menu(live: LiveRun) -> None:
    if live.comparison:
        with st.popover("Carry on with one", key=f"lab.carry_on.{st.session_state['run_id']}"):
            for place, label in enumerate(live.comparison.labels):
                session.run_button(plain(label), partial(_carry_on, place), width="stretch")


def repeat(live: LiveRun) -> None:
    """Offer Repeat on 5 seeds, once a run with twins has finished."""
    if live.twins and live.frame.done and live.settings.validation and not hidden("repeat"):
        candidates = [live.settings, *(replace(live.settings, **twin) for twin in live.twins.values())]
        key, was_steered = f"lab.repeat.{st.session_state['run_id']}", live.attempt.settings != live.settings
        repeat_button(live.data, candidates, key, was_steered=was_steered, type="tertiary")
