"""Whether each of the lab's demos, at full length, shows what its caption says."""

from collections.abc import Iterator
from typing import Any

from benchmarks.timing import Row
from rbmcore import load_dataset
from rbmcore.data.catalogue import CATALOGUE
from rbmcore.lessons.claims import Verdict, judge
from rbmcore.lessons.demos import DEMOS, RUN, TWIN, Demo
from rbmcore.live.comparison import Comparison
from rbmcore.live.frame import Frame
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run, twins_of


def outcome(demo: Demo, **changes: Any) -> list[Verdict]:
    data = load_dataset(demo.dataset)
    settings = resolve(data, demo.method, demo.preset, **changes)
    overrides = twins_of(settings, data)[demo.twin].overrides if demo.twin else {}
    if demo.vary:
        name, (first, *_, last) = Comparison.parse(demo.vary, demo.method)
        settings, overrides = settings.changed({name: first}), {name: last}
    runs = {RUN: Run(data, settings)}
    if overrides:
        runs[TWIN] = runs[RUN].twin_with(overrides)
    runs[RUN].measure()
    for one in runs.values():
        one.train(measure=False).measure()
    return judge(demo.claims, {name: Frame.of(one) for name, one in runs.items()})


def run() -> Iterator[Row]:
    for demo in DEMOS.values():
        if not CATALOGUE[demo.dataset].is_available():
            yield Row(demo.title, "not run", f"run `rbmcore data fetch {demo.dataset}`")
            continue
        for verdict in outcome(demo):
            yield Row(f"{demo.title}: {verdict.says}", "holds" if verdict.holds else "FAILS", verdict.figures)
