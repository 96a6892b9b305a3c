"""Repeat on 5 seeds: the one click that finds out whether a difference between runs is real."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from rbmcore.data.dataset import Dataset
from rbmcore.experiments.sweeps.repeat import SEEDS, repeat_plan, twin_settings
from rbmcore.paths import page_path
from rbmcore.store import SavedRun
from rbmcore.training.class_balance import usual_score
from rbmcore.training.settings import Settings
from rbmcore.ui.text import plain
from rbmcore.ui.visitor import visitor_home

LABEL = f"Repeat on {SEEDS} seeds"
STEERED = " A setting that was changed mid-run has its last value throughout."


def start_repeat(data: Dataset, candidates: Sequence[Settings]) -> str:
    """Start the sweep that repeats these settings, unless the visitor already has it, and give its id."""
    # Only now, so that the lab does not load Optuna and scikit-learn, which take 100 MB.
    from rbmcore.experiments.workers import local_cores
    from rbmcore.ui.experiments import control

    plan = repeat_plan(candidates, usual_score(data))
    return control.start_once(data, plan, "", local_cores(), visitor_home()).id


def _button(key: str, about: str, start: Callable[[], str] | None, **look: Any) -> None:
    if st.button(LABEL, key, plain(about), icon=":material/casino:", disabled=not start, **look) and start:
        st.switch_page(page_path("tune"), query_params={"sweep": start()})


def repeat_button(
    data: Dataset, candidates: Sequence[Settings], key: str, *, was_steered: bool = False, **look: Any
) -> None:
    """Draw the button, which leads to Tune. `candidates` are the settings to repeat, all of one method."""
    about = f"Train these settings on {SEEDS} new seeds, and judge the differences." + STEERED * was_steered
    _button(key, about, lambda: start_repeat(data, candidates), **look)


def repeat_runs_button(runs: Sequence[SavedRun], data_of: Callable[[SavedRun], Dataset], **look: Any) -> None:
    """Draw the button for saved runs. A single run is repeated beside its twin."""

    def start() -> str:
        data, candidates = data_of(runs[0]), [run.settings for run in runs]
        is_alone = repeat_plan(candidates).n_trials == 1
        return start_repeat(
            data, [*candidates, twin_settings(candidates[0], data)] if is_alone else candidates
        )

    key = f"repeat.{'.'.join(run.id for run in runs)}"
    if len({(run.data.fingerprint, run.settings.method) for run in runs}) > 1:
        _button(
            key,
            "This needs runs of one method on one dataset. For several methods, see Methods.",
            None,
            **look,
        )
        return
    what = "these runs" if len(runs) > 1 else "it and its twin"
    about = f"Train {what} on {SEEDS} new seeds, and judge the differences."
    about += STEERED * any(run.events for run in runs)
    _button(key, about, start, **look)
