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

import psutil
import torch
from playwright.sync_api import Browser, Page

from benchmarks import timing
from benchmarks.serving import COUNT_PICTURES, STAGE, button, chromium, new_visitor, serve, set_speed
from benchmarks.timing import Row
from rbmcore import load_dataset
from rbmcore.live.comparison import Comparison
from rbmcore.live.runner import LiveRun
from rbmcore.store import Checkpointer, RunStore
from rbmcore.training.run import Run
from rbmcore.ui.lab_config import LabConfig

REPEATS = min(timing.REPEATS, 3)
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


def seconds_until(page: Page, label: str, condition: str) -> float:
    """From a click on a button until a JavaScript condition holds, by the browser's own clock."""
    return float(button(page, label).evaluate(CLICK_AND_WAIT, condition))


@contextmanager
def _lab(browser: Browser, **serving: Any) -> Iterator[Page]:
    """The opening page of a new server, which trains on the CPU."""
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(Path(folder), CUDA_VISIBLE_DEVICES="", **serving) as server,
    ):
        page = new_visitor(browser, server.url, viewport={"width": 1366, "height": 768})
        page.wait_for_function(f"{STATUS}?.includes('Ready')", polling=100)
        yield page
        page.context.close()


def _chromium_seconds() -> float:
    """The CPU time of all of Chromium's processes so far."""
    browsers = [child for child in psutil.Process().children(recursive=True) if "chrom" in child.name()]
    return float(sum(sum(process.cpu_times()[:2]) for process in browsers))


def _whole_demos(browser: Browser) -> Iterator[Row]:
    """Each checkout's own opening demo, from the command to its final scores."""
    checkouts: dict[str, dict[str, str]] = {"this checkout": {}}
    if BASELINE:
        checkouts[f"the checkout {Path(BASELINE).name}"] = {"PYTHONPATH": str(Path(BASELINE).resolve())}
    turns = defaultdict(list)
    for _ in range(REPEATS):
        for name, serving in checkouts.items():
            started = time.monotonic()
            with _lab(browser, **serving) as page:
                opening = time.monotonic() - started
                page.wait_for_timeout(2000)
                before = _chromium_seconds()
                playing = seconds_until(page, "Play", f"{STATUS}.includes('Finished')")
                turns[name].append((opening, playing, _chromium_seconds() - before))
    for name, measured in turns.items():
        opening, playing, work = map(statistics.median, zip(*measured, strict=True))
        yield Row(f"from `rbmcore app` to the lab, {name}", f"{opening:.1f} s")
        detail = f"{work / playing:.0%} of a core, in the {playing:.1f} s from Play to the final scores"
        yield Row(f"Chromium's CPU time for the opening demo, {name}", f"{work:.1f} s", detail)


def _median_row(work: str, measure: Callable[[], float]) -> Row:
    seconds = [measure() for _ in range(REPEATS)]
    return Row(work, f"{statistics.median(seconds):.2f} s", f"worst {max(seconds):.2f} s")


def _answers(page: Page) -> Iterator[Row]:
    def reset() -> None:
        seconds_until(page, "Reset", f"{STATUS}.includes('Ready')")
        page.wait_for_timeout(1000)

    def first_frame() -> float:
        page.wait_for_timeout(1000)
        seconds = seconds_until(page, "Play", f"!{STATUS}.startsWith('Epoch 0 ')")
        reset()
        return seconds

    def pause() -> float:
        button(page, "Play").click()
        page.wait_for_timeout(1500)
        return seconds_until(page, "Pause", f"{STATUS}.includes('Paus')")

    yield _median_row("from Play to the first frame", first_frame)
    yield _median_row("from Pause, during training, to its answer", pause)
    reset()
    button(page, "Play").click()
    page.wait_for_timeout(1000)
    yield Row("different pictures of a mosaic", f"{page.evaluate(COUNT_PICTURES, 12) / 12:.1f} a second")


def _unwatched_seconds(threads: int) -> float:
    """The opening demo and its twin, with no measuring, saving or drawing."""
    data, before = load_dataset(), torch.get_num_threads()
    run = Run(data, LabConfig.opening().settings(data).changed({"device": "cpu"}))
    torch.set_num_threads(threads)
    try:
        return sum(each.train(measure=False).seconds for each in (run.twin(), run))
    finally:
        torch.set_num_threads(before)


def _watched_seconds(browser: Browser) -> float:
    """The same in the lab, from the click until the page shows the last epoch."""
    with _lab(browser) as page:
        set_speed(page, "Full speed")
        page.wait_for_timeout(2000)
        return seconds_until(page, "Play", rf"/^Epoch (\d+) of \1(?!\d)/.test({STATUS})")


def _speeds(browser: Browser) -> Iterator[Row]:
    rivals = {
        "watched": partial(_watched_seconds, browser),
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


def _live_seconds(vary: str) -> float:
    """CPU seconds for Xie's demo as a live run, whose dip is at three quarters. Nobody watches it."""
    data = load_dataset()
    config = LabConfig(method="mfa-rbm", changes={"device": "cpu"})
    config.comparison = Comparison.parse(vary, config.method) if vary else None
    with tempfile.TemporaryDirectory() as folder:
        run, started = Run(data, config.settings(data)), time.process_time()
        live = LiveRun(run, checkpointer=Checkpointer(RunStore(Path(folder)), run))
        live.speed = math.inf
        live.compare(config.comparison)
        live.play()
        while live.busy:
            time.sleep(0.05)
        return time.process_time() - started


def _side_by_side() -> Row:
    turns = [(_live_seconds("lam:0.3,1,5,20"), _live_seconds("")) for _ in range(REPEATS)]
    four, one = map(statistics.median, zip(*turns, strict=True))
    work = "four values of λ side by side, against one run"
    return Row(
        work, f"{four / one:.2f} times the cost", f"{four:.1f} to {one:.1f} CPU seconds, saving included"
    )


def run() -> Iterator[Row]:
    with chromium() as browser:
        yield from _whole_demos(browser)
        with _lab(browser) as page:
            yield from _answers(page)
        yield from _speeds(browser)
    yield _side_by_side()
