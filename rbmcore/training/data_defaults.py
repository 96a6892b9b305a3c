"""Defaults that follow from the data themselves."""

from typing import Any

from rbmcore.data.dataset import Dataset
from rbmcore.training.settings import Settings


def data_defaults(data: Dataset, settings: Settings, *, has_presets: bool) -> dict[str, Any]:
    """Changes to a method's defaults. `has_presets` says that a preset file will be laid over them."""
    changes: dict[str, Any] = {
        "visible": data.visible,
        "n_components": min(settings.n_components, data.n_features),
    }
    if data.visible == "gaussian" and not has_presets:
        changes["learning_rate"] = safe_rate(settings)
    return {name: value for name, value in changes.items() if name in settings.used()}


def safe_rate(settings: Settings) -> float:
    """A default rate made safe for Gaussian units, whose reconstructions nothing bounds."""
    return settings.learning_rate / 10
