"""Where fits run: in this process, in a process a core, or on a Dask cluster.

Every fit gets one thread, so a trial's result does not depend on how many workers there are.
"""

import multiprocessing
import os
import pkgutil
import platform
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError, Future, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, NamedTuple, Protocol

import joblib
import torch

from rbmcore.errors import InputError

CONNECT_SECONDS = 10
MAX_WINDOWS_WORKERS = 61


class Worker(Protocol):
    """Holds an experiment's rows, and makes an outcome of each fit."""

    @property
    def is_interruptible(self) -> bool:
        """Whether a fit calls `on_epoch` often. If not, it gets a process that can be killed."""

    def uses_cuda(self, fit: Any) -> bool:
        """Whether the fit would take a CUDA device, if there is one."""

    def work(self, fit: Any, on_epoch: Callable[[], object] = ...) -> Any: ...

    def __reduce__(self) -> tuple[Any, tuple[Any, ...]]:
        """Its class, and the arguments that make another like it."""


class Workers(NamedTuple):
    submit: Callable[[Any], Any]
    """Gives a future of the outcome."""
    outcome: Callable[[Any], Any]
    """A finished future's result, or an InputError that says what failed."""
    capacity: Callable[[], int]
    """How many fits can run at once just now."""


def local_cores() -> int:
    """The cores that this process may use, within its affinity and a container's CPU quota."""
    return joblib.cpu_count()


def open_workers(
    worker: Worker, count: int, scheduler: str | None, on_epoch: Callable[[], object]
) -> AbstractContextManager[Workers]:
    """`on_epoch` lets a fit in this process be interrupted. Leaving the context drops all other fits."""
    if scheduler:
        return _on_dask(worker, scheduler)
    if sys.platform == "win32":
        count = min(count, MAX_WINDOWS_WORKERS)
    is_here = count == 1 and worker.is_interruptible
    return _here(worker, on_epoch) if is_here else _in_processes(worker, count)


@contextmanager
def one_thread() -> Iterator[None]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def _here(worker: Worker, on_epoch: Callable[[], object]) -> Iterator[Workers]:
    def submit(fit: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(worker.work(fit, on_epoch))
        return future

    with one_thread():
        yield Workers(submit, Future.result, lambda: 1)


def _work(worker: Worker, fit: Any) -> Any:
    torch.set_num_threads(1)
    return worker.work(fit)


_own_worker: Worker


def _start_process(worker: Worker, lifeline: Any) -> None:
    global _own_worker
    _own_worker = worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the driver

    def leave_with_the_driver() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()  # nothing is ever sent: this returns when the driver closes it, or dies
        os._exit(0)

    threading.Thread(target=leave_with_the_driver, daemon=True).start()


def _work_in_process(fit: Any) -> Any:
    return _work(_own_worker, fit)


@contextmanager
def _explained(advice: Callable[[BaseException], str | None] = lambda error: None) -> Iterator[None]:
    try:
        yield
    except (Exception, CancelledError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")[:200]
        mend = advice(error) or "A worker was lost or failed. Resume it, with fewer workers if memory ran out"
        raise InputError(
            f"Training stopped ({type(error).__name__}: {cause}). {mend}. What has finished is safe."
        ) from error


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process that starts meanwhile inherits this, so Ctrl+C cannot reach it among its imports."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _in_processes(worker: Worker, count: int) -> Iterator[Workers]:
    context = multiprocessing.get_context("spawn")
    lifeline, our_end = context.Pipe(duplex=False)
    # Each CUDA context takes GPU memory, so one process makes all the fits that need one.
    # A pool starts its processes only as fits arrive, and `is_available` opens no context.
    sizes = [count, 1] if count > 1 and torch.cuda.is_available() else [count]
    pools = [ProcessPoolExecutor(size, context, _start_process, (worker, lifeline)) for size in sizes]

    def submit(fit: Any) -> Future[Any]:
        with _interrupts_held(), _explained():
            return pools[-1 if worker.uses_cuda(fit) else 0].submit(_work_in_process, fit)

    try:
        yield Workers(submit, _explained()(Future.result), lambda: count)
    finally:
        our_end.close()
        for pool in pools:
            for process in pool._processes.values():  # one that is still starting would miss its queues
                process.kill()
            pool.shutdown(wait=False)


def _gpu() -> tuple[str, str | None] | None:
    """What tells this process's GPU from any other, or None if it has none. Asking opens no CUDA context."""
    return (platform.node(), os.environ.get("CUDA_VISIBLE_DEVICES")) if torch.cuda.is_available() else None


def _one_for_each_gpu(gpus: Mapping[str, object]) -> list[str] | None:
    """The addresses of the Dask workers that may open a CUDA context, or None if no worker has a GPU."""
    return [*{gpu: address for address, gpu in gpus.items() if gpu}.values()] or None


@contextmanager
def _on_dask(worker: Worker, scheduler: str) -> Iterator[Workers]:
    try:
        from distributed import Client
        from distributed.comm import CommClosedError
    except ImportError:
        raise InputError(
            'A cluster needs Dask. In a clone of RBM Lab, run: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r:.80}. Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error

    def advice(error: BaseException) -> str | None:
        if client.status != "running" or isinstance(
            error, CancelledError | ConnectionError | CommClosedError
        ):
            return f"The scheduler at {scheduler!r:.80} was lost. Resume it once that answers again"
        if isinstance(error, ImportError):
            return "Install this version of RBM Lab on the scheduler and on every worker, then resume it"
        return None

    explained = _explained(advice)
    with client:
        kind, arguments = worker.__reduce__()
        for run in (client.run, client.run_on_scheduler):  # a task would end a worker that cannot import it
            for needed in (_work, kind):
                explained(run)(pkgutil.resolve_name, f"{needed.__module__}:{needed.__name__}")
        # A task and not scattered data: the scheduler can then make it again when its worker dies.
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of its size
            remote = client.submit(kind, *arguments, pure=False)
        for_cuda = _one_for_each_gpu(explained(client.run)(_gpu))

        def submit(fit: Any) -> Any:
            allowed = for_cuda if worker.uses_cuda(fit) else None
            return client.submit(_work, remote, fit, pure=False, workers=allowed)

        def capacity() -> int:
            threads = client.nthreads()
            if for_cuda and not threads.keys() & for_cuda:
                raise RuntimeError("the workers that used a GPU have gone")
            return sum(threads.values())

        yield Workers(explained(submit), explained(lambda future: future.result()), explained(capacity))
