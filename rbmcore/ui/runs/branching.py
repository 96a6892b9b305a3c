"""The dialog that starts a branch."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from rbmcore.store import Checkpointer, SavedRun
from rbmcore.store.folder import new_id
from rbmcore.store.record import LONGEST_NAME
from rbmcore.training.declarations import ESSENTIAL
from rbmcore.training.methods import METHODS
from rbmcore.training.settings import settings_of
from rbmcore.ui import session
from rbmcore.ui.settings_grid import out_of_range, settings_grid
from rbmcore.ui.text import guarded, plain
from rbmcore.ui.working import working

FURTHER_EPOCHS = 10
BRANCH_AT_ONCE = "branch.at_once"
"""A key in the session state. It holds the id of a run whose Branch dialog Runs opens on arrival."""


@dataclass
class _Draft:
    """One opening of the dialog, which makes at most one branch however often its button is pressed."""

    key: str = field(default_factory=lambda: f"branch.{new_id()}")
    changes: dict[str, Any] = field(default_factory=dict)
    branch_id: str | None = None


def branch_dialog(saved: SavedRun, shown_epoch: float) -> None:
    """Open the dialog. It suggests the epoch on show or, if that is the last, the first milestone."""
    reached = [epoch for epoch in saved.milestones.values() if epoch < saved.epoch]
    _dialog(saved, reached[0] if reached and shown_epoch == saved.epoch else int(shown_epoch), _Draft())


@st.dialog("Branch this run", width="medium")
def _dialog(saved: SavedRun, first_epoch: int, draft: _Draft) -> None:
    with guarded():
        left, right = st.columns([1, 2])
        marks = "".join(f" Its {name} is at epoch {at}." for name, at in saved.milestones.items())
        about = f"The branch is the same as this run up to this epoch.{marks}"
        asked = left.number_input("From epoch", value=first_epoch, help=about, required=True)
        epoch = min(max(asked, 0), int(saved.epoch))
        name = right.text_input("Name", max_chars=LONGEST_NAME, placeholder="By default, what you change")
        then = saved.settings_at(epoch)
        wanted = then
        if epoch >= saved.planned_epochs:
            setting = "finetune_epochs" if then.used().get("finetune_epochs") else "epochs"
            wanted = then.changed({setting: getattr(then, setting) + FURTHER_EPOCHS})
        free = [setting for setting in settings_of(then.method).values() if setting.live or epoch == 0]
        main = [setting for setting in free if setting.group == ESSENTIAL or setting.name == "epochs"]
        settings_grid(main, wanted, draft.changes, draft.changes.__setitem__, draft.key)
        if others := [setting for setting in free if setting not in main]:
            with st.expander("More settings"):
                settings_grid(others, wanted, draft.changes, draft.changes.__setitem__, draft.key)
        if epoch:
            st.caption("To change the number of units, the seed or the rows, branch from epoch 0.")
        changes = {s.name: draft.changes[s.name] for s in free if s.name in draft.changes}
        faults = [f"From epoch must be from 0 to {int(saved.epoch)}, not {asked}."] * (asked != epoch)
        faults += out_of_range(changes)
        wanted = wanted if faults else wanted.changed(changes)
        with st.container():  # always there, so that a message does not make the button anew
            if faults:
                st.error(plain(" ".join(faults)), icon=":material/error:")
            elif advice := METHODS[wanted.method].learner.advice(wanted):
                st.warning(plain(advice))
        pressed = st.button(
            "Train the branch", f"{draft.key}.train", type="primary", icon=":material/play_arrow:"
        )
        if pressed and not faults:
            with working(f"Going back to epoch {epoch}"):
                if draft.branch_id is None:
                    made = wanted.difference(then)
                    draft.branch_id = Checkpointer.branch(session.store(), saved.id, epoch, made, name).id
            session.open_in_lab(draft.branch_id, play=True)
