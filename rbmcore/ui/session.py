"""One browser tab's config and run, and how the URL carries both across reloads."""

import hashlib
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from rbmcore.data.catalogue import DEFAULT_DATASET
from rbmcore.data.dataset import Dataset
from rbmcore.data.storage import dataset_key
from rbmcore.errors import InputError
from rbmcore.live.registry import Registry, start_registry
from rbmcore.live.runner import LiveRun
from rbmcore.paths import page_path
from rbmcore.store import Checkpointer, RunStore
from rbmcore.store.quota import Quota
from rbmcore.training.presets import DEFAULT, presets_for
from rbmcore.training.run import Run, twins_of
from rbmcore.training.settings import Settings
from rbmcore.ui.closed_tabs import session_id
from rbmcore.ui.datasets import choices, key_of, open_data
from rbmcore.ui.lab_config import QUERY_KEYS, LabConfig, twin_in_url
from rbmcore.ui.text import guarded
from rbmcore.ui.visitor import is_private, visitor_home, visitor_id

RUN_PARAMETER = "live"
LESSON_PREFIX = "lesson."
"""The prefix of the id of a lesson's run."""
LAB = "lab"
ON_SCREEN = "run on screen"
"""A key in the session state. It names the run that the lab or a lesson showed last, for Inspect."""
_starting = threading.Lock()
WITH_TWIN = "-twin-"
"""Separates the run key from the twin's name in the URL. Outside the lab, the URL holds no config."""


def registry() -> Registry:
    """The process's live runs."""
    with _starting:
        return _registry()


@cache
def _registry() -> Registry:
    return start_registry(
        lambda session: runtime.exists() and runtime.get_instance().is_active_session(session)
    )


def store() -> RunStore:
    """This visitor's saved runs. Only where visitors are kept apart does each have a quota."""
    return RunStore(visitor_home() / "runs", Quota.of(visitor_home()) if is_private() else None)


def config() -> LabConfig:
    return st.session_state["config"]


def tell(message: str) -> None:
    """Leave a plain-text message for the lab to show once."""
    st.session_state.setdefault("messages", []).append(message)


def _run_key(run_id: str) -> str:
    """A run's id with a digest that ties it to this visitor. In anyone else's browser it opens nothing."""
    return f"{run_id}.{hashlib.sha256(f'{visitor_id()} {run_id}'.encode()).hexdigest()[:10]}"


def _config_from_url() -> LabConfig:
    found, faults = LabConfig.from_query(st.query_params)
    try:
        data = open_data(found.dataset)
    except InputError as error:
        faults.append(str(error))
        found.dataset, data = DEFAULT_DATASET, open_data(DEFAULT_DATASET)
    if found.preset not in presets_for(data, found.method):
        faults.append(f"There is no preset {found.preset!r:.60} here.")
        found.preset = DEFAULT
    if faults:
        tell(f"Part of the link was left out. {' '.join(faults)}")
    return found


def went_back() -> bool:
    """Whether Back or Forward caused this run of the page."""
    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation


def arrive(in_lab: bool) -> None:
    """Read the URL on a tab's first page, and after Back in the lab.

    On other pages, add the run key to it.
    """
    if "config" not in st.session_state or (in_lab and went_back()):
        _read_url(in_lab)
    if in_lab:
        st.session_state[ON_SCREEN] = LAB
    key = _run_parameter()
    if key and not in_lab and st.query_params.get(RUN_PARAMETER) != key:  # the lab calls `write_url`
        st.query_params[RUN_PARAMETER] = key


def _read_url(in_lab: bool) -> None:
    run_key, _, twin = st.query_params.get(RUN_PARAMETER, "").partition(WITH_TWIN)
    run_id = run_key.rpartition(".")[0]
    _switch_to(run_id if run_key == _run_key(run_id) else None)
    live, has_config = current_run(), bool(QUERY_KEYS & st.query_params.keys())
    if live and not (in_lab and has_config) and not _has_lost_its_data(live):
        follow(live, twin=twin_in_url(twin))
    elif not has_config:
        st.session_state["config"] = LabConfig.opening()
    else:
        found = _config_from_url()
        st.session_state["config"] = found
        if live := steerable_run():
            found.changes |= live.steered()  # the address may be older than they are


def _has_lost_its_data(live: LiveRun) -> bool:
    """Whether this is an untrained run on an upload that has been deleted.

    Setting the controls to such a run would save the upload again, and so undo the deletion.
    """
    if not (live.untouched and live.data.is_own):
        return False
    digest = dataset_key(live.data)
    return not any(key.endswith(digest) for key in choices())


def _run_parameter() -> str:
    run_id, twin = st.session_state["run_id"], config().twin
    return _run_key(run_id) + (WITH_TWIN + twin if twin else "") if run_id else ""


def write_url() -> None:
    """Put the config and the run in the URL.

    It is one step, or Back could pair an old run with a new config.
    """
    present = st.query_params.to_dict()
    wanted = config().query() | {name: value for name, value in present.items() if name not in QUERY_KEYS}
    if key := _run_parameter():
        wanted[RUN_PARAMETER] = key
    if wanted != present:
        st.query_params.from_dict(wanted)


def follow(live: LiveRun, twin: str | None = None) -> None:
    """Set the controls to what a run is using. The choice of twin stays as it is, unless `twin` is given."""
    twin = config().twin if twin is None else twin
    found = LabConfig.of(key_of(live.data), live.data, live.settings, twin)
    tries = config().tries if "config" in st.session_state else ()
    st.session_state["config"] = replace(found, comparison=live.comparison, tries=tries)


def twin_beside(live: LiveRun) -> str:
    """The name of the twin that trains beside a run, if one does."""
    named = twins_of(live.settings, live.data).items()
    return next((name for name, twin in named if twin.overrides in live.twins.values()), "")


def chosen_data() -> Dataset:
    """The chosen dataset. If that has gone, the controls go back to the run's, or to the opening demo."""
    try:
        return open_data(config().dataset)
    except InputError as error:
        tell(str(error))
    if (live := current_run()) and not live.untouched:
        follow(live)
    else:
        st.session_state["config"] = LabConfig.opening()
    return open_data(config().dataset)


def take_up(checkpointer: Checkpointer) -> LiveRun:
    """Make this the tab's run. The previous run stays saved, and pauses unless another tab shows it."""
    live = LiveRun(checkpointer.run, checkpointer=checkpointer)
    live.speed = st.session_state.get("speed", live.speed)
    registry().add((visitor_id(), checkpointer.id), session_id(), live)
    _switch_to(checkpointer.id)
    return live


def _switch_to(run_id: str | None) -> None:
    # Any use of the session's state may be where the next click stops this one, so the switch is the last.
    visitor, before = visitor_id(), st.session_state.get("run_id")
    st.session_state["run_id"] = run_id
    if before not in (None, run_id):
        registry().leave((visitor, before), session_id())


def current_run() -> LiveRun | None:
    """This tab's run in the lab, brought back from disk if it was evicted or the server has restarted."""
    if (run_id := st.session_state["run_id"]) is None:
        return None
    live = registry().get((visitor_id(), run_id), session_id())
    if live is None:
        st.session_state["run_id"] = None
        try:
            return take_up(Checkpointer.resume(store(), run_id)) if run_id in store() else None
        except InputError as error:
            tell(str(error))
    return live


def steerable_run() -> LiveRun | None:
    """This tab's run, if the controls are about its dataset and method."""
    live = current_run()
    same = live and live.settings.method == config().method
    return live if live and same and live.data.fingerprint == chosen_data().fingerprint else None


def run_button(label: str, action: Callable[[LiveRun], None], *, at: object = "", **more: Any) -> None:
    """Draw a button that acts on this tab's present run. A click is ignored if the run has been replaced.

    Pass a different `at` for buttons that have the same label and run, but whose clicks must not be confused.
    """
    run_id = st.session_state["run_id"]

    def click() -> None:
        with guarded():
            if st.session_state["run_id"] == run_id and (live := current_run()):
                action(live)

    st.button(label, key=f"lab.{label}.{run_id}.{at}", on_click=click, **more)


def start_run(data: Dataset, settings: Settings) -> LiveRun:
    """A new run for this tab. If the settings are refused, the present run stays."""
    return take_up(Checkpointer(store(), Run(data, settings)))


def add_side_run(name: str, live: LiveRun) -> None:
    """Hold a live run beside the lab's, such as a lesson's. It survives reloads, but is not saved."""
    registry().add((visitor_id(), f"side {name}"), session_id(), live)


def side_run(name: str) -> LiveRun | None:
    """This visitor's side run of that name, if the server still holds it."""
    return registry().get((visitor_id(), f"side {name}"), session_id())


def open_in_lab(run_id: str, *, play: bool = False) -> None:
    """Go to the lab with a saved run. Not for use in a callback."""
    is_same = run_id == st.session_state["run_id"]  # another run's twin would have to replay all its epochs
    twin = config().twin if is_same else ""
    live = registry().get((visitor_id(), run_id), session_id()) or take_up(
        Checkpointer.resume(store(), run_id)
    )
    _switch_to(run_id)
    follow(live, twin=twin or twin_beside(live))
    if play:
        live.play()
    st.switch_page(page_path("lab"))


def start_in_lab(dataset: str, settings: Settings | None = None, *, play: bool = False) -> None:
    """Go to the lab with a new run: by default, of the lab's present method. Not for use in a callback."""
    data = open_data(dataset)
    live = start_run(data, settings or LabConfig(dataset, config().method).settings(data))
    follow(live)
    if play:
        live.play()
    st.switch_page(page_path("lab"))
