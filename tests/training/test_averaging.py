import torch

from rbmcore.store import RunStore
from rbmcore.training.run import Run
from rbmcore.training.shared_prefix import PrefixCache
from rbmcore.training.snapshots import Timeline
from tests.saved_runs import kept, same_weights, tiny


def test_the_final_model_is_the_mean_of_the_last_updates_weights(digits):
    plain, seen = Run(digits, tiny(digits, "rbm", epochs=4)).trainer, []
    plain.train(2)
    while not plain.done:
        plain.advance()
        seen.append({name: value.clone() for name, value in plain.learner.model.parameters().items()})
    averaged = Run(digits, tiny(digits, "rbm", epochs=4, averaging=0.5)).train(measure=False)
    for name, value in averaged.model.parameters().items():
        torch.testing.assert_close(value, torch.stack([each[name] for each in seen]).mean(0))
    assert not any(name.startswith("average") for name in averaged.trainer.learner.state())


def test_a_run_that_is_saved_while_it_averages_resumes_to_the_same_weights(digits):
    store, given = RunStore(), {"epochs": 4, "averaging": 0.5}
    saved = kept(store, digits, "rbm", until=3, **given)
    whole = Run(digits, tiny(digits, "rbm", **given)).train(measure=False)
    assert same_weights(store.load(saved.id).train(measure=False), whole)


def test_the_mean_starts_afresh_when_the_end_moves_away(digits):
    lengthened = Run(digits, tiny(digits, "rbm", epochs=4, averaging=0.5)).train(3, measure=False)
    lengthened.trainer.change({"epochs": 8})
    whole = Run(digits, tiny(digits, "rbm", epochs=8, averaging=0.5)).train(measure=False)
    assert same_weights(lengthened.train(measure=False), whole)


def test_runs_of_different_lengths_share_no_epochs(digits):
    cache, ready = PrefixCache(2), []
    for epochs in (2, 4):
        run = Run(digits, tiny(digits, "rbm", epochs=epochs, averaging=0.5))
        ready.append(cache.fast_forward(Timeline(run), "digits", run.trainer.train))
    assert ready == [0, 0]
