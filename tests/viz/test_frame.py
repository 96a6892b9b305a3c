import pytest

from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.viz.frame import marks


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
