"""The one table of settings, gathered from the methods.

Widgets, URLs, `--set`, validation and the docs' reference all come from it.
"""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, make_dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any

from rbmcore.errors import InputError
from rbmcore.training.declarations import GROUPS, Setting
from rbmcore.training.methods import METHODS

SETTINGS = {setting.name: setting for method in METHODS.values() for setting in method.settings}

if TYPE_CHECKING:
    _Fields = Any
else:
    _Fields = make_dataclass(
        "_Fields",
        [("method", str, "rbm"), *((name, type(row.default), row.default) for name, row in SETTINGS.items())],
        frozen=True,
    )


@dataclass(frozen=True)
class Settings(_Fields):
    """All that decides a run but its data: `method`, and a field for each row of SETTINGS. Always valid."""

    if TYPE_CHECKING:

        def __init__(self, method: str = "rbm", **values: Any) -> None: ...

    def __post_init__(self) -> None:
        if not isinstance(self.method, str) or self.method not in METHODS:
            raise InputError(f"There is no method {self.method!r:.60}. Choose from {', '.join(METHODS)}.")
        for name, setting in SETTINGS.items():
            object.__setattr__(self, name, setting.check(getattr(self, name)))

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """A copy with some values replaced, each of which the method must use."""
        for name in changes:
            find_setting(name, self.method)
        return replace(self, **changes)

    def matches(self, stored: Mapping[str, Any]) -> bool:
        """Whether stored values give this run, on any device. A setting added since was off: its default."""
        assumed = {name: setting.default for name, setting in settings_of(self.method).items()}
        idle = dict.fromkeys(["device"] if self.n_labelled else ["device", "full_supervised_step"])
        return assumed | dict(stored) | idle == self.used() | idle

    def used(self) -> dict[str, Any]:
        """The values that the method reads, in the table's order."""
        return {name: getattr(self, name) for name in settings_of(self.method)}

    @property
    def has_epochs(self) -> bool:
        """Whether the method trains over epochs. A linear method is solved in one step instead."""
        return "epochs" in settings_of(self.method)

    def difference(self, other: "Settings") -> dict[str, Any]:
        """The used values of these settings that `other` does not share."""
        return {name: value for name, value in self.used().items() if value != getattr(other, name)}


def as_text(value: Any, digits: int = 12) -> str:
    """A setting's value as `Setting.parse` reads it."""
    return f"{value:.{digits}g}" if isinstance(value, float) else str(value).lower()


@cache
def settings_of(method: str) -> dict[str, Setting]:
    """The settings that a method reads, group by group."""
    rows = sorted(METHODS[method].settings, key=lambda setting: GROUPS.index(setting.group))
    return {setting.name: setting for setting in rows}


def methods_using(name: str) -> list[str]:
    return [method for method in METHODS if name in settings_of(method)]


def find_setting(name: str, method: str) -> Setting:
    usable = settings_of(method)
    if name in usable:
        return usable[name]
    if name in SETTINGS:
        raise InputError(f"{method} does not use {name}, which is for {', '.join(methods_using(name))}.")
    close = difflib.get_close_matches(name, usable, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"{method} has {', '.join(usable)}."
    raise InputError(f"There is no setting {name!r:.60}. {hint}")
