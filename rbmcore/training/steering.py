"""Changes made mid-run, and which of them are part of a run."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from rbmcore.training.settings import Settings

PHASE_LENGTHS = ("epochs", "finetune_epochs")
PLAN_LENGTHS = (*PHASE_LENGTHS, "patience")
"""The settings that can end a run on the spot, with no further batch."""


class Event(NamedTuple):
    """A change of settings, made after `step` batches."""

    step: int
    changes: dict[str, Any]


def settings_after(settings: Settings, events: Iterable[Event]) -> Settings:
    for event in events:
        settings = settings.changed(event.changes)
    return settings


def trained_part(
    initial: Settings,
    events: Iterable[Event],
    step: int,
    *,
    finished: bool,
    failed: bool = False,
    epoch: float = 0,
) -> tuple[Settings, list[Event]]:
    """The settings of the first batch, and the later changes that had a part in a run of `step` batches.

    A change after the last batch counts only if it cut the run short at that `epoch`, or if the run
    failed with it.
    """
    kept, now = [], initial
    for at, changes in events:
        if at >= step > 0 and not failed:
            ended_it = finished and epoch < sum(now.used().get(name, 0) for name in PHASE_LENGTHS)
            changes = {name: value for name, value in changes.items() if ended_it and name in PLAN_LENGTHS}
        changes = {name: value for name, value in changes.items() if value != getattr(now, name)}
        now = now.changed(changes) if changes else now
        if not at:
            initial = now
        elif changes:
            kept.append(Event(at, changes))
    return initial, kept
