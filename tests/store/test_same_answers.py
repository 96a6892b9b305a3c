"""A row's answer depends on that row and the model alone."""

import io
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rbmcore import load_dataset
from rbmcore.store.trained_model import TrainedModel
from rbmcore.training.run import Run
from rbmcore.viz.exports.menu import answers_menu
from tests.saved_runs import tiny

N_ROWS = 48


@cache
def files():
    """Each file's header and rows. Most single rows could be read in another way than the whole file is."""
    random, high = np.random.default_rng(0), np.arange(N_ROWS) % 2
    size = np.where(high, random.uniform(1000, 9000, N_ROWS), random.uniform(0, 900, N_ROWS))
    small, rows = random.uniform(0, 1, N_ROWS), range(N_ROWS)
    codes = ["007", "7", "A1", "1.0"]

    def german(value):
        return f"{value:,.{0 if value > 1000 else 1}f}".translate(str.maketrans(",.", ".,"))

    return {
        "thousands.tsv": ("pay\thours\tlabel", [f"{size[i]:,.0f}\t{small[i]:.2f}\t{high[i]}" for i in rows]),
        "commas.csv": ("Waage 3\nkg;alter;label", [f"{german(size[i])};{i};{'-+'[high[i]]}" for i in rows]),
        "small.csv": (
            "a,b,label",
            [f"{small[i] * 30 ** high[i]:.3f},{small[-i]:.3f},0{high[i]}" for i in rows],
        ),
        "mixed.csv": (
            "id,share,code,price,label",
            [
                f"r{i},{f'{i}%' * bool(i % 5)},{codes[i % 4] * bool(i % 7)},${size[i]:.2f},{'ab'[high[i]]}"
                for i in rows
            ],
        ),
        "headless.csv": ("", [f"{i % 9},{size[i]:.0f},{codes[i % 4]},{'ab'[high[i]]}" for i in rows]),
    }


def as_file(name, numbers):
    header, rows = files()[name]
    file = io.BytesIO("\n".join([*filter(None, [header]), *(rows[i] for i in numbers), ""]).encode())
    file.name = name
    return file


def answers(model, file):
    rows = model.preprocessor.read(file)
    table = model.prediction_table(rows).join(model.feature_table(rows).iloc[:, 1:])
    return table.drop(columns="row", errors="ignore")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    @cache
    def train(name, method):
        (path := tmp_path_factory.mktemp("table") / name).write_bytes(as_file(name, range(N_ROWS)).getvalue())
        data = load_dataset(path, missing="fill", label="label" if files()[name][0] else "column 4")
        run = Run(data, tiny(data, method, n_train=0)).train(measure=False)
        model = TrainedModel.from_bytes(TrainedModel.of(run).to_bytes(with_training_rows=method == "nn"))
        return model, answers(model, as_file(name, range(N_ROWS)))

    return train


@pytest.mark.parametrize("name", files())
@settings(max_examples=12)
@given(
    method=st.sampled_from(["hybrid", "mfa-rbm", "nn"]),
    numbers=st.lists(st.integers(0, N_ROWS - 1), min_size=1, max_size=12, unique=True),
)
def test_any_subset_of_the_training_file_in_any_order_gets_the_same_answers(trained, name, method, numbers):
    model, whole = trained(name, method)
    expected = whole.iloc[numbers].reset_index(drop=True)
    pd.testing.assert_frame_equal(answers(model, as_file(name, numbers)), expected, check_exact=True)


@pytest.mark.parametrize(
    ("name", "labels", "written"),
    [
        ("thousands.tsv", [0, 1], ["0", "1"]),
        ("small.csv", ["00", "01"], ["00", "01"]),
        ("commas.csv", ["-", "+"], ["-", "+"]),
    ],
)
def test_labels_keep_their_type_in_python_and_their_spelling_in_a_download(trained, name, labels, written):
    model, _ = trained(name, "nn")
    rows = model.preprocessor.read(as_file(name, [0, 1]))
    assert model.predict(rows).tolist() == labels
    lines = answers_menu(model, rows)["predictions"].make("csv").decode().splitlines()
    assert [line.split(",")[1] for line in lines[1:]] == written


def test_filled_rows_are_marked(trained):
    assert trained("mixed.csv", "hybrid")[1]["filled"].tolist() == [
        not (i % 5 and i % 7) for i in range(N_ROWS)
    ]
