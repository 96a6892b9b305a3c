"""The registry of methods. To add one, give it a folder in `rbmcore/methods` and name the folder here."""

from importlib import import_module

from rbmcore.training.declarations import Method

FOLDERS = ("mfa_hybrid", "hybrid", "rbm", "subspace", "classrbm", "linear")

DEFAULT_METHOD, SWEPT_METHOD = "hybrid", "mfa-rbm"
"""What is trained, and what is swept, when nobody says."""
METHODS: dict[str, Method] = {
    method.name: method for folder in FOLDERS for method in import_module(f"rbmcore.methods.{folder}").METHODS
}
