"""What has been entered in the form for a new sweep or evaluation, and its copy in the URL."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from rbmcore.errors import InputError
from rbmcore.experiments.workers import local_cores
from rbmcore.store.record import LONGEST_NAME
from rbmcore.training.settings import SETTINGS, as_text, settings_of
from rbmcore.ui import session
from rbmcore.ui.datasets import choices
from rbmcore.ui.experiments import control
from rbmcore.ui.widgets import controlled

FORM_PREFIX = "new."
"""The prefix of the form's entries in the URL."""
FIXED, VALUES, VARIED = "set.", "values.", "vary"
"""The prefixes of the entries for fixed and for swept settings, and the entry that lists the swept ones."""
LARGEST_NUMBER = 2**53 - 1
"""The largest integer that a number box in the browser can hold."""
OUTDATES = {
    "dataset": ("preset", FIXED),
    "method": ("preset", FIXED, "grid", VARIED),
    "preset": (FIXED,),
    "grid": (VARIED, VALUES, "folds"),
}
"""Changing an entry clears the entries whose names start with these. All others stay as typed."""


@dataclass
class SweepDraft:
    """The form's entries as text, by name.

    A box with no entry shows a default that follows the other boxes. For example, the values of dip follow
    the number of epochs.
    """

    page: str
    from_lab: dict[str, str]
    entries: dict[str, str]
    faults: list[str] = field(default_factory=list)
    """Messages about the number boxes that are out of range in this rerun of the page."""

    def enter(self, name: str, text: object) -> None:
        outdated = OUTDATES.get(name, ())
        self.entries = {key: value for key, value in self.entries.items() if not key.startswith(outdated)}
        self.entries[name] = str(text)

    def fix(self, name: str, value: Any) -> None:
        self.enter(FIXED + name, as_text(value))

    def fixed(self, method: str) -> dict[str, Any]:
        """The fixed settings that differ from the preset. Invalid values are left out."""
        changes = {}
        for name in settings_of(method):
            with suppress(KeyError, InputError):
                changes[name] = SETTINGS[name].parse(self.entries[FIXED + name])
        return changes

    def refused(self, method: str) -> dict[str, Any]:
        """The numbers that were entered for fixed settings, and are out of range."""
        found, accepted = {}, self.fixed(method)
        for name, setting in settings_of(method).items():
            if setting.bounds and name not in accepted:
                with suppress(KeyError, ValueError):
                    if abs(value := type(setting.default)(self.entries[FIXED + name])) < LARGEST_NUMBER:
                        found[name] = value
        return found

    def check(self, *faults: str) -> None:
        """Refuse to go on while a box holds a value out of range."""
        if found := [*self.faults, *faults]:
            raise InputError(" ".join(found))

    def _widget(self, widget: Callable[..., Any], name: str, value: Any, **more: Any) -> Any:
        controlled(widget, f"{self.page}.{name}", value, partial(self.enter, name), **more)
        return value

    def select(
        self, name: str, label: str, titles: Mapping[Any, str], default: Any = None, **more: Any
    ) -> Any:
        """A box for one of `titles`' keys; by default the first."""
        known = {str(option): option for option in titles}
        value = known.get(self.entries.get(name, str(default)), next(iter(titles)))
        return self._widget(
            st.selectbox, name, value, label=label, options=[*titles], format_func=titles.get, **more
        )

    def select_several(
        self, name: str, label: str, titles: Mapping[str, str], default: list[str], **look: Any
    ) -> list[str]:
        def multiselect(value: list[str], **more: Any) -> None:
            st.multiselect(label, [*titles], value, titles.__getitem__, **look, **more)

        asked = self.entries[name].split(",") if name in self.entries else default
        chosen = [option for option in dict.fromkeys(asked) if option in titles]
        controlled(multiselect, f"{self.page}.{name}", chosen, lambda now: self.enter(name, ",".join(now)))
        return chosen

    def text(self, name: str, label: str, default: str, **more: Any) -> str:
        return self._widget(st.text_input, name, self.entries.get(name, default), label=label, **more)

    def name(self, width: int) -> str:
        """Draw the optional Name box, which stands beside the start button."""
        look = {"placeholder": "A name, if you like", "label_visibility": "collapsed", "width": width}
        return self.text("name", "Name", "", max_chars=LONGEST_NAME, **look)

    def count(self, name: str, label: str, default: int, most: int, **more: Any) -> int:
        """A box for a whole number from 1 to `most`. `check` refuses any other."""
        value = default
        with suppress(KeyError, ValueError):
            value = min(max(int(self.entries[name]), -LARGEST_NUMBER), LARGEST_NUMBER)
        self._widget(st.number_input, name, value, label=label, required=True, **more)
        if not 1 <= value <= most:
            self.faults.append(f"{label} must be from 1 to {most}, not {value}.")
        return min(max(value, 1), most)

    def dataset(self) -> str:
        """Draw the Dataset box, and return the key of the chosen dataset."""
        key = self.select("dataset", "Dataset", choices())
        if key != self.entries.get("dataset", key):
            st.warning("The dataset that you had picked is no longer here. Check the one above.")
        return key

    def workers(self) -> int:
        """Draw the Workers box. It is disabled if the server trains on a cluster."""
        on_cluster, cores = control.scheduler() is not None, local_cores()
        about = "This server's cluster does the training." if on_cluster else "Processes to run, one a core."
        return self.count("workers", "Workers", cores, cores, help=about, disabled=on_cluster)

    def toggle(self, name: str, label: str, **more: Any) -> bool:
        """A switch that starts on."""
        return self._widget(st.toggle, name, self.entries.get(name) != str(False), label=label, **more)


def current_draft(page: str = "tune", *, only_the_dataset: bool = False) -> SweepDraft:
    """This tab's draft. It is read from the URL at first and after Back, and reset when the lab changes."""
    lab = session.config()
    from_lab = {"dataset": lab.dataset}
    if not only_the_dataset:
        from_lab |= {"method": lab.method, "preset": lab.preset}
        from_lab |= {FIXED + name: as_text(value) for name, value in lab.changes.items()}
    query = st.query_params.to_dict()
    others = {name: text for name, text in query.items() if not name.startswith(FORM_PREFIX)}
    linked = {name.removeprefix(FORM_PREFIX): text for name, text in query.items() if name not in others}
    draft = st.session_state.setdefault(f"{page}.draft", SweepDraft(page, from_lab, linked or dict(from_lab)))
    draft.faults = []
    if session.went_back():
        draft.from_lab, draft.entries = from_lab, linked or dict(from_lab)
    elif draft.from_lab != from_lab:
        draft.from_lab, draft.entries = from_lab, dict(from_lab)
    if draft.entries != (linked or from_lab):
        st.query_params.from_dict(others | {FORM_PREFIX + name: text for name, text in draft.entries.items()})
    return draft
