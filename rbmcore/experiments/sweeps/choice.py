"""Choosing a trial: the one time that a sweep scores the test rows."""

from rbmcore.errors import InputError
from rbmcore.experiments.stored import ExperimentCancelledError
from rbmcore.experiments.sweeps.models import run_name
from rbmcore.experiments.sweeps.sweep import Sweep
from rbmcore.experiments.sweeps.trials import Trial
from rbmcore.experiments.workers import one_thread
from rbmcore.store import Checkpointer, RunStore
from rbmcore.training.run import Run


def check_choice(sweep: Sweep, trial: Trial) -> None:
    if (choice := sweep.choice) and choice["trial"] != trial.number:
        raise InputError(
            f"The test rows were already scored, for trial {choice['trial']}. "
            "Scoring a second trial would be choosing by them."
        )
    if trial.score is None:
        raise InputError(f"Trial {trial.number} has no score: it is {trial.state}. Choose a complete one.")


def choose(sweep: Sweep, trial: Trial, store: RunStore) -> None:
    """Train the trial's settings with no rows held out, and score the test rows: once for the whole sweep."""
    with sweep.held(), one_thread():
        check_choice(sweep, trial)
        if sweep.choice:
            return
        run = Run(sweep.data, sweep.plan.settings(trial.params).changed({"validation": 0}))
        origin = f"Trial {trial.number} of the sweep {sweep.title} ({sweep.id}), with no rows held out."
        checkpointer = Checkpointer(store, run, f"Chosen: {run_name(sweep, trial)}", origin)
        try:
            run.train(measure=False, callbacks=[sweep.stop_if_cancelled, checkpointer.timeline.note])
        except ExperimentCancelledError:
            return
        if run.trainer.failure:
            raise InputError(
                f"With no rows held out, trial {trial.number} failed, so nothing was scored. "
                f"{run.trainer.failure}"
            )
        run.measure()
        choice = {
            "trial": trial.number,
            "test_accuracy": run.final_scores()["test"],
            "test_score": sweep.plan.metric.measure(run, run.split.test).value,
            "n_test": len(run.split.test.y),
            "n_train": len(run.split.task.train.y),
            "run": checkpointer.id,
        }
        sweep.set_choice(choice)  # before the run, so that a kill leaves no run that the sweep does not know
        if checkpointer.save(force=True):
            sweep.set_choice(choice | {"run": None})
