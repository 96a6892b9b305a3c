"""Copies, and rows that share an id, stay on one side of a file's test split."""

import numpy as np
import pytest

from rbmcore import load_dataset
from rbmcore.data.preparation.encoding import refitted

X = np.random.default_rng(0).normal(size=(20, 2)).round(4)


def visits(name, spell, people=range(20)):
    """Three visits of each person, whose first column tells who they are."""
    rows = [[X[at, 0], X[at, 1] + visit, spell(at), at % 2] for at in people for visit in range(3)]
    return [["a", "b", name, "label"], *rows]


def shared(data):
    return set(data.x_train[:, 0]) & set(data.x_test[:, 0])


@pytest.mark.parametrize(
    ("name", "spell", "options"),
    [
        ("patient_id", "P{:02}".format, {}),
        ("patient_id", "P{:02}".format, {"ignore": "patient_id"}),
        ("SubjectNo", int, {}),
        ("storeID", lambda at: 7 * at, {}),
        ("patient", lambda at: chr(65 + at) + "nn", {}),
        ("ref", "R{:03}".format, {}),
        ("site", int, {"group": "site"}),
    ],
)
def test_rows_with_one_id_stay_together(name, spell, options, save):
    data = load_dataset(save(visits(name, spell)), **options)
    assert (data.feature_names, len(data.x_test), shared(data)) == (("a", "b"), 12, set())
    assert not set(data.groups[:48]) & set(data.groups[48:])
    assert shared(load_dataset(save(visits(name, spell)), group="none"))


def test_an_id_of_few_values_is_a_feature(save):
    data = load_dataset(save(visits("region_id", lambda at: at % 3)))
    assert (data.n_features, data.groups) == (3, None)


def test_copies_stay_together(save, tmp_path):
    np.savez(tmp_path / "a.npz", x=np.tile(X, (3, 1)), y=np.arange(60) % 2)
    for path in (tmp_path / "a.npz", save([[*row, "ab"[at % 2]] for at, row in enumerate(X)] * 3)):
        assert not shared(load_dataset(path))


def test_given_test_rows_stay_and_training_gives_way(save, refusal):
    train, test = save(visits("who", int)), visits("who", int, [0, 1])
    assert len(load_dataset(train, test=save(visits("who", int, range(9)), "t.csv")).x_train) == 33
    data = load_dataset(train, test=save(test[:3], "t.csv"), group="who")
    assert (len(data.x_train), len(data.x_test), shared(data)) == (57, 2, set())
    assert "(--group none)" in refusal(train, test=train)
    assert "too few groups" in refusal(save(test), group="who")


def test_a_refit_sees_only_the_rows_that_it_is_given(save):
    rows = [[at if at % 7 else "", "abc"[at // 12], at % 2] for at in range(30)]
    table = [["a", "b", "label"], *rows]
    whole, part = (
        load_dataset(save(each), test=save([table[0], ["", "c", 0]], "t.csv"), missing="fill", group="none")
        for each in (table, table[:21])
    )
    again = refitted(whole, np.arange(20))
    assert np.allclose(np.r_[again.x_train[:20], again.x_test], np.r_[part.x_train, part.x_test])


def test_people_in_the_last_column_may_be_the_label(save):
    data = load_dataset(save([row[:-1] for row in visits("speaker", "S{:02}".format)]))
    assert (data.n_classes, data.groups) == (20, None)


def two_ids(other, cell, label):
    """Thirty patients of six rows each, and a second id. The features are the patient and the row."""
    rows = [[cell(at), at // 6, at // 6 + 0.5, at * 37 % 181 / 7, label(at)] for at in range(180)]
    return [[other, "patient_id", "height", "weight", "label"], *rows]


@pytest.mark.parametrize(
    ("other", "cell", "label", "chosen"),
    [
        ("user_id", lambda at: at % 13, lambda at: at // 6 % 2, "patient_id"),
        ("item_id", lambda at: at % 13, lambda at: at % 13 % 2, "item_id"),
        ("word_id", lambda at: at % 13, lambda at: f"word {at % 13}", "patient_id"),
    ],
)
def test_of_two_crossed_ids_the_one_that_would_leak_is_the_group(other, cell, label, chosen, save):
    assert load_dataset(save(two_ids(other, cell, label))).preprocessing.group_column == chosen


@pytest.mark.parametrize(
    "cell",
    [lambda at: at // 2, lambda at: at // 12, lambda at: at // 12 * 2 + at % 2],
    ids=["visits", "sites", "two doctors for every two patients"],
)
def test_two_ids_both_stay_on_one_side_where_they_can(cell, save):
    table = two_ids("other_id", cell, lambda at: at // 12 % 2)
    data = load_dataset(save(table), scaling="none")
    for column in (0, 1):
        id_of = {round(row[3], 3): row[column] for row in table[1:]}
        train, test = ({id_of[round(w, 3)] for w in x[:, 1].tolist()} for x in (data.x_train, data.x_test))
        assert not train & test


def test_crossed_ids_that_both_tell_the_label_are_the_users_choice(save, refusal):
    path = save(two_ids("doctor_id", lambda at: at % 13, lambda at: int(at // 6 % 2 and at % 13 % 2)))
    assert all(word in refusal(path) for word in ("'doctor_id'", "'patient_id'", "(--group)"))
    assert not shared(load_dataset(path, group="patient_id"))
