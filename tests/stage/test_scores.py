import pytest

from rbmcore.live.frame import Frame
from rbmcore.stage.scores import final_scores, live_scores, notes, status_scores
from rbmcore.training import monitor
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run


@pytest.mark.parametrize("validation", [0.2, 0.0])
def test_raw_pixels_do_not_beat_themselves(digits, monkeypatch, validation):
    monkeypatch.setattr(monitor, "REFERENCE_ROWS", 50)
    run = Run(digits, resolve(digits, "nn", validation=validation)).train()
    frame = Frame.of(run, final=run.final_scores())
    assert {accuracy for _, accuracy in live_scores(frame)} == {frame.raw_accuracy}
    assert dict(final_scores(frame)) == {f"All {rows} rows": score for rows, score in frame.final.items()}
    assert min(frame.final.values()) > frame.raw_accuracy


def test_the_twin_is_compared_at_the_same_epoch_or_says_where_it_is(digits):
    run = Run(digits, resolve(digits, "fda-rbm", n_train=100, n_hidden=4, dip=0, lam=1)).train(until=4)
    twin = run.twin().train(until=2)

    def scores():
        return dict(live_scores(Frame.of(run, {"twin: λ = 0": Frame.of(twin)})))

    assert scores()["Twin, epoch 2"] == twin.history[2]["accuracy"]
    assert scores()["Validation"] == run.history[4]["accuracy"] != run.history[3]["accuracy"]
    twin.train(until=3)
    assert (scores()["Validation"], scores()["Twin"]) == (
        run.history[3]["accuracy"],
        twin.history[3]["accuracy"],
    )


@pytest.mark.parametrize(("validation", "concealed"), [(0.2, ["Test"]), (0.0, [])])
def test_the_test_score_is_concealed_where_there_is_another_to_choose_by(digits, validation, concealed):
    run = Run(digits, resolve(digits, "nn", validation=validation)).train()
    scores = status_scores(Frame.of(run, final=run.final_scores()))
    assert [score.label for score in scores if score.concealed] == concealed


def test_the_status_counts_the_labels_if_some_are_hidden(digits):
    run = Run(digits, resolve(digits, "hybrid", n_train=200, n_labelled=20))
    assert notes(Frame.of(run)) == ["It learns from 20 labelled and 180 unlabelled rows."]
