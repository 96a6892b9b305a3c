import torch

from rbmcore.live.frame import Frame
from rbmcore.live.samples import SWEEPS_A_FRAME, DisplayChains
from rbmcore.models.sampling import SWEEPS
from rbmcore.stage.curves import likelihood_chart
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run


def test_display_chains_follow_a_run_without_touching_it_and_start_afresh_at_rest(digits):
    settings = resolve(digits, "hybrid", sampler="pcd", n_train=200, n_relevant=3, n_irrelevant=5, epochs=3)
    run, chains, frames = Run(digits, settings), DisplayChains(), []
    for epoch in (1, 2, 3):
        frames.append(frame := Frame.of(run.train(epoch)))
        moving = chains.follow(frame, at_rest=False)
        assert (moving.sweeps, moving.are_fresh) == (epoch * SWEEPS_A_FRAME, False)
        assert chains.follow(frame, at_rest=False) is moving
    resting = chains.follow(frame)
    assert (resting.sweeps, resting.labels.bincount().tolist()) == (SWEEPS, [6] * 10)
    assert torch.equal(resting.means, DisplayChains().follow(frame).means)
    assert torch.equal(run.model.components(), Run(digits, settings).train(measure=False).model.components())
    assert not torch.equal(frames[0].generator.components(), frame.generator.components())

    chart = likelihood_chart(frame)
    heights = [y for _, y in chart.lines[0].points]
    assert chart.axis.low < min(heights) < max(heights) < chart.axis.high < 0
