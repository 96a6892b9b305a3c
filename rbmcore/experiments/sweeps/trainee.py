"""A trial's run with the snapshots of its past, and the one file that holds both."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field

import torch
from safetensors.torch import load, save

from rbmcore.data.dataset import Dataset
from rbmcore.training.run import Run
from rbmcore.training.split import Split
from rbmcore.training.store.filters import FEWEST_SNAPSHOTS, Filters, take_filters, thinned
from rbmcore.training.trainer import State

FORMAT_VERSION = 1
CURVE_POINTS = 10


@dataclass
class Trainee:
    run: Run
    filters: dict[float, Filters] = field(default_factory=dict)
    checkpoints: dict[float, State] = field(default_factory=dict)

    def train(self, until: float = math.inf, on_epoch: Callable[[], object] = lambda: None) -> None:
        """Measuring costs as much as an epoch, so it happens about CURVE_POINTS times in a whole run."""
        stride = math.ceil(self.run.trainer.planned_epochs / CURVE_POINTS)

        def note(run: Run) -> None:
            epoch = run.trainer.epoch
            if (epoch % stride == 0 or run.trainer.done) and not run.is_measured:
                run.measure()
            if epoch and epoch in run.trainer.learner.milestones(run.settings).values():
                self.checkpoints[epoch] = run.state()
            self.filters[epoch] = take_filters(run.trainer.learner, epoch)
            wanted = thinned(self.filters, FEWEST_SNAPSHOTS)
            self.filters = {taken: filters for taken, filters in self.filters.items() if taken in wanted}
            on_epoch()

        note(self.run)
        self.run.train(until, measure=False, on_epoch=note)

    def pack(self) -> bytes:
        """Safetensors, in which the tensor `record` is JSON."""
        states = [self.run.state(), *self.checkpoints.values()]
        record = {
            "format": FORMAT_VERSION,
            "states": [state.record for state in states],
            "checkpoints": list(self.checkpoints),
            "filters": list(self.filters),
        }
        parts = {f"state {number}": state.tensors for number, state in enumerate(states)}
        parts |= {f"filters {epoch}": dict(filters.groups) for epoch, filters in self.filters.items()}
        tensors = {
            f"{part}:{name}": tensor.cpu().contiguous()
            for part, group in parts.items()
            for name, tensor in group.items()
        }
        text = bytearray(json.dumps(record).encode())
        return save(tensors | {"record": torch.frombuffer(text, dtype=torch.uint8)})

    @classmethod
    def unpack(cls, content: bytes, data: Dataset, split: Split | None = None) -> "Trainee":
        tensors = load(content)
        record = json.loads(tensors["record"].numpy().tobytes())
        if record["format"] != FORMAT_VERSION:
            raise ValueError("another format")

        def part(name: str) -> dict[str, torch.Tensor]:
            return {
                key.partition(":")[2]: value for key, value in tensors.items() if key.startswith(f"{name}:")
            }

        last, *earlier = (State(entry, part(f"state {i}")) for i, entry in enumerate(record["states"]))
        return cls(
            Run.from_state(data, last, split),
            {epoch: Filters(epoch, part(f"filters {epoch}")) for epoch in record["filters"]},
            dict(zip(record["checkpoints"], earlier, strict=True)),
        )
