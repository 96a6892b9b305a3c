"""Each kind of fault gives one line with the place, the cause and what to do."""

import pytest

from rbmcore.data.preparation.assemble import read_dataset


@pytest.mark.parametrize("row", [1, 20, 36])
@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        *((cell, "is missing") for cell in ("", "NaN", "n/a", "?")),
        *((cell, "is infinite") for cell in ("inf", "-Infinity", "1e999")),
        *((cell, "is text, not a number") for cell in ("wide", "3 cm", "#DIV/0!", "1_0")),
        ("1e200", "too large"),
        ('"2,5"', "another decimal mark"),
    ],
)
def test_a_bad_cell(row, cell, cause, rows, save, refusal):
    rows[row][1] = cell
    message = refusal(save([["A title"], [], *rows]))
    assert f"row {row + 3}, column 'width'" in message
    assert cause in message


@pytest.mark.parametrize("cell", ["", "oops"])
def test_a_bad_first_row_is_not_mistaken_for_a_header(cell, rows, save, refusal):
    rows[1][0] = cell
    assert "row 1, column 1" in refusal(save(rows[1:]))


@pytest.mark.parametrize("row", [1, 7, 36])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda cells: cells[1:], "4 fields, but the table has 5"),
        (lambda cells: cells[:1], "1 field, but the table has 5"),
        (lambda cells: ["1", *cells], "6 fields, but the table has 5"),
        (lambda cells: [*cells[:-1], ""], "the label is missing"),
        (lambda cells: ["NA"] * 4 + cells[-1:], "the value is missing"),
        (lambda cells: [*cells[:-1], '"cockle'], "quotation mark"),
        (lambda cells: [*cells[:-1], "whelk"], "'whelk' has only one example"),
        (lambda cells: [*cells[:-1], "mussel."], "If it means 'mussel'"),
    ],
)
def test_a_bad_row(row, change, cause, rows, save, refusal):
    rows[row] = change(rows[row])
    message = refusal(save(rows))
    assert f"row {row + 1}" in message
    assert cause in message


def test_a_single_class(rows, save, refusal):
    assert "single class, 'cockle'" in refusal(save([rows[0], *rows[1::3]]))


def test_a_label_that_looks_like_a_measurement(rows, save, refusal):
    assert "'mass' of 'table.csv' looks like a measurement" in refusal(save(rows), label="mass")
    assert "looks like a measurement" in refusal(save([row[:3] for row in rows]))


def test_two_columns_that_could_be_the_label(rows, save, refusal):
    path = save([["coast", *rows[0]]] + [["NS"[at % 2], *row] for at, row in enumerate(rows[1:])])
    assert "'coast', 'kind'. Choose it (--label)" in refusal(path)
    assert read_dataset(path, label="kind").feature_names[:3] == ("coast=N", "coast=S", "length")
    assert read_dataset(path, label="last", ignore="coast").n_classes == 3
    path = save([[at % 2, *row[:3], at % 3] for at, row in enumerate(rows[1:])])
    assert "'column 1', 'column 5'" in refusal(path)


def test_a_mark_that_could_be_decimal_or_thousands(save, refusal):
    path = save(
        [["a", "b"]] + [[count, "xy"[at % 2]] for at, count in enumerate([7, "1,234", 900] * 4)], sep=";"
    )
    assert "row 3: '1,234' is ambiguous" in refusal(path)
    assert read_dataset(path, decimal="point", scaling="none").x_train.max() == 1234
    assert read_dataset(path, decimal="comma", scaling="none").x_train.max() == 900


def test_test_files_that_do_not_fit(rows, save, refusal):
    train = save(rows)
    unseen = save([*rows[:3], [*rows[3][:-1], "whelk"]], "test.csv")
    assert "training lacks: 'whelk' (row 4)" in refusal(train, test=unseen)
    dotted = save([rows[0], [*rows[1][:-1], "cockle."]], "test.csv")
    assert "'cockle.' differs from 'cockle' only by a trailing dot" in refusal(train, test=dotted)
    for header in (0, 1):
        assert "`rbmcore predict`" in refusal(
            train, test=save([row[:-1] for row in rows[header:]], "test.csv")
        )
    assert "no column 'kind'" in refusal(train, test=save([row[:-1] for row in rows], "test.csv"))
    assert "has 4 columns" in refusal(train, test=save([row[1:] for row in rows[1:]], "test.csv"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", b"\n\n,,\n", "is empty"),
        ("a.csv", b"a,b,c\n", "no rows of numbers"),
        ("a.csv", b"1\n2\n3\n", "single column"),
        ("a.csv", bytes(range(32)) * 9, "not a table of text"),
        ("a.csv", b"1,a\n1,b\n" * 4, "are the same"),
        ("a.xls", b"\xd0\xcf\x11\xe0 and so on", "Save it as .xlsx"),
        ("a.xlsx", b"PK\x03\x04 and no more", "damaged"),
        ("a.csv.gz", b"\x1f\x8b\x08 and no more", "damaged"),
        ("a.pkl", b"\x80\x04N.", "Pickles"),
        ("a.tab", b"a\tb\tkind\nc\tc\td\n\t\tclass\n1\t2\toak\n", "Orange's format"),
        ("a.txt", b"# about\n@problemName Toy\n@data\n1,2:1\n", "sktime's format"),
        ("a.txt", b">seq0|fam0\n-L-LN--KL\n", "FASTA"),
        ("a.data", b'{"a": 1, "label": 0}\n', "JSON"),
        ("a.sav", b"$FL2", "SPSS"),
        ("a.arff", b"@relation r\n@attribute s relational\n@end s\n@data\n'1,2'\n", "relational ARFF"),
        ("a.mat", b"MATLAB 7.3 MAT-file", "-v7"),
    ],
)
def test_files_that_hold_no_table(name, content, cause, save, refusal):
    assert cause in refusal(save(content, name))


def test_paths_that_lead_nowhere(tmp_path, refusal):
    assert "No such file" in refusal(tmp_path / "absent.csv")
    assert "holds no files" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"lable": "kind"}, "no data option 'lable'"),
        ({"label": "sort"}, "no column 'sort'"),
        ({"label": "kind", "ignore": "kind"}, "also left out"),
        ({"image_shape": "3x3"}, "9 pixels, but the rows have 4"),
        ({"image_shape": "big"}, "not an image shape"),
        ({"transpose": True}, "Only images"),
        ({"scaling": "log"}, "Choose from pixels"),
        ({"scaling": "pixels"}, "needs 0..255"),
        ({"scaling": "none", "visible": "bernoulli"}, "need values in 0..1"),
        ({"test_share": 1}, "between 0 and 1"),
        ({"split_seed": -1}, "negative"),
        ({"header_row": 500}, "no header in row 500"),
        ({"encoding": "zip"}, "not a text encoding"),
        ({"encoding": "ascii"}, "set the encoding"),
    ],
)
def test_bad_options(options, cause, rows, save, refusal):
    assert cause in refusal(save(rows), **options)
