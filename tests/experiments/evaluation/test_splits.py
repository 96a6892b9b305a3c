import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rbmcore import load_dataset
from rbmcore.experiments.evaluation import rivals
from rbmcore.experiments.evaluation.splits import comes_with_test_rows, dealt, pooled_labels, repeat_data


def test_splits_are_stratified_and_budgets_nest_with_the_same_test_rows(digits):
    y = pooled_labels(digits)
    (few, hidden, test), (more, _, same), (every, none, _) = (dealt(digits, 3, n) for n in (30, 200, 0))
    assert sorted([*few, *hidden, *test]) == [*range(1797)]
    assert set(few) < set(more) < set(every) and np.array_equal(test, same) and not len(none)
    assert np.bincount(y[few]).tolist() == [3] * 10
    assert np.abs(np.bincount(y[test]) - 0.2 * np.bincount(y)).max() <= 1
    assert len(set(test) & set(dealt(digits, 4)[2])) < len(test) / 2


def test_a_split_holds_no_hidden_label(digits):
    rows = repeat_data(digits, 0, 30, n_train=100)
    assert (len(rows.y_train), len(rows.x_unlabelled), len(rows.y_test)) == (30, 70, 359)
    x = np.concatenate([digits.x_train, digits.x_test])
    assert np.array_equal(rows.x_unlabelled, x[dealt(digits, 0, 30, 100)[1]])


@pytest.mark.parametrize("scaling", ["standard", "minmax", "global"])
def test_own_data_are_scaled_without_the_test_rows(tmp_path, scaling):
    random = np.random.default_rng(0)
    table = {"a": random.normal(9, 3, 60), "b": random.random(60), "c": [*"xyz"] * 20, "label": [*"pq"] * 30}
    pd.DataFrame(table).to_csv(tmp_path / "t.csv", index=False)
    data = load_dataset(tmp_path / "t.csv", scaling=scaling)
    test = dealt(data, 1)[2]
    x = np.concatenate([data.x_train, data.x_test]) * 3 + 5  # as if other rows had decided the first scaling
    x[test] = 1000
    moved = replace(data, x_train=x[: len(data.y_train)], x_test=x[len(data.y_train) :])
    rows = repeat_data(data, 1)
    assert repeat_data(moved, 1).x_train[:, :2] == pytest.approx(rows.x_train[:, :2], abs=1e-4)
    if scaling == "standard":
        assert rows.x_train.std(0) == pytest.approx([1, 1, 0.47, 0.47, 0.47], abs=0.04)


@pytest.mark.parametrize(
    ("n_rows", "sizes"), [(3, []), (4, [(3, 1)]), (93, [(63, 30)] * 3), (9000, [(3334, 1666)])]
)
def test_rivals_validate_on_rows_that_they_did_not_train_on(n_rows, sizes):
    y = np.arange(n_rows) % 3
    folds = rivals.tuning_folds(y, 0)
    assert [(len(train), len(held)) for train, held in folds] == sizes
    assert all(set(y[train]) == {0, 1, 2} and not set(train) & set(held) for train, held in folds)


def test_only_a_split_of_our_own_is_drawn_again(digits):
    assert not comes_with_test_rows(digits)
    assert all(comes_with_test_rows(replace(digits, name=name)) for name in ("pendigits", "made by hand"))


def test_a_group_is_on_one_side_of_a_split_and_of_a_rivals_folds(digits):
    data = replace(digits, groups=np.random.default_rng(0).integers(0, 200, 1797))
    rows = repeat_data(data, 1, 300)
    assert not set(rows.train_groups) & set(data.groups[dealt(data, 1)[2]])
    folds = rivals.tuning_folds(rows.y_train, 0, rows.train_groups)
    assert len(folds) == 3
    assert not any(set(rows.train_groups[train]) & set(rows.train_groups[held]) for train, held in folds)


def test_filling_and_categories_come_from_a_splits_training_rows(tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"a": random.normal(size=60), "c": [*"xyz"] * 20, "label": [*"pq"] * 30})
    table.loc[::7, "a"] = np.nan
    table.to_csv(tmp_path / "t.csv", index=False)
    data = load_dataset(tmp_path / "t.csv", missing="fill")
    raw = data.x_raw.copy()
    raw[dealt(data, 1)[2]] = 1000, 3  # a value that would move the median, and a fourth category
    np.testing.assert_array_equal(
        repeat_data(replace(data, x_raw=raw), 1).x_train, repeat_data(data, 1).x_train
    )


@pytest.mark.parametrize("kind", ["copies", "patients"])
def test_coin_tosses_score_as_coin_tosses(cli, tmp_path, kind):
    random, who = np.random.default_rng(0), np.repeat(np.arange(300), 3)
    table = pd.DataFrame(random.normal(size=(300, 6))[who]).add_prefix("f")
    if kind == "patients":
        table = (table + random.normal(0, 0.01, table.shape)).assign(patient_id=who)
    table.assign(label=random.choice(["a", "b"], 300)[who]).to_csv(path := tmp_path / "t.csv", index=False)

    def result(*words):
        return json.loads(cli(*words, "--dataset", path, "--json").out)

    run = result("train", "--method", "nn")
    evaluation = result("evaluate", "--methods", "nn", "--repeats", 1, "--workers", 1)
    sweep = result("sweep", "--method", "pca", "--vary", "n_components=6", "--folds", 3, "--workers", 1)
    scores = [run["test_accuracy"], run["validation_accuracy"], evaluation["results"][0]["accuracy"]]
    assert max(*scores, *sweep["best"]["scores"]) < 0.7
    assert result("train", "--method", "nn", "--group", "none")["test_accuracy"] > 0.9
