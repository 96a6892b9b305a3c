"""Shares the cores between all live runs and long jobs, so that no visitor can starve the others.

- A *slice* is about 0.1 s of computing. Runs and long jobs take turns, one slice each.
- The number of *workers* limits how many slices compute at once. A worker is not a thread: a long job keeps
  its own thread while it waits for its next slice.
- A *slot* allows a run to train. Runs without one wait in a queue, but their commands are still applied.
- *Long work* is anything slow besides training, such as scoring or making an export.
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
"""The number of slots for each worker. Further runs wait in a queue, and see their place in it."""
LONGEST_TURN = 90.0
"""Seconds after which a run gives its slot to one that waits."""
SLICE_SECONDS, OVERDUE = 0.1, 0.2
"""The length of a slice, and the time after which a slice no longer counts against the workers.

A slice may be unable to end, as inside a call to LAPACK. It then runs on beside the others.
"""
SWITCH_SECONDS = 0.0005
"""Python's thread switch interval.

Each torch call releases the GIL, and waits up to this long to get it back from a thread that draws.
"""
LONG_WORK = "long work"
"""Stands for all long jobs. Together they get one slice a round, so more of them do not slow the runs."""


class Schedulable(Protocol):
    """What the scheduler needs of a live run."""

    place: int
    """Its place in the queue, or 0 while it has a slot."""

    @property
    def busy(self) -> bool:
        """Whether it has, or will have, work to do."""

    def ready_at(self, has_slot: bool) -> float:
        """When it next wants a worker, on the monotonic clock."""

    def work(self, has_slot: bool) -> None:
        """Do one slice of work. Without a slot, only apply commands, and do not train."""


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
        """The start time of each slice in progress, by its thread's id."""
        self._waiting: deque[int] = deque()
        """The threads whose long work waits for a slice."""
        self._stopping = False
        self._trainer_threads: list[threading.Thread] = []
        """The threads that work on runs. After a slice, one takes the next itself and wakes no other."""
        with self._wake:
            self._add_thread()

    def submit(self, job: Schedulable) -> None:
        """Say that a job has something new to do."""
        with self._wake:
            if job not in self._queue:
                self._queue.append(job)
            self._arrange()
            self._wake.notify_all()

    def has_only(self, job: Schedulable) -> bool:
        """Whether `job` is the only run with work to do, and no long job is waiting."""
        with self._wake:
            return self._queue == [job] and not self._waiting

    @contextmanager
    def taking_turns(self, listener: Listener, after: float = SLICE_SECONDS) -> Iterator[None]:
        """Make the long work in this block take turns with the runs, once it has run for `after` seconds.

        Any thread may use this. `listener` is told of the work's progress.
        """
        until = time.monotonic() + after

        def on_progress(progress: Progress | None) -> None:
            nonlocal until
            if progress and self._stopping:
                raise UnwantedError
            listener(progress)
            if time.monotonic() > until:
                self._wait_for_a_slice()
                until = time.monotonic() + SLICE_SECONDS

        try:
            with heard_by(on_progress):
                yield
        finally:
            self._end_slice()

    def stop(self) -> None:
        """Wait for the slices in progress to end. A thread inside torch at exit would abort the process."""
        with self._wake:
            self._stopping = True
            self._wake.notify_all()
            threads = list(self._trainer_threads)
        for thread in threads:
            thread.join()

    def _arrange(self) -> None:
        """Drop the idle runs from the queue, rotate it if a slot was held too long, and number the places."""
        now = time.monotonic()
        self._queue = [job for job in self._queue if job.busy]
        if len(self._queue) > self.slots and now - self._slot_since.get(self._queue[0], now) > LONGEST_TURN:
            self._queue.append(self._queue.pop(0))
        self._slot_since = {job: self._slot_since.get(job, now) for job in self._queue[: self.slots]}
        self._served_at = {job: self._served_at.get(job, 0) for job in (*self._queue, LONG_WORK)}
        for number, job in enumerate(self._queue):
            job.place = max(number + 1 - self.slots, 0)

    def _next(self) -> tuple[Schedulable | str | None, float]:
        """The ready job that has waited longest for a slice, or None; and the seconds to wait if need be."""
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
            if had_one and (self._waiting or threading.current_thread() not in self._trainer_threads):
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

    def _add_thread(self) -> None:
        self._trainer_threads.append(
            thread := threading.Thread(target=self._serve, name="trainer", daemon=True)
        )
        thread.start()

    def _take(self) -> Schedulable | None:
        """Wait for the next run to work on. None tells the calling thread to end.

        One thread is always kept free for the run after this one, and surplus threads end.
        """
        with self._wake:
            while not self._stopping:
                if len(self._trainer_threads) > len(self._working) + self._workers + 1:
                    self._trainer_threads.remove(threading.current_thread())
                    self._wake.notify_all()
                    break
                whose, wait = self._next()
                if whose is not None and not isinstance(whose, str):
                    self._working.add(whose)
                    self._begin_slice(whose)
                    if len(self._working) == len(self._trainer_threads):
                        self._add_thread()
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
    """The number of workers, and the number of torch threads for each.

    One core is left to the pages and the browser. torch's threads spin while they wait for each other, so one
    that loses its core stalls the rest.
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
