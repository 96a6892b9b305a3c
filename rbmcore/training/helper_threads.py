"""Threads for the work that can go on beside a run's training: its measurements, and its twins' batches."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

import torch

from rbmcore.training.run import Run

HELPERS = 4
"""More than there are cores for, so that a large model's measurement does not hold up anyone else's."""
_helpers = ThreadPoolExecutor(HELPERS, thread_name_prefix="helper")

Result = TypeVar("Result")


def suits_helpers(run: Run) -> bool:
    """Not with several threads or a GPU, which one helper would be slower than, or compete with."""
    return torch.get_num_threads() == 1 and not run.monitor.scored.x.is_cuda


def hand_over(work: Callable[[], Result]) -> Future[Result] | None:
    """Start work on a helper. None if the interpreter is shutting down."""
    try:
        return _helpers.submit(work)
    except RuntimeError:
        return None


@contextmanager
def advancing(runs: Iterable[Run], count: int) -> Iterator[None]:
    """Train each run on `count` batches: during the block if a helper is free, and otherwise after it."""
    handed = {run: hand_over(partial(run.advance, count)) for run in runs}
    try:
        yield
    finally:
        for run, result in handed.items():
            if result is None or result.cancel():
                run.advance(count)
            else:
                result.result()
