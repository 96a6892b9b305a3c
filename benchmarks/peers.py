"""`RBM.fit` against other Python RBMs, and against its own bare matrix products."""

import logging
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from types import SimpleNamespace

import torch
from sklearn.neural_network import BernoulliRBM

from benchmarks.timing import Row, mnist_rows, ratio_row, side_by_side
from rbmcore import RBM

ROWS, UNITS, BATCH, EPOCHS = 10_000, 500, 100, 5
UPDATES = EPOCHS * ROWS // BATCH


def _learnergy(x: torch.Tensor) -> None:
    logging.disable(logging.INFO)  # or it writes a log file here
    from learnergy.models.bernoulli import RBM as Theirs

    model = Theirs(x.shape[1], UNITS, steps=1, learning_rate=0.05, momentum=0.9, decay=0.0005)
    model.fit(torch.utils.data.TensorDataset(x, torch.zeros(len(x))), BATCH, EPOCHS)


def _rbms(x: torch.Tensor) -> None:
    """Its update alone, uncentred and with persistent chains: its quickest form, with no archive written."""
    from rbms.bernoulli_bernoulli.classes import BBRBM
    from rbms.training.pcd import fit_batch_pcd

    model = BBRBM.init_parameters(UNITS, SimpleNamespace(data=x), "cpu", torch.float32)
    for parameter in model.parameters():
        parameter.grad = torch.zeros_like(parameter)
    optimiser = torch.optim.SGD(model.parameters(), lr=0.05, maximize=True)
    chains, weights = model.init_chains(BATCH), torch.ones(BATCH)
    with torch.no_grad():
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(x)).split(BATCH):
                optimiser.zero_grad(set_to_none=False)
                chains, _ = fit_batch_pcd((x[rows], weights), chains, model, 1, 1.0, centered=False)
                optimiser.step()


def _bare_products(x: torch.Tensor) -> None:
    """Up, down, up, and both phases' outer products."""
    weights, gradient = torch.rand(2, UNITS, x.shape[1])
    v, h = x[: 2 * BATCH], torch.rand(2 * BATCH, UNITS)
    for _ in range(UPDATES):
        torch.mm(v[:BATCH], weights.T)
        torch.mm(h[:BATCH], weights)
        torch.mm(v[BATCH:], weights.T)
        torch.mm(h.T, v, out=gradient)


def run() -> Iterator[Row]:
    x, _ = mnist_rows(ROWS)
    tensor = torch.from_numpy(x)
    ours = RBM(UNITS, epochs=EPOCHS, batch_size=BATCH, cd_steps=1, centre=False, device="cpu", random_state=0)
    sampling = RBM(**ours.get_params() | {"sample_visible": True})
    peers: dict[str, Callable[[], object]] = {
        "sklearn": lambda: BernoulliRBM(UNITS, batch_size=BATCH, n_iter=EPOCHS, random_state=0).fit(x),
        "learnergy": lambda: _learnergy(tensor),
        "rbms": lambda: _rbms(tensor),
    }
    seconds = side_by_side(
        {
            "ours": lambda: ours.fit(x),
            "sampling": lambda: sampling.fit(x),
            "bare": lambda: _bare_products(tensor),
        }
        | {name: job for name, job in peers.items() if find_spec(name)}
    )
    for name in peers:
        if name in seconds:
            yield ratio_row(f"`RBM.fit` against {name}", seconds[name], seconds["ours"], "faster")
            yield ratio_row("the same, sampling x⁻ as it does", seconds[name], seconds["sampling"], "faster")
        else:
            yield Row(f"`RBM.fit` against {name}", "not run", "install the extra `benchmark`")
    yield ratio_row(
        "`RBM.fit` against its bare matrix products", seconds["ours"], seconds["bare"], "the time"
    )
