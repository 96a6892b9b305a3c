"""The lab in Chromium: how soon it answers, how smoothly it ticks, and what watching costs training."""

import os
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from playwright.sync_api import Browser, Page

from benchmarks import timing
from benchmarks.serving import WATCH_FRAMES, button, choose, chromium, new_visitor, serve
from benchmarks.timing import Row
from rbmcore import load_dataset
from rbmcore.live.scheduler import share_out
from rbmcore.training.run import Run
from rbmcore.ui.lab_config import LabConfig
from rbmcore.ui.loading import LAB_MODULES

REPEATS = min(timing.REPEATS, 3)
BASELINE = os.environ.get("RBMCORE_BASELINE")
"""Another checkout, such as a release, to compare the first page with."""
NEVER_ALONE = "from rbmcore.live.scheduler import Scheduler; Scheduler.has_only = lambda *_: False"
STATUS = "document.querySelector('.status .progress')?.textContent"
CLICK_AND_WAIT = """(element, condition) => new Promise((resolve, reject) => {
  const start = performance.now(), met = new Function("return " + condition);
  new MutationObserver((_, observer) => {
    if (met()) { observer.disconnect(); resolve((performance.now() - start) / 1000); }
  }).observe(document.body, {subtree: true, childList: true, characterData: true});
  setTimeout(() => reject(new Error("Still not " + condition)), 180000);
  element.click();
})"""
NOTE_PICTURES = """window.drawnAt = {};
new MutationObserver((_, observer) => {
  if (document.querySelector("img.samples, .mosaic img")) drawnAt.first ??= Date.now() / 1000;
  if (document.querySelector(".mosaic img")) { drawnAt.whole = Date.now() / 1000; observer.disconnect(); }
}).observe(document, {subtree: true, childList: true});"""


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
        page = new_visitor(browser, server.url, NOTE_PICTURES)
        page.wait_for_function("drawnAt.whole", polling=500)
        yield page
        page.context.close()


def _first_pages(browser: Browser) -> Iterator[Row]:
    """From the command to the first picture of the data, and to the lab with its filters."""
    rivals: dict[str, dict[str, str]] = {"ours": {}}
    rivals["importing before the server starts"] = {"first": f"import {', '.join(LAB_MODULES)}"}
    if BASELINE:
        rivals[f"the checkout {Path(BASELINE).name}"] = {"PYTHONPATH": str(Path(BASELINE).resolve())}
    seconds = defaultdict(list)
    for _ in range(timing.REPEATS + 1):  # the first turn fills the caches of the disk and of Python
        for name, serving in rivals.items():
            started = time.time()
            with _lab(browser, **serving) as page:
                for moment, at in page.evaluate("drawnAt").items():
                    seconds[name, moment].append(at - started)
    for name in [*rivals][1:]:
        for moment, what in (("first", "the first page"), ("whole", "the whole lab")):
            ours, theirs = (statistics.median(seconds[who, moment][1:]) for who in ("ours", name))
            work = f"from `rbmcore app` to {what}, against {name}"
            yield Row(work, f"{ours / theirs:.0%} of the time", f"{ours:.1f} s to {theirs:.1f} s")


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
    seen = page.evaluate(WATCH_FRAMES, 8)
    faults = f"{seen['blank']} blank and {seen['dimmed']} dimmed of {seen['frames']} painted frames"
    yield Row("updates of the mosaics", f"{seen['updates'] / 8:.1f} a second", faults)
    reset()
    seconds = seconds_until(page, "Play", f"{STATUS}.includes('Finished')")
    yield Row("the opening demo with its twin, from Play to its final scores", f"{seconds:.1f} s")


def _unwatched_seconds(threads: int) -> float:
    """The opening demo and its twin, with no measuring, saving or drawing."""
    data, before = load_dataset(), torch.get_num_threads()
    run = Run(data, LabConfig.opening().settings(data).changed({"device": "cpu"}))
    torch.set_num_threads(threads)
    try:
        return sum(each.train(measure=False).seconds for each in (run.twin(), run))
    finally:
        torch.set_num_threads(before)


def _watched_seconds(browser: Browser, variables: Mapping[str, str]) -> float:
    """The same in the lab, from the click until the page shows the last epoch."""
    with _lab(browser, **variables) as page:
        choose(page, "Speed", "Full speed")
        page.wait_for_timeout(2000)
        return seconds_until(page, "Play", rf"/^Epoch (\d+) of \1(?!\d)/.test({STATUS})")


def _speeds(browser: Browser) -> Iterator[Row]:
    cores = torch.get_num_threads()
    arenas = {"MALLOC_ARENA_MAX": str(8 * (os.cpu_count() or 1))}  # glibc's own limit
    rivals = {
        "watched": partial(_watched_seconds, browser, {}),
        "unwatched on every core": partial(_unwatched_seconds, cores),
        "unwatched on the app's threads": partial(_unwatched_seconds, share_out(cores)[1]),
        "watched with a heap for each thread": partial(_watched_seconds, browser, arenas),
        "watched with the twin taking turns": partial(_watched_seconds, browser, {"first": NEVER_ALONE}),
    }
    turns = [{name: measure() for name, measure in rivals.items()} for _ in range(timing.REPEATS)]
    seconds = {name: statistics.median(turn[name] for turn in turns) for name in rivals}
    watched = seconds.pop("watched")
    for name, rival in seconds.items():
        work = f"the opening demo with its twin, watched, against {name}"
        shares = [turn[name] / turn["watched"] for turn in turns]
        detail = f"{watched:.1f} s to {rival:.1f} s; by turn {min(shares):.0%} to {max(shares):.0%}"
        yield Row(work, f"{rival / watched:.0%} of the speed", detail)


def run() -> Iterator[Row]:
    with chromium() as browser:
        yield from _first_pages(browser)
        with _lab(browser) as page:
            yield from _answers(page)
        yield from _speeds(browser)
