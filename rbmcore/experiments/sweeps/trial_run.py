"""Training one trial's run, and the one file that holds it with its timeline."""

import json
import math
from collections.abc import Mapping
from typing import Any

from torch import Tensor

from rbmcore.data.dataset import Dataset
from rbmcore.records import check_format
from rbmcore.store.files import pack, unpack
from rbmcore.training.devices import on_device
from rbmcore.training.run import Run
from rbmcore.training.snapshots import MIN_SNAPSHOTS, Snapshot, Timeline
from rbmcore.training.split import Split
from rbmcore.training.trainer import Callback, State

FORMAT_VERSION = 2
CURVE_POINTS = 10
"""Measuring costs as much as an epoch, so a trial is measured about this often."""


def trial_timeline(run: Run) -> Timeline:
    return Timeline(run, MIN_SNAPSHOTS)


def train_trial(timeline: Timeline, until: float = math.inf, on_epoch: Callback = lambda: None) -> None:
    run = timeline.run
    callbacks = [run.measuring(math.ceil(run.trainer.planned_epochs / CURVE_POINTS)), timeline.note, on_epoch]
    for callback in callbacks:
        callback()
    run.train(until, measure=False, callbacks=callbacks)


def pack_trial(timeline: Timeline) -> bytes:
    states = [timeline.run.state(), *timeline.states.values()]
    parts = {f"state {number}": state.tensors for number, state in enumerate(states)}
    parts |= {f"filters {epoch}": dict(snapshot.groups) for epoch, snapshot in timeline.snapshots.items()}
    return pack(
        {f"{part}:{name}": tensor for part, group in parts.items() for name, tensor in group.items()},
        format=FORMAT_VERSION,
        states=[state.record for state in states],
        checkpoints=list(timeline.states),
        filters=list(timeline.snapshots),
    )


def _record_of_format_1(tensors: Mapping[str, Tensor]) -> dict[str, Any]:
    """Format 1 kept its record as a tensor of bytes. Later formats keep it in the file's header."""
    return json.loads(tensors["record"].numpy().tobytes())


def unpack_trial(content: bytes, data: Dataset, split: Split | None = None) -> Timeline:
    tensors, record = unpack(content)
    record = record or _record_of_format_1(tensors)
    check_format(record["format"], FORMAT_VERSION, "The trial's model")

    def part(name: str) -> dict:
        return {key.partition(":")[2]: value for key, value in tensors.items() if key.startswith(f"{name}:")}

    last, *earlier = (
        State(on_device(entry), part(f"state {number}")) for number, entry in enumerate(record["states"])
    )
    timeline = trial_timeline(Run.from_state(data, last, split))
    timeline.snapshots = {epoch: Snapshot(epoch, part(f"filters {epoch}")) for epoch in record["filters"]}
    timeline.states = dict(zip(record["checkpoints"], earlier, strict=True))
    return timeline
