"""The whitened update. Its specification is the matrix P below, from a full eigendecomposition."""

import numpy as np
import pytest
import torch
from scipy import sparse

from rbmcore import RBM
from rbmcore.models.whitening import Whitening
from rbmcore.probes.trace import trace_update
from rbmcore.store import Checkpointer, RunStore
from rbmcore.training.additions import additions
from rbmcore.training.run import Run
from rbmcore.training.settings import methods_using
from tests.saved_runs import kept, same_weights, tiny


def shrinking(x, count):
    """P, which a gradient is multiplied by, and the variance that it levels the leading components to."""
    variances, directions = np.linalg.eigh((x.T @ x).double().numpy() / len(x))
    level = variances[-count - 1]
    factors = level / np.maximum(variances, level)
    return torch.from_numpy(directions * factors @ directions.T).float(), float(level)


@pytest.mark.parametrize(
    ("method", "changes"),
    [
        ("rbm", {"centre": True, "centre_hidden": True}),
        ("rbm", {"centre": False, "visible": "gaussian"}),
        ("hybrid", {"alpha": 0}),
        ("mfa-hybrid", {"alpha": 2, "dip": 0, "class_bias_rate": 1}),
        ("classrbm", {}),
    ],
)
def test_a_whitened_step_is_the_plain_step_with_the_leading_components_shrunk(digits, method, changes):
    changes |= {"momentum": 0, "weight_decay": 0, "learning_rate": 0.5}
    runs = [Run(digits, tiny(digits, method, whiten=count, **changes)) for count in (0, 6)]
    before = {name: tensor.clone() for name, tensor in runs[0].model.parameters().items()}
    matrix, level = shrinking(runs[0].model.visible.centred(runs[0].split.task.train.x), 6)
    for run in runs:
        run.advance()
    assert level < 1
    for name, start in before.items():
        plain, whitened = (run.model.parameters()[name] - start for run in runs)
        sees_rows = name in (*runs[0].model.LAYERS, "visible_bias")
        expected = plain @ matrix if sees_rows else plain * level
        assert (whitened - expected).norm() < 0.01 * expected.norm() < 0.01 * plain.norm(), name


@pytest.mark.parametrize("method", methods_using("whiten"))
def test_it_is_saved_resumed_branched_explained_and_named(digits, method, monkeypatch):
    store, given = RunStore(), {"whiten": 6, "epochs": 5, "n_labelled": 60, "momentum": 0.5}
    whole = Run(digits, tiny(digits, method, **given)).train(measure=False)
    saved = kept(store, digits, method, until=3, **given)
    monkeypatch.delattr(Whitening, "fit")  # another machine could find other components
    trace = trace_update(saved.run)
    assert trace.mismatch < 1e-5 < trace.parts["whitening"].abs().max()
    assert same_weights(store.load(saved.id).train(measure=False), whole)
    assert same_weights(Checkpointer.branch(store, saved.id, 2, {}).run.train(measure=False), whole)
    assert additions(whole.settings)["whiten"] == 6


@pytest.mark.parametrize("rank", [0, 1, 3])
def test_rows_that_span_few_directions_still_learn_along_them(rank):
    rng = np.random.default_rng(0)
    x = torch.from_numpy(rng.normal(size=(40, rank)) @ rng.normal(size=(rank, 9))).float()
    whitening = Whitening.fit(x, 60)
    assert len(whitening.directions) == max(rank - 1, 0)
    spread = torch.linalg.eigvalsh(x.T @ whitening.rows(x) / len(x))[9 - rank :]
    torch.testing.assert_close(spread, whitening.level.expand(rank), rtol=1e-3, atol=0)


def test_an_estimator_whitens_sparse_rows_and_streams(digits):
    x = digits.x_train[:300]
    fitted = [RBM(8, whiten=5, epochs=2, random_state=0).fit(rows) for rows in (x, sparse.csr_array(x))]
    np.testing.assert_allclose(*(model.components_ for model in fitted), atol=1e-4)
    stream = RBM(8, whiten=5, random_state=0).partial_fit(x)
    before = stream.components_.copy()
    assert 0 < abs(stream.partial_fit(x[:1]).components_ - before).max() < 1
