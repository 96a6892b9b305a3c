"""The values that a sweep gives one setting."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from rbmcore.errors import InputError
from rbmcore.training.declarations import Setting
from rbmcore.training.settings import SETTINGS, as_text, find_setting

RANGE_POINTS, MAX_VALUES = 5, 1000
NOT_SWEPT = {
    "seed": "Repeat each trial over seeds instead (--seeds).",
    "validation": "It decides the rows that trials are scored on, so they could not be compared.",
    "finetune_keep": "Picking the best epoch would use the rows that score the trial.",
    "device": "It is not a property of the model.",
}
FORMS = "Write a list (0.1,0.5,1), a range (10:50), steps (10:50:10) or a log range (0.01:10:log)."


@dataclass(frozen=True)
class Axis:
    """A grid takes `values`. So does TPE, unless `is_range` lets it take anything between their ends."""

    name: str
    values: tuple[Any, ...]
    is_range: bool = False
    log: bool = False

    @property
    def setting(self) -> Setting:
        return SETTINGS[self.name]

    @property
    def label(self) -> str:
        return self.setting.symbol or self.setting.label.lower()

    @property
    def is_numeric(self) -> bool:
        return self.setting.bounds is not None

    @property
    def looks_logarithmic(self) -> bool:
        """Whether its values lie more evenly on a log scale."""
        if not self.is_numeric or self.values[0] <= 0 or len(self.values) < 3:
            return self.log
        return self.log or bool(_unevenness(np.log(self.values)) < _unevenness(np.array(self.values)))

    @property
    def text(self) -> str:
        """What `parse_axis` reads back."""
        if self.is_range:
            return f"{as_text(self.values[0])}:{as_text(self.values[-1])}{':log' if self.log else ''}"
        return ",".join(map(as_text, self.values))


def _unevenness(values: np.ndarray) -> float:
    return float(np.diff(values).max() / np.ptp(values))


def parse_axis(method: str, name: str, text: str) -> Axis:
    setting = find_setting(name, method)
    if name in NOT_SWEPT:
        raise InputError(f"{name} cannot be swept. {NOT_SWEPT[name]}")
    if ":" in text and setting.bounds is not None:
        return _range(setting, text)
    values = [*dict.fromkeys(setting.parse(word) for word in text.split(",") if word.strip())]
    if not 0 < len(values) <= MAX_VALUES:
        raise InputError(f"{name} needs from 1 to {MAX_VALUES} values. {FORMS}")
    return Axis(name, tuple(sorted(values)))


def _range(setting: Setting, text: str) -> Axis:
    first, last, *rest = (word.strip() for word in text.split(":"))
    low, high = setting.parse(first), setting.parse(last)
    if len(rest) > 1 or low >= high:
        raise InputError(f"{text!r:.60} is not a rising range of {setting.name}. {FORMS}")
    log = rest == ["log"]
    if log and low <= 0:
        raise InputError(f"A log range must start above 0, but that of {setting.name} starts at {low:g}.")
    if rest and not log:
        return Axis(setting.name, _steps(setting, low, high, rest[0]))
    inner = (np.geomspace if log else np.linspace)(low, high, RANGE_POINTS)[1:-1]
    rounded = (round(value) if isinstance(low, int) else float(f"{value:.3g}") for value in inner)
    values = {low, high, *(value for value in rounded if low < value < high)}
    return Axis(setting.name, tuple(sorted(values)), is_range=True, log=log)


def _steps(setting: Setting, low: float, high: float, text: str) -> tuple[Any, ...]:
    try:
        step = float(text)
    except ValueError:
        step = math.nan
    if not 0 < step < math.inf or (high - low) / step >= MAX_VALUES:
        raise InputError(
            f"The step of {setting.name} must be a number above 0 that gives at most {MAX_VALUES} values, "
            f"not {text!r:.60}."
        )
    count = math.floor((high - low) / step + 1e-9) + 1
    return tuple(setting.parse(f"{low + number * step:.12g}") for number in range(count))
