"""A sweep or an evaluation on disk: its plan, its Optuna study, and the signs that follow and stop it."""

import json
import shutil
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

import optuna
from filelock import FileLock, Timeout
from optuna.exceptions import OptunaError
from optuna.trial import FrozenTrial
from sqlalchemy import URL, NullPool, make_url
from sqlalchemy.exc import SQLAlchemyError

from rbmcore.data.dataset import Dataset
from rbmcore.data.storage import save_dataset
from rbmcore.errors import InputError
from rbmcore.paths import home_dir
from rbmcore.records import FAULTS, read_record, unreadable
from rbmcore.store.files import cannot_write, write_whole
from rbmcore.store.folder import RUN_ID, match_id, new_id
from rbmcore.store.record import DataNote

SQLITE = "sqlite:///"
STUDY_FILE, PROBLEM_FILE = "study.db", "problem.txt"
RESULT = "result"
"""The attribute of an Optuna trial that holds our record of it."""
STARTING_SECONDS = 120
"""How long a launched process may take to start before the experiment counts as stopped."""
STORAGE_FAULTS = (SQLAlchemyError, OptunaError)


class ExperimentPlan(Protocol):
    @property
    def n_trials(self) -> int: ...

    def for_data(self, data: Dataset) -> Self:
        """The plan with the score that suits the data, unless it names one."""

    def check(self, data: Dataset) -> None:
        """Refuse now what would stop the trials."""

    def record(self) -> dict[str, Any]: ...


PlanT = TypeVar("PlanT", bound=ExperimentPlan)


class ExperimentCancelledError(Exception):
    pass


class StoredExperiment(ABC, Generic[PlanT]):
    """Each kind has a folder of its own in the home, so none is ever taken for another."""

    KIND: ClassVar[str]
    """Its name in messages, and in its folder's and its record's."""
    COMMAND: ClassVar[str]
    RECORD: ClassVar[Any]
    """The type that checks its record: `name`, `created`, `storage`, `data` and `plan`."""
    FORMAT_VERSION: ClassVar[int]

    def __init__(self, folder: Path) -> None:
        self.folder, self.id = folder.absolute(), folder.name
        if not folder.is_dir():
            raise InputError(f"There is no {self.KIND} {self.id!r:.60}. It may have been deleted.")
        self.subject = f"The {self.KIND} {self.id}"
        try:
            content = (folder / f"{self.KIND}.json").read_bytes()
            record = read_record(self.RECORD, content, self.FORMAT_VERSION, self.subject)
        except FAULTS as error:
            raise unreadable(self.subject, error, "Delete it; no other is affected.") from error
        self.plan: PlanT = record.plan
        self.data_note: DataNote = record.data
        self.name: str = record.name
        self.created: float = record.created
        self.storage_url: str | None = record.storage

    @classmethod
    def create(
        cls,
        data: Dataset,
        plan: PlanT,
        *,
        home: Path | None = None,
        name: str = "",
        storage: str | None = None,
    ) -> Self:
        """`storage` is the URL of an Optuna database to use instead of a SQLite file in the folder."""
        plan = plan.for_data(data)
        plan.check(data)
        if storage and storage.startswith(SQLITE):  # so that it resumes from any folder
            url = make_url(storage)
            storage = url.set(database=str(Path(url.database or "").absolute())).render_as_string()
        folder, note = cls.folder_in(home) / new_id(), DataNote.of(data)
        record = {"format": cls.FORMAT_VERSION, "name": name, "created": time.time(), "storage": storage}
        record |= {"data": vars(note), "plan": plan.record()}
        try:
            try:
                folder.mkdir(0o700 if storage else 0o777, parents=True)  # a URL can hold a password
                (folder / "trials").mkdir()
                if note.copy:
                    save_dataset(data, folder / "data")
                with _storage_errors(f"The {cls.KIND} could not be saved", "Check its storage and the disk"):
                    optuna.create_study(
                        storage=_storage(folder, storage), study_name=folder.name, direction="maximize"
                    )
                write_whole(folder / f"{cls.KIND}.json", json.dumps(record, indent=1).encode())
            except OSError as error:
                raise cannot_write(f"The {cls.KIND}", error) from error
        except InputError:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return cls(folder)

    @property
    @abstractmethod
    def title(self) -> str: ...

    @cached_property
    def data(self) -> Dataset:
        return self.data_note.open(self.folder / "data", f"{self.KIND} {self.id}")

    @property
    def files(self) -> list[Path]:
        """The user's files that it depends on: its data, and any SQLite storage that was named."""
        url = self.storage_url or ""
        storage = [Path(make_url(url).database or "")] if url.startswith(SQLITE) else []
        return self.data_note.files + storage

    def _reading_study(self) -> AbstractContextManager[None]:
        failure = f"The study of {self.KIND} {self.id} cannot be opened"
        return _storage_errors(failure, "Check its storage, or delete it")

    @cached_property
    def study(self) -> optuna.Study:
        with self._reading_study():
            return optuna.load_study(study_name=self.id, storage=_storage(self.folder, self.storage_url))

    def stored_trials(self) -> list[FrozenTrial]:
        with self._reading_study():
            return self.study.get_trials(deepcopy=False)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Turns a full disk or a read-only folder into a message."""
        try:
            yield
        except OSError as error:
            raise cannot_write(self.subject, error) from error

    @contextmanager
    def held(self) -> Iterator[None]:
        """Be the one process that works on it. The system lets go of the lock if the process is killed."""
        lock = FileLock(self.folder / "running.lock")
        with self.writing():
            try:
                lock.acquire(timeout=2)
            except Timeout:
                raise InputError(f"{self.subject} is running. Wait for it, or cancel it first.") from None
            try:
                for sign in ("starting", PROBLEM_FILE):
                    (self.folder / sign).unlink(missing_ok=True)
                yield
            finally:
                lock.release()

    @property
    def is_running(self) -> bool:
        with suppress(OSError):
            if time.time() - (self.folder / "starting").stat().st_mtime < STARTING_SECONDS:
                return True
        return _is_held(self.folder)

    def cancel(self) -> None:
        """Ask the process to stop. Finished trials stay, and it can be resumed."""
        with self.writing():
            (self.folder / "cancel").touch()

    def uncancel(self) -> None:
        with self.writing():
            (self.folder / "cancel").unlink(missing_ok=True)

    @property
    def is_cancelled(self) -> bool:
        return (self.folder / "cancel").exists()

    def stop_if_cancelled(self) -> None:
        if self.is_cancelled:
            raise ExperimentCancelledError

    @property
    def problem(self) -> str | None:
        """Why its last process gave up, if it did."""
        with suppress(OSError):
            return (self.folder / PROBLEM_FILE).read_text("utf-8", errors="replace")
        return None

    def status(self, n_finished: int) -> str:
        if self.is_running:
            return "running"
        if n_finished >= self.plan.n_trials:
            return "finished"
        return "cancelled" if self.is_cancelled else "stopped"

    @classmethod
    def folder_in(cls, home: Path | None = None) -> Path:
        return (home or home_dir()) / f"{cls.KIND}s"

    @classmethod
    def scan(cls, home: Path | None = None) -> tuple[list[Self], dict[str, str]]:
        """The readable ones, newest first; and for each of the others, by id, what is wrong."""
        found, problems = [], {}
        for folder in cls.folder_in(home).glob("*"):
            try:
                if RUN_ID.fullmatch(folder.name):
                    found.append(cls(folder))
            except InputError as problem:
                problems[folder.name] = str(problem)
        return sorted(found, key=lambda each: -each.created), problems

    @classmethod
    def find(cls, text: str, home: Path | None = None) -> Path:
        """The folder of the one that has this name, or an id that starts so."""
        found, problems = cls.scan(home)
        names = {each.id: each.name for each in found} | dict.fromkeys(problems, "")
        return cls.folder_in(home) / match_id(text, names, cls.KIND, cls.COMMAND)

    @classmethod
    def delete(cls, folder: Path) -> None:
        """Delete one, also a damaged one. A study in a storage of the user's own is left there."""
        subject = f"The {cls.KIND} {folder.name}"
        if _is_held(folder):
            raise InputError(f"{subject} is running. Cancel it first.")
        try:
            shutil.rmtree(folder)
        except OSError as error:
            raise InputError(f"{subject} could not be deleted: {error.strerror}.") from error


def _is_held(folder: Path) -> bool:
    if not folder.is_dir():  # the lock would make a deleted folder again
        return False
    try:
        with FileLock(folder / "running.lock", timeout=0.05, poll_interval=0.01):
            return False
    except OSError as error:
        return isinstance(error, Timeout)


def _storage(folder: Path, url: str | None) -> optuna.storages.RDBStorage:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    if url:
        return optuna.storages.RDBStorage(url)
    own = URL.create("sqlite", database=str(folder / STUDY_FILE)).render_as_string()
    options = {"poolclass": NullPool, "connect_args": {"timeout": 60}}  # no open file outlives a query
    return optuna.storages.RDBStorage(own, engine_kwargs=options)


def cause_of(error: BaseException) -> str:
    """The database's or the system's own words. Optuna calls every failed write invalid data."""
    while isinstance(error, OptunaError) and error.__cause__:
        error = error.__cause__
    cause = getattr(error, "orig", None) or getattr(error, "strerror", None) or error
    return str(cause).partition("\n")[0].rstrip(".")


@contextmanager
def _storage_errors(failure: str, advice: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*STORAGE_FAULTS, *FAULTS, ImportError, AssertionError) as error:
        raise InputError(f"{failure}: {cause_of(error)}. {advice}.") from error
