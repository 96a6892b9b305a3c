"""`rbmcore likelihood`."""

import json
from typing import Annotated

import typer

from rbmcore.cli.options import JsonOption
from rbmcore.cli.output import warn
from rbmcore.errors import InputError


def command(
    run: Annotated[str, typer.Argument(metavar="RUN", help="An id, its first six characters, or a name.")],
    test: Annotated[
        bool, typer.Option("--test", help="Score the test rows, not the validation rows.")
    ] = False,
    steps: Annotated[
        int | None,
        typer.Option(
            min=1, help="Temperatures on the way: 5000, and 20000 if that is unreliable, unless given."
        ),
    ] = None,
    chains: Annotated[int, typer.Option(min=2, max=10_000, help="Independent estimates.")] = 100,
    seed: Annotated[int, typer.Option(min=0, help="Decides the chains' random numbers.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """A saved RBM's log-likelihood on held-out rows, by annealed importance sampling."""
    from rbmcore.models.ais import UNTIL_RELIABLE, log_likelihood
    from rbmcore.store import RunStore
    from rbmcore.training.contrastive import ContrastiveLearner
    from rbmcore.training.progress import progress_bar

    loaded = RunStore().load(RunStore().find(run))
    learner, validation = loaded.trainer.learner, loaded.split.task.validation
    if not isinstance(learner, ContrastiveLearner):
        raise InputError(f"{loaded.settings.method} is not a generative model, so it has no likelihood.")
    name, rows = ("test", loaded.split.test) if test or validation is None else ("validation", validation)
    if (model := learner.generative_model()) is not loaded.model:
        warn(["This scores the model from before fine-tuning, as that serves only to classify."])
    with progress_bar():
        found = log_likelihood(model, rows.x, chains=chains, steps=steps or UNTIL_RELIABLE, seed=seed)
    warn(found.warnings)
    facts = found._asdict() | {"rows": name, "n_rows": len(rows.y)}
    print(json.dumps(facts) if as_json else f"log-likelihood of {len(rows.y)} {name} rows: {found}")
