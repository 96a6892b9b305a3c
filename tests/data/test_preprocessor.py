"""New rows reach a model as its training rows did."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import sparse
from scipy.io import savemat

from rbmcore import load_dataset
from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.preprocessor import Preprocessor
from rbmcore.data.scaling import unscale_rows
from rbmcore.errors import InputError
from rbmcore.ui.your_data.draft import Upload

SHELLS = pd.read_csv(Path(__file__).parent / "readers" / "samples" / "shells.csv")
FEATURES = list(SHELLS.columns[:4])
FRAME = SHELLS.assign(id=[f"S-{at}" for at in range(36)])[["id", *SHELLS.columns]]


def stored(data):
    return Preprocessor.from_record(json.loads(json.dumps(Preprocessor.of(data).record())))


@pytest.fixture(scope="module", params=["new", "format 1"])
def shells(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("secret") / "shells.csv"
    FRAME.to_csv(path, index=False)
    data = load_dataset(path, test=path, group="none")
    if request.param == "format 1":
        kept = ("label", "features", "n_features", "scaling", "source", "options", "notes")
        data = replace(data, preprocessing=Preprocessing(**{key: data.preprocessing[key] for key in kept}))
    return data


@pytest.mark.parametrize("n_rows", [1, 36])
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("absent", [[], ["id"], ["kind"], ["id", "kind"]], ids=str)
def test_files_with_or_without_header_label_and_id(shells, n_rows, header, absent, tmp_path):
    FRAME.drop(columns=absent)[:n_rows].to_csv(tmp_path / "new.csv", index=False, header=header)
    rows = stored(shells).read(tmp_path / "new.csv")
    assert np.array_equal(rows.x, shells.x_test[:n_rows])
    assert (rows.x.dtype, rows.ids[0]) == (np.float32, "1" if "id" in absent else "S-0")


def test_rows_in_memory_and_in_other_formats(shells, tmp_path):
    fitted, raw = stored(shells), SHELLS[FEATURES]
    raw.to_excel(tmp_path / "a.xlsx", index=False)
    np.savez(tmp_path / "a.npz", x=raw.to_numpy()[:, ::-1], feature_names=FEATURES[::-1])
    savemat(tmp_path / "a.mat", {"anything": raw.to_numpy().T})
    upload = Upload({"a.csv": raw.to_csv(index=False).encode()})
    sources = [raw[FEATURES[::-1]], raw.to_dict("list"), raw.to_dict("records"), raw.to_numpy(), upload]
    sources += [FRAME.to_numpy().tolist(), sparse.csr_array(raw.to_numpy()), *tmp_path.iterdir()]
    for source in sources:
        assert np.array_equal(fitted.read(source).x, shells.x_test)
    for one in (SHELLS.iloc[5], raw.iloc[5].to_dict(), raw.iloc[5].tolist()):
        assert np.array_equal(fitted.read(one).x, shells.x_test[5:6])
    rows = fitted.read(SHELLS[7:9].assign(extra="?"))
    assert (rows.ids, rows.id_name) == (("7", "8"), "index")
    assert rows.notes == ("Columns that were ignored: 'extra'.",)
    assert np.array_equal(fitted.read(shells.x_test, scaled=True).x, shells.x_test)


def test_rows_that_do_not_fit_are_refused(shells):
    for source, cause in [
        (SHELLS.drop(columns="mass"), "no column 'mass'"),
        (np.ones((2, 3)), "3 columns, but the model takes 4"),
        ([[1, 2], [3]], "not a table"),
        (SHELLS[:0], "no new rows"),
    ]:
        with pytest.raises(InputError, match=cause):
            stored(shells).read(source)


def test_a_record_holds_no_path_and_is_checked(shells):
    record = Preprocessor.of(shells).record()
    assert "secret" not in json.dumps(record)
    assert stored(shells) == Preprocessor.of(shells)
    changes = [{key: value} for key in record for value in ("x", -3, [[]]) if (key, value) != ("format", -3)]
    inner = [
        {"scaling": {"scale": 0}},
        {"scaling": {"offset": [1, 2]}},
        {"fill": [1]},
        {"decoded_shape": [3, 3]},
    ]
    inner += [{"categories": {"mass": ["a"]}}, {"levels": [5, 5]}, {"columns": ["mass"]}]
    changes += [{"preprocessing": record["preprocessing"] | each} for each in inner]
    for change in [*changes, {"format": 99}]:
        with pytest.raises(InputError):
            Preprocessor.from_record(record | change)


def test_the_catalogue_takes_published_units_its_own_rows_and_images(tmp_path):
    data = load_dataset("digits")
    fitted, x, y = stored(data), data.x_test[:12], data.y_test[:12]
    assert not data.is_own
    for raw in (x * 16, (x * 16).reshape(-1, 8, 8), np.c_[x * 16, y]):
        assert np.array_equal(fitted.read(raw).x, x)
    assert np.array_equal(fitted.read(x).x, x / 16)
    assert np.array_equal(fitted.read(x, scaled=True).x, x)
    for at, row in enumerate(x):
        Image.fromarray((row * 255).round().astype("u1").reshape(8, 8)).save(tmp_path / f"{at}.png")
    rows = fitted.read(tmp_path)
    assert np.allclose(rows.x, x, atol=0.003)
    assert (rows.ids[10], fitted.read(tmp_path / "3.png").ids) == ("10.png", ("3.png",))


def raw(data, source, **options):
    return unscale_rows(stored(data).read(source, **options).x, data.preprocessing).round(3).tolist()


def trained(save, cell, **saving):
    return load_dataset(
        save([["a", "b", "label"], *([cell(at), at % 7, at % 2] for at in range(20))], **saving)
    )


def test_the_decimal_mark_is_the_training_files(save):
    german = trained(save, lambda at: f"1.{at:03},5", sep=";")
    assert raw(german, save("a;b\n1.450;3", "new.csv")) == raw(german, {"a": "1.450", "b": 3}) == [[1450, 3]]
    assert raw(german, save("a,b\n1450.5,3", "new.csv")) == [[1450.5, 3]]
    for text in ("a;b\n1.450;3.5", "a,b\n1.450,3"):
        with pytest.raises(InputError, match="training had a comma"):
            raw(german, save(text, "new.csv"))
    assert raw(german, save("a,b\n1.450,3", "new.csv"), decimal="point") == [[1.45, 3]]
    assert raw(trained(save, lambda at: f"6,{at:03}.5", sep="\t"), save("a\tb\n6,400\t3", "new.csv")) == [
        [6400, 3]
    ]
    with pytest.raises(InputError, match="ambiguous"):
        raw(trained(save, lambda at: at // 3 * 900), save("a;b\n6,400;3", "new.csv"))


@pytest.mark.parametrize("sep", [",", ";", "\t"])
@pytest.mark.parametrize("cell", ["2.500", "2,500"])
def test_other_rows_cannot_change_a_number_when_training_had_no_decimal_mark(cell, sep, save):
    whole_numbers, readings = trained(save, lambda at: at // 3 * 900), set()
    for neighbour in ("7", "1.5", "1,5"):
        path = save(f'a{sep}b\n"{cell}"{sep}3\n"{neighbour}"{sep}3', "new.csv")
        with suppress(InputError):
            readings.add(raw(whole_numbers, path)[0][0])
    assert readings == {2.5 if ("," in cell) == (sep == ";") else 2500}


def test_the_delimiter_and_the_code_page_are_the_training_files(save):
    single = load_dataset(save([["a", "label"], *([f"{at},5", at % 2] for at in range(20))], sep=";"))
    assert (
        raw(single, save("a\n3,5\n4,5", "new.csv"))
        == raw(single, save("3,5\n4,5", "new.csv"))
        == [[3.5], [4.5]]
    )
    czech = trained(save, lambda at: ["slávka", "střenka", "ústřice"][at % 3], encoding="cp1250")
    for encoding in ("cp1250", "utf-8"):
        assert raw(czech, save("střenka,3", "new.csv", encoding=encoding)) == [[0, 1, 0, 3]]


def test_no_new_row_passes_for_a_title_or_units(rows, save):
    table = [["Shells"], rows[0], ["cm", "cm", "mg", "", ""], *rows[1:]]
    fitted = stored(load_dataset(save(table)))
    assert len(fitted.read(save([["Others"], *table[1:6]])).x) == 3
    with pytest.raises(InputError, match="row 2, column 'length': 'lost'"):
        fitted.read(save([rows[0][:4], ["lost", "lost", "due", "due"], rows[1][:4]]))
    rising = stored(load_dataset(save([[*(at + k / 8 for k in range(9)), "ab"[at % 2]] for at in range(20)])))
    assert len(rising.read(save([[*(at + k / 8 for k in range(9)), "ab"[at]] for at in range(2)])).x) == 2


def test_missing_values_are_filled_and_marked_although_training_had_none(shells):
    rows = stored(shells).read(SHELLS[:3].assign(mass=[1, None, SHELLS["mass"].median()]))
    assert rows.filled.tolist() == [False, True, False]
    assert rows.x[1, 2] == pytest.approx(rows.x[2, 2], abs=1e-5)


@pytest.mark.parametrize(
    ("written", "classes"),
    [
        (("0", "1"), [0, 1]),
        (("-1", "+1"), [-1, 1]),
        (("0.5", "1.50"), [0.5, 1.5]),
        (("False", "True"), [False, True]),
        (("007", "020"), ["007", "020"]),
        (("1.1", "1.10"), ["1.1", "1.10"]),
        (("+", "-"), ["+", "-"]),
        (("10%", "20%"), ["10%", "20%"]),
    ],
)
def test_labels_keep_their_type_and_spelling(written, classes, save):
    fitted = stored(load_dataset(save([["a", "label"], *([at / 3, written[at % 2]] for at in range(12))])))
    assert (fitted.class_names, repr(fitted.classes.tolist())) == (written, repr(classes))


def test_a_code_is_known_by_its_value_too(save):
    table = [["a", "b", "label"], *([f"00{at % 3}", at / 3, at % 2] for at in range(20))]
    data = load_dataset(path := save(table), categorical="a")
    assert raw(data, pd.read_csv(path)) == raw(data, path)


def test_a_value_that_clipping_would_hide_is_marked(save):
    data = load_dataset(save([["a", "label"], *([at / 2, at % 2] for at in range(21))]), scaling="minmax")
    assert stored(data).read([[5], [11], [4000], [-50]]).far_out.tolist() == [False, False, True, True]
