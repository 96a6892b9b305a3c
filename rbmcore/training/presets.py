"""Starting points, kept as TOML files in preset_files/: one named for each dataset.

A file holds `[PRESET.METHOD]` tables, where METHOD may be `all`, and a line `about` in each `[PRESET]`.
A preset is offered for the methods that have a table in it, and is laid over the one named `default`.
The table of a method that extends another is laid over that one's.
A user's own data have no file. Their presets `default` and `paper` are derived.
"""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from rbmcore.data.dataset import Dataset
from rbmcore.errors import InputError
from rbmcore.training.additions import additions_off
from rbmcore.training.data_defaults import DECIDING, data_defaults, epochs_around_dip
from rbmcore.training.methods import METHODS
from rbmcore.training.settings import Settings, settings_of

DEFAULT, PAPER = "default", "paper"
ABOUT_PAPER = "The paper's algorithm with none of our additions. The sizes and epochs follow from your data."


@cache
def _files() -> dict[str, dict[str, Any]]:
    folder = Path(__file__).with_name("preset_files")
    return {path.stem: tomllib.loads(path.read_text("utf-8")) for path in folder.glob("*.toml")}


def _presets_of(data: Dataset) -> dict[str, Any]:
    return {} if data.is_own else _files().get(data.name, {})  # a user's "digits" is not ours


def _values(preset: Mapping[str, Any], method: str) -> dict[str, Any]:
    if base := METHODS[method].extends:
        return _values(preset, base) | preset.get(method, {})
    shared = {name: value for name, value in preset.get("all", {}).items() if name in settings_of(method)}
    return shared | preset.get(method, {})


def _deciding(changes: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in changes.items() if name in DECIDING}


def method_defaults(method: str) -> Settings:
    """The settings of a method before any dataset is known."""
    return Settings(method).changed(METHODS[method].defaults)


def _sampler_defaults(data: Dataset, settings: Settings, whiten: int | None) -> dict[str, Any]:
    """What suits the sampler of `settings`, where that is not the usual one."""
    if settings.sampler != "pcd":
        return {}
    method = METHODS[settings.method]
    suited = dict(method.pcd_defaults)
    if settings.visible == "gaussian":  # their steps are sized by the data
        return {name: value for name, value in suited.items() if name not in ("learning_rate", "momentum")}
    return suited | method.pcd_data_defaults(data, settings, whiten)


def presets_for(data: Dataset, method: str) -> dict[str, str]:
    """The presets on offer, each with its one-line description."""
    presets = {DEFAULT: {"about": "A good start for this dataset and method."}} | _presets_of(data)
    if data.is_own and METHODS[method].paper_defaults:
        presets[PAPER] = {"about": ABOUT_PAPER, method: {}}
    return {
        name: preset.get("about", "")
        for name, preset in presets.items()
        if name == DEFAULT or method in preset
    }


def resolve(data: Dataset, method: str, preset: str = DEFAULT, /, **changes: Any) -> Settings:
    """The settings of a run: the method's defaults, then the data's, then the preset, then `changes`."""
    settings = method_defaults(method)
    if preset not in (offered := presets_for(data, method)):
        raise InputError(
            f"There is no preset {preset!r:.60} for {method} on {data.name}. Try {', '.join(offered)}."
        )
    own, declared = _presets_of(data), METHODS[method]
    whiten = settings.changed(changes).whiten if "whiten" in changes else None
    if data.is_own:
        settings = settings.changed(_deciding(changes))
        data = replace(data, visible=changes.get("visible", data.visible))
        whiten = 0 if whiten is None and preset == PAPER else whiten
    derived = data_defaults(data, declared, settings.used(), has_presets=bool(own), whiten=whiten)
    settings = settings.changed(derived | _values(own.get(DEFAULT, {}), method))
    if preset in own:
        settings = settings.changed(_values(own[preset], method))
    elif preset == PAPER and declared.paper_defaults:
        settings = settings.changed(additions_off(method) | declared.paper_defaults(data))
    wanted = settings.changed(changes)
    # A preset's dip and epochs were tuned, so they move only if the labels would never join in.
    if "dip" in settings.used() and (data.is_own or wanted.dip >= wanted.epochs):
        changes = epochs_around_dip(settings, wanted) | changes
        wanted = settings.changed(changes)
    if wanted.sampler == settings.sampler:
        return wanted
    return settings.changed(_sampler_defaults(data, wanted, whiten) | changes)


def changes_for(data: Dataset, settings: Settings, preset: str = DEFAULT) -> dict[str, Any]:
    """The fewest changes with which `resolve` gives these settings. One change can move another's default."""
    differing = settings.difference(resolve(data, settings.method, preset))
    deciding = {name: value for name, value in differing.items() if name in (*DECIDING, "sampler")}
    changes = deciding | settings.difference(resolve(data, settings.method, preset, **deciding))
    changes |= settings.difference(resolve(data, settings.method, preset, **changes))
    for follower in ("dip", "epochs", "learning_rate", "whiten"):  # each may follow from the others
        fewer = {name: value for name, value in changes.items() if name != follower}
        if fewer != changes and resolve(data, settings.method, preset, **fewer) == settings:
            changes = fewer
    return changes
