"""Twenty visitors train the opening demo on one server for ten minutes, coming and going. Then all leave."""

import os
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Error, Page

from benchmarks.serving import STAGE, button, chromium, epoch_shown, new_visitor, serve
from benchmarks.timing import Row
from benchmarks.watching import CLICK_AND_WAIT
from rbmcore.live.registry import EVICT_AFTER
from rbmcore.store import RunStore

VISITORS = int(os.environ.get("RBMCORE_SOAK_VISITORS", 20))
SECONDS = float(os.environ.get("RBMCORE_SOAK_SECONDS", 600))
TURNOVER_SECONDS = 30
"""This often one visitor closes the browser in mid-run, and a new one arrives."""
TIDY_SECONDS = 25
"""In this time the server has returned its free memory at least once."""
FLAT, NEAR = 0.05, 0.10


def _status(page: Page) -> str:
    return page.locator(".status .progress").inner_text()


def _answer_seconds(page: Page) -> float:
    """Switch to another view, and time the page's answer."""
    filters = bool(page.get_by_text("Class-relevant").count())
    view, title = ("Rebuilds", "Rebuilt from the hidden") if filters else ("Filters", "Class-relevant")
    condition = f"{STAGE}.querySelector('.body')?.textContent.includes('{title}')"
    return float(page.get_by_role("radio", name=view, exact=True).evaluate(CLICK_AND_WAIT, condition))


def _runnable_threads(process: psutil.Process) -> int:
    count = 0
    for thread in process.threads():
        with suppress(psutil.NoSuchProcess):  # it has ended since
            count += psutil.Process(thread.id).status() == psutil.STATUS_RUNNING
    return count


def _megabytes(process: psutil.Process) -> float:
    return float(process.memory_info().rss / 2**20)


@contextmanager
def _sampling(process: psutil.Process) -> Iterator[list[tuple[float, int]]]:
    """The megabytes and the runnable threads, twice a second however slowly the browser answers."""
    samples, stop = [], threading.Event()

    def sample() -> None:
        while not stop.wait(0.5):
            samples.append((_megabytes(process), _runnable_threads(process)))

    (thread := threading.Thread(target=sample)).start()
    try:
        yield samples
    finally:
        stop.set()
        thread.join()


@dataclass
class _Class:
    browser: Browser
    url: str
    pages: dict[Page, str] = field(default_factory=dict)
    """Each with the status that it last showed. The first is the next to be looked at."""
    left_at: dict[str, float] = field(default_factory=dict)
    """The epoch on show as each run was abandoned."""
    answers: list[float] = field(default_factory=list)
    looks: int = 0
    stalled: int = 0
    timed_out: int = 0

    def arrive(self) -> Page:
        page = new_visitor(self.browser, self.url, viewport={"width": 900, "height": 500})
        self.pages[page] = ""
        button(page, "Play").wait_for()
        return page

    def leave(self, page: Page) -> None:
        del self.pages[page]
        with suppress(Error):
            if epoch := epoch_shown(page):
                self.left_at[page.url.partition("live=")[2].partition(".")[0]] = epoch
        page.context.close()

    def look(self) -> None:
        page = next(iter(self.pages))
        before = self.pages[page] = self.pages.pop(page)
        self.looks += 1
        status = self.pages[page] = _status(page)
        if "Finished" in status:
            button(page, "Reset").dispatch_event("click")
        elif "Ready" in status:
            _play(page)
        else:
            self.stalled += "queue" not in status and before == status
            self.answers.append(_answer_seconds(page))

    def soak(self) -> None:
        started, turnovers = time.monotonic(), 0
        while (elapsed := time.monotonic() - started) < SECONDS:
            try:
                if elapsed > (turnovers + 1) * TURNOVER_SECONDS:
                    turnovers += 1
                    self.leave(max(self.pages, key=lambda page: "left" in self.pages[page]))
                    _play(self.arrive())
                self.look()
            except Error:  # counted and reported, so that one slow page does not cost the whole soak
                self.timed_out += 1
            time.sleep(0.5)


def _play(page: Page) -> None:
    button(page, "Play").dispatch_event("click")


def _means(values: list[float], parts: int) -> list[float]:
    return [
        statistics.mean(values[len(values) * at // parts : len(values) * (at + 1) // parts])
        for at in range(parts)
    ]


def _memory_rows(start: float, during: list[float], end: float) -> Iterator[Row]:
    late = _means(during, 6)[2:]
    spread, rise = max(late) / min(late) - 1, end / start - 1
    thirds = ", ".join(f"{mean:.0f} MB" for mean in _means(during, 3))
    yield Row("server memory in each third of the time", thirds, f"peak {max(during):.0f} MB")
    yield Row(
        f"memory flat within {FLAT:.0%} over the last two thirds",
        f"{'yes' if spread <= FLAT else 'no'}: {spread:.1%}",
        f"from the lowest to the highest of four spells: {', '.join(f'{mean:.0f}' for mean in late)} MB",
    )
    yield Row(
        f"memory back within {NEAR:.0%} of the start once all have left",
        f"{'yes' if rise <= NEAR else 'no'}: {rise:+.1%}",
        f"{end:.0f} MB, against {start:.0f} MB with one visitor who had trained one epoch",
    )


def run() -> Iterator[Row]:
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium() as browser,
        serve(Path(folder), CUDA_VISIBLE_DEVICES="") as server,
    ):
        process, visitors = psutil.Process(server.pid), _Class(browser, server.url)
        first = visitors.arrive()
        button(first, "Step").dispatch_event("click")  # so that the start has all of training's code loaded
        first.locator(".status", has_text="Paused").wait_for()
        time.sleep(TIDY_SECONDS)
        start = _megabytes(process)

        for page in [first, *(visitors.arrive() for _ in range(VISITORS - 1))]:
            _play(page)
        with _sampling(process) as samples:
            visitors.soak()
        threads = process.num_threads()
        for page in [*visitors.pages]:
            visitors.leave(page)
        time.sleep(EVICT_AFTER + 2 * TIDY_SECONDS)
        end = _megabytes(process)

        answers, runnable = visitors.answers, statistics.median(count for _, count in samples)
        looks = f"{visitors.stalled} of {visitors.looks} looks"
        yield Row(
            "visitors neither advancing nor shown a queue place", looks, f"{visitors.timed_out} timed out"
        )
        yield Row(
            "from a click to its answer",
            f"{statistics.median(answers):.1f} s",
            f"worst {max(answers):.1f} s",
        )
        yield Row("server threads wanting a core", f"median {runnable:g}", f"{threads} in all")
        yield from _memory_rows(start, [megabytes for megabytes, _ in samples], end)
        stores = [RunStore(home / "runs") for home in server.home.glob("visitors/*")]
        kept = {saved.id: saved.epoch for store in stores for saved in store.list()}
        lost = sum(kept.get(run_id, -1) < epoch - 0.05 for run_id, epoch in visitors.left_at.items())
        yield Row(
            "abandoned runs that lost training",
            f"{lost} of {len(visitors.left_at)}",
            f"{len(kept)} runs kept",
        )

        for page in [visitors.arrive() for _ in range(min(VISITORS, 5))]:
            _play(page)
            button(page, "Pause").wait_for()
    yield Row("Ctrl-C with visitors training", "exit status 0, no traceback")  # `serve` raises otherwise
