"""The one trainer behind the app, the command line, the estimators and the sweeps."""

import copy
import math
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from torch import Tensor

from rbmcore import work
from rbmcore.errors import InputError
from rbmcore.models.random_streams import RandomStreams
from rbmcore.training.batches import Batches
from rbmcore.training.devices import pick_device
from rbmcore.training.learner import Labelled, Learner, Task, check_size
from rbmcore.training.methods import METHODS
from rbmcore.training.settings import SETTINGS, Settings
from rbmcore.training.steering import Event, settings_after

PROBE_ROWS = 100
LAST_GOOD = "last_good/"

Callback = Callable[[], object]
"""Called after each epoch: to measure, save or show progress, or to stop training by raising."""


class State(NamedTuple):
    """A trainer at one moment, without its data: JSON-ready values, and tensors of its own."""

    record: dict[str, Any]
    tensors: dict[str, Tensor]


class Trainer:
    """Advances a learner batch by batch.

    The same task, settings, events and thread count give the same weights, however the batches are grouped
    into calls, and whether or not the trainer was copied or restored on the way. `script` holds changes to
    make when their step comes, which replays a steered run.
    """

    def __init__(self, settings: Settings, task: Task, script: Iterable[Event] = ()) -> None:
        check_size(settings, task.train.x.shape[1], task.n_classes, task)
        self.device = pick_device(settings)
        held_out = None if task.validation is None else self.on_device(task.validation)
        can_use = "use_unlabelled" in settings.used()
        unlabelled = task.unlabelled.to(self.device) if task.unlabelled is not None and can_use else None
        self.task = Task(self.on_device(task.train), task.n_classes, held_out, unlabelled)
        self.initial_settings = self.settings = settings
        self.random = RandomStreams(settings.seed, self.device)
        self.learner: Learner = METHODS[settings.method].learner(settings, self.task, self.random)
        balanced = settings.used().get("balance_classes", False)
        self.batches = Batches(self.task, self.learner.batch_size(settings), settings.seed, balanced=balanced)
        self.batches_per_epoch = self.batches.per_epoch
        self.step = 0
        self.seconds = 0.0
        """Time spent training, without the callbacks."""
        self.events: list[Event] = []
        self.script = list(script)
        self.failure: str | None = None
        """Why training stopped at its last good state. Any change of settings clears it."""
        stride = math.ceil(len(task.train.x) / PROBE_ROWS)
        self.probe = Labelled(self.task.train.x[::stride], self.task.train.y[::stride])
        self._follow_script()
        self._last_good = self._snapshot()

    def on_device(self, rows: Labelled) -> Labelled:
        return Labelled(rows.x.to(self.device), rows.y.to(self.device))

    @property
    def epoch(self) -> float:
        """Epochs done: 2.5 is half-way through the third."""
        return self.step / self.batches_per_epoch

    @property
    def planned_epochs(self) -> int:
        return self.learner.planned_epochs(self.settings)

    @property
    def done(self) -> bool:
        return self.failure is not None or self.epoch >= self.planned_epochs

    @property
    def batches_left_in_epoch(self) -> int:
        return self.batches_per_epoch - self.step % self.batches_per_epoch

    def next_batch(self) -> Labelled:
        """The labelled rows that the next update will see. Asking changes nothing."""
        return self.batches.labelled(self.step)

    def advance(self, batches: int = 1, callbacks: Iterable[Callback] = ()) -> None:
        """Train on that many batches, or until the planned end. This is the only training loop."""
        for _ in work.steps(range(batches)):
            if self.done:
                return
            started = time.perf_counter()
            self.learner.update(
                self.next_batch(), self.settings, self.epoch, self.batches.unlabelled(self.step)
            )
            self.step += 1
            if ends_epoch := self.step % self.batches_per_epoch == 0:
                self._end_epoch()
            self._follow_script()
            self.seconds += time.perf_counter() - started
            for callback in callbacks if ends_epoch else ():
                callback()

    def train(self, until: float = math.inf, callbacks: Iterable[Callback] = ()) -> None:
        """Train to the last planned epoch, or to the end of epoch `until`."""
        while not self.done and self.epoch < until:
            self.advance(self.batches_left_in_epoch, callbacks)

    def report_to(self, progress: Callable[[float, float], object]) -> None:
        progress(self.epoch, self.planned_epochs)

    def change(self, changes: Mapping[str, Any]) -> None:
        """Change settings from the next batch on, and record it."""
        wanted = self.settings.changed(changes)
        made = wanted.difference(self.settings)
        if fixed := [name for name in made if not SETTINGS[name].live]:
            raise InputError(f"{', '.join(fixed)} cannot change mid-run. Start a new run for that.")
        if not made:
            return
        check_size(wanted, self.task.train.x.shape[1], self.task.n_classes, self.task)
        self.settings, self.failure = wanted, None
        if self.events and self.events[-1].step == self.step:
            made = self.events.pop().changes | made
        before = settings_after(self.initial_settings, self.events)
        if kept := {name: value for name, value in made.items() if value != getattr(before, name)}:
            self.events.append(Event(self.step, kept))  # a change that was taken back leaves no record
        self.learner.changed(set(made), wanted, self.epoch)

    def further(self, epochs: int) -> dict[str, Any]:
        """The changes that train `epochs` beyond the planned end, or beyond now if that is later."""
        overshoot = max(math.ceil(self.epoch) - self.planned_epochs, 0)
        return self.learner.further(self.settings, epochs + overshoot)

    def _follow_script(self) -> None:
        while self.script and self.script[0].step <= self.step:
            self.change(self.script.pop(0).changes)

    def _end_epoch(self) -> None:
        failure = self.learner.health_check(self.probe, self.settings)
        if failure is None:
            self.learner.end_epoch(self.settings, round(self.epoch))
            self._last_good = self._snapshot()
            return
        # Go back one epoch, but keep the settings: the user mends those, and carries on from there.
        wanted, script = self.settings, self.script
        self._restore(self._last_good)
        self.change(wanted.difference(self.settings))
        self.script, self.failure = script, failure

    def _snapshot(self) -> State:
        return State(self._record(), {name: tensor.clone() for name, tensor in self.learner.state().items()})

    def _record(self) -> dict[str, Any]:
        return {
            "initial_settings": dict(vars(self.initial_settings)),
            "settings": dict(vars(self.settings)),
            "step": self.step,
            "events": [[step, dict(changes)] for step, changes in self.events],
            "script": [[step, dict(changes)] for step, changes in self.script],
            "failure": self.failure,
            "notes": copy.deepcopy(self.learner.notes),
            "noise": self.random.state(),
        }

    def _restore(self, state: State) -> None:
        record = state.record
        self.initial_settings = Settings(**record["initial_settings"])
        self.settings = Settings(**record["settings"])
        self.step, self.failure = record["step"], record["failure"]
        self.events = [Event(step, dict(changes)) for step, changes in record["events"]]
        self.script = [Event(step, dict(changes)) for step, changes in record["script"]]
        self.learner.notes = copy.deepcopy(record["notes"])
        self.learner.load_state(state.tensors)
        self.random.load_state(record["noise"])

    def state(self) -> State:
        """All that `load_state` needs. Within an epoch, that includes the last good state."""
        record, tensors = self._snapshot()
        if self._last_good.record["step"] != self.step:
            record["last_good"] = self._last_good.record
            tensors |= {LAST_GOOD + name: tensor for name, tensor in self._last_good.tensors.items()}
        return State(record, tensors)

    def load_state(self, state: State) -> None:
        """Carry on from `state`, which a trainer of the same model and task gave."""
        own = {name: tensor for name, tensor in state.tensors.items() if not name.startswith(LAST_GOOD)}
        self._restore(State(state.record, own))
        if "last_good" in state.record:
            good = {name.removeprefix(LAST_GOOD): t for name, t in state.tensors.items() if name not in own}
            self._last_good = State(state.record["last_good"], good)
        else:
            self._last_good = self._snapshot()

    def adopt(self, other: "Trainer") -> None:
        """Take over the progress of a trainer that has made the very updates that this one would have."""
        self.step, self.seconds = other.step, other.seconds
        self.learner.notes = copy.deepcopy(other.learner.notes)
        self.learner.load_state(other.learner.state())
        self.random.load_state(other.random.state())
        if self.epoch.is_integer():  # a last good state's tensors are never written to, so they can be shared
            self._last_good = State(self._record(), other._last_good.tensors)

    def copy(self) -> "Trainer":
        """An independent trainer at the same point. Only the data are shared."""
        other = Trainer(self.initial_settings, self.task)
        other.load_state(self.state())
        other.seconds = self.seconds
        return other
