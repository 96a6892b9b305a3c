"""Make the runs of an experiment that a results folder does not hold yet."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from rbmcore.data.catalogue import CATALOGUE, load_dataset
from rbmcore.data.dataset import Dataset
from rbmcore.errors import InputError
from rbmcore.experiments.reproduction import provenance
from rbmcore.experiments.reproduction.experiment import Job
from rbmcore.experiments.reproduction.results import Record, Results
from rbmcore.records import NewerFormatError, check_format
from rbmcore.store.files import pack, unpack, write_whole
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.training.settings import Settings
from rbmcore.training.shared_prefix import PrefixCache
from rbmcore.training.snapshots import Timeline
from rbmcore.training.trainer import State

CHECKPOINT_FORMAT, CHECKPOINT_SECONDS = 1, 60


@dataclass(frozen=True)
class Work:
    """One job with one seed."""

    job: Job
    data: Dataset
    settings: Settings
    quick: bool = False

    @property
    def label(self) -> str:
        return f"{self.job.key}, seed {self.settings.seed}"

    @property
    def recorded_settings(self) -> dict[str, Any]:
        return {name: value for name, value in self.settings.used().items() if name != "device"}

    def is_done(self, record: Record | None) -> bool:
        if record is None or "failure" in record.values:
            return False
        return self.is_this(record.method, record.settings, record.data)

    def is_this(self, method: str, settings: Mapping[str, Any], fingerprint: str) -> bool:
        same_data = fingerprint == self.data.fingerprint
        return same_data and method == self.job.method and self.settings.matches(settings)


def plan_work(
    jobs: Iterable[Job], *, quick: bool = False, seeds: Collection[int] = (), device: str = "auto"
) -> list[Work]:
    """The runs of the jobs whose data are here. `seeds` stands in for each job's own."""
    load = lru_cache(load_dataset)
    work = []
    for job in jobs:
        if not CATALOGUE[job.dataset].is_available():
            continue
        data = load(job.dataset)
        changes = {**job.overrides, **(job.quick or {} if quick else {})}
        settings = resolve(data, job.method, job.preset, **changes)
        if "device" in settings.used():
            settings = settings.changed({"device": device})
        for seed in dict.fromkeys(seeds or job.seeds[: 1 if quick else None]):
            work.append(Work(job, data, settings.changed({"seed": seed}), quick))
    return work


class Runner:
    """Trains, scores and stores. `on_progress` hears of the share of the current run that is done."""

    def __init__(self, results: Results, on_progress: Callable[[float], None] = lambda share: None) -> None:
        self.results, self.on_progress = results, on_progress
        self.commit = provenance.commit()
        self._prefixes = PrefixCache()

    def remaining(self, work: Iterable[Work]) -> list[Work]:
        records = self.results.read()
        return [item for item in work if not item.is_done(records.get((item.job.key, item.settings.seed)))]

    def run(self, work: Work) -> Record:
        """Make one run and store it. If it diverges, the record has a `failure` and no figures."""
        folder = self.results.folder
        if any(record.quick != work.quick for record in self.results.read().values()):
            raise InputError(f"Quick and full runs cannot share {folder}. Choose another folder.")
        checkpoint = folder / f"{self.results.experiment}.{work.job.key}.{work.settings.seed}.checkpoint"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with self.results.lock:  # finds a read-only folder before the training, not after it
                pass
            record = self._record(work, self._train(work, checkpoint))
            self.results.add(record)
            checkpoint.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot write to {folder} ({error.strerror}). Choose another folder."
            ) from error
        return record

    def _train(self, work: Work, checkpoint: Path) -> Run:
        """Train from a checkpoint or a shared prefix. An interrupted run loses a minute at most."""
        run, written = Run(work.data, work.settings), time.monotonic()
        trainer, device = run.trainer, run.trainer.device.type

        def after_epoch() -> None:
            nonlocal written
            if time.monotonic() - written >= CHECKPOINT_SECONDS:
                (record, tensors), written = run.state(), time.monotonic()
                identity = [work.job.method, work.recorded_settings, work.data.fingerprint, device]
                write_whole(checkpoint, pack(tensors, identity=[CHECKPOINT_FORMAT, identity], record=record))
            self.on_progress(trainer.epoch / max(trainer.planned_epochs, 1))

        train = partial(run.train, measure=False, callbacks=[after_epoch])
        try:
            tensors, fields = unpack(checkpoint.read_bytes())
            version, (*identity, saved_on) = fields["identity"]
            check_format(version, CHECKPOINT_FORMAT, str(checkpoint))
            if saved_on == device and work.is_this(*identity):
                run.load_state(State(fields["record"], tensors))
        except NewerFormatError:
            raise
        except (OSError, ValueError, KeyError, TypeError):
            pass  # with no checkpoint, or a damaged one, the run starts again
        if not trainer.step:
            self._prefixes.fast_forward(Timeline(run), work.data.fingerprint, train)
        return train()

    def _record(self, work: Work, run: Run) -> Record:
        job, seconds = work.job, run.seconds
        values: Mapping[str, Any] = {"failure": run.trainer.failure}
        if job.rival:
            started = time.perf_counter()
            values, seconds = job.rival(run.split), time.perf_counter() - started
        elif run.trainer.failure is None:
            values = {"test_accuracy": run.test_accuracy(), **(job.measure(run) if job.measure else {})}
        return Record(
            job=job.key,
            seed=work.settings.seed,
            dataset=job.dataset,
            method=job.method,
            preset=job.preset,
            settings=work.recorded_settings,
            values=values,
            seconds=round(seconds, 2),
            data=work.data.fingerprint,
            quick=work.quick,
            commit=self.commit,
            machine=provenance.machine(run.trainer.device),
            date=datetime.now(UTC).date().isoformat(),
        )
