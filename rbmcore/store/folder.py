"""A folder of saved runs."""

import builtins
import re
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from rbmcore.data.dataset import Dataset
from rbmcore.errors import InputError
from rbmcore.paths import home_dir
from rbmcore.records import FAULTS
from rbmcore.store.files import cannot_write, read_tensors, write_whole
from rbmcore.store.quota import Quota
from rbmcore.store.record import (
    NAME_FILE,
    RECORD_FILE,
    Checkpoint,
    SavedRun,
    clean_name,
    damaged,
    parse_record,
)
from rbmcore.training.devices import on_device, usable_device
from rbmcore.training.naming import settings_apart
from rbmcore.training.run import Run
from rbmcore.training.settings import SETTINGS, Settings
from rbmcore.training.snapshots import Snapshot
from rbmcore.training.trainer import State

RUN_ID = re.compile(r"[0-9a-f]{12}")
SHORTEST_PREFIX = 6


def new_id() -> str:
    return secrets.token_hex(6)


def match_id(text: str, names: Mapping[str, str], kind: str, command: str) -> str:
    """The one id that has this name, or starts so. A short name must never pass for the start of an id."""
    found = [key for key, name in names.items() if text and name == text]
    found = found or [key for key in names if len(text) >= SHORTEST_PREFIX and key.startswith(text)]
    if not found:
        raise InputError(f"There is no {kind} {text!r:.60}. `rbmcore {command} list` shows the saved ones.")
    if len(found) > 1:
        raise InputError(f"{text!r:.60} fits {len(found)} {kind}s. Give an id: {', '.join(found[:5])}.")
    return found[0]


class RunStore:
    """The saved runs of one folder, which the first save makes. Threads and processes may share it."""

    def __init__(self, folder: Path | None = None, quota: Quota | None = None) -> None:
        self.folder = home_dir() / "runs" if folder is None else Path(folder)
        self.quota = quota

    def check_room(self, subject: str, n_bytes: int = 0) -> None:
        """Refuse something new if the quota, where there is one, has no room for it."""
        if self.quota:
            self.quota.check(subject, n_bytes)

    def path(self, run_id: str) -> Path:
        if not RUN_ID.fullmatch(run_id):
            raise InputError(f"There is no run {run_id!r:.60}. `rbmcore runs list` shows the saved ones.")
        return self.folder / run_id

    def data_path(self, key: str) -> Path:
        """Where the copy of a user's dataset lies. Runs on the same data share it."""
        return self.folder / "data" / key

    @contextmanager
    def writing(self) -> Iterator[None]:
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / ".lock"):
            yield

    def __contains__(self, run_id: str) -> bool:
        return bool(RUN_ID.fullmatch(run_id)) and (self.folder / run_id).is_dir()

    def scan(self) -> tuple[builtins.list[SavedRun], dict[str, str]]:
        """The readable runs, the last saved first; and for each of the others, by id, what is wrong."""
        runs, problems = [], {}
        for run_id in (path.name for path in self.folder.glob("*")):
            try:
                if run_id in self:
                    runs.append(self.read(run_id))
            except InputError as problem:
                problems[run_id] = str(problem)
        apart = settings_apart([saved.attempt for saved in runs])
        runs = [replace(saved, apart=text) for saved, text in zip(runs, apart, strict=True)]
        return sorted(runs, key=lambda saved: -saved.updated), problems

    def list(self) -> builtins.list[SavedRun]:
        return self.scan()[0]

    def find(self, text: str) -> str:
        """The id of the one run that has this id, this name, or an id that starts so."""
        if text in self:
            return text
        runs, problems = self.scan()
        return match_id(
            text, {saved.id: saved.name for saved in runs} | dict.fromkeys(problems, ""), "run", "runs"
        )

    def read(self, run_id: str) -> SavedRun:
        """A run's settings, history and lists of files, without its tensors or its data."""
        folder = self.path(run_id)
        if not folder.is_dir():
            raise InputError(f"There is no run {run_id}. It may have been deleted.")
        name = ""
        with suppress(OSError):
            name = (folder / NAME_FILE).read_text("utf-8", errors="replace")
        try:
            content = (folder / RECORD_FILE).read_bytes()
        except OSError as error:
            raise damaged(run_id, error) from error
        return parse_record(content, run_id, name)

    def data(self, saved: SavedRun) -> Dataset:
        """The very rows that a run was trained on."""
        return saved.data.open(self.data_path(saved.data.copy or ""), f"run {saved.id}")

    def load(self, run_id: str, epoch: float | None = None) -> Run:
        """The run as last saved, or as it was after `epoch`, trained up from the checkpoint before that."""
        return self.load_with_record(run_id, epoch)[0]

    def load_with_record(
        self, run_id: str, epoch: float | None = None, device: str | None = None
    ) -> tuple[Run, SavedRun]:
        saved = self.read(run_id)
        device = device or usable_device(saved.settings.device)
        saved.check_epoch(epoch)
        data = self.data(saved)
        while True:
            try:
                if epoch is None or epoch == saved.epoch:
                    return self._restore(saved, saved.last, data, device), saved
                return self._replay(saved, epoch, data, device), saved
            except InputError:
                raise
            except FAULTS as error:
                saved = self.newer(saved, error)

    def newer(self, saved: SavedRun, error: Exception) -> SavedRun:
        """A run in training may have dropped a file since its record was read. Otherwise it is damaged."""
        now = self.read(saved.id)
        if now.updated == saved.updated:
            raise damaged(saved.id, error) from error
        return now

    def _restore(self, saved: SavedRun, point: Checkpoint, data: Dataset, device: str) -> Run:
        record = point.record
        if (
            point is saved.last and saved.status == "finished"
        ):  # no batch is left for a later change to act on
            record = record | {"settings": vars(saved.settings), "events": saved.events}
            record["initial_settings"] = vars(saved.initial_settings)
        record = on_device(record, device) | {"history": saved.history, "seconds": saved.seconds}
        return Run.from_state(data, State(record, read_tensors(self.path(saved.id) / point.file)))

    def _replay(self, saved: SavedRun, epoch: float, data: Dataset, device: str) -> Run:
        run = None
        for point in reversed(saved.checkpoints):
            if run is None and point.epoch <= epoch:
                with suppress(*FAULTS):  # any earlier checkpoint leads to the same weights
                    run = self._restore(saved, point, data, device)
        run = run or Run(data, Settings(**vars(saved.initial_settings) | {"device": device}))
        trainer = run.trainer
        trainer.script = []
        last_step = round(epoch * trainer.batches_per_epoch)
        # The checkpoint may hold a change that was taken back before the next batch.
        then = saved.settings_at(trainer.epoch).difference(trainer.settings)
        trainer.change({name: value for name, value in then.items() if SETTINGS[name].live})
        for step, changes in saved.events:
            if trainer.step <= step <= last_step:
                run.advance(step - trainer.step)
                trainer.change(changes)
        run.advance(last_step - trainer.step)
        run.history = [point for point in saved.history if point["epoch"] <= epoch]
        trainer.seconds = saved.seconds * epoch / saved.epoch
        return run

    def filters(self, saved: SavedRun, epoch: float | None = None) -> Snapshot:
        """The latest snapshot, or the latest up to `epoch`: the first, if all come later."""
        while True:
            earlier = [taken for taken in saved.snapshots if epoch is None or taken <= epoch]
            taken = max(earlier, default=min(saved.snapshots))
            try:
                return Snapshot(taken, read_tensors(self.path(saved.id) / saved.snapshots[taken]))
            except FAULTS as error:
                saved = self.newer(saved, error)

    def rename(self, run_id: str, name: str) -> None:
        """Name a run. An empty name goes back to the method and the dataset."""
        self.read(run_id)
        try:
            write_whole(self.path(run_id) / NAME_FILE, clean_name(name).encode())
        except OSError as error:
            raise cannot_write("The name", error) from error

    def delete(self, run_id: str) -> None:
        """Delete a run, also a damaged one. The copy of a user's data goes with the last run that used it."""
        folder = self.path(run_id)
        if not folder.is_dir():
            raise InputError(f"There is no run {run_id}. It may have been deleted.")
        try:
            with self.writing():
                folder.rename(folder.with_name(f".old-{run_id}"))
                for leftover in (*self.folder.glob(".old-*"), *self.folder.glob(".new-*")):
                    shutil.rmtree(leftover, ignore_errors=True)
                self._drop_unused_data()
        except OSError as error:
            raise InputError(f"The run {run_id} could not be deleted: {error.strerror or error}.") from error

    def _drop_unused_data(self) -> None:
        if not (copies := [*self.folder.glob("data/*")]):
            return
        runs, problems = self.scan()
        if problems:  # an unreadable run may need any of them
            return
        used = {saved.data.copy for saved in runs}
        for copy in copies:
            if copy.name not in used:
                shutil.rmtree(copy, ignore_errors=True)
