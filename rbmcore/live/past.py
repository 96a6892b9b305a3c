"""A live run's models at earlier epochs, so that its pictures can be rewound while it trains on.

The models are kept in half precision in an unnamed temporary file, which is deleted with the run.
"""

import math
import tempfile
import threading
import weakref
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import IO

import safetensors.torch
from torch import Tensor

from rbmcore.errors import InputError
from rbmcore.live.frame import AnyModel, Frame, models_of
from rbmcore.store.checkpointer import Checkpointer
from rbmcore.training.run import Run

MOST_EPOCHS, FEWEST_EPOCHS, MOST_BYTES = 100, 4, 64 * 2**20
"""A run keeps as many epochs as fit in MOST_BYTES, but from FEWEST_EPOCHS to MOST_EPOCHS."""
FIRST_EPOCHS = (0, 1, 2, 4)
LARGEST_HALF = 6e4


class Past:
    """The earlier models of one run. One thread writes them, and any thread may read them.

    A resumed run can also be rewound to the checkpoints that were saved before it was resumed.
    """

    def __init__(self, run: Run, checkpointer: Checkpointer | None = None) -> None:
        # The checkpointer itself is not kept, as it would keep a dropped twin in memory.
        self._store = checkpointer.store if checkpointer else None
        self._run_id = checkpointer.id if checkpointer else ""
        self._resumed_at = run.trainer.epoch
        self._file: IO[bytes] | None = None
        self._places: dict[float, tuple[int, int]] = {}
        """Each kept epoch's offset and length in the file."""
        self._shared: dict[float, Past] = {}
        """The epochs in which the run was the same as another, each with the past that holds it."""
        self._step = -1
        self._lock = threading.Lock()
        self._closing = ExitStack()
        weakref.finalize(self, self._closing.close)
        size = sum(2 * tensor.numel() for tensor in run.model.tensors().values())
        self._most = min(max(MOST_BYTES // size, FEWEST_EPOCHS), MOST_EPOCHS)
        self.note(run)

    def note(self, run: Run, same_as: "Past | None" = None) -> None:
        """Keep the run's models if it has just finished an early epoch, a milestone or every n-th epoch."""
        trainer, epoch = run.trainer, run.trainer.epoch
        if trainer.step == self._step or not epoch.is_integer():
            return
        self._step, stride = trainer.step, math.ceil(trainer.planned_epochs / self._most)
        if same_as and epoch in same_as._places:
            self._shared[epoch] = same_as
        elif epoch % stride == 0 or epoch in (*FIRST_EPOCHS, self._resumed_at, *run.milestones.values()):
            self._write(run)

    def _write(self, run: Run) -> None:
        model, generator = models_of(run.trainer)
        models = {"model": model} | ({"generator": generator} if generator and generator is not model else {})
        halves = {
            f"{role}/{name}": tensor.clamp_(-LARGEST_HALF, LARGEST_HALF).half().cpu().contiguous()
            for role, one in models.items()
            for name, tensor in one.tensors().items()
        }
        data = safetensors.torch.save(halves)
        with self._lock, suppress(OSError):  # on a full disk the epoch is left out, and training goes on
            self._file = self._file or self._closing.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
            offset = self._file.seek(0, 2)
            if self._file.write(data) == len(data):
                self._places[run.trainer.epoch] = offset, len(data)

    def _read(self, epoch: float) -> dict[str, Tensor]:
        assert self._file
        with self._lock:
            offset, length = self._places[epoch]
            self._file.seek(offset)
            return safetensors.torch.load(self._file.read(length))

    def _saved_epochs(self) -> list[float]:
        """The epochs from before the run was resumed that can be loaded without training."""
        if self._store is None or not self._resumed_at:
            return []
        saved = self._store.read(self._run_id)
        return [0.0, *(point.epoch for point in saved.checkpoints if point.epoch < self._resumed_at)]

    def frame_near(self, epoch: float, now: Frame) -> Frame:
        """Return the frame `now` with its models replaced by those of the kept epoch nearest to `epoch`."""

        def nearest(epochs: list[float]) -> float:
            return min([now.epoch, *(at for at in epochs if at < now.epoch)], key=lambda at: abs(at - epoch))

        if self._store is not None and epoch < self._resumed_at:
            with suppress(InputError):  # the saved run has been deleted
                if (stored := nearest(self._saved_epochs())) not in (now.epoch, *self._places):
                    self._write(self._store.load(self._run_id, stored))
        if (found := nearest([*self._places, *self._shared])) == now.epoch:
            return now
        halves = (self if found in self._places else self._shared[found])._read(found)
        gaussian, device = bool(now.generator and now.generator.visible.gaussian), now.held_out.x.device

        def restored(like: AnyModel, role: str) -> AnyModel:
            tensors = {name: halves[f"{role}/{name}"].to(device).float() for name in like.tensors()}
            return like.from_tensors(tensors, gaussian)

        is_fine_tuned = any(name.startswith("generator/") for name in halves)
        generator = now.generator and restored(now.generator, "generator" if is_fine_tuned else "model")
        return replace(now, epoch=found, model=restored(now.model, "model"), generator=generator)
