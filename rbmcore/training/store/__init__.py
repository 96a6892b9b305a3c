"""Runs on disk, as JSON and safetensors: see docs/runs.md for the format."""

from rbmcore.training.store.filters import Filters, take_filters
from rbmcore.training.store.folder import RunStore
from rbmcore.training.store.keeper import Keeper
from rbmcore.training.store.record import SavedRun

__all__ = ["Filters", "Keeper", "RunStore", "SavedRun", "take_filters"]
