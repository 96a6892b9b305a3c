import json

import pytest

from rbmcore.probes.held_out import HeldOutResults
from rbmcore.store import Checkpointer, RunStore
from rbmcore.training import scoring
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.training.scoring import sample_size
from rbmcore.viz.comparison import full_score


@pytest.fixture
def few_pairs(monkeypatch):
    """Digits' 1150 training rows then meet 100 held-out rows."""
    monkeypatch.setattr(scoring, "MAX_PAIRS", 120_000)
    monkeypatch.setattr(scoring, "FEWEST_SCORED", 50)


def test_mnist_and_norb_are_scored_in_full_and_larger_sets_are_not():
    for n_train, n_rows in [(60_000, 10_000), (30_000, 30_000), (24_300, 24_300)]:
        assert sample_size(n_train, n_rows) == n_rows
    assert (sample_size(128_000, 40_000), sample_size(1_000_000, 5000)) == (7000, 1000)


def test_python_scores_all_rows_unless_told_and_a_classifier_always(digits, few_pairs):
    run, hybrid = (Run(digits, resolve(digits, method)) for method in ("nn", "hybrid"))
    assert run.final_scores()["test"] == run.test_accuracy()
    hybrid.may_sample = True
    assert (run.summary()["n_test_scored"], hybrid.summary()["n_test_scored"]) == (359, 359)


def test_a_sample_says_so_everywhere_until_all_rows_are_asked_for(cli, digits, few_pairs):
    assert "a sample, 100 of 359 rows" in cli("train", "--dataset", "digits", "--method", "nn").out
    (saved,) = RunStore().list()
    assert (saved.final_scores, saved.sampled_scores["test"].n_scored) == ({}, 100)
    assert "on a sample of 100 of 359 rows" in cli("runs", "show", saved.id).out
    assert json.loads(cli("runs", "show", saved.id, "--json").out)["test_accuracy"] is None

    result = json.loads(cli("runs", "resume", saved.id, "--all-rows", "--json").out)
    whole = Run(digits, resolve(digits, "nn"))
    assert (result["n_test_scored"], result["test_accuracy"]) == (359, whole.test_accuracy())
    assert "sample" not in cli("runs", "resume", saved.id).out
    saved = RunStore().read(saved.id)
    assert (saved.sampled_scores, full_score(saved)) == ({}, whole.validation_accuracy())
    assert Checkpointer.resume(RunStore(), saved.id).run.known_scores == whole.score()


def test_inspect_classifies_the_same_sample_and_then_all(digits, few_pairs):
    run = Run(digits, resolve(digits, "nn"))
    run.may_sample, evaluation = True, HeldOutResults(run)
    assert evaluation.confusion.trace() / 100 == run.final_scores()["validation"]
    assert (evaluation.rows.y[evaluation.in_cell(3, 3)] == 3).all()
    evaluation.classify_all()
    assert evaluation.confusion.trace() / 288 == run.validation_accuracy()
