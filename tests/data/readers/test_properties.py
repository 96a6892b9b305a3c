"""Seeded properties of the readers."""

import csv
import io
import zipfile

import numpy as np
import openpyxl
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from rbmcore.data.preparation.assemble import assemble
from rbmcore.data.readers.formats import read_table
from rbmcore.data.readers.options import ReadOptions
from rbmcore.errors import InputError

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=120)


def read(name, content, **options):
    chosen, file = ReadOptions.of(options), io.BytesIO(content)
    file.name = name
    return assemble(read_table(file, chosen), chosen)


@seeded
@given(
    seed=st.integers(0, 2**32 - 1),
    names=st.lists(
        st.text("abcé猫 ,;\"'<*=", max_size=5).map("k{}z".format),
        min_size=2,
        max_size=4,
        unique_by=lambda n: " ".join(n.split()),
    ),
    n_features=st.integers(1, 6),
    dialect=st.sampled_from([(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ","), (",", ",")]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    extras=st.sets(st.sampled_from(["header", "title", "index", "label first", "gaps", "quotes"])),
)
def test_every_row_arrives_with_its_values_and_its_label(seed, names, n_features, dialect, encoding, extras):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(names * int(rng.integers(4, 12))).tolist()
    x = (rng.normal(size=(len(labels), n_features)) * 10.0 ** rng.integers(-3, 6, n_features)).astype("f4")
    rows = [[*(f"f{at}" for at in range(n_features)), "kind"]]
    rows += [
        [*(repr(v).replace(".", dialect[1]) for v in row), n]
        for row, n in zip(x.tolist(), labels, strict=True)
    ]
    if "label first" in extras:
        rows = [[row[-1], *row[:-1]] for row in rows]
    if "index" in extras:
        rows = [[at or "", *row] for at, row in enumerate(rows)]
    rows = [["A title"]] * ("title" in extras) + rows["header" not in extras :]
    if "gaps" in extras:
        rows.insert(int(rng.integers(len(rows))), [])
    text = io.StringIO()
    csv.writer(text, delimiter=dialect[0], quoting=csv.QUOTE_ALL if "quotes" in extras else 0).writerows(rows)

    data = read("a.csv", text.getvalue().encode(encoding), scaling="none")
    found = zip([*data.y_train, *data.y_test], [*data.x_train.tolist(), *data.x_test.tolist()], strict=True)
    written = zip((" ".join(name.split()) for name in labels), x.tolist(), strict=True)
    assert sorted((data.class_names[code], row) for code, row in found) == sorted(written)
    assert set(data.y_train) == set(range(len(names)))


def sound_files():
    x, y = np.random.default_rng(0).integers(0, 255, (12, 4), np.uint8), np.arange(12) % 2
    rows = [["a", "b", "c", "d", "label"], *np.column_stack([x, y]).tolist()]
    npz, xlsx, pictures = io.BytesIO(), io.BytesIO(), io.BytesIO()
    np.savez(npz, x=x, y=y)
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(xlsx)
    with zipfile.ZipFile(pictures, "w") as archive:
        for at, row in enumerate(x):
            with archive.open(f"{y[at]}/{at}.png", "w") as member:
                Image.fromarray(row.reshape(2, 2)).save(member, "PNG")
    text = "\n".join(",".join(map(str, row)) for row in rows).encode()
    return {"a.csv": text, "a.npz": npz.getvalue(), "a.xlsx": xlsx.getvalue(), "a.zip": pictures.getvalue()}


SOUND = sound_files()


def check_sound_or_refused(name, content):
    try:
        data = read(name, content)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert np.isfinite(data.x_train).all()
        assert len(data.x_test) == len(data.y_test) > 0
        assert set(data.y_train) == set(range(data.n_classes))


@settings(seeded, max_examples=300)
@given(
    name=st.sampled_from(list(SOUND)),
    at=st.integers(0, 10**6),
    patch=st.binary(max_size=4),
    cut=st.booleans(),
)
def test_a_damaged_file_is_read_soundly_or_refused(name, at, patch, cut):
    content, at = SOUND[name], at % len(SOUND[name])
    check_sound_or_refused(name, content[:at] + patch + (b"" if cut else content[at + len(patch) :]))


CELLS = [
    "",
    " ",
    "0",
    "1",
    "1",
    "2",
    "2.5",
    "1,234",
    "-3",
    "a",
    "b",
    "id",
    "label",
    "nan",
    "inf",
    "True",
    '"',
]


@settings(seeded, max_examples=200)
@given(
    top=st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=3),
    body=st.lists(st.lists(st.sampled_from(CELLS), min_size=3, max_size=3), max_size=3),
    sep=st.sampled_from(",;\t "),
)
def test_any_grid_of_cells_is_read_soundly_or_refused(top, body, sep):
    check_sound_or_refused("a.csv", "\n".join(sep.join(row) for row in top + body * 3).encode())
