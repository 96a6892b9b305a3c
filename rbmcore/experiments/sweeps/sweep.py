"""A sweep on disk: an experiment whose trials try settings, and of which one may be chosen."""

import json
from functools import cached_property
from typing import Any

from rbmcore.data.dataset import Labels
from rbmcore.experiments.stored import StoredExperiment
from rbmcore.experiments.sweeps.plan import Plan
from rbmcore.experiments.sweeps.records import Choice, SweepRecord, finished, finished_baselines
from rbmcore.experiments.sweeps.trials import Trial
from rbmcore.records import FAULTS, read_record, unreadable
from rbmcore.store.files import write_whole
from rbmcore.training.methods import METHODS
from rbmcore.training.validation_rows import validation_groups

CHOICE_FILE = "choice.json"


class Sweep(StoredExperiment[Plan]):
    KIND, COMMAND, RECORD, FORMAT_VERSION = "sweep", "sweep", SweepRecord, 1

    @property
    def title(self) -> str:
        swept = " × ".join(axis.label for axis in self.plan.axes)
        if self.plan.only:
            swept = f"{swept}, " * (len(self.plan.only) > 1) + f"{self.plan.seeds} seeds"
        return self.name or f"{METHODS[self.plan.base.method].title} on {self.data_note.name}: {swept}"

    def trials(self) -> list[Trial]:
        """The finished trials, in the order of their numbers."""
        return finished(self.plan, self.stored_trials())

    def baselines(self) -> dict[str, Trial]:
        """The best trial's control and the raw inputs, by title. They are scored after the last trial."""
        return finished_baselines(self.plan, self.study.user_attrs)

    @cached_property
    def validation_groups(self) -> Labels | None:
        """The groups of the validation rows. Only own data have any, so no download is needed to tell."""
        return validation_groups(self.data, self.plan.settings({})) if self.data_note.copy else None

    @property
    def choice(self) -> dict[str, Any] | None:
        """Once one is chosen: its `trial` number, `test_accuracy`, `n_test`, `n_train` and saved `run`."""
        path, subject = self.folder / CHOICE_FILE, f"The {CHOICE_FILE} of sweep {self.id}"
        try:
            choice = read_record(Choice, path.read_bytes(), self.FORMAT_VERSION, subject)
        except FileNotFoundError:
            return None
        except FAULTS as error:
            raise unreadable(subject, error, "Delete that file.") from error
        return choice.model_dump(exclude_unset=True)

    def set_choice(self, choice: dict[str, Any]) -> None:
        write_whole(self.folder / CHOICE_FILE, json.dumps({"format": self.FORMAT_VERSION} | choice).encode())


sweeps_folder, scan_sweeps, find_sweep, delete_sweep = Sweep.folder_in, Sweep.scan, Sweep.find, Sweep.delete
