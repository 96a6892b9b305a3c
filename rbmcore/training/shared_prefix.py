"""Runs that differ only from dip on train alike at first, so those epochs are trained only once."""

import threading
from collections.abc import Callable, Hashable

from rbmcore.training.methods import METHODS
from rbmcore.training.settings import Settings
from rbmcore.training.snapshots import Snapshot, Timeline
from rbmcore.training.trainer import State

CACHE_BYTES = 256 * 2**20
SHARES_OF_THE_EPOCHS = ("cooling", "unlabelled_after")
"""Settings through which the planned number of epochs can change the first ones."""


def shared_prefix(settings: Settings) -> tuple[Settings, int]:
    """The plain run that one with these settings equals at first, and for how many epochs."""
    method = METHODS[settings.method]
    plain, epochs = method.shared_prefix(settings)
    return Settings(**vars(settings) | {"method": plain, **method.after_shared_epochs}), epochs


def with_settings(state: State, settings: Settings) -> State:
    """A prefix's state, as if a run with `settings` had trained that far itself."""
    own = dict(vars(settings))
    return State(state.record | {"initial_settings": own, "settings": own}, state.tensors)


class PrefixCache:
    """Keeps the prefixes used last, within CACHE_BYTES but `at_least` so many. Threads may share it."""

    def __init__(self, at_least: int = 1) -> None:
        self.at_least = at_least
        self._prefixes: dict[tuple[Hashable, int], tuple[State, dict[float, Snapshot]]] = {}
        self._lock = threading.Lock()

    def fast_forward(self, timeline: Timeline, scope: Hashable, train: Callable[[float], object]) -> int:
        """Bring a new run to the end of its prefix, and return how many of the epochs were ready.

        Only runs of one `scope`, which must tell their rows, share. `train` trains the run up to an epoch.
        """
        run = timeline.run
        plain, end = shared_prefix(run.settings)
        read = plain.used()
        if not (plain.rate_decay or plain.averaging) and not any(
            name in read for name in SHARES_OF_THE_EPOCHS
        ):
            read["epochs"] = 1  # nothing looks ahead, so runs of any length share
        key = scope, Settings(plain.method, **read)
        with self._lock:  # another thread may be training these very epochs
            ready = max(
                (epoch for owner, epoch in self._prefixes if owner == key and epoch <= end), default=0
            )
            if ready:
                state, snapshots = self._prefixes[key, ready]
                run.load_state(with_settings(state, run.settings))
                timeline.snapshots = dict(snapshots)
            train(end)
            if end and not run.trainer.failure:
                self._prefixes.pop((key, end), None)
                state, snapshots = self._prefixes[key, end] = run.state(), dict(timeline.snapshots)
                size = sum(t.nbytes for t in state.tensors.values()) + sum(
                    s.nbytes for s in snapshots.values()
                )
                while len(self._prefixes) > max(CACHE_BYTES // size, self.at_least):
                    del self._prefixes[next(iter(self._prefixes))]
        return ready
