"""What the Boltzmann estimators offer beyond fit and transform."""

import inspect
import pickle
import pydoc

import numpy as np
import pandas as pd
import pytest
import torch
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.base import clone
from sklearn.neural_network import BernoulliRBM

import rbmcore
from rbmcore import FDA, MFA, RBM, ClassRBM, HybridRBM, SubspaceRBM
from rbmcore.errors import InputError
from rbmcore.estimators import estimator_for
from rbmcore.models.graphs import marginal_graphs
from rbmcore.store import RunStore
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.training.sparse_rows import SparseRows
from tests.models.specification import criterion
from tests.saved_runs import kept

STEADY = {"epochs": 4, "rate_decay": 0, "momentum": 0.9, "centre": True, "random_state": 0, "device": "cpu"}
MODELS = [
    RBM(12, **STEADY),
    SubspaceRBM(12, dip=3, **STEADY),
    HybridRBM(2, 6, **STEADY),
    ClassRBM(12, **STEADY),
]


@pytest.fixture(params=MODELS, ids=lambda model: type(model).__name__)
def model(request):
    return clone(request.param)


@pytest.fixture
def rows(digits):
    return digits.x_train[:400], digits.y_train[:400]


@pytest.mark.filterwarnings("ignore:The labels never join in")
def test_warm_starts_and_passes_continue_as_one_fit_does(model, rows):
    warm, passes = clone(model).set_params(epochs=2, warm_start=True), clone(model)
    warm = pickle.loads(pickle.dumps(warm.fit(*rows))).fit(*rows)
    for _ in range(4):
        passes.partial_fit(*rows)
    model.fit(*rows)
    for other in (warm, passes):
        np.testing.assert_allclose(other.components_, model.components_, atol=1e-4)
        assert (other.n_iter_, other.history_["epoch"]) == (4, [1, 2, 3, 4])


@pytest.mark.parametrize("model", MODELS[::2], indirect=True)
def test_validation_rows_give_the_labs_curves(model, digits):
    run = Run(digits, resolve(digits, model._method(), epochs=2, n_train=300, device="cpu")).train()
    (x, y), _, (x_val, y_val), _ = run.split.task
    model = estimator_for(run.settings).fit(x.numpy(), y.numpy(), X_val=x_val.numpy(), y_val=y_val.numpy())
    assert model.history_ == {name: [point[name] for point in run.history[1:]] for name in run.history[1]}


def test_validation_rows_may_be_raw_sparse_or_without_labels(rows):
    x, y = sparse.csr_array(rows[0] * 255), np.array(list("abcdefghij"))[rows[1]]
    history = RBM(4, epochs=2).fit(x[:300], X_val=x[300:]).history_
    assert set(history) == {"epoch", "norm", "reconstruction_error", "pseudo_likelihood"}
    assert history["reconstruction_error"][-1] < 0.1
    model = ClassRBM(8, epochs=2).fit(x[:300], y[:300], X_val=x[300:], y_val=y[300:])
    assert model.history_["accuracy"][-1] == model.score(x[300:], y[300:])
    with pytest.raises(InputError, match="y_val has the label 'z'"):
        model.fit(x, y, X_val=x[:1], y_val=["z"])
    with pytest.raises(InputError, match="Pass y_val too"):
        model.fit(x, y, X_val=x)


def test_a_model_trained_by_cd_draws_only_its_free_chain(model, rows):
    with pytest.raises(InputError, match='sampler="pcd"'):
        model.set_params(epochs=1, **{"dip": 0} if hasattr(model, "dip") else {}).fit(*rows).sample(5)
    assert model.sample(5, sweeps=2, free_chain=True).shape == (5, 64)


def test_a_stream_of_small_batches_learns_classes_that_it_was_told_of(digits):
    model, names = ClassRBM(30, random_state=0), np.array(list("abcdefghij"))
    for start in [*range(0, 1400, 8)]:
        model.partial_fit(digits.x_train[start : start + 8], names[digits.y_train[start : start + 8]], names)
    assert model.score(digits.x_test, names[digits.y_test]) > 0.7
    with pytest.raises(InputError, match="label 'z'"):
        model.partial_fit(digits.x_train[:2], ["a", "z"])
    with pytest.raises(InputError, match="numbers of units"):
        model.set_params(n_hidden=5).partial_fit(digits.x_train[:2], ["a", "b"])


def test_a_saved_run_that_trains_on_starts_a_history_of_its_own(digits, rows):
    saved = kept(RunStore(), digits)
    model = rbmcore.load_run(saved.id).partial_fit(*rows)
    assert {len(values) for values in model.history_.values()} == {1}
    (line,) = rbmcore.plot.curves(model, Figure().subplots()).lines
    assert line.get_xdata().tolist() == [saved.run.settings.epochs + 1]


def test_scikit_learns_rbm_agrees_on_the_same_weights(digits):
    x = (digits.x_train[:200] > 0.5).astype(float)
    theirs, ours = BernoulliRBM(10, n_iter=3, random_state=0).fit(x), RBM(10)
    for name in ("components_", "intercept_hidden_", "intercept_visible_"):
        setattr(ours, name, getattr(theirs, name))
    np.testing.assert_allclose(ours.transform(x), theirs.transform(x))
    np.testing.assert_allclose(ours.free_energy(x), theirs._free_energy(x))

    class OneFeature(np.random.RandomState):
        def randint(self, low, high, size):
            return np.full(size, feature)

    scores = []
    for feature in range(64):  # noqa: B007
        scores.append(theirs.set_params(random_state=OneFeature()).score_samples(x))
    np.testing.assert_allclose(ours.score_samples(x), np.mean(scores, axis=0))
    many = np.repeat(x[:1], 4000, axis=0)
    np.testing.assert_allclose(ours.gibbs(many).mean(0), theirs.gibbs(many).mean(0), atol=0.05)


def test_a_fitted_model_rebuilds_samples_and_prefers_its_data(model, rows):
    x = rows[0]
    model.set_params(epochs=30).fit(*rows)
    scrambled = np.random.default_rng(0).permuted(x, axis=0)
    assert model.free_energy(x).mean() < model.free_energy(scrambled).mean()
    assert model.score_samples(x[:50]).mean() > model.score_samples(scrambled[:50]).mean()
    assert np.square(model.inverse_transform(model.transform(x)) - x).mean() < 0.95 * x.var(0).mean()
    first, second = model.gibbs(x), model.gibbs(x)
    assert set(np.unique(first)) == {0, 1} and (first != second).any()
    assert model.history_["reconstruction_error"][-1] < model.history_["reconstruction_error"][0]


def test_to_torch_gives_the_same_answers_and_trains_on_its_own(model, rows):
    x, y = map(torch.tensor, rows)
    module, before = model.fit(*rows).to_torch(), model.transform(rows[0])
    np.testing.assert_allclose(module.features(x).detach(), before, atol=1e-6)
    if hasattr(model, "predict"):
        np.testing.assert_allclose(module(x).softmax(1).detach(), model.predict_proba(rows[0]), atol=1e-5)
    module, losses = module.double(), []
    for _ in range(3):  # by hand, as the first use of torch.optim takes seconds
        module.zero_grad()
        losses.append(torch.nn.functional.cross_entropy(module(x.double()), y))
        losses[-1].backward()
        for parameter in module.parameters():
            if parameter.grad is not None:
                parameter.data -= 0.1 * parameter.grad
    assert losses[2] < losses[0]
    np.testing.assert_array_equal(model.transform(rows[0]), before)


def test_sparse_rows_are_never_dense_all_at_once(model, digits, monkeypatch):
    sizes, take = [], SparseRows.__getitem__
    monkeypatch.setattr(
        SparseRows, "__getitem__", lambda *given: sizes.append(len(rows := take(*given))) or rows
    )
    x, y = sparse.csr_array(np.tile(digits.x_train, (4, 1))), np.tile(digits.y_train, 4)
    x = x.multiply(np.arange(1, 65))  # so that it is scaled too
    model.fit(x, y).transform(x)
    assert 0 < max(sizes) <= 2048 < x.shape[0]


def test_a_callable_criterion_goes_through_autograd_to_the_built_in_result(rows):
    def mfa(h, y):
        return criterion("mfa", h, *marginal_graphs(h.detach(), y, k1=3, k2=20, heat=False))

    given = {"dip": 1, "epochs": 2, "graph_space": "hidden", "random_state": 0, "device": "cpu"}
    own, built_in, plain = (
        SubspaceRBM(8, **given | more).fit(*rows).components_ for more in ({"criterion": mfa}, {}, {"lam": 0})
    )
    np.testing.assert_allclose(own, built_in, atol=1e-5)
    assert np.abs(own - plain).max() > 1e-3
    with pytest.raises(InputError, match="one number"):
        SubspaceRBM(8, criterion=lambda h, y: h.sum(0), **given).fit(*rows)


def test_a_fine_tuned_hybrid_generates_and_goes_on_with_its_weights_from_before(rows):
    plain = HybridRBM(2, 6, **STEADY, validation=0).fit(*rows)
    tuned = clone(plain).set_params(finetune_epochs=2).fit(*rows)
    x = rows[0][:20].round()

    def answers(model):
        likelihood = model.log_likelihood(x, steps=20, random_state=np.random.RandomState(0)).mean
        drawn = model.sample(4, sweeps=3, free_chain=True, random_state=np.random.RandomState(0))
        return likelihood, drawn, model.free_energy(x), model.score_samples(x), model.gibbs(x)

    assert np.abs(tuned.components_ - plain.components_).max() > 1e-3
    np.testing.assert_equal(answers(tuned), answers(plain))
    tuned.set_params(learning_rate=1e-6).partial_fit(*rows)
    np.testing.assert_allclose(tuned.components_, plain.components_, atol=1e-4)


@pytest.mark.parametrize(
    ("marker", "form"),
    [(-1, list), (-1, lambda y: y.astype(str)), (np.nan, lambda y: pd.Series(y, dtype="category"))],
)
def test_the_marker_of_unlabelled_rows_is_no_class_among_names(rows, marker, form):
    x, hidden = rows[0], np.arange(400) % 3 > 0
    names = np.where(rows[1] > 4, "high", "low").astype(object)
    y = form(np.where(hidden, marker, names))
    model = ClassRBM(4, unlabelled=marker).partial_fit(x, y, classes=["low", marker, "high"])
    assert model.classes_.tolist() == clone(model).partial_fit(x, y).classes_.tolist() == ["high", "low"]
    assert model.score(x, y) == model.score(x[~hidden], names[~hidden])
    with pytest.raises(ValueError, match="inconsistent numbers"):
        model.score(x, y[:10])


def test_feature_names_tell_a_hybrid_units_class_and_kind(rows):
    model = (
        HybridRBM(2, 1, epochs=1).set_output(transform="pandas").fit(rows[0], np.where(rows[1], "cat", "dog"))
    )
    names = ["relevant_cat_0", "relevant_cat_1", "relevant_dog_0", "relevant_dog_1", "irrelevant_0"]
    assert list(model.transform(rows[0]).columns) == names


def test_verbose_shows_progress_and_the_default_does_not(rows, capsys):
    for verbose in (False, True):
        RBM(4, epochs=2, verbose=verbose).fit(rows[0])
        assert ("epoch 2 of 2" in capsys.readouterr().err) == verbose


@pytest.mark.parametrize("kind", [RBM, SubspaceRBM, HybridRBM, ClassRBM, FDA, MFA])
def test_help_lists_every_parameter(kind):
    text = pydoc.render_doc(kind, renderer=pydoc.plaintext)
    assert [name for name in inspect.signature(kind).parameters if f"  {name} : " not in text] == []


def test_plots(model, rows):
    model.fit(rows[0], np.array([f"${digit}^$" for digit in range(10)])[rows[1]])
    figure = Figure()
    left, right = figure.subplots(1, 2)
    assert rbmcore.plot.filters(model, left).images[0].get_array().std() > 0
    lines = rbmcore.plot.curves(model, right, metric="norm").lines
    assert lines[0].get_xdata().tolist() == [1, 2, 3, 4]
    assert len(lines) == (2 if isinstance(model, HybridRBM) else 1)
    figure.draw_without_rendering()  # class names that look like bad mathematics stay text
    with pytest.raises(InputError, match="not a BernoulliRBM"):
        rbmcore.plot.filters(BernoulliRBM())
