"""The live runs of this server. They belong to the process, so they outlast reruns and reloads."""

import atexit
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from rbmcore.errors import InputError
from rbmcore.live.runner import LiveRun
from rbmcore.memory import memory_limit_mb
from rbmcore.training.learner import bytes_needed

PAUSE_AFTER = 60.0
EVICT_AFTER = 180.0
"""With no browser connected, a run pauses after PAUSE_AFTER seconds and leaves memory after these."""
MAX_RUNS = 64
SWEEP_SECONDS = 5.0

Key = tuple[str, str]
"""The visitor's id and the run's id."""


@dataclass
class _Entry:
    live: LiveRun
    seen_at: float
    sessions: set[str] = field(default_factory=set)

    @property
    def megabytes(self) -> int:
        data = self.live.data
        model = bytes_needed(self.live.settings, data.n_features, data.n_classes, self.live.task)
        return (model * (1 + len(self.live.twins)) + data.x_train.nbytes) // 2**20


class Registry:
    """Keeps live runs in memory while a tab shows them, and pauses and evicts the others."""

    def __init__(
        self, is_connected: Callable[[str], bool], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._is_connected, self._clock = is_connected, clock
        self._entries: dict[Key, _Entry] = {}
        self._lock = threading.Lock()

    def get(self, key: Key, session: str) -> LiveRun | None:
        """Look a run up. It then counts as watched for as long as `session` stays connected."""
        with self._lock:
            if (entry := self._entries.get(key)) is None:
                return None
            entry.seen_at = self._clock()
            entry.sessions.add(session)
            return entry.live

    def add(self, key: Key, session: str, live: LiveRun) -> None:
        """Register a run. If memory is short, first evict the idle runs that were seen longest ago."""
        entry = _Entry(live, self._clock(), {session})
        self.evict(key)
        for other, idle in sorted(self._listing(), key=lambda item: item[1].seen_at):
            if self._has_room(entry):
                break
            if not idle.live.busy:
                self.evict(other)
        if not self._has_room(entry):
            raise InputError("The server is full of running models. Try again when one has finished.")
        with self._lock:
            self._entries[key] = entry

    def _listing(self) -> list[tuple[Key, _Entry]]:
        with self._lock:
            return list(self._entries.items())

    def _has_room(self, new: _Entry) -> bool:
        held = [entry.megabytes for _, entry in self._listing()]
        return not held or (len(held) < MAX_RUNS and sum(held) + new.megabytes <= 2 * memory_limit_mb())

    def evict(self, key: Key) -> None:
        """Stop a run, save it and drop it from memory. A run that could not be saved stays."""
        if (entry := self._entries.get(key)) is not None:
            entry.live.stop()
            if entry.live.save_now():
                with self._lock:
                    self._entries.pop(key, None)

    def leave(self, key: Key, session: str) -> None:
        """Note that `session` has left a run, and evict the run unless another tab still shows it."""
        with self._lock:
            if (entry := self._entries.get(key)) is not None:
                entry.sessions = set(filter(self._is_connected, entry.sessions - {session}))
        if entry and not entry.sessions:
            self.evict(key)

    def sweep(self) -> None:
        """Pause or evict the runs that no connected tab has shown for a while."""
        now = self._clock()
        for key, entry in self._listing():
            with self._lock:
                entry.sessions = set(filter(self._is_connected, entry.sessions))
            if entry.sessions:
                entry.seen_at = now
            elif now - entry.seen_at > EVICT_AFTER:
                self.evict(key)
            elif now - entry.seen_at > PAUSE_AFTER:
                entry.live.pause()

    def close(self) -> None:
        for key, _ in self._listing():
            self.evict(key)


def start_registry(is_connected: Callable[[str], bool]) -> Registry:
    """Create a registry, and start the thread that pauses and evicts its abandoned runs."""
    started = Registry(is_connected)

    def sweep() -> None:
        while True:
            time.sleep(SWEEP_SECONDS)
            started.sweep()

    threading.Thread(target=sweep, name="sweeper", daemon=True).start()
    atexit.register(started.close)
    return started
