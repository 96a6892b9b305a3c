"""A few workers that all live runs and long work take turns on, so that nobody takes the cores from the rest.

A worker is the right to compute, and not a thread: work that waits for its next turn keeps its own thread.
"""

import atexit
import logging
import math
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Protocol

import joblib
import torch

from rbmcore.work import Listener, Progress, UnwantedError, heard_by

THREADS_A_WORKER = 4
PLAYING_A_WORKER = 4
"""How many runs share one worker. More than that wait in a queue, and see their place in it."""
LONGEST_TURN = 90.0
"""Seconds after which a run gives its slot to one that waits."""
SLICE_SECONDS, OVERDUE = 0.1, 0.2
"""A slice's length. One that cannot end, as in a call to LAPACK, runs on beside the others once overdue."""
SWITCH_SECONDS = 0.0005
"""Each torch call lets go of Python's lock, and waits this long for it beside a thread that draws."""
LONG_WORK = "long work"
"""All of it together has one slice a round, so that more of it does not make the runs wait longer."""


class Schedulable(Protocol):
    place: int
    """Its place in the queue, or 0 while it has a slot."""

    @property
    def busy(self) -> bool:
        """Whether it has, or will have, work to do."""

    def ready_at(self, has_slot: bool) -> float:
        """When it next wants a worker, on the monotonic clock."""

    def work(self, has_slot: bool) -> None:
        """Do a short slice of work; without a slot, only what answers a click."""


class Scheduler:
    def __init__(self, workers: int, threads: int, slots: int) -> None:
        self.slots = slots
        self._workers, self._threads = workers, threads
        self._wake = threading.Condition()
        self._queue: list[Schedulable] = []
        self._slot_since: dict[Schedulable, float] = {}
        self._served_at: dict[object, float] = {}
        self._working: set[Schedulable] = set()
        self._slices: dict[int, float] = {}
        """When each thread that has a worker took it."""
        self._waiting: deque[int] = deque()
        """The threads whose long work waits for a slice."""
        self._stopping = False
        self._servers: list[threading.Thread] = []
        """The threads that take jobs. One that has done a slice takes the next itself, and wakes no other."""
        with self._wake:
            self._add_server()

    def submit(self, job: Schedulable) -> None:
        """Say that a job has something new to do."""
        with self._wake:
            if job not in self._queue:
                self._queue.append(job)
            self._arrange()
            self._wake.notify_all()

    def has_only(self, job: Schedulable) -> bool:
        """Whether nobody else has work, or waits to do some."""
        with self._wake:
            return self._queue == [job] and not self._waiting

    @contextmanager
    def taking_turns(self, listener: Listener, after: float = SLICE_SECONDS) -> Iterator[None]:
        """Have the long work in this block share the workers, `after` so many seconds. Any thread may."""
        until = time.monotonic() + after

        def hear(progress: Progress | None) -> None:
            nonlocal until
            if progress and self._stopping:
                raise UnwantedError
            listener(progress)
            if time.monotonic() > until:
                self._wait_for_a_slice()
                until = time.monotonic() + SLICE_SECONDS

        try:
            with heard_by(hear):
                yield
        finally:
            self._end_slice()

    def stop(self) -> None:
        """Let the present slices end. A thread that is inside torch at exit would abort the process."""
        with self._wake:
            self._stopping = True
            self._wake.notify_all()
            servers = list(self._servers)
        for server in servers:
            server.join()

    def _arrange(self) -> None:
        now = time.monotonic()
        self._queue = [job for job in self._queue if job.busy]
        if len(self._queue) > self.slots and now - self._slot_since.get(self._queue[0], now) > LONGEST_TURN:
            self._queue.append(self._queue.pop(0))
        self._slot_since = {job: self._slot_since.get(job, now) for job in self._queue[: self.slots]}
        self._served_at = {job: self._served_at.get(job, 0) for job in (*self._queue, LONG_WORK)}
        for number, job in enumerate(self._queue):
            job.place = max(number + 1 - self.slots, 0)

    def _next(self) -> tuple[Schedulable | str | None, float]:
        """Whose slice it is: of those that are ready, the longest without. If nobody's, how long to wait."""
        self._arrange()
        now = time.monotonic()
        overdue_in = [left for since in self._slices.values() if (left := since + OVERDUE - now) > 0]
        if len(overdue_in) >= self._workers:
            return None, min(overdue_in)
        times: dict[Schedulable | str, float]
        times = {job: job.ready_at(not job.place) for job in self._queue if job not in self._working}
        ready = [job for job, at in times.items() if at <= now] + [LONG_WORK] * bool(self._waiting)
        if ready:
            return min(ready, key=self._served_at.__getitem__), SLICE_SECONDS
        return None, min([1.0, *(at - now for at in times.values())])

    def _begin_slice(self, of: Schedulable | str) -> None:
        self._served_at[of] = self._slices[threading.get_ident()] = time.monotonic()
        if self._waiting or self._workers > 1 or of == LONG_WORK:
            self._wake.notify_all()

    def _end_slice(self) -> None:
        with self._wake:
            had_one = self._slices.pop(threading.get_ident(), None) is not None
            if had_one and (self._waiting or threading.current_thread() not in self._servers):
                self._wake.notify_all()

    def _wait_for_a_slice(self) -> None:
        with self._wake:
            self._waiting.append(me := threading.get_ident())
            self._served_at[LONG_WORK] = time.monotonic()
            self._end_slice()
            while not self._stopping:
                whose, wait = self._next()
                if whose == LONG_WORK and self._waiting[0] == me:
                    break
                self._wake.wait(wait)
            self._waiting.remove(me)
            self._begin_slice(LONG_WORK)

    def _add_server(self) -> None:
        self._servers.append(server := threading.Thread(target=self._serve, name="trainer", daemon=True))
        server.start()

    def _take(self) -> Schedulable | None:
        """The next job. One thread is always left to take the one after, and any more to spare end."""
        with self._wake:
            while not self._stopping:
                if len(self._servers) > len(self._working) + self._workers + 1:
                    self._servers.remove(threading.current_thread())
                    self._wake.notify_all()
                    break
                whose, wait = self._next()
                if whose is not None and not isinstance(whose, str):
                    self._working.add(whose)
                    self._begin_slice(whose)
                    if len(self._working) == len(self._servers):
                        self._add_server()
                    return whose
                del whose  # or an evicted run would stay in memory while this thread sleeps
                self._wake.wait(min(wait, OVERDUE) if self._queue else wait)
            return None

    def _serve(self) -> None:
        torch.set_num_threads(self._threads)
        while (job := self._take()) is not None:
            try:
                job.work(not job.place)
            except Exception:  # one visitor's run must not take the worker from everyone else
                logging.getLogger(__name__).exception("A run failed")
            with self._wake:
                self._working.discard(job)
                self._end_slice()
            del job


_starting = threading.Lock()


def share_out(cores: int) -> tuple[int, int]:
    """How many workers, and threads for each.

    One core is left to the pages and the browser: torch's threads spin while they wait for each other, so
    one that loses its core stalls the rest.
    """
    usable = max(cores - 1, 1)
    workers = math.ceil(usable / THREADS_A_WORKER)
    return workers, usable // workers


@cache
def _start() -> Scheduler:
    workers, threads = share_out(min(torch.get_num_threads(), joblib.cpu_count()))
    torch.set_num_threads(threads)
    sys.setswitchinterval(SWITCH_SECONDS)
    started = Scheduler(workers, threads, workers * PLAYING_A_WORKER)
    atexit.register(started.stop)
    return started


def scheduler() -> Scheduler:
    """The process's scheduler."""
    with _starting:
        return _start()
