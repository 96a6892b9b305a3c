"""Play, pause and the rest, and the rule for when the controls start a new run."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from rbmcore.data.dataset import Dataset
from rbmcore.live.comparison import Comparison
from rbmcore.live.runner import LiveRun
from rbmcore.store import Checkpointer
from rbmcore.training.class_balance import lopsided_warning
from rbmcore.training.group import Twins
from rbmcore.training.methods import METHODS
from rbmcore.training.run import Run, twins_of
from rbmcore.training.settings import SETTINGS, Settings, as_text
from rbmcore.ui import session
from rbmcore.ui.datasets import open_data
from rbmcore.ui.lab_config import LabConfig
from rbmcore.ui.presenting import hidden
from rbmcore.ui.text import guarded, plain
from rbmcore.ui.widgets import controlled
from rbmcore.ui.working import working

SEEN = "lab.seen"


class _Seen(NamedTuple):
    """A run as this tab last drew it."""

    run_id: str
    settings: Settings
    twins: Twins
    comparison: Comparison | None


def _differences(live: LiveRun, data: Dataset, settings: Settings) -> list[str]:
    if live.data.fingerprint != data.fingerprint:
        return ["Dataset"]
    if live.settings.method != settings.method:
        return ["Method"]
    return [SETTINGS[name].title for name in settings.difference(live.settings)]


def catch_up() -> None:
    """Set the controls to the changes that another tab has made to this tab's run."""
    live, config, seen = session.steerable_run(), session.config(), st.session_state.get(SEEN)
    if live is None:
        return
    if seen and seen.run_id == st.session_state["run_id"]:
        config.changes |= live.settings.difference(seen.settings)
        if seen.comparison and not live.comparison:  # the first value has been carried on
            config.changes[seen.comparison.name] = seen.comparison.values[0]
        config.comparison = config.comparison if live.comparison == seen.comparison else live.comparison
        has_new_twin = live.twins != seen.twins
    else:  # a run that plays was not just loaded from disk, so its twin is the present choice
        config.comparison = live.comparison or config.comparison
        has_new_twin = bool(live.twins) or live.playing
    if has_new_twin and not live.comparison and live.twins != config.twins(live.settings, live.data):
        config.twin = session.twin_beside(live)


def _attach_twins(live: LiveRun, config: LabConfig) -> None:
    """Train the chosen twin or compared values beside a run. A run that already compares keeps its values."""
    wanted = config.comparison
    if live.comparison:
        return
    if wanted is None:
        live.train_beside(config.twins(live.settings, live.data))
    elif config.method == live.settings.method and getattr(live.settings, wanted.name) == wanted.values[0]:
        refused = wanted.refused(live.settings, live.task)
        for value, reason in refused.items():
            session.tell(f"The value {as_text(value)} was left out. {reason}")
        kept = tuple(value for value in wanted.values if value not in refused)
        config.comparison = wanted._replace(values=kept) if len(kept) > 1 else None
        config.changes |= {} if config.comparison else {wanted.name: wanted.values[0]}
        live.compare(config.comparison)


def restart(config: LabConfig, play: bool) -> LiveRun:
    """Set the controls to `config`, with a new run of it. If its settings are refused, nothing changes."""
    data, before, run_id = open_data(config.dataset), session.current_run(), st.session_state["run_id"]
    settings = config.settings(data)
    was_compared = bool(before and before.comparison)
    live = session.start_run(data, settings)
    st.session_state["config"] = config
    if before and not before.untouched and not was_compared:
        config.remember(run_id)
    _attach_twins(live, config)
    if play:
        live.play()
    return live


def run_for(data: Dataset, settings: Settings) -> LiveRun | None:
    """The run to show. An untrained run is replaced when the controls change; a trained one is kept."""
    live = session.current_run()
    if live is None or (live.untouched and _differences(live, data, settings)):
        with guarded():
            live = session.start_run(data, settings)
    if live is not None:
        _attach_twins(live, session.config())
        st.session_state[SEEN] = _Seen(st.session_state["run_id"], live.settings, live.twins, live.comparison)
    return live


def _command(command: Callable[[LiveRun], None]) -> None:
    """Apply Play, Pause or Step to the run that the controls now describe, even if the page is older."""
    with guarded():
        data = session.chosen_data()
        if live := run_for(data, session.config().settings(data)):
            command(live)


def _restart(play: bool, _: LiveRun) -> None:
    restart(session.config(), play)


def _train_further(epoch: float, live: LiveRun) -> None:
    """Add 50 % more epochs to a run that ended at `epoch`, unless an earlier click already has.

    Sliders that were moved after it ended take effect now.
    """
    config, is_chosen = session.config(), live is session.steerable_run()
    moved = config.settings(live.data).difference(live.settings) if is_chosen else {}
    waiting = {name: value for name, value in moved.items() if SETTINGS[name].live}

    def further(run: Run) -> dict[str, Any]:
        is_there = run.trainer.done and run.trainer.epoch == epoch
        return waiting | run.trainer.further(max(int(epoch) // 2, 1)) if is_there else {}

    if changes := live.steer_by(further):
        config.changes.update(changes if is_chosen else {})
        live.play()


def start(config: LabConfig) -> None:
    """Set the controls to `config`, and play a new run of it, unless one is playing already."""
    with guarded():
        data, live = open_data(config.dataset), session.current_run()
        is_going = live and live.playing and live.comparison == config.comparison
        if live and is_going and not _differences(live, data, config.settings(data)):
            st.session_state["config"] = config
        else:
            restart(config, play=True)
            config.tries = ()


def branch(run_id: str, epoch: float) -> None:
    """Go on from an earlier epoch as a new run, playing if this one was. Not for use in a callback."""
    live = session.current_run()
    if live is None or live.checkpointer is None or run_id != st.session_state["run_id"]:
        return
    was_playing, comparison = live.playing, live.comparison
    with working(f"Going back to epoch {epoch:g}"):
        live.save_now()
        branched = session.take_up(Checkpointer.branch(session.store(), live.checkpointer.id, epoch, {}))
    if not comparison:  # a comparison's controls stay, as its run has only the first of the values
        session.follow(branched)
    else:
        session.config().changes |= {
            name: value
            for name, value in branched.settings.difference(live.settings).items()
            if name != comparison.name
        }
    session.config().remember(run_id)
    _attach_twins(branched, session.config())
    if was_playing:
        branched.play()
    st.rerun()


def _choose_twin(live: LiveRun) -> None:
    titles = {name: f"Twin: {twin.title}" for name, twin in twins_of(live.settings, live.data).items()}
    if titles and not live.comparison and not hidden("twin"):
        controlled(
            st.selectbox,
            f"lab.twin.{'.'.join(titles)}",
            session.config().twin_name(live.settings, live.data),
            partial(setattr, session.config(), "twin"),
            label="Twin",
            options=["", *titles],
            format_func=(titles | {"": "No twin"}).get,
            label_visibility="collapsed",
            width=215,
        )


def buttons(live: LiveRun) -> None:
    """Draw the player. Play and Pause are separate buttons, so that a double click does no harm."""
    frame = live.frame
    main: dict[str, Any] = {"type": "primary", "width": 135}
    if live.playing:
        st.button("Pause", icon=":material/pause:", on_click=_command, args=(LiveRun.pause,), **main)
    elif frame.done and not frame.failure and live.settings.has_epochs:
        further = partial(_train_further, frame.epoch)
        session.run_button("Train further", further, at=frame.epoch, icon=":material/fast_forward:", **main)
    else:
        main["disabled"] = frame.done and not live.busy
        st.button("Play", icon=":material/play_arrow:", on_click=_command, args=(LiveRun.play,), **main)
    st.button(
        "Step",
        icon=":material/skip_next:",
        on_click=_command,
        args=(LiveRun.step,),
        disabled=frame.done,
        help="One epoch.",
    )
    session.run_button(
        "Reset",
        partial(_restart, False),
        icon=":material/replay:",
        disabled=live.untouched,
        help="Back to epoch 0. This run stays on the Runs page.",
    )
    _choose_twin(live)


def restart_notice(live: LiveRun, data: Dataset, settings: Settings) -> None:
    changed = _differences(live, data, settings)
    if not (changed := changed or ["Compared values"] * (live.comparison != session.config().comparison)):
        return
    named = ", ".join(changed[:3]) + (f" and {len(changed) - 3} more" if len(changed) > 3 else "")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(f"Needs a restart: {plain(named)}. This run keeps its own settings.")
        session.run_button("Run with the new settings", partial(_restart, True), type="primary")
        session.run_button("Undo", session.follow, help="Set the controls back to this run's.")


def sample_notice(live: LiveRun) -> None:
    """Say that a final score is on a sample, and offer all rows."""
    if not (sampled := live.frame.sampled):
        return
    counts = " and ".join(f"{n:,} of {of:,} {part} rows" for part, (n, of) in reversed(sampled.items()))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(f"1-NN is slow on so many rows, so the final scores are on a sample: {counts}.")
        if live.scores_all_rows:
            session.run_button("Keep the sample", partial(LiveRun.score_all_rows, wanted=False))
        else:
            session.run_button("Score all rows", LiveRun.score_all_rows)


def advice(live: LiveRun) -> None:
    """Warn if the settings defeat the method's purpose, or if unequal classes make accuracy misleading."""
    settings = live.settings
    warnings = METHODS[settings.method].learner.advice(settings), lopsided_warning(live.data, settings)
    for warning in filter(None, warnings):
        st.warning(plain(warning), icon=":material/warning:")
