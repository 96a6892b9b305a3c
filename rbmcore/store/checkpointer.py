"""Saving one run as it trains."""

import os
import shutil
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from rbmcore.data.storage import dataset_bytes, dataset_key, save_dataset
from rbmcore.errors import InputError
from rbmcore.store.files import DRAFT_SUFFIX, TENSOR_FILE, cannot_write, write_tensors, write_whole
from rbmcore.store.folder import RunStore, new_id
from rbmcore.store.record import (
    NAME_FILE,
    RECORD_FILE,
    Checkpoint,
    DataNote,
    SampledScore,
    SavedRun,
    clean_name,
)
from rbmcore.training.run import Run
from rbmcore.training.scoring import FinalScore
from rbmcore.training.settings import SETTINGS
from rbmcore.training.snapshots import Timeline
from rbmcore.training.trainer import State

SAVE_EVERY, SAVING_SHARE = 2.0, 0.05
"""Seconds between saves, at least; more where saving would otherwise take over this share of the time."""
MAX_CHECKPOINTS, CHECKPOINT_BYTES = 8, 128 * 2**20
DELETED = "This run was deleted, so it is no longer saved. Start a new run to keep one."


class Checkpointer:
    """Saves a run. `save` is the callback for the thread that trains, and nothing is written before it.

    If another saves the same run, this one carries on under a new `id`, so neither is overwritten.
    """

    def __init__(self, store: RunStore, run: Run, name: str = "", origin: str = "") -> None:
        self.store, self.run = store, run
        self.id = new_id()
        self.problem: str | None = None
        """Why the last save failed, if it did."""
        self.threads: int | None = None
        """How many torch threads trained the run, as counted at the first save after a batch."""
        self._first_step = run.trainer.step
        self._name, self._origin = name, origin
        self._saved: SavedRun | None = None
        """The record whose files the next save builds on: this run's or, for a new branch, its parent's."""
        self.timeline = Timeline(run)
        """The part of the run's past that is not on disk yet."""
        self._saved_at: object = None
        self._due = 0.0
        self._has_room = False

    @classmethod
    def resume(cls, store: RunStore, run_id: str, device: str | None = None) -> "Checkpointer":
        """Load a saved run, as `.run`, and go on saving it under its id."""
        run, saved = store.load_with_record(run_id, device=device)
        run.known_scores = _stored_scores(saved, run)
        checkpointer = cls(store, run, saved.name, saved.origin)
        checkpointer.id, checkpointer._saved, checkpointer._saved_at = run_id, saved, checkpointer._progress()
        return checkpointer

    @classmethod
    def branch(
        cls, store: RunStore, run_id: str, epoch: float, changes: Mapping[str, Any], name: str = ""
    ) -> "Checkpointer":
        """A new, saved run that shares another's past up to `epoch`, and has other settings from there."""
        run, parent = store.load_with_record(run_id, epoch, changes.get("device"))
        run.trainer.script = []
        untrained = parent.settings_at(epoch).difference(run.settings)  # set while the parent was paused
        run.trainer.change({name: value for name, value in untrained.items() if SETTINGS[name].live})
        if epoch == 0:  # nothing has been learnt, so any setting can change
            run = Run(run.data, run.settings.changed(changes))
        else:
            then = run.milestones
            run.trainer.change(changes)
            for key, at in run.milestones.items():
                if key in changes and at != then[key] and at < epoch:
                    raise InputError(
                        f"{key} {at} is already past at epoch {epoch:g}. Branch from epoch {at} or before."
                    )
        if run.trainer.done:
            raise InputError(
                "The branch would have nothing to train. Raise its epochs, or branch from an earlier epoch."
            )
        made = [f"{SETTINGS[key].symbol or key} {value}".removesuffix(".0") for key, value in changes.items()]
        name = name or f"Branch at {epoch:g}: {', '.join(made) or 'no change'}"
        checkpointer = cls(store, run, name, f"Branched from {parent.title} ({run_id}) at epoch {epoch:g}.")
        if epoch:
            checkpointer._saved = replace(
                parent,
                checkpoints=[point for point in parent.checkpoints if point.epoch < epoch],
                snapshots={taken: file for taken, file in parent.snapshots.items() if taken < epoch},
            )
        if problem := checkpointer.save(force=True):
            raise InputError(problem)
        return checkpointer

    def save(self, force: bool = False, *, score: bool = True) -> str | None:
        """Save if it is time to, at a milestone, at the end, or when forced. Returns `problem`.

        A forced save of a finished run also scores it, unless told not to.
        """
        trainer = self.run.trainer
        if self.problem == DELETED:
            return self.problem
        is_unchanged = self._progress() == self._saved_at
        if is_unchanged and self._saved and self._saved.final_scores and not self._saved.final_recalls:
            return self.problem  # as a version without recalls left it
        if force and score and trainer.done and not trainer.failure:
            self.run.score()
        if self._progress() == self._saved_at:
            return self.problem
        if self.threads is None and trainer.step != self._first_step:
            self.threads = torch.get_num_threads()
        self.timeline.note()
        at_milestone = trainer.epoch in self.run.milestones.values()
        if force or at_milestone or trainer.done or time.monotonic() >= self._due:
            started = time.monotonic()
            self._try_to_save()
            self._due = time.monotonic() + max(SAVE_EVERY, (time.monotonic() - started) / SAVING_SHARE)
        return self.problem

    def _progress(self) -> object:
        trainer = self.run.trainer
        return trainer.step, trainer.settings, trainer.failure, self.run.history[-1], self.run.known_scores

    def _try_to_save(self) -> None:
        try:
            with self.store.writing():
                self._save()
        except OSError as error:
            self.problem = str(cannot_write("The run", error))
        except InputError as error:
            self.problem = str(error)
        else:
            self.problem, self._saved_at = None, self._progress()
            self.timeline.snapshots, self.timeline.states = {}, {}

    def reserve(self) -> None:
        """Refuse a new run that the quota has no room for. Once it has passed, the run is always saved."""
        if not self._has_room and self.id not in self.store:
            data = self.run.data
            is_copied = not data.is_own or self.store.data_path(dataset_key(data)).is_dir()
            self.store.check_room("a new run", 0 if is_copied else dataset_bytes(data))
        self._has_room = True

    def _save(self) -> None:
        self.reserve()
        before = self._saved
        if before and before.id == self.id:
            if self.id not in self.store:
                raise InputError(DELETED)
            with suppress(InputError):  # a damaged record is written anew
                if self.store.read(self.id).updated != before.updated:
                    self.id = new_id()
        is_new = before is None or before.id != self.id
        folder = self.store.path(self.id)
        draft = folder.with_name(f".new-{self.id}") if is_new else folder
        try:
            draft.mkdir(exist_ok=True)
            saved = self._write(draft, before)
            if is_new:
                write_whole(draft / NAME_FILE, clean_name(self._name).encode())
                draft.rename(folder)
        except (OSError, InputError):  # give back the space that the attempt took
            if is_new:
                shutil.rmtree(draft, ignore_errors=True)
            elif before:
                _drop_all_but(before.files, folder)
            raise
        self._saved = saved
        _drop_all_but(saved.files, folder)

    def _write(self, folder: Path, before: SavedRun | None) -> SavedRun:
        """The tensors first and the record last, so the record only ever names whole files."""
        run, trainer = self.run, self.run.trainer
        note = before.data if before else DataNote.of(run.data)
        if note.copy and not (before and self.store.data_path(note.copy).is_dir()):
            save_dataset(run.data, self.store.data_path(note.copy))

        def inherited(file: str) -> bool:
            return before is not None and _share(self.store.path(before.id) / file, folder / file)

        taken, states, snapshots = self.timeline.snapshots, self.timeline.states, {}
        for epoch in sorted(self.timeline.wanted({*(before.snapshots if before else ()), *taken})):
            if epoch in taken:
                snapshots[epoch] = write_tensors(folder, taken[epoch].groups)
            elif before and inherited(before.snapshots[epoch]):
                snapshots[epoch] = before.snapshots[epoch]

        def checkpoint(epoch: float, state: State) -> Checkpoint:
            record = {name: value for name, value in state.record.items() if name != "history"}  # stored once
            return Checkpoint(epoch, write_tensors(folder, state.tensors), record)

        last = checkpoint(trainer.epoch, run.state())
        points = {point.epoch: point for point in ([*before.checkpoints, before.last] if before else ())}
        past = [epoch for epoch in {*points, *states} if 0 < epoch < last.epoch and epoch % 1 == 0]
        most = min(MAX_CHECKPOINTS, CHECKPOINT_BYTES // (folder / last.file).stat().st_size)
        checkpoints = []
        for epoch in spread(past, last.epoch, most, set(run.milestones.values())):
            if epoch in states:
                checkpoints.append(checkpoint(epoch, states[epoch]))
            elif inherited(points[epoch].file):
                checkpoints.append(points[epoch])

        scores = run.known_scores if trainer.done and not trainer.failure else {}
        full = {part: score for part, score in scores.items() if not score.is_sample}
        saved = SavedRun(
            id=self.id,
            created=before.created if before and before.id == self.id else time.time(),
            updated=round(max(time.time(), before.updated + 0.001 if before else 0), 6),
            data=note,
            scored_on=run.scored_on,
            planned_epochs=trainer.planned_epochs,
            batches_per_epoch=trainer.batches_per_epoch,
            milestones=run.milestones,
            history=list(run.history),
            seconds=run.seconds,
            last=last,
            checkpoints=checkpoints,
            snapshots=snapshots,
            threads=self.threads or (before.threads if before else torch.get_num_threads()),
            origin=self._origin,
            final_scores={part: score.accuracy for part, score in full.items()},
            final_recalls={part: score.recalls for part, score in full.items()},
            sampled_scores={part: SampledScore(*score) for part, score in scores.items() if score.is_sample},
            history_on_all_rows=not run.monitor.is_subsample,
        )
        write_whole(folder / RECORD_FILE, saved.to_json())
        return saved


def _stored_scores(saved: SavedRun, run: Run) -> dict[str, FinalScore]:
    """So that opening a finished run does not score it again."""
    scores = {}
    for part, (_, y) in run.held_out.items():
        if part in saved.sampled_scores:
            scores[part] = FinalScore(**vars(saved.sampled_scores[part]))
        elif part in saved.final_scores and part in saved.final_recalls:
            scores[part] = FinalScore(saved.final_scores[part], saved.final_recalls[part], len(y), len(y))
    return scores


def spread(epochs: Iterable[float], end: float, most: int, pinned: set[int]) -> list[float]:
    """The pinned epochs and, up to `most` in all, those that leave the shortest gaps from 0 to `end`."""
    kept = [0.0, *sorted(epochs), end]
    while len(kept) - 2 > most:
        loose = [i for i in range(1, len(kept) - 1) if kept[i] not in pinned]
        if not loose:
            break
        del kept[min(loose, key=lambda i: kept[i + 1] - kept[i - 1])]
    return kept[1:-1]


def _share(source: Path, target: Path) -> bool:
    """Put an earlier file into a run's folder, at no cost in space where the disk has hard links."""
    if not target.exists() and source.exists():
        try:
            os.link(source, target)
        except OSError:
            write_whole(target, source.read_bytes())
    return target.exists()


def _drop_all_but(files: set[str], folder: Path) -> None:
    for path in folder.glob("*"):
        if path.name not in files and (TENSOR_FILE.fullmatch(path.name) or path.suffix == DRAFT_SUFFIX):
            with suppress(OSError):
                path.unlink()
