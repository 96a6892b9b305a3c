import time

import pytest

from rbmcore.errors import InputError
from rbmcore.live.comparison import Comparison
from rbmcore.live.runner import LiveRun
from rbmcore.store import Checkpointer, RunStore
from rbmcore.training.declarations import ESSENTIAL
from rbmcore.training.methods import METHODS
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.training.settings import settings_of
from rbmcore.training.trainer import Event, Trainer
from tests.saved_runs import same_weights

SMALL = {"n_train": 60, "batch_size": 20, "epochs": 8, "device": "cpu"}
SIZES = {"mfa-rbm": {"n_hidden": 6}, "mfa-hybrid": {"n_relevant": 2, "n_irrelevant": 4}}


def compared(digits, method, vary, **changes):
    comparison = Comparison.parse(vary, method)
    first = {comparison.name: comparison.values[0]}
    run = Run(digits, resolve(digits, method, **SMALL | SIZES[method] | {"dip": 6} | changes | first))
    return taken_up(Checkpointer(RunStore(), run), comparison)


def taken_up(checkpointer, comparison):
    live = LiveRun(checkpointer.run, checkpointer=checkpointer)
    live.speed = float("inf")
    live.compare(comparison)
    return settled(live)


def settled(live, *commands):
    for command in (lambda: None, *commands):
        command()
        while live.busy:
            time.sleep(0.005)
    assert live.problem is None
    return live


def assert_each_is_saved_as_if_alone(live, digits, script=()):
    saved, (name, values) = RunStore().list(), live.comparison
    assert sorted(getattr(run.settings, name) for run in saved) == list(values)
    for record in saved:
        run = RunStore().load(record.id)
        alone = Run(digits, run.trainer.initial_settings, script).train()
        assert record.status == "finished" and same_weights(run, alone)
        assert run.history[-1] == alone.history[-1] and record.final_scores == alone.final_scores()


@pytest.mark.parametrize(
    ("method", "vary", "epochs"),
    [
        ("mfa-rbm", "lam:0,1,5,20", 6 + 4 * 2),
        ("mfa-rbm", "dip:2,4,6", 8 + 6 + 4),
        ("mfa-hybrid", "mu:0,30", 6 + 2 * 2),
        ("mfa-rbm", "n_hidden:4,6", 2 * 8),
    ],
)
def test_values_share_the_epochs_before_dip_and_equal_runs_trained_alone(
    digits, method, vary, epochs, monkeypatch
):
    batches, next_batch = [], Trainer.next_batch
    monkeypatch.setattr(Trainer, "next_batch", lambda self: batches.append(1) or next_batch(self))
    live = compared(digits, method, vary)
    settled(live, live.play)
    assert len(batches) == 3 * epochs
    assert_each_is_saved_as_if_alone(live, digits)


def test_steering_reaches_every_value_and_an_evicted_comparison_finds_its_runs_again(digits):
    live = compared(digits, "mfa-rbm", "lam:0,1,5")
    comparison, changes = live.comparison, {"learning_rate": 0.2, "dip": 3}
    settled(live, live.step, live.step, lambda: live.steer(changes), live.step, live.step, live.stop)
    assert live.save_now()
    again = taken_up(Checkpointer.resume(RunStore(), live.checkpointer.id), comparison)
    settled(again, again.play)
    assert_each_is_saved_as_if_alone(again, digits, [Event(6, changes)])


def test_every_value_is_rewound_even_in_a_reopened_comparison(digits):
    live = compared(digits, "mfa-rbm", "lam:0,1,5")
    settled(live, live.play)
    again = taken_up(Checkpointer.resume(RunStore(), live.checkpointer.id), live.comparison)
    for one, epoch in ((live, 3), (live, 7), (again, 0), (again, 6)):
        frame = one.rewound(epoch)
        assert [each.epoch for each in (frame, *frame.twins.values())] == [epoch] * 3


def test_a_value_trains_on_after_the_first_has_stopped_early(digits):
    live = compared(digits, "mfa-hybrid", "learning_rate:0.0000001,0.3", patience=2, dip=0, epochs=12)
    settled(live, live.play)
    assert live.frame.epoch < next(iter(live.frame.twins.values())).epoch
    assert_each_is_saved_as_if_alone(live, digits)


@pytest.mark.parametrize("method", METHODS)
def test_every_essential_setting_suggests_values_that_survive_the_url(digits, method):
    settings = resolve(digits, method)
    for name in (name for name, row in settings_of(method).items() if row.group == ESSENTIAL):
        suggested = Comparison.suggested(name, settings)
        assert getattr(settings, name) in suggested.values
        assert Comparison.parse(str(suggested), method) == suggested


@pytest.mark.parametrize(
    "text", ["lam", "lam:1", "lam:1,1", "lam:1,x", "lam:0,1,2,3,4,5,6", "seed:0,1", "mu:0,1"]
)
def test_a_bad_comparison_is_refused(text):
    with pytest.raises(InputError):
        Comparison.parse(text, "mfa-rbm")
