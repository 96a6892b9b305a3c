"""Ordinary columns: money, percentages, dates, ids, lists, and a label that is in doubt."""

import numpy as np
import pandas as pd
import pytest

from rbmcore import load_dataset
from rbmcore.data.preprocessor import Preprocessor
from rbmcore.errors import InputError

N = 40
WEIGHTS = np.random.default_rng(0).normal(size=N).round(4)


@pytest.fixture
def with_column(tmp_path):
    """The dataset of a table that has this column, beside a weight and a label."""

    def read(cell, name="extra", sep=",", **options):
        table = pd.DataFrame({name: map(cell, range(N)), "weight": WEIGHTS, "label": [0, 1] * (N // 2)})
        table.to_csv(tmp_path / "a.csv", index=False, sep=sep, decimal=",."[sep == ","])
        return load_dataset(tmp_path / "a.csv", scaling="none", **options)

    return read


@pytest.mark.parametrize(
    ("written", "sep", "value"),
    [
        ("$42,198", ",", 42198),
        ("-£5.50", ",", -5.5),
        ("($1,200.00)", ",", -1200),
        ("(1,200.50)", ",", -1200.5),
        ("USD 12", ",", 12),
        ("1.234,50 €", ";", 1234.5),
        ("R$ 7,25", ";", 7.25),
        ("1 250 SEK", ",", 1250),
        ("Rs. 49,179.50", ",", 49179.5),
        ("₹1,49,679", ",", 149679),
        ("980円", ",", 980),
        ("€1.5M", ",", 1.5e6),
        ("1.250,- €", ";", 1250),
        ("240.56-", ",", -240.56),
        ("45%", ",", 0.45),
        ("7,5 %", ";", 0.075),
        ("１２．５", ",", 12.5),
    ],
)
def test_money_and_percentages_are_numbers(written, sep, value, with_column):
    assert with_column(lambda at: written if at % 3 else "0", sep=sep).x_train[:, 0].sum() / value > 15
    assert np.allclose(with_column(lambda at: written, sep=sep).x_train[:, 0], value)


def test_a_dash_after_a_currency_is_zero(with_column):
    assert set(with_column(lambda at: "$ 2.50" if at % 3 else "$ -").x_train[:, 0]) == {0, 2.5}


def test_amounts_in_an_unknown_currency_are_not_taken_for_ids(with_column):
    with pytest.raises(InputError, match=r"'R 0\.50' is text, not a number"):
        with_column(lambda at: f"R {at * at}.50")


def test_two_currencies_in_one_column_are_refused(save, refusal):
    table = [["price", "label"], *([f"{'€' if at == 5 else '$'}{at}.5", at % 2] for at in range(12))]
    assert "row 7, column 'price': '€5.5' has another decimal mark or currency" in refusal(save(table))


@pytest.mark.parametrize(
    "spelling",
    [
        "%d.%m.%Y",
        "%d-%b-%y",
        "%B %d, %Y",
        "%m/%d/%y",
        "%Y-%m-%dT%H:%M:%SZ",
        "%a %d %b %Y",
        "%b-%y",
        "%H:%M",
        "%Y%m%d",
        "%Y年%m月%d日",
    ],
)
@pytest.mark.parametrize("n_days", [3, N])
def test_dates_are_left_out(spelling, n_days, with_column):
    days = pd.date_range("2024-03-01", periods=N, freq="751h")
    data = with_column(lambda at: days[at % n_days].strftime(spelling), "seen")
    assert (data.n_features, data.preprocessing.notes) == (1, ["Left out as dates or times: 'seen'."])


@pytest.mark.parametrize(
    "values",
    [
        ("10-14", "15-19", "20-24"),
        ("100-200", "200-300", "300-400"),
        ("1990-1999", "2000-2009", "2010-2019"),
        ("1st", "2nd", "3rd"),
        ("March", "April", "May"),
        ("3 months", "6 months", "12 months"),
        ("week 1", "week 2", "week 3"),
        ("4:3", "16:9", "3:2"),
    ],
)
def test_categories_that_resemble_dates_stay(values, with_column):
    assert with_column(lambda at: values[at % 3]).n_features == 4


@pytest.mark.parametrize(
    "cell",
    [
        lambda at: f"{1000 + 37 * at}-{chr(65 + at % 26)}{chr(65 + at // 26)}CGW",
        lambda at: f"{at:03}{'ABCDEFG'[at % 7]}",
        lambda at: f"{at * 2654435761 % 2**32:08x}z",
        lambda at: 5000 + at * at,
        lambda at: f"{1000 + 7 * at}-{'AB'[at % 2]}",
        lambda at: f"{at * 7919 % 99991:06}",
    ],
    ids=["digits and letters", "a check letter", "a hash", "rising numbers", "a suffix", "padded numbers"],
)
def test_ids_are_left_out_and_name_the_answers(cell, with_column):
    data = with_column(cell, "ref")
    assert (data.n_features, data.preprocessing.id_column, data.groups) == (1, "ref", None)


@pytest.mark.parametrize("name", ["paid", "humid", "Fluid", "number of rooms", "zip code"])
def test_names_that_only_resemble_an_id_stay(name, with_column):
    assert with_column(lambda at: at * 7 % 13, name).n_features == 2


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("animal", "m{}".format),
        ("patient_nbr", lambda who: 8222157 + 371 * who),
        ("Patient name", lambda who: f"Ann{chr(97 + who)}"),
        ("pid", lambda who: 37 * who % 101),
        ("case_no", int),
    ],
)
def test_repeating_ids_group_their_rows(name, spell, with_column):
    data = with_column(lambda at: spell(at // 2), name)
    assert (data.n_features, data.preprocessing.group_column) == (1, name)


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("year", lambda at: 2000 + at // 2),
        ("paid", lambda at: at % 20),
        ("ages", lambda at: f"{at // 2 * 5}-{at // 2 * 5 + 4}"),
    ],
)
def test_other_repeating_values_do_not_group_rows(name, cell, with_column):
    assert with_column(cell, name).preprocessing.group_column is None


def test_a_column_of_lists_is_features(refusal, tmp_path):
    x, path = np.random.default_rng(0).normal(size=(N, 3)), tmp_path / "a.parquet"
    table = pd.DataFrame(
        {"vector": list(x), "tags": [["a", str(at)] for at in range(N)], "label": ["0", "1"] * 20}
    )
    table.to_parquet(path)
    data = load_dataset(path, scaling="none")
    fitted = Preprocessor.of(data)
    assert (data.feature_names, fitted.classes.tolist()) == (
        ("vector[0]", "vector[1]", "vector[2]"),
        ["0", "1"],
    )
    assert np.allclose([fitted.read(path).x, fitted.read(table).x], x)
    table.assign(vector=[*x[:-1], x[-1, :2]]).to_parquet(path)
    assert "row 40, column 'vector': its list does not have 3 numbers" in refusal(path)


def test_keel_files(save):
    head = "@relation r\n@attribute Class{p, n}\n@attribute a real[0.0, 9.0]\n@attribute b {x, y, z}\n"
    rows = "".join(f"{'pn'[at % 2]}, {at / 4 if at else '<null>'}, {'xyz'[at % 3]}\n" for at in range(20))
    data = load_dataset(save(f"{head}@inputs a, b\n@outputs Class\n@data\n{rows}", "a.dat"), missing="fill")
    assert (data.class_names, data.feature_names) == (("n", "p"), ("a", "b=x", "b=y", "b=z"))


@pytest.mark.parametrize(
    ("names", "last"),
    [
        (("sex", "bought"), lambda at: "05" if at == 9 else at % 3 // 2),
        (("sex", "rating"), lambda at: at % 5),
        (("category", "bought"), lambda at: at % 3 // 2),
    ],
    ids=["a typing slip", "a rating", "a weak name"],
)
def test_a_label_in_doubt_is_asked_for(names, last, save, refusal):
    table = [[names[0], "pay", names[1]], *(["FM"[at % 2], WEIGHTS[at], last(at)] for at in range(N))]
    assert f"any of '{names[0]}', '{names[1]}'. Choose it (--label)" in refusal(save(table))


def test_words_that_differ_only_in_case_are_one(with_column):
    def cell(at):
        return ["yes", "no", "Yes", "no", "yes", "Aa", "AA"][at % 7]

    assert with_column(cell).feature_names[:-1] == ("extra=AA", "extra=Aa", "extra=no", "extra=yes")
    assert with_column(cell, categorical="extra").n_features == 6
