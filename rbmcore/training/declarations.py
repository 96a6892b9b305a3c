"""How a method declares itself and its settings. Nothing here loads torch, which `--help` cannot wait for."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from rbmcore.data.dataset import Dataset
from rbmcore.errors import InputError

ESSENTIAL, MODEL, OPTIMISER, FINE_TUNING, DATA = GROUPS = (
    "Essential",
    "Model",
    "Optimiser",
    "Fine-tuning",
    "Data and seed",
)


@dataclass(frozen=True)
class Setting:
    """One row of the table of settings. The type of `default` is the setting's type.

    A run that was stored before a setting existed takes its default, so a new one must default to off.
    """

    name: str
    default: Any
    label: str
    help: str
    group: str
    bounds: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    symbol: str = ""
    live: bool = False
    """Whether it can change mid-run."""
    needs_an_end: bool = False
    """Whether it plans for the last epoch, which a stream of batches does not have."""
    off: Any = None
    """Marks a setting that is not in the papers: the value that leaves it out. Results name any other."""
    needs: str = ""
    """The setting that must be above 0 for this one to have any effect."""

    @property
    def title(self) -> str:
        return f"{self.label} ({self.symbol})" if self.symbol else self.label

    @property
    def allowed(self) -> str:
        if self.bounds is None:
            return " or ".join(self.choices or ("true", "false"))
        kind = "a whole number" if isinstance(self.default, int) else "a number"
        return f"{kind} from {self.bounds[0]:.10g} to {self.bounds[1]:.10g}"

    def check(self, value: Any) -> Any:
        """The value as the setting's own type, or an InputError."""
        is_flag = isinstance(value, bool | np.bool_)
        if self.bounds is not None:
            kind = Integral if isinstance(self.default, int) else Real
            number: Any = value
            if isinstance(value, kind) and not is_flag and self.bounds[0] <= number <= self.bounds[1]:
                return type(self.default)(value)
        elif (isinstance(value, str) and value in self.choices) if self.choices else is_flag:
            return type(self.default)(value)
        raise InputError(f"{self.name} must be {self.allowed}, not {value!r:.60}.")

    def parse(self, text: str) -> Any:
        """The value that `text`, from a command line or a URL, stands for."""
        word = text.strip().lower()
        if isinstance(self.default, bool):
            return self.check({"true": True, "1": True, "false": False, "0": False}.get(word, text))
        if self.bounds is None:
            return self.check(word)
        try:
            number = float(word)
        except ValueError:
            return self.check(text)
        return self.check(int(number) if math.isfinite(number) and number.is_integer() else number)


class Twin(NamedTuple):
    """A second run on the same rows and random numbers, with one idea switched off."""

    title: str
    overrides: Mapping[str, Any]


@dataclass(frozen=True)
class Method:
    """All that pages, charts, exports, sweeps and the command line may know of a method."""

    name: str
    title: str
    about: str
    learner_path: str
    """Its `Learner`, as "module:Class". The learner's model says what the method can do."""
    estimator_path: str
    settings: tuple[Setting, ...]
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Where it departs from its settings' own defaults."""
    extends: str = ""
    """The method whose tables in the preset files lie under its own."""
    estimator_parameters: Mapping[str, Any] = field(default_factory=dict)
    """Those that pick this method, where an estimator serves several."""
    own_data_defaults: Callable[[Dataset, dict[str, Any]], dict[str, Any]] = lambda data, schedule: {}
    """Its settings for own data, given `epochs`, `batch_size`, `whiten`, an epoch's `n_rows`, `n_labels`."""
    paper_defaults: Callable[[Dataset], dict[str, Any]] | None = None
    """Its paper's optimiser, for the preset `paper` on own data. None if it is in neither paper."""
    pcd_defaults: Mapping[str, Any] = field(default_factory=dict)
    """What asking for persistent chains changes."""
    pcd_data_defaults: Callable[[Dataset, Any, int | None], dict[str, Any]] = lambda *given: {}
    """What it changes besides, given the data, the other settings, and `whiten` if the user has set it."""
    twins: Mapping[str, Twin] = field(default_factory=dict)
    """By a name that suits a URL. The first is the usual one."""
    off: Mapping[str, Any] = field(default_factory=dict)
    """Like `Setting.off`, for a setting that the papers use only in another method."""
    criterion: str = ""
    """The graphs that it builds from the labels: "fda", "mfa" or "hkmfa"."""
    after_shared_epochs: Mapping[str, Any] = field(default_factory=dict)
    """The settings that nothing reads in the shared prefix, at values that switch them off."""
    shared_prefix: Callable[[Any], tuple[str, int]] = lambda settings: (settings.method, 0)
    """The plain method that a run with these settings equals at first, and for how many epochs."""

    @property
    def learner(self) -> Any:
        return resolve_name(self.learner_path)
