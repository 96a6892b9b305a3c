"""The dialog that starts a branch."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import streamlit as st

from rbmcore.training.settings import ESSENTIAL, Setting, Settings, settings_of
from rbmcore.training.store import Keeper, SavedRun
from rbmcore.training.store.record import LONGEST_NAME
from rbmcore.ui import session
from rbmcore.ui.text import guarded
from rbmcore.ui.widgets import setting_widget

FURTHER_EPOCHS = 10


def settings_grid(
    table: Iterable[Setting], settings: Settings, changes: dict[str, Any], key: str, across: int = 3
) -> None:
    """Boxes that show `settings` with `changes` laid over them, and that write to `changes`."""
    for number, setting in enumerate(table):
        if number % across == 0:
            columns = st.columns(across, vertical_alignment="bottom")
        with columns[number % across]:
            value = changes.get(setting.name, getattr(settings, setting.name))
            note = partial(changes.__setitem__, setting.name)
            setting_widget(setting, value, note, key=f"{key}.{setting.name}")


def branch_dialog(saved: SavedRun, shown_epoch: float) -> None:
    """From the epoch on show or, if that is the last, from dip."""
    reached = [epoch for epoch in saved.milestones.values() if epoch < saved.epoch]
    st.session_state["branch.changes"] = {}
    _dialog(saved, reached[0] if reached and shown_epoch == saved.epoch else int(shown_epoch))


@st.dialog("Branch this run", width="medium")
def _dialog(saved: SavedRun, first_epoch: int) -> None:
    with guarded():
        left, right = st.columns([1, 2])
        marks = "".join(f" Its {name} is at epoch {at}." for name, at in saved.milestones.items())
        epoch = left.number_input(
            "From epoch", 0, int(saved.epoch), first_epoch, help=f"The branch shares all before this.{marks}"
        )
        name = right.text_input("Name", max_chars=LONGEST_NAME, placeholder="By default, what you change")
        then = saved.settings_at(epoch)
        wanted = then
        if epoch >= saved.planned_epochs and "epochs" in then.used():
            stage = "finetune_epochs" if then.used().get("finetune_epochs") else "epochs"
            wanted = then.changed({stage: getattr(then, stage) + FURTHER_EPOCHS})
        free = [setting for setting in settings_of(then.method).values() if setting.live or epoch == 0]
        changes = st.session_state["branch.changes"]
        main = [setting for setting in free if setting.group == ESSENTIAL or setting.name == "epochs"]
        settings_grid(main, wanted, changes, "branch")
        if others := [setting for setting in free if setting not in main]:
            with st.expander("More settings"):
                settings_grid(others, wanted, changes, "branch")
        if epoch:
            st.caption("To change the number of units, the seed or the rows, branch from epoch 0.")
        if st.button("Train the branch", type="primary", icon=":material/play_arrow:"):
            allowed = {s.name: changes[s.name] for s in free if s.name in changes}
            made = wanted.changed(allowed).difference(then)
            with st.spinner(f"Going back to epoch {epoch}"):
                keeper = Keeper.branch(session.store(), saved.id, epoch, made, name)
            session.open_in_lab(keeper.id, play=True)
