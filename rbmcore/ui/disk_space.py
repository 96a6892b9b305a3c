"""How much of their quota a visitor of a shared server has used, with links to their largest items."""

from collections import Counter

import streamlit as st

from rbmcore.paths import page_path
from rbmcore.store import SavedRun
from rbmcore.store.folder import SHORTEST_PREFIX
from rbmcore.store.quota import size_text
from rbmcore.ui import datasets, session
from rbmcore.ui.text import plain
from rbmcore.ui.visitor import visitor_home

LARGEST = 8
NEARLY_FULL = 0.9


def _link(thing: tuple[str, ...], size: str, runs: list[SavedRun]) -> None:
    kind, name = thing[0], thing[-1]
    query = {}
    if kind == "sweeps":
        page, title, query = "tune", f"Sweep {name[:SHORTEST_PREFIX]}", {"sweep": name}
    elif kind == "evaluations":
        page, title = "compare", f"Evaluation {name[:SHORTEST_PREFIX]}"
        query = {"view": "methods", "evaluation": name}
    elif kind == "uploads":
        page, title = "your_data", f"Upload {datasets.title_of(visitor_home().joinpath(*thing))}"
    elif thing[1] == "data":
        users = [run for run in runs if run.data.copy == name]
        page, query = "runs", {"run": users[0].id} if users else {}
        title = f"Copy of {datasets.title_of(visitor_home().joinpath(*thing))}, until its last run is deleted"
    else:
        title = " ".join([*(run.title for run in runs if run.id == name), name[:SHORTEST_PREFIX]])
        page, title, query = "runs", f"Run {title}", {"run": name}
    st.page_link(page_path(page), label=plain(f"{size}: {title}"), query_params=query)


def meter() -> None:
    """Draw the disk space meter, if this visitor has a quota."""
    if (quota := session.store().quota) is None:
        return
    usage = quota.usage()
    share = usage.total() / quota.limit
    label = f"Disk space: {size_text(usage.total()).removesuffix(' MB')} of {size_text(quota.limit)}"
    icon = ":material/warning:" if share >= NEARLY_FULL else ":material/hard_drive:"
    popover = st.popover(label, icon=icon, key="disk_space", on_change="rerun")
    if popover.open:
        with popover, st.container(key="largest", gap="xsmall"):
            st.progress(min(share, 1.0))
            st.caption(
                "Runs, sweeps, evaluations and uploads count. Once it is full, new ones are refused, and "
                "those under way are still saved. These are the largest: open one to export or delete it."
            )
            things = Counter({thing: size for thing, size in usage.items() if len(thing) > 1})
            runs = session.store().list()
            for thing, size in things.most_common(LARGEST):
                _link(thing, size_text(size), runs)
