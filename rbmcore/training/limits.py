"""Sizes past which a run is refused before anything is allocated."""

import os

from rbmcore.errors import InputError
from rbmcore.training.methods import METHODS
from rbmcore.training.settings import Settings

DEFAULT_MEMORY_MB = 4096


def memory_limit_mb() -> int:
    text = os.environ.get("RBMCORE_MEMORY_MB", str(DEFAULT_MEMORY_MB))
    if not text.isdecimal():
        raise InputError(f"RBMCORE_MEMORY_MB must be a whole number of megabytes, not {text!r}.")
    return int(text)


def memory_needed_mb(settings: Settings, n_features: int, n_classes: int) -> int:
    """An estimate of what one run holds beyond its data."""
    units = METHODS[settings.method].learner.n_units(settings, n_features, n_classes)
    weights = 6 * units * n_features  # with momentum, the last good state of both, and a copy on show
    chain = settings.batch_size * (units + n_features) * (2 * settings.cd_steps + 6)
    graphs = 16 * settings.batch_size**2
    scoring = 10_000 * units
    return 4 * (weights + chain + graphs + scoring) // 2**20


def check_size(settings: Settings, n_features: int, n_classes: int) -> None:
    needed, limit = memory_needed_mb(settings, n_features, n_classes), memory_limit_mb()
    if needed > limit:
        raise InputError(
            f"These settings need about {needed} MB, over the limit of {limit} MB. "
            "Use fewer units, smaller batches or fewer Gibbs steps, or raise RBMCORE_MEMORY_MB."
        )
