"""Whether each of the lab's demos, at full length, shows what its caption says."""

from collections.abc import Iterator
from typing import Any

from benchmarks.timing import Row
from rbmcore import load_dataset
from rbmcore.lessons.claims import Verdict, judge
from rbmcore.lessons.demos import DEMOS, RUN, TWIN, Demo
from rbmcore.live.frame import Frame
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run, twins_of


def outcome(demo: Demo, **changes: Any) -> list[Verdict]:
    data = load_dataset(demo.dataset)
    runs = {RUN: Run(data, resolve(data, demo.method, demo.preset, **changes))}
    if any(TWIN in (claim.higher[0], claim.lower[0]) for claim in demo.claims):
        runs[TWIN] = runs[RUN].twin_with(twins_of(runs[RUN].settings, data)[demo.twin].overrides)
    runs[RUN].measure()
    for one in runs.values():
        one.train(measure=False).measure()
    return judge(demo.claims, {name: Frame.of(one) for name, one in runs.items()})


def run() -> Iterator[Row]:
    for demo in DEMOS.values():
        for verdict in outcome(demo):
            yield Row(f"{demo.title}: {verdict.says}", "holds" if verdict.holds else "FAILS", verdict.figures)
