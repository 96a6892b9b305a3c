"""Categories, missing values, other formats, and guesses that have a rival. All the tables are invented."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io import savemat

from rbmcore.data.preparation.assemble import read_dataset
from rbmcore.data.preprocessor import Preprocessor
from rbmcore.errors import InputError


def notes(data):
    return " ".join(data.preprocessing["notes"])


def stored(data):
    return Preprocessor.from_record(json.loads(json.dumps(Preprocessor.of(data).record())))


def with_column(rows, name, value, place=0):
    cells = [name, *map(value, range(len(rows) - 1))]
    return [[*row[:place], cell, *row[place:]] for row, cell in zip(rows, cells, strict=True)]


def relabelled(rows, *names):
    return [rows[0]] + [[*row[:-1], names[at % len(names)]] for at, row in enumerate(rows[1:])]


@pytest.fixture
def coasts(rows):
    table = with_column(rows, "coast", lambda at: ["north", "south", "north", "west"][at % 4], 1)
    return with_column(table, "remark", lambda at: f"found on day {at // 2 * at}" if at % 5 else "", 2)


def test_categories_are_one_hot_in_training_and_in_new_rows(coasts, save):
    path = save(coasts)
    data = read_dataset(path, label="kind", test=path, group="none")
    assert data.feature_names[:5] == ("length", "coast=north", "coast=south", "coast=west", "width")
    assert np.allclose(data.x_train[:4, 1] - data.x_train[1, 1], [1, 0, 1, 0])
    assert "free text: 'remark'" in notes(data)
    fitted, frame = stored(data), pd.read_csv(path)
    for source in (
        path,
        frame.iloc[:, ::-1],
        save([row[:-1] for row in coasts[1:]], "bare.csv"),
    ):
        assert np.array_equal(fitted.read(source).x, data.x_train)
    new = fitted.read(frame[:1].assign(coast="east"))
    assert np.array_equal(new.x[0, 1:4], data.x_train[:, 1:4].min(axis=0))
    assert "'coast=east'" in new.notes[-1]


@pytest.mark.parametrize("header", [True, False])
def test_a_table_of_categories_alone(header, save):
    cells = [["ab?"[at % 3], ["2", "4", "more"][at // 3 % 3], "xy"[at % 2]] for at in range(36)]
    data = read_dataset(save([["cap", "seats", "sort"]] * header + cells), label="last")
    assert (len(data.x_train) + len(data.x_test), data.n_features, data.visible) == (36, 6, "bernoulli")
    assert stored(data).read(save([["b", "4"]], "one.csv")).x.tolist() == [[0, 0, 1, 0, 1, 0]]


@pytest.mark.parametrize(
    "cell",
    [
        lambda at: f"A/{at}" if at % 3 == 0 else at // 2,
        lambda at: f"2024-05-{at // 3 + 1}",
        lambda at: 10**18 + at,
    ],
    ids=["tickets", "dates", "long codes"],
)
def test_codes_and_dates_are_left_out(cell, rows, clean, save):
    data = read_dataset(save(with_column(rows, "ref", cell, 2)))
    assert (data.fingerprint, "'ref'" in notes(data)) == (clean.fingerprint, True)


def test_numbers_can_be_categories(rows, save):
    data = read_dataset(save(with_column(rows, "site", lambda at: at // 18 + 1)), categorical="site")
    assert data.feature_names[:2] == ("site=1", "site=2")


def test_missing_values_are_refused_dropped_or_filled_from_the_training_rows(coasts, save, refusal):
    coasts[3][0], coasts[5][1], coasts[8][-1] = "NA", "", ""
    path, test = save(coasts), save([coasts[0], ["?", "", *coasts[1][2:]], [999, *coasts[2][1:]]], "t.csv")
    assert "--missing" in refusal(path, label="kind")
    dropped = read_dataset(path, label="kind", missing="drop")
    assert len(dropped.x_train) + len(dropped.x_test) == 33
    assert "3 of 36 rows" in notes(dropped)
    filled = read_dataset(path, label="kind", missing="fill", scaling="none", test=test)
    median = np.median([float(row[0]) for row in coasts[1:] if row[0] != "NA" and row[-1]])
    assert np.allclose(filled.x_test[0, :4], [median, 1, 0, 0])
    assert "2, in 2 of the 35 training rows" in notes(filled)
    assert np.array_equal(stored(filled).read(test).x, filled.x_test)
    assert len(stored(dropped).read(path).x) == 36
    with pytest.raises(InputError, match="the value is missing"):
        stored(filled).read(test, missing="refuse")
    coasts[9] = coasts[9][1:]
    assert "row 10: it has 6 fields" in refusal(save(coasts), label="kind", missing="fill")


def test_missing_values_in_arrays(tmp_path):
    x = np.arange(40.0).reshape(20, 2)
    x[3, 1] = np.nan
    np.savez(tmp_path / "a.npz", x=x, y=np.arange(20) % 2)
    assert "1 of 20 rows" in notes(read_dataset(tmp_path / "a.npz", missing="drop"))
    assert np.isfinite(stored(read_dataset(tmp_path / "a.npz", missing="fill")).read(x).x).all()


def test_a_class_called_na(rows, save, refusal):
    path = save(relabelled(rows, "AS", "EU", "NA"))
    assert "(--not-missing NA)" in refusal(path)
    assert read_dataset(path, not_missing="NA").class_names == ("AS", "EU", "NA")


@pytest.mark.parametrize(
    ("written", "classes"),
    [
        (("1.1", "1.10", "3", "3.0"), ("1.1", "1.10", "3")),
        (("1", "01", "2"), ("01", "1", "2")),
        (("90071992547409921", "90071992547409922"), ("90071992547409921", "90071992547409922")),
        (("1234567.81", "1234567.82"), ("1234567.81", "1234567.82")),
    ],
)
def test_codes_are_not_merged_or_rounded(written, classes, rows, save):
    table = relabelled([[*rows[0][:-1], "class"], *rows[1:]], *written)
    data = read_dataset(save(table), test=save([table[0], table[2]], "test.csv"), group="none")
    assert (data.class_names, data.class_names[data.y_test[0]]) == (classes, written[1])


@pytest.mark.parametrize("place", [0, 1])
def test_a_word_column_and_a_last_column_of_0_and_1_are_rivals(place, rows, save, refusal):
    table = with_column(relabelled(rows, 0, 1), "sex", lambda at: "FM"[at % 3 > 0], place)
    assert all(name in refusal(save(table)) for name in ("ambiguous", "'sex'", "'kind'"))
    assert "'flag', 'kind'" in refusal(save(with_column(rows, "flag", lambda at: at % 2)))


@pytest.mark.parametrize(("header", "spell"), [(True, bool), (False, int)])
@pytest.mark.parametrize("place", [0, 4])
def test_one_hot_labels(header, spell, place, rows, save):
    rows = [[row[0], row[3], *row[1:3], row[4]] for row in rows]  # a count at the end could be the label
    clean, table = read_dataset(save(rows)), [row[:-1] for row in rows]
    for code in (2, 1, 0):
        table = with_column(
            table, clean.class_names[code], lambda at, code=code: spell(at % 3 == code), place
        )
    path = save(table[not header :])
    data = read_dataset(path)
    assert (
        data.fingerprint
        == clean.fingerprint
        == read_dataset(path, label=f"{place + 1}..{place + 3}").fingerprint
    )
    assert data.class_names == (clean.class_names if header else ("0", "1", "2"))
    assert len(stored(data).read(path).x) == 36
    assert read_dataset(path, label=place + 1).n_features == 4  # the other two would give the class away


def test_ids_with_no_name_and_ages_that_look_like_ids(rows, clean, save):
    codes = with_column(rows, "", lambda at: 400_000 + max(at, 1) * 7919 % 10007 * 31)
    assert read_dataset(save(codes[1:])).fingerprint == clean.fingerprint
    ages = read_dataset(save(with_column(rows, "age", lambda at: 20 + at)))
    assert ages.feature_names[0] == "age"


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("first", [["<0.1", "<0.1", "<5", "?"], ["low", "low", "high", "few"]])
def test_a_first_row_of_words_is_a_fault_like_any_other(header, first, rows, save, refusal):
    rows[1][:4] = first
    assert f"row {1 + header}, column" in refusal(save(rows[not header :]))


def test_years_as_names(rows, clean, save, refusal):
    assert read_dataset(save([[2019, 2020, 2021, 2022, "kind"], *rows[1:]])).fingerprint == clean.fingerprint
    assert "(--header-row)" in refusal(save([[7, 3, 12, 5, "kind"], *rows[1:]]))


def arff(rows):
    names = ["@attribute 'the length' real", *(f"@ATTRIBUTE {name} numeric" for name in rows[0][1:4])]
    lines = ["% shells", "@relation shells", *names, "@attribute kind {cockle, 'mussel', pétoncle}", "@data"]
    return "\n".join(lines + [", ".join(row).replace("mussel", "'mussel'") for row in rows[1:]])


def libsvm(rows):
    cells = ((at % 3 + 1, enumerate(row[:4], start=1)) for at, row in enumerate(rows[1:]))
    return "".join(f"{y:+} {' '.join(f'{at}:{value}' for at, value in x)} \n" for y, x in cells)


def aligned(rows, *gaps):
    return "".join(
        gaps[at % len(gaps)].join(row[:3]) + "\t" + "\t".join(row[3:]) + "\n" for at, row in enumerate(rows)
    )


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.arff", arff),
        ("a_scale", libsvm),
        ("a.txt", lambda rows: aligned(rows, "\t", "\t", "\t\t")),
        ("a.txt", lambda rows: aligned(rows, "\t", "   ", " \t")),
        (
            "a.parquet",
            lambda rows: pd.DataFrame(rows[1:], columns=rows[0]).astype({"mass": float}).to_parquet(),
        ),
    ],
)
def test_other_formats(name, write, rows, clean, save):
    path = save(write(rows), name)
    data = read_dataset(path)
    assert data.fingerprint == clean.fingerprint
    assert np.isin(data.x_test, stored(data).read(path).x).all()


def test_libsvm_leaves_out_zeros_and_arff_declares_categories(rows, save, refusal):
    data = read_dataset(save(libsvm(rows), "a"), test=save("1 2:7\n", "b"), scaling="none")
    assert data.x_test.tolist() == stored(data).read(save("2:7\n", "c")).x.tolist() == [[0, 7, 0, 0]]
    assert "LIBSVM" in refusal(save("1 2:1 1:1\n", "a"))
    head = "@relation r\n@attribute a {1,2}\n@attribute b {x,y}\n@data\n"
    assert read_dataset(save(head + "1,x\n2,y\n" * 5, "a.arff")).feature_names == ("a=1", "a=2")
    assert "a=?" in read_dataset(save(head + "1,x\n2,y\n?,y\n" * 5, "a.arff")).feature_names


def test_arff_with_sparse_rows_and_strings(save, refusal):
    head = "@relation r\n@attribute note string\n@attribute 'a b' real\n@attribute c {no, 'oh, yes'}\n@data\n"
    answers = ["no", '"oh, yes"']
    dense = "".join(f"'it\\'s {at}',{at % 2 * at},{answers[at % 2]}\n" for at in range(12))
    sparse = "".join(f"{{0 n{at}" + f", 1 {at}, 2 'oh, yes'" * (at % 2) + "} % why\n" for at in range(12))
    one, other = (read_dataset(save(head + rows, "a.arff")) for rows in (dense, sparse))
    assert (one.fingerprint, one.feature_names) == (other.fingerprint, ("a b",))
    assert one.class_names == other.class_names == ("no", "oh, yes")
    assert "row 18" in refusal(save(head + sparse + "{3 1}\n", "a.arff"))


def test_among_categories_alone_only_a_last_yes_or_no_is_the_label(save, refusal):
    cells = np.random.default_rng(0).choice(list("abcd"), (80, 9))
    cells[:, 0] = np.where(cells[:, 3] == "a", "p", "e")
    assert "any of 'column 1', 'column 9'" in refusal(save(cells.tolist()))
    assert read_dataset(save(cells[:, ::-1].tolist())).class_names == ("e", "p")


def test_a_matlab_file_of_one_matrix_and_its_images(pictures, tmp_path):
    x, y = pictures
    savemat(tmp_path / "a.mat", {"all": np.c_[x.swapaxes(1, 2).reshape(-1, 64), y]})
    data = read_dataset(tmp_path / "a.mat")
    assert (data.image_shape, data.n_classes, "(--transpose)" in notes(data)) == ((8, 8), 3, True)


def test_a_formula_with_no_saved_value(rows, refusal, tmp_path):
    book = openpyxl.Workbook()
    for row in with_column(rows, "double", lambda at: f"=B{at + 2}*2"):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert "row 2, column 'double': the formula has no saved value" in refusal(tmp_path / "a.xlsx")
    assert read_dataset(tmp_path / "a.xlsx", ignore="double").n_features == 4
