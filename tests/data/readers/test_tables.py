"""A table as people save it gives the same dataset as a clean one."""

import gzip
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from rbmcore.data.preparation.assemble import read_dataset
from rbmcore.data.scaling import scale_rows


def with_labels(rows, *names):
    return [rows[0]] + [[*row[:-1], names[at % 3]] for at, row in enumerate(rows[1:])]


def label_first(rows):
    return [[row[-1], *row[:-1]] for row in rows]


def with_column(rows, name, value):
    return [[name, *rows[0]]] + [[value(at), *row] for at, row in enumerate(rows[1:])]


def respelled(rows, spell):
    return [rows[0]] + [[*(spell(float(cell)) for cell in row[:-1]), row[-1]] for row in rows[1:]]


LAYOUTS = {
    "no header": lambda rows: rows[1:],
    "a title": lambda rows: [["Shells, measured in 2024"], [], *rows],
    "a title with commas": lambda rows: [["Shells from north, south, east, west, here, there"], *rows],
    "a padded title": lambda rows: [["Shells", "", "", "", ""], [""] * 5, *rows],
    "a title and no header": lambda rows: [["Shells"], *rows[1:]],
    "export details": lambda rows: [["Exported", "2024-05-01"], ["Rows:", "36"], *rows],
    "group names": lambda rows: [["size", "size", "other", "other", ""], *rows],
    "units": lambda rows: [rows[0], ["cm", "cm", "mg", "", ""], *rows[1:]],
    "empty rows": lambda rows: [[], *rows[:5], [], ["  "], [""] * 5, *rows[5:], [], [""] * 5],
    "a trailing separator": lambda rows: [[*row, ""] for row in rows],
    "quotes": lambda rows: [[f'"{cell}"' for cell in row] for row in rows],
    "spaces": lambda rows: [[f" {cell} " for cell in row] for row in rows],
    "a stated separator": lambda rows: [["sep=,"], *rows],
    "the label first": label_first,
    "the label first and no header": lambda rows: label_first(rows)[1:],
    "the label in the middle": lambda rows: [[*row[:2], row[-1], *row[2:-1]] for row in rows],
    "pandas' index": lambda rows: with_column(rows, "", int),
    "an index saved twice": lambda rows: with_column(with_column(rows, "Unnamed: 0", int), "", int),
    "an index and no header": lambda rows: with_column(rows, "", lambda at: at + 1)[1:],
    "a shuffled index": lambda rows: with_column(rows, "", lambda at: at * 17 % 101),
    "R's row names": lambda rows: [rows[0], *with_column(rows, "", lambda at: f'"{at + 1}"')[1:]],
    "an id": lambda rows: with_column(rows, "Shell ID", lambda at: 90210 + at**3),
    "an id in words": lambda rows: with_column(rows, "specimen", lambda at: f"S-{at:03}"),
    "one remark throughout": lambda rows: with_column(rows, "state", lambda at: "checked"),
    "numbers for names": lambda rows: [[0, 1, 2, 3, 4], *rows[1:]],
    "wavelengths for names": lambda rows: [[400, 450, 500, 550, "class"], *rows[1:]],
    "labels from 1": lambda rows: with_labels(rows, 1, 2, 3),
    "labels far apart": lambda rows: with_labels(rows, -2, 2, 10),
    "labels as floats, first": lambda rows: label_first(with_labels(rows, "0.0", "1.0", "2.0"))[1:],
    "labels that float() would merge": lambda rows: with_labels(rows, "11", "1_1", "1_2"),
    "exponents": lambda rows: respelled(rows, lambda value: f"{value:.6e}"),
    "thousands": lambda rows: respelled(rows, lambda value: f'"{value:,}"'),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout, rows, clean, save):
    assert read_dataset(save(LAYOUTS[layout](rows))).fingerprint == clean.fingerprint


@pytest.mark.parametrize(
    "saving",
    [{"encoding": e} for e in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")]
    + [{"sep": sep} for sep in (";", "\t", "|", "  ", ", ")]
    + [{"end": "\r\n"}, {"end": "\r"}, {"name": "SETTINGS.TXT"}],
    ids=str,
)
def test_encodings_and_separators(saving, rows, clean, save):
    data = read_dataset(save(rows, **saving))
    assert (data.fingerprint, data.feature_names) == (clean.fingerprint, clean.feature_names)
    assert data.class_names == ("cockle", "mussel", "pétoncle")


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ("slávka", "střenka", "ústřice")),
        ("cp1251", ("гребешок", "мидия", "сердцевидка")),
        ("cp1252", ("brebis", "chèvre", "vache")),
        ("cp932", ("あさり", "ホタテ", "赤貝")),
    ],
)
def test_other_windows_encodings(encoding, names, rows, save):
    assert read_dataset(save(with_labels(rows, *names), encoding=encoding)).class_names == names


def test_a_guessed_encoding_is_named_and_can_be_set(rows, save):
    names = ("あさり", "しじみ", "はまぐり")
    path = save(with_labels(rows, *names), encoding="cp932")
    assert "(--encoding)" in read_dataset(path).preprocessing["notes"][0]
    assert read_dataset(path, encoding="cp932").class_names == names


@pytest.mark.parametrize("thousands", ["", ".", "\u00a0"])
@pytest.mark.parametrize("sep", [";", "\t"])
def test_decimal_commas(thousands, sep, rows, clean, save):
    marks = str.maketrans({".": ",", ",": thousands})
    german = respelled(rows, lambda value: f"{value:,}".translate(marks))
    assert read_dataset(save(german, sep=sep)).fingerprint == clean.fingerprint


def test_a_decimal_comma_that_first_shows_late(save):
    lines = [[at % 7, "ab"[at % 2]] for at in range(250)] + [["300,5", "a"]]
    data = read_dataset(save(lines, sep=";"), scaling="none")
    assert np.concatenate([data.x_train, data.x_test]).max() == 300.5


def test_packed_tables(rows, clean, save, tmp_path):
    content = save(rows).read_bytes()
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("data/table.csv", content)
        archive.writestr("README.md", "Shells")
    for path in (tmp_path / "a.zip", save(gzip.compress(content), "a.csv.gz")):
        assert read_dataset(path).fingerprint == clean.fingerprint


def test_a_workbook_with_notes_a_margin_and_numbers_as_text(rows, clean, refusal, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["Notes on the shells"])
    sheet = book.create_sheet("Shells")
    for row in [[], ["Shells"], rows[0]]:
        sheet.append([None, *row])
    for row in rows[1:]:
        sheet.append([None, row[0].replace(".", ","), *map(float, row[1:-1]), row[-1]])
    book.save(path)
    assert read_dataset(path).fingerprint == clean.fingerprint
    book.copy_worksheet(sheet)["C9"] = None
    book.save(path)
    assert "'Shells', 'Shells Copy'. Choose one (--sheet)" in refusal(path)
    assert read_dataset(path, sheet="shells").fingerprint == clean.fingerprint
    assert "row 9, column 'width': the value is missing" in refusal(path, sheet=3)


def test_what_is_left_out_is_said_and_can_be_kept(rows, save):
    path = save([["Shells"], *with_column(rows, "id", int)])
    notes = " ".join(read_dataset(path).preprocessing["notes"])
    assert "row 1 ('Shells')" in notes
    assert "index or id: 'id'" in notes
    assert read_dataset(path, include="id", ignore=["MASS", 3]).feature_names == ("id", "length", "ridges")


def test_a_copy_of_the_label_is_left_out(rows, clean, save):
    data = read_dataset(path := save(with_column(rows, "code", lambda at: at % 3)))
    assert "giving the class away: 'code'" in data.preprocessing["notes"][0]
    assert (data.fingerprint, read_dataset(path, include="code").n_features) == (clean.fingerprint, 5)


def test_true_and_false_are_features(rows, save):
    data = read_dataset(save(with_column(rows, "alive", lambda at: at < 9)), label="kind", scaling="none")
    assert data.x_train[:, 0].sum() + data.x_test[:, 0].sum() == 9


def test_scaling_is_fitted_on_training_rows_and_saved(rows, clean, save):
    assert clean.visible == "gaussian"
    assert np.allclose([clean.x_train.mean(axis=0), clean.x_train.std(axis=0) - 1], 0, atol=1e-6)
    assert np.bincount(clean.y_test).min() >= 2
    raw = read_dataset(save(rows), scaling="none")
    assert np.allclose(scale_rows(raw.x_test, clean.preprocessing), clean.x_test, atol=1e-5)
    assert read_dataset(save(rows), split_seed=1).fingerprint != clean.fingerprint
    assert len(read_dataset(save(rows), test_share=0.5).x_test) == 18


@pytest.mark.parametrize("change", [list, lambda r: [row[::-1] for row in r], lambda r: r[1:]])
def test_a_test_file_is_matched_to_the_training_columns(change, rows, save):
    train = save(with_column(rows, "id", int))
    data = read_dataset(
        train, test=save(change([rows[0], rows[3], rows[2]]), "test.csv", sep=";"), group="none"
    )
    assert len(data.x_train) == 36
    assert np.array_equal(data.x_test, data.x_train[[2, 1]])
    assert data.y_test.tolist() == [2, 1]


def test_bernoulli_units_bring_a_scaling_to_0_1_and_say_what_is_clipped(rows, save):
    test = save([rows[0], [99, *rows[1][1:]]], "test.csv")
    data = read_dataset(save(rows), visible="bernoulli", test=test)
    assert (data.x_train.min(), data.x_train.max(), data.x_test.max()) == (0, 1, 1)
    assert "1 test values beyond the training range were clipped to 0..1." in data.preprocessing["notes"]


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("place", [0, 64])
@pytest.mark.parametrize("ink", [255, 16, 1])
def test_rows_of_pixels_are_images_in_0_1(header, place, ink, pictures, tmp_path):
    x, y = pictures
    frame = pd.DataFrame((x.reshape(-1, 64) / 255 * ink).round(2 * (ink == 1)))
    frame.insert(place, "digit", y)
    frame.to_csv(tmp_path / "a.csv", header=header, index=header)
    data = read_dataset(tmp_path / "a.csv")
    assert (data.image_shape, data.visible, data.class_names) == ((8, 8), "bernoulli", ("0", "1", "2"))
    assert (data.x_train.min(), data.x_train.max(), len(data.x_train)) == (0, 1, 24)


def test_a_square_number_of_measurements_is_no_image_unless_told(save):
    x = np.random.default_rng(0).normal(size=(40, 36))
    path = save([[*row, "ab"[at % 2]] for at, row in enumerate(x)])
    assert read_dataset(path).image_shape is None
    assert read_dataset(path, image_shape="4 x 9").image_shape == (4, 9)
