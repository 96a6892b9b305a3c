"""A run that trains in the background.

A page calls commands such as `play` and `steer`, which queue their work and return. The scheduler calls
`work` on another thread. It applies the queued commands, trains for one time slice, and publishes a new
`frame` for the stage to draw.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from rbmcore.errors import InputError
from rbmcore.live.comparison import Comparison, SavedValues
from rbmcore.live.frame import Frame
from rbmcore.live.past import Past
from rbmcore.live.scheduler import SLICE_SECONDS, scheduler
from rbmcore.store.checkpointer import DELETED, Checkpointer
from rbmcore.training.group import RunGroup, Twins
from rbmcore.training.learner import Task
from rbmcore.training.naming import Attempt
from rbmcore.training.run import Run
from rbmcore.training.settings import Settings
from rbmcore.work import Progress, UnwantedError

FRAME_SECONDS, UNWATCHED_FRAME_SECONDS = 0.03, 0.5
"""Seconds between two frames: at least the first while a stage asks for frames, and else the second."""
WATCHABLE, SHORTEST_RUN = 0.0, 15.0
"""The default speed. It slows a quick run down so that it lasts SHORTEST_RUN seconds."""
QUICK_SCORE = 10**10
"""`save_now` scores a finished run only if training rows × held-out rows × units is at most this."""


class LiveRun:
    """A run and its twins, trained in the background. Repeating a command does no harm."""

    def __init__(
        self, run: Run, twins: Twins | None = None, checkpointer: Checkpointer | None = None
    ) -> None:
        self.data = run.data
        self.settings: Settings = run.settings
        """The settings after every command so far. The frame may not show them yet."""
        self.twins: Twins = {}
        self.comparison: Comparison | None = None
        self._saved_values: SavedValues | None = None
        self.speed = WATCHABLE
        """The limit on epochs per second, or WATCHABLE."""
        self.place = 0
        """The run's position in the scheduler's queue, or 0 while it may train."""
        self.problem: str | None = None
        """An error that stopped training, other than the run's own failure."""
        self.unsaved: str | None = None
        """The reason why the last save failed, or None."""
        self.seconds_left: float | None = None
        self.progress: Progress | None = None
        """The progress of a long job, such as final scoring, while one is running."""
        self._group = RunGroup(run)
        self._may_sample = run.may_sample = True
        self._is_stopped = self._is_unlocked = self._was_training = False
        self._request_at_start: object = None
        self.checkpointer = checkpointer
        self._commands: deque[Callable[[], None]] = deque()
        self._target = 0.0
        """The epoch to train until: infinite while playing."""
        self._settled = True
        self._is_throttled = False
        """Whether training is limited by the chosen speed rather than by the processor."""
        self._paced_at = self._published_at = 0.0
        self._pace: deque[tuple[float, float]] = deque(maxlen=100)
        self._gate, self._lock = threading.Lock(), threading.Lock()
        self._is_frame_wanted = False
        self._pasts: WeakKeyDictionary[Run, Past] = WeakKeyDictionary({run: Past(run, checkpointer)})
        self._frame_pasts: dict[str, Past] = {}
        """The earlier models of the frame's twins, by label."""
        if run.measurement is None:
            run.measure()
        self.frame = Frame.of(run)
        self.train_beside(twins or {})
        if run.trainer.done:
            self._command(lambda: None)  # wakes the scheduler, which computes the final scores

    @property
    def playing(self) -> bool:
        return self._target == math.inf

    @property
    def task(self) -> Task:
        return self._group.run.split.task

    @property
    def untouched(self) -> bool:
        """Whether the run has neither trained nor been told to, so that replacing it loses nothing."""
        return not self._target and not self._group.run.trainer.step

    @property
    def attempt(self) -> Attempt:
        """The run's first settings and its changes, with those still queued. It never waits for training."""
        trainer = self._group.run.trainer
        changes = [(step / trainer.batches_per_epoch, made) for step, made in [*trainer.events]]
        queued = trainer.epoch, self.settings.difference(trainer.settings)
        return Attempt(trainer.initial_settings, [*changes, queued], self.data.name)

    def _reserve(self) -> None:
        if self.checkpointer:  # reserve disk space first, so a full quota loses no training
            self.checkpointer.reserve()

    def play(self) -> None:
        self._reserve()
        self.problem, self._target = None, math.inf
        self._paced_at = 0.0
        self._command(self._pace.clear)

    def pause(self) -> None:
        self._target = 0.0

    def stop(self) -> None:
        """Pause, and also cancel what a pause lets go on: twins that are catching up, and final scoring."""
        self.pause()
        self.train_beside({})
        self._is_stopped = True

    @property
    def scores_all_rows(self) -> bool:
        return not self._may_sample

    def score_all_rows(self, wanted: bool = True) -> None:
        """Ask for final scores on all rows rather than on a sample. `wanted=False` cancels that."""
        self._may_sample = not wanted
        self._command(lambda: None)

    def step(self) -> None:
        """Train to the end of the epoch, and pause."""
        self._reserve()
        self._target = math.floor(self._group.run.trainer.epoch) + 1
        self._command(self._pace.clear)

    def steer(self, changes: Mapping[str, Any]) -> None:
        """Change settings that can change mid-run."""
        self.settings = self.settings.changed(changes)
        self._command(lambda: self._group.change(changes))

    def steer_by(self, decide: Callable[[Run], Mapping[str, Any]]) -> Mapping[str, Any]:
        """Apply and return the changes that `decide` chooses, with training held still meanwhile."""
        with self.held() as run:
            self._apply_commands()
            changes = decide(run)
            self._group.change(changes)
            self.settings = run.settings
            self._publish_frame()
        self._command(lambda: None)
        return changes

    def steered(self) -> dict[str, Any]:
        """The present values of the settings that have been changed mid-run."""
        with self.held() as run:
            names = {name for event in run.trainer.events for name in event.changes}
        return {name: getattr(self.settings, name) for name in names}

    def train_beside(self, twins: Twins) -> None:
        """Train these twins beside the run, in place of any other twins or comparison."""
        if twins != self.twins:
            self._set_twins(twins, None)

    def compare(self, comparison: Comparison | None) -> None:
        """Train and save a comparison's other values beside this run, which has the first."""
        if comparison != self.comparison:
            self._set_twins(comparison.twins if comparison else {}, comparison)

    def _set_twins(self, twins: Twins, comparison: Comparison | None) -> None:
        def replace_twins() -> None:
            group = self._group
            group.bring_level()
            if self._saved_values:
                self.unsaved = self._saved_values.save(True, score=False) or self.unsaved
            saved = self._saved_values = (
                SavedValues(self.checkpointer) if comparison and self.checkpointer else None
            )
            group.are_peers, group.take_in = (
                bool(comparison),
                saved.take_in if saved else lambda _, twin: twin,
            )
            group.enter(twins)

        self.twins, self.comparison = twins, comparison
        self._command(replace_twins)

    def saved_value(self, label: str) -> Checkpointer | None:
        """The checkpointer of a comparison's twin, or None if that twin has not trained."""
        found = self._saved_values.checkpointers.get(label) if self._saved_values else None
        return found if found and found.run.trainer.step else None

    @contextmanager
    def held(self) -> Iterator[Run]:
        """Lock the run and yield it. This waits until a slice of training ends, or a long job unlocks it."""
        with self._gate:  # a waiting page holds the gate, so the trainer cannot retake the lock first
            self._lock.acquire()
        try:
            yield self._group.run
        finally:
            self._lock.release()

    def ask_for_frame(self) -> None:
        """Ask for a new frame soon. A frame copies the weights, so few are made while nobody asks."""
        self._is_frame_wanted = True

    def rewound(self, epoch: float) -> Frame:
        """The present frame with the models of the nearest kept epoch. It never waits for training."""
        frame, pasts = self.frame, self._frame_pasts
        past = self._pasts[self._group.run].frame_near(epoch, frame)
        twins = {
            label: pasts[label].frame_near(past.epoch, twin) if label in pasts else twin
            for label, twin in frame.twins.items()
        }
        return replace(past, twins=twins)

    def snapshot(self) -> Run:
        """A copy of the run as it stands."""
        with self.held() as run:
            return run.copy()

    def save_now(self) -> bool:
        """Save the run and its compared values. Return False if any training could not be saved."""
        with self.held():
            self._apply_commands()
            self._group.bring_level()
            self._save(True, score=self._is_quick_to_score)
        return self.unsaved in (None, DELETED)

    @property
    def _is_quick_to_score(self) -> bool:
        run = self._group.run
        held_out = sum(len(rows.y) for rows in run.held_out.values())
        return len(self.task.train.y) * held_out * len(self.frame.filters) <= QUICK_SCORE

    def _command(self, command: Callable[[], None]) -> None:
        self._is_stopped = False
        self._commands.append(command)
        scheduler().submit(self)

    # The scheduler's thread calls everything below, through `ready_at` and `work`.

    @property
    def _has_training(self) -> bool:
        trainer = self._group.run.trainer
        wanted = not trainer.done and trainer.epoch < self._target
        return self.problem is None and (wanted or self._group.lagging is not None)

    @property
    def busy(self) -> bool:
        """Whether a newer frame is on its way."""
        return bool(self._commands) or self._has_training or not self._settled

    @property
    def _batch_seconds(self) -> float:
        """The time from one batch to the next that the speed asks for."""
        trainer = self._group.run.trainer
        return 1 / ((self.speed or trainer.planned_epochs / SHORTEST_RUN) * trainer.batches_per_epoch)

    @property
    def _next_batch_at(self) -> float:
        return self._paced_at + self._batch_seconds

    def ready_at(self, has_slot: bool) -> float:
        if self._commands or not self._has_training:
            return 0.0
        if not has_slot:
            return math.inf
        return self._next_batch_at if self.playing and not self._group.lagging else 0.0

    def work(self, has_slot: bool) -> None:
        """Do one time slice: apply the commands, train if the run has a slot, and publish a frame if due."""
        with self.held() as run, scheduler().taking_turns(self._on_progress):
            self._settled = False
            try:
                had_commands = self._apply_commands()
                self._request_at_start = self._request
                if has_slot:
                    self._train(run)
                if not self._has_training:
                    self._settle(run)
                elif had_commands or self._is_frame_due:
                    self._publish_frame()
            except UnwantedError:
                pass  # the next slice starts from the new commands
            except Exception as error:
                known = isinstance(error, InputError)
                self.problem = str(error) if known else f"Training stopped on an error: {error!r:.200}"
                self.settings, self._target, self._settled = run.settings, 0.0, True
                if not known:
                    raise

    @property
    def _is_frame_due(self) -> bool:
        wait = FRAME_SECONDS if self._is_frame_wanted else UNWATCHED_FRAME_SECONDS
        return time.monotonic() >= self._published_at + wait

    @property
    def _request(self) -> object:
        """Everything that a long job's result depends on. If this changes, the job is cancelled."""
        return self.settings, self._group.run.settings, self.twins, self._may_sample, self._is_stopped

    def _on_progress(self, progress: Progress | None) -> None:
        """Called by a long job as it advances, and with None when it ends.

        The run is unlocked during the job, so that pages stay responsive. If a command has made the job's
        result out of date, this cancels the job by raising UnwantedError.
        """
        if progress and not self._is_unlocked:
            self._is_unlocked, self._was_training = True, self._has_training
            self._lock.release()
        if not self._is_unlocked:
            return
        self.progress = progress
        if not progress:
            with self._gate:
                self._lock.acquire()
            self._is_unlocked = False
        if self._request != self._request_at_start or (self._was_training and not self._has_training):
            raise UnwantedError

    def _apply_commands(self) -> bool:
        """Run the queued commands, and return whether there were any."""
        any_given = bool(self._commands)
        while self._commands:
            self._commands.popleft()()
        return any_given

    def _train(self, run: Run) -> None:
        """Train until the time slice ends, or until the chosen speed calls for a wait."""
        end = time.monotonic() + SLICE_SECONDS
        while self._has_training and self.ready_at(True) <= (now := time.monotonic()) < end:
            step, spare_time = run.trainer.step, self._is_throttled or not self.playing
            self._group.advance(spare_time, 0 if spare_time else self._parallel_batches(now, end))
            for one in (run, *self._group.twins.values()):
                leader = self._group.shared.leaders.get(one)
                self._past_of(one).note(one, self._past_of(leader) if leader else None)
            if run.trainer.step != step:
                paced_at = self._paced_at + max(run.trainer.step - step, 1) * self._batch_seconds
                self._paced_at = min(max(paced_at, now - SLICE_SECONDS), now)
                self._is_throttled = self._next_batch_at > time.monotonic()
                if run.trainer.epoch.is_integer():
                    self._save(False)
            if self._is_frame_due and self._has_training:
                self._publish_frame()

    def _past_of(self, run: Run) -> Past:
        if run not in self._pasts:
            saved = self._saved_values.checkpointers.values() if self._saved_values else ()
            self._pasts[run] = Past(run, next((one for one in saved if one.run is run), None))
        return self._pasts[run]

    def _parallel_batches(self, now: float, end: float) -> int:
        """How many batches the twins may train on other threads, beside the run.

        The chosen speed, the time slice and the next frame limit it. It is 0 unless the run is the only one
        on the server, as those threads take the core that serves the pages.
        """
        trainer = self._group.run.trainer
        if not (trainer.seconds and scheduler().has_only(self)):
            return 0
        overdue = min(now - self._paced_at, SLICE_SECONDS)
        due = max(overdue // self._batch_seconds, 1) if self._batch_seconds else math.inf
        return math.ceil(min(due, min(end - now, FRAME_SECONDS) * trainer.step / trainer.seconds))

    def _save(self, now: bool, score: bool = False) -> None:
        if self.checkpointer and self._group.run.trainer.step:  # or every visit would leave a run behind
            self.unsaved = self.checkpointer.save(now, score=score)
            if self._saved_values:
                self.unsaved = self._saved_values.save(now, score) or self.unsaved

    def _settle(self, run: Run) -> None:
        """Training has paused or ended: bring the scores, the store and the frame up to date."""
        self._group.side_measurements.collect(wait=True)
        if not run.is_measured or run.trainer.failure:
            self._group.measure()
        self._group.bring_level()
        is_final = run.trainer.done and not run.trainer.failure and not self._is_stopped
        self._publish_frame()
        if is_final:
            for one in (run, *self._group.twins.values()):
                one.may_sample = self._may_sample
                if not one.trainer.failure:
                    one.score()
        self._save(True)
        if is_final:
            self._publish_frame()
        if run.trainer.done and not self._commands:
            self._target = 0.0
        self._settled = True

    def _publish_frame(self) -> None:
        def scores(run: Run) -> dict[str, float]:
            is_final = run.trainer.done and not run.trainer.failure
            known = run.known_scores if is_final and len(run.known_scores) == len(run.held_out) else {}
            return {part: score.accuracy for part, score in known.items()}

        run = self._group.run
        twins = {}
        for label, twin in self._group.twins.items():
            leader = self._group.shared.leaders.get(twin)  # it trains for the twin, and is ahead mid-epoch
            twins[label] = (
                replace(Frame.of(leader), settings=twin.settings)
                if leader
                else Frame.of(twin, final=scores(twin))
            )
        self._frame_pasts = {label: self._past_of(twin) for label, twin in self._group.twins.items()}
        self.frame, self._is_frame_wanted = Frame.of(run, twins, scores(run)), False
        self._published_at = now = time.monotonic()
        self._pace.append((now, run.trainer.epoch))
        since, epoch = self._pace[0]
        gained, left = run.trainer.epoch - epoch, run.trainer.planned_epochs - run.trainer.epoch
        self.seconds_left = left * (now - since) / gained if gained > 0 else None
