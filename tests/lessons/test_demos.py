"""`python -m benchmarks demos` makes the same checks on the demos at full length."""

import pytest

from benchmarks.demos import outcome
from rbmcore import load_dataset
from rbmcore.lessons.demos import DEMOS, OPENING
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from tests.data.stand_ins import write_yale

SHORTENED = {
    "both": {"n_train": 1000, "epochs": 36, "dip": 8, "n_relevant": 15},
    "luo": {"n_train": 1000, "batch_size": 50, "epochs": 24, "n_relevant": 5},
    "xie": {"epochs": 40, "dip": 28, "n_hidden": 250, "lam": 1.5},
    "lambda": {"epochs": 12, "dip": 8, "n_hidden": 100},
    "mu": {"n_train": 1000, "epochs": 20, "dip": 6, "n_relevant": 8},
    "clutter": {"epochs": 25},
    "faces": {"epochs": 10, "finetune_epochs": 2},
    "no-labels": {"epochs": 10},
    "drawing": {"n_train": 600, "batch_size": 30, "epochs": 25, "n_relevant": 10, "n_irrelevant": 50},
    "few-labels": {"epochs": 12, "n_relevant": 10, "n_irrelevant": 100},
}


@pytest.mark.filterwarnings("ignore:.*not the published file")
@pytest.mark.parametrize("name", DEMOS)
def test_what_a_demo_claims_really_happens(name):
    if DEMOS[name].dataset == "yale-b":
        write_yale()
    verdicts = outcome(DEMOS[name], **SHORTENED[name])
    assert verdicts and [verdict for verdict in verdicts if not verdict.holds] == []


def test_the_opening_demos_accuracy_does_not_sag_at_the_start():
    demo, data = DEMOS[OPENING], load_dataset(DEMOS[OPENING].dataset)
    run = Run(data, resolve(data, demo.method, demo.preset))
    accuracies = [run.train(epoch, measure=False).validation_accuracy() for epoch in range(4)]
    assert accuracies == sorted(accuracies) and accuracies[-1] > 0.9
