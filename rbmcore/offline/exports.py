"""The offline pages as entries of an Export menu."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from rbmcore.offline import own_data
from rbmcore.offline.comparison_page import comparison_page
from rbmcore.offline.page import Page
from rbmcore.offline.run_page import saved_run_page
from rbmcore.store import RunStore, SavedRun
from rbmcore.viz.comparison import Group
from rbmcore.viz.exports.menu import Export
from rbmcore.viz.units import WEIGHTS

PAGE, PAGE_WITH_ROWS = "page", "page-with-example-rows"


def _entry(title: str, make: Callable[[], Page], note: str = "") -> Export:
    page = cache(make)
    return Export(
        title, ("html",), lambda _: page().html.encode(), note, lambda: "" if note else page().contents
    )


def _entries(make: Callable[[bool], Page], runs: Sequence[SavedRun]) -> dict[str, Export]:
    entries = {PAGE: _entry("A page that plays it", partial(make, False))}
    if any(saved.data.copy for saved in runs):
        entries[PAGE_WITH_ROWS] = _entry("With example rows", partial(make, True), own_data.WITH_ROWS)
    return entries


def run_pages(store: RunStore, saved: SavedRun, show: str = WEIGHTS) -> dict[str, Export]:
    return _entries(partial(saved_run_page, store, saved, show), [saved])


def comparison_pages(store: RunStore, groups: Sequence[Group], show: str = WEIGHTS) -> dict[str, Export]:
    return _entries(partial(comparison_page, store, groups, show), [group.runs[0] for group in groups])
