"""How far a run has come, and what it is doing, in words."""

import math

from rbmcore.live.frame import Frame
from rbmcore.live.runner import LiveRun
from rbmcore.stage.scene import Status

LONG_RUN = 40


def progress_status(frame: Frame) -> Status:
    """A long run counts whole epochs. Each change of this text makes the browser lay the page out again."""
    steps = 10 if frame.planned_epochs <= LONG_RUN else 1
    epoch = math.floor(steps * frame.epoch + 1e-9) / steps
    return Status(
        frame.epoch, f"Epoch {epoch:g} of {frame.planned_epochs}", share=min(epoch / frame.planned_epochs, 1)
    )


def activity(live: LiveRun, frame: Frame) -> str:
    if frame.failure or live.problem:
        return "Stopped"
    if progress := live.progress:
        return str(progress)
    if live.busy and live.place:
        return f"The server is busy: number {live.place} in the queue"
    if live.busy and any(twin.epoch < frame.epoch - 1 and not twin.done for twin in frame.twins.values()):
        return "The others are catching up" if live.comparison else "The twin is catching up"
    if frame.done:
        return "Scoring" if live.busy and not frame.final else "Finished"
    if not live.playing and frame.epoch and (live.busy or frame is not live.frame):
        return "Pausing"
    if not live.playing:
        return "Paused" if frame.epoch else "Ready"
    if (left := live.seconds_left) is None:
        return "Training"
    return f"about {f'{left / 60:.0f} min' if left > 90 else f'{max(left, 1):.0f} s'} left"
