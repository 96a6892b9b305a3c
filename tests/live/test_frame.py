import pytest

from rbmcore.live.frame import Frame, marks
from rbmcore.stage.curves import accuracy_chart, norm_chart
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run


@pytest.mark.parametrize(
    ("first", "moved_to", "expected"),
    [
        (9, 6, [(6, "dip")]),
        (9, 1, [(4, "dip")]),  # it cannot start in the past
        (2, 1, [(2, "dip")]),  # it had started already
        (2, 7, [(2, "dip"), (4, "dip → 7"), (7, "dip")]),
    ],
)
def test_dip_is_marked_where_it_really_acts(digits, first, moved_to, expected):
    run = Run(digits, resolve(digits, "fda-rbm", n_train=50, n_hidden=4, lam=1, dip=first))
    run.train(until=4, measure=False).trainer.change({"dip": moved_to})
    assert marks(run.trainer) == expected


def test_a_plan_cut_short_ends_where_the_run_stands_and_no_caption_names_an_absent_twin(digits):
    run = Run(digits, resolve(digits, "hybrid", n_train=50, n_relevant=2, n_irrelevant=2)).train(until=6)
    assert "twin" not in str([chart(Frame.of(run)) for chart in (accuracy_chart, norm_chart)])
    run = Run(digits, resolve(digits, "rbm", n_train=50, n_hidden=4)).train(until=6, measure=False)
    run.trainer.change({"epochs": 4})
    assert (Frame.of(run).epoch, Frame.of(run).planned_epochs) == (6, 6)
