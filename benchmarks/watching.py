"""The lab in Chromium: how soon it answers, how smoothly it moves, and what watching costs training."""

import math
import os
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch

from benchmarks import timing
from benchmarks.plain_browser import PlainTab, plain_tab
from benchmarks.serving import COUNT_PICTURES, STAGE, serve
from benchmarks.timing import Row
from rbmcore import load_dataset
from rbmcore.live.comparison import Comparison
from rbmcore.live.runner import LiveRun
from rbmcore.store import Checkpointer, RunStore
from rbmcore.training.run import Run
from rbmcore.ui.lab_config import LabConfig

REPEATS = min(timing.REPEATS, 3)
SETTLING_SECONDS, COUNTED_SECONDS = 2, 20
BASELINE = os.environ.get("RBMCORE_BASELINE")
"""Another checkout, such as a release, to compare the start and Chromium's work with."""
STATUS = f"{STAGE}.querySelector('.status .progress')?.textContent"
CLICK_AND_WAIT = """(element, condition) => new Promise((resolve, reject) => {
  const start = performance.now(), met = new Function("return " + condition);
  const look = () => {
    const waited = performance.now() - start;
    if (met()) resolve(waited / 1000);
    else if (waited > 180000) reject(new Error("Still not " + condition));
    else setTimeout(look, waited < 3000 ? 10 : 100);
  };
  element.click();
  look();
})"""


def _seconds_until(tab: PlainTab, label: str, condition: str) -> float:
    """From a click on a button until a JavaScript condition holds, by the browser's own clock."""
    pressed = f"await until(() => named('button', {label!r}))"
    return float(tab.run(f"return ({CLICK_AND_WAIT})({pressed}, {condition!r})"))


@contextmanager
def _lab(**serving: Any) -> Iterator[tuple[PlainTab, float]]:
    """The opening page of a new server, which trains on the CPU, and the seconds that it took to show."""
    with tempfile.TemporaryDirectory() as folder, plain_tab(1366, 768) as tab:
        time.sleep(SETTLING_SECONDS)
        started = time.monotonic()
        with serve(Path(folder), CUDA_VISIBLE_DEVICES="", **serving) as server:
            tab.call("Page.navigate", url=server.url)
            tab.run(f"await until(() => {STATUS}?.includes('Ready'), 50)")
            opening = time.monotonic() - started
            time.sleep(SETTLING_SECONDS)
            yield tab, opening


def _whole_demos() -> Iterator[Row]:
    """Each checkout's own opening demo, from the command to its final scores."""
    checkouts: dict[str, dict[str, str]] = {"this checkout": {}}
    if BASELINE:
        checkouts[f"the checkout {Path(BASELINE).name}"] = {"PYTHONPATH": str(Path(BASELINE).resolve())}
    turns = defaultdict(list)
    for _ in range(REPEATS):
        for name, serving in checkouts.items():
            with _lab(**serving) as (tab, opening):
                before = tab.cpu_seconds()
                playing = _seconds_until(tab, "Play", f"{STATUS}.includes('Finished')")
                turns[name].append((opening, playing, tab.cpu_seconds() - before))
    for name, measured in turns.items():
        opening, playing, work = map(statistics.median, zip(*measured, strict=True))
        yield Row(f"from `rbmcore app` to the lab, {name}", f"{opening:.1f} s")
        detail = f"{work / playing:.0%} of a core, in the {playing:.1f} s from Play to the final scores"
        yield Row(f"Chromium's CPU time for the opening demo, {name}", f"{work:.1f} s", detail)


def _answers() -> Iterator[Row]:
    seconds = defaultdict(list)
    with _lab() as (tab, _):
        for _ in range(REPEATS):
            has_moved = f"{STAGE}.querySelector('.scores:not([hidden])')"
            seconds["from Play to the first frame"].append(_seconds_until(tab, "Play", has_moved))
            time.sleep(1.5)
            seconds["from Pause to its answer"].append(
                _seconds_until(tab, "Pause", f"{STATUS}.includes('Paus')")
            )
            time.sleep(1)
            _seconds_until(tab, "Reset", f"{STATUS}.includes('Ready')")
            time.sleep(1)
        _seconds_until(tab, "Play", "true")
        pictures = tab.run(f"await sleep(1000); return ({COUNT_PICTURES})({COUNTED_SECONDS})")
    for work, measured in seconds.items():
        yield Row(work, f"{statistics.median(measured):.2f} s", f"worst {max(measured):.2f} s")
    yield Row("different pictures of a mosaic", f"{pictures / COUNTED_SECONDS:.1f} a second")


def _unwatched_seconds(threads: int) -> float:
    """The opening demo and its twin, with no measuring, saving or drawing."""
    data, before = load_dataset(), torch.get_num_threads()
    run = Run(data, LabConfig.opening().settings(data).changed({"device": "cpu"}))
    torch.set_num_threads(threads)
    try:
        return sum(each.train(measure=False).seconds for each in (run.twin(), run))
    finally:
        torch.set_num_threads(before)


def _watched_seconds() -> float:
    """The same in the lab, from the click until the page shows the last epoch. No pace holds it back."""
    with _lab(first="import rbmcore.live.runner as runner; runner.SHORTEST_RUN = 1e-9") as (tab, _):
        return _seconds_until(tab, "Play", rf"/^Epoch (\d+) of \1(?!\d)/.test({STATUS})")


def _speeds() -> Iterator[Row]:
    rivals: dict[str, Callable[[], float]] = {
        "watched": _watched_seconds,
        "unwatched on one core": partial(_unwatched_seconds, 1),
        "unwatched on every core": partial(_unwatched_seconds, torch.get_num_threads()),
    }
    turns = [{name: measure() for name, measure in rivals.items()} for _ in range(REPEATS)]
    seconds = {name: statistics.median(turn[name] for turn in turns) for name in rivals}
    watched = seconds.pop("watched")
    for name, rival in seconds.items():
        work = f"the opening demo with its twin, watched, against {name}"
        shares = [turn[name] / turn["watched"] for turn in turns]
        detail = f"{watched:.1f} s to {rival:.1f} s; by turn {min(shares):.0%} to {max(shares):.0%}"
        yield Row(work, f"{rival / watched:.0%} of the speed", detail)


def _live_seconds(vary: str) -> tuple[float, float]:
    """The seconds and the CPU seconds for Xie's demo as a live run, whose dip is at three quarters."""
    data = load_dataset()
    config = LabConfig(method="mfa-rbm", changes={"device": "cpu"})
    config.comparison = Comparison.parse(vary, config.method) if vary else None
    with tempfile.TemporaryDirectory() as folder:
        run, started, worked = Run(data, config.settings(data)), time.monotonic(), time.process_time()
        live = LiveRun(run, checkpointer=Checkpointer(RunStore(Path(folder)), run))
        live.speed = math.inf
        live.compare(config.comparison)
        live.play()
        while live.busy:
            time.sleep(0.05)
        return time.monotonic() - started, time.process_time() - worked


def _side_by_side() -> Iterator[Row]:
    turns = [(*_live_seconds("lam:0.3,1,5,20"), *_live_seconds("")) for _ in range(timing.REPEATS)]
    four, four_cpu, one, one_cpu = map(statistics.median, zip(*turns, strict=True))
    work = "four values of λ side by side, against one run, saving included"
    yield Row(work, f"{four / one:.2f} times as long", f"{four:.1f} s to {one:.1f} s")
    yield Row(work, f"{four_cpu / one_cpu:.2f} times the CPU time", f"{four_cpu:.1f} s to {one_cpu:.1f} s")


def run() -> Iterator[Row]:
    yield from _whole_demos()
    yield from _answers()
    yield from _speeds()
    yield from _side_by_side()
