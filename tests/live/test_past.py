import time

import numpy as np
import pytest

from rbmcore.live import past
from rbmcore.live.frame import Frame
from rbmcore.live.runner import LiveRun
from rbmcore.store import Checkpointer, RunStore
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from tests.saved_runs import tiny


def played(live):
    live.speed = float("inf")
    live.play()
    while live.busy:
        time.sleep(0.01)
    return live


def assert_alike(frame, run):
    expected = Frame.of(run)
    assert frame.epoch == expected.epoch
    assert np.allclose(frame.filters, expected.filters, rtol=1e-3, atol=1e-6)
    assert np.allclose(frame.generator.filters(), expected.generator.filters(), rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("epoch", [0, 2, 4])
def test_a_run_and_its_twin_rewind_to_the_models_that_they_had(digits, epoch):
    settings = resolve(
        digits, "hybrid", n_train=100, n_relevant=2, n_irrelevant=3, epochs=3, finetune_epochs=2
    )
    live = played(LiveRun(Run(digits, settings), {"twin": {"n_irrelevant": 0}}))
    frame = live.rewound(epoch + 0.2)
    assert_alike(frame, run := Run(digits, settings).train(epoch))
    assert_alike(frame.twins["twin"], run.twin().train(epoch))
    assert frame.history == live.frame.history and live.rewound(99).epoch == 5


def test_a_twin_rewinds_into_the_epochs_that_it_shared(digits):
    live = played(LiveRun(Run(digits, settings := tiny(digits)), {"twin": {"lam": 0.0}}))
    for epoch in (settings.dip - 1, settings.dip + 1):
        assert_alike(live.rewound(epoch).twins["twin"], Run(digits, settings).twin().train(epoch))


def test_a_large_model_keeps_fewer_epochs(digits, monkeypatch):
    monkeypatch.setattr(past, "MOST_BYTES", 1)
    live = played(LiveRun(Run(digits, resolve(digits, "rbm", n_train=50, n_hidden=4, epochs=20))))
    assert {live.rewound(epoch).epoch for epoch in range(21)} == {0, 1, 2, 4, 5, 10, 15, 20}


def test_a_resumed_run_rewinds_to_its_saved_checkpoints(digits):
    settings, store = tiny(digits), RunStore()
    first = Checkpointer(store, run := Run(digits, settings))
    played(LiveRun(run, checkpointer=first))
    resumed = Checkpointer.resume(store, first.id)
    live = LiveRun(resumed.run, checkpointer=resumed)
    for epoch in (0, settings.dip):
        assert_alike(live.rewound(epoch), Run(digits, settings).train(epoch))
    store.delete(first.id)
    assert live.rewound(settings.dip).epoch == settings.dip
