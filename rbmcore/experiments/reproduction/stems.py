"""Runs that differ only from `dip` on share the epochs before it."""

from rbmcore.training.settings import Settings, settings_of
from rbmcore.training.trainer import State, Trainer

PLAIN = "rbm"


def stem_of(settings: Settings) -> Settings | None:
    """The plain RBM that a run is until `dip`: equal stems train alike. None for other methods."""
    if "dip" not in settings.used() and settings.method != PLAIN:
        return None
    stem = Settings(PLAIN).changed({name: getattr(settings, name) for name in settings_of(PLAIN)})
    return stem if stem.rate_decay else stem.changed({"epochs": 1})  # only a decaying rate looks ahead


def plain_epochs(settings: Settings) -> int:
    return min(settings.used().get("dip", settings.epochs), settings.epochs)


def graft(trainer: Trainer, stem: State) -> None:
    """Move a new trainer to where its stem stands, as if it had trained that far itself."""
    own = dict(vars(trainer.settings))
    trainer.load_state(State(stem.record | {"initial_settings": own, "settings": own}, stem.tensors))
