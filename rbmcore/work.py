"""How long work lets others in, says how far it has got, and is stopped.

The work names a `job`, and loops over `steps` or calls `give_way`. Whoever starts it may listen: the
scheduler, to share the worker; a page or a terminal, to draw a bar. With no listener these do nothing.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")


class Progress(NamedTuple):
    title: str
    share: float
    """From 0 to 1. It stays at 0 in a job that cannot count its steps."""

    def __str__(self) -> str:
        return f"{self.title}: {int(100 * self.share)} %" if self.share else self.title


Listener = Callable[[Progress | None], None]
"""Hears None outside any job. Within one it may raise, to stop the work."""


class UnwantedError(Exception):
    """Raised by a listener when nobody waits for the result any more."""


@dataclass
class _Job:
    title: str
    start: float = 0.0
    width: float = 1.0
    """The part of the job that the present step stands for."""


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_job: ContextVar[_Job | None] = ContextVar("job", default=None)


@contextmanager
def heard_by(listener: Listener) -> Iterator[None]:
    """Listen to the work that this thread does in the block, in place of any listener outside it."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def give_way() -> None:
    """A moment at which the work can wait, or within a job be stopped."""
    if listener := _listener.get():
        now = _job.get()
        listener(Progress(now.title, now.start) if now else None)


@contextmanager
def job(title: str) -> Iterator[None]:
    """Work that changes nothing until it is over, so that others can look on and stopping it loses nothing.

    Use its result after the block: the listener can still refuse it at the end.
    """
    token = _job.set(_Job(title))
    try:
        give_way()
        yield
    finally:
        _job.reset(token)
        give_way()


def steps(items: Sequence[Item]) -> Iterator[Item]:
    """The items, giving way between them. They share the job, or the step of a loop around this one."""
    now = _job.get() or _Job("")
    start, width = now.start, now.width
    for number, item in enumerate(items):
        now.start, now.width = start + width * number / len(items), width / len(items)
        if number:
            give_way()
        yield item
    now.start, now.width = start, width
