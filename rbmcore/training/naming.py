"""Names for runs, made of what sets each apart from the others."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rbmcore.training.methods import METHODS
from rbmcore.training.settings import SETTINGS, Settings, as_text

MOST_SETTINGS = 3
"""A name has more settings than this only where it needs them to stand apart."""


class Attempt(NamedTuple):
    """What a run's name is made from."""

    settings: Settings
    """Those that it began with."""
    changes: Sequence[tuple[float, Mapping[str, Any]]] = ()
    """Each change made mid-run, with its epoch."""
    dataset: str = ""


def setting_texts(attempt: Attempt) -> dict[str, str]:
    """Each setting's value as text, such as "0.5", or "0.5 → 2 at epoch 12" if it was changed mid-run."""
    texts = {name: as_text(value, 6) for name, value in attempt.settings.used().items()}
    for epoch, changes in attempt.changes:
        for name, value in changes.items():
            texts[name] += f" → {as_text(value, 6)} at epoch {epoch:.4g}"
    return texts


def _phrase(name: str, text: str) -> str:
    setting, (first, *later) = SETTINGS[name], text.split(" → ")
    text = " → ".join([first, *["…"] * (len(later) > 1), *later[-1:]])
    if isinstance(setting.default, bool):
        text = text.replace("true", "on").replace("false", "off")
    return f"{setting.symbol or setting.label[0].lower() + setting.label[1:]} {text}"


def _apart_in_family(family: Sequence[Attempt]) -> list[str]:
    """For runs of one method on one dataset."""
    texts = [*map(setting_texts, family)]
    differing = [name for name in texts[0] if len({own[name] for own in texts}) > 1]

    distinct = {tuple(own.items()) for own in texts}
    holders = defaultdict[tuple[str, str], set[int]](set)
    for number, items in enumerate(distinct):
        for item in items:
            holders[item].add(number)

    def needed(own: dict[str, str]) -> list[str]:
        chosen, alike = [], set(range(len(distinct)))
        while len(alike) > 1:  # each time, the setting that tells it from the most of the rest
            chosen.append(name := min(differing, key=lambda name: len(alike & holders[name, own[name]])))
            alike &= holders[name, own[name]]
        return [name for name in differing if name in chosen]

    is_short = len(differing) <= MOST_SETTINGS
    return [
        ", ".join(_phrase(name, own[name]) for name in (differing if is_short else needed(own)))
        for own in texts
    ]


def settings_apart(attempts: Sequence[Attempt]) -> list[str]:
    """For each, the settings that tell it from the others of its method and dataset. There may be none."""
    kinds = [(attempt.settings.method, attempt.dataset) for attempt in attempts]
    found = {
        kind: iter(_apart_in_family([one for one, own in zip(attempts, kinds, strict=True) if own == kind]))
        for kind in set(kinds)
    }
    return [next(found[kind]) for kind in kinds]


def names_apart(runs: Sequence[Attempt | Settings]) -> list[str]:
    """A short name for each, such as "λ 1" and "λ 20". The method and dataset are named where they differ.

    No two names are equal: a repeat of an earlier run ends in "(2)".
    """
    attempts = [run if isinstance(run, Attempt) else Attempt(run) for run in runs]
    several_datasets = len({attempt.dataset for attempt in attempts}) > 1
    several_methods = len({attempt.settings.method for attempt in attempts}) > 1
    names, seen = [], Counter[str]()
    for attempt, settings in zip(attempts, settings_apart(attempts), strict=True):
        kind = METHODS[attempt.settings.method].title * (several_methods or several_datasets or not settings)
        name = ", ".join(filter(None, [kind + f" on {attempt.dataset}" * several_datasets, settings]))
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
