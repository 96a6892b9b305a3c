"""Our additions to the papers, named wherever a result that used them is shown."""

from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any

from rbmcore.training.methods import METHODS
from rbmcore.training.settings import SETTINGS, Settings, as_text, methods_using, settings_of


def _off_values(method: str) -> dict[str, Any]:
    return {name: row.off for name, row in SETTINGS.items()} | dict(METHODS[method].off)


def additions_off(method: str) -> dict[str, Any]:
    """The changes that switch off all of a method's additions."""
    off = _off_values(method)
    return {name: off[name] for name in settings_of(method) if off[name] is not None}


def additions(settings: Settings, changes: Iterable[Mapping[str, Any]] = ()) -> dict[str, Any]:
    """The settings beyond the papers that are on, or were at any time as `changes` followed each other.

    Those particular to the method come first, as they change it most.
    """
    off = _off_values(settings.method)
    found = {
        name: value
        for moment in accumulate(changes, Settings.changed, initial=settings)
        for name, value in moment.used().items()
        if off[name] not in (None, value) and (not (needs := SETTINGS[name].needs) or getattr(moment, needs))
    }
    return {
        name: found[name]
        for name in sorted(settings.used(), key=lambda name: len(methods_using(name)))
        if name in found
    }


def additions_note(found: Mapping[str, Any], *, as_flags: bool = False) -> str:
    """A sentence that names them by the page's labels, and for a terminal also as `--set` does."""

    def named(name: str, value: Any) -> str:
        row, text = SETTINGS[name], as_text(value, 4)
        label = row.label[0].lower() + row.label[1:]
        if as_flags:
            return f"{label} ({name}={text})"
        if isinstance(value, bool):
            return label if value else f"do not {label}"
        text = text.replace(",", "/")  # a sweep's values
        return f"{label} {row.symbol} = {text}" if row.symbol else f"{label} {text}"

    return f"Not in the papers: {', '.join(named(*item) for item in found.items())}." if found else ""
