import pytest

from rbmcore.training.group import RunGroup
from rbmcore.training.run import Run
from rbmcore.training.side_measuring import SideMeasurements
from tests.saved_runs import same_weights, tiny


@pytest.mark.parametrize(("method", "twin"), [("hybrid", {"n_irrelevant": 0}), ("mfa-rbm", {"lam": 0.0})])
@pytest.mark.parametrize("parallel_batches", [0, 3])
def test_measuring_aside_gives_the_same_run_as_waiting(digits, method, twin, parallel_batches, monkeypatch):
    def trained(*pace):
        group = RunGroup(Run(digits, tiny(digits, method, device="cpu")))  # every epoch is scheduled
        group.measure()
        group.enter({"twin": twin})
        while group.lagging or not group.run.trainer.done:
            group.advance(*pace)
        return group.run, group.twins["twin"]

    late, note = [], Run.note_measurement
    monkeypatch.setattr(Run, "note_measurement", lambda run, *more: (late.append(run), note(run, *more)))
    for waited, aside in zip(trained(True), trained(False, parallel_batches), strict=True):
        assert aside in late and waited not in late
        assert aside.history == waited.history and same_weights(aside, waited)
        assert (aside.measurement.separation == waited.measurement.separation).all()


def test_the_copy_is_measured_while_the_model_moves_on(digits):
    settings = tiny(digits, device="cpu")
    run, still, aside = Run(digits, settings), Run(digits, settings), SideMeasurements()
    for each in (run, still):
        each.train(1, measure=False)
    assert aside.start(run)
    run.train(3, measure=False)
    aside.collect(wait=True)
    still.measure()
    assert run.history[1] == still.history[1] and not run.is_measured
