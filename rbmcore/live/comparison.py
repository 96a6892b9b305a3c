"""Several values of one setting, trained side by side.

The main run trains with the first value, and one twin trains with each of the others.
"""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from rbmcore.errors import InputError
from rbmcore.store.checkpointer import Checkpointer
from rbmcore.training.declarations import ESSENTIAL
from rbmcore.training.group import Twins
from rbmcore.training.learner import Task
from rbmcore.training.run import Run
from rbmcore.training.settings import SETTINGS, Settings, as_text, find_setting
from rbmcore.training.trainer import Trainer

MOST_VALUES = 6


class Comparison(NamedTuple):
    """The name of a setting and the values to compare, such as `Comparison("lam", (0, 1, 5))`."""

    name: str
    values: tuple[Any, ...]

    @classmethod
    def of(cls, name: str, texts: Sequence[str], method: str) -> "Comparison":
        """Parse, check and sort the values that a user typed.

        Raises InputError if they cannot be compared.
        """
        setting = find_setting(name, method)
        if setting.group != ESSENTIAL:
            raise InputError(f"Only essential settings can be compared side by side, and {name} is not one.")
        values = sorted({setting.parse(text) for text in texts})
        if not 2 <= len(values) <= MOST_VALUES:
            raise InputError(f"Compare from 2 to {MOST_VALUES} values of {name}, not {len(values)}.")
        return cls(name, tuple(values))

    @classmethod
    def parse(cls, text: str, method: str) -> "Comparison":
        """Read the URL's form, such as "lam:0,1,5", which `str` writes."""
        name, _, values = text.partition(":")
        return cls.of(name, values.split(",") if values else [], method)

    @classmethod
    def suggested(cls, name: str, settings: Settings) -> "Comparison":
        """Suggest the present value and up to three others, far enough apart to show a difference."""
        setting, present = SETTINGS[name], getattr(settings, name)
        if setting.bounds is None:
            return cls(name, tuple(sorted(setting.choices or (False, True))))
        if name == "dip":
            values = [settings.epochs * quarter // 4 for quarter in range(4)]
            values[min(range(4), key=lambda at: abs(values[at] - present))] = present
        else:
            usual = present or setting.default or 1
            values = [0 if setting.bounds[0] == 0 else usual / 9, usual / 3, usual * 3]
            values = [usual, *(float(f"{value:.1g}") for value in values)]
        low, high = setting.bounds
        kind = type(setting.default)
        return cls(name, tuple(sorted({kind(min(max(value, low), high)) for value in values} | {present})))

    def refused(self, settings: Settings, task: Task) -> dict[Any, str]:
        """The values that this task does not allow, such as too many dimensions, each with the reason."""
        reasons = {}
        for value in self.values:
            try:
                Trainer(settings.changed({self.name: value}), task)
            except InputError as error:
                reasons[value] = str(error)
        return reasons

    def __str__(self) -> str:
        return f"{self.name}:{','.join(map(as_text, self.values))}"

    @property
    def labels(self) -> list[str]:
        setting = SETTINGS[self.name]
        return [f"{setting.symbol or setting.label} {as_text(value)}" for value in self.values]

    @property
    def twins(self) -> Twins:
        return {
            label: {self.name: value} for label, value in zip(self.labels[1:], self.values[1:], strict=True)
        }


class SavedValues:
    """Saves each twin of a comparison as a run of its own.

    A twin's id is derived from the main run's id and the twin's label. A comparison that was evicted from
    memory can therefore find its saved twins again.
    """

    def __init__(self, first: Checkpointer) -> None:
        self._first = first
        self.checkpointers: dict[str, Checkpointer] = {}

    def take_in(self, label: str, twin: Run) -> Run:
        """Return the run to train for a new `twin`.

        This is the saved twin if there is one and its history still matches. Otherwise it is `twin` itself.
        """
        store, first = self._first.store, self._first.run.trainer
        run_id = hashlib.sha256(f"{self._first.id} {label}".encode()).hexdigest()[: len(self._first.id)]
        checkpointer = Checkpointer(store, twin)
        if run_id not in store:
            checkpointer.id = run_id
        elif label not in self.checkpointers:
            with suppress(InputError):
                saved = Checkpointer.resume(store, run_id)
                trainer, wanted = saved.run.trainer, twin.trainer
                events = [event for event in wanted.events + wanted.script if event.changes]
                is_alike = trainer.initial_settings == wanted.initial_settings
                if (
                    is_alike
                    and trainer.events == events[: len(trainer.events)]
                    and (first.done or trainer.step <= first.step)
                ):
                    trainer.script, checkpointer = events[len(trainer.events) :], saved
                    saved.run.measure()
        self.checkpointers[label] = checkpointer
        return checkpointer.run

    def save(self, force: bool, score: bool) -> str | None:
        """Call `Checkpointer.save` for each twin that has trained, and return the first error message."""
        trained = [one for one in self.checkpointers.values() if one.run.trainer.step]
        return next(filter(None, [one.save(force, score=score) for one in trained]), None)
