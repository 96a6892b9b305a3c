"""Tables in formats that state their own layout: ARFF, with KEEL's variant of it, and LIBSVM."""

import io
import re
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import quote, unquote

import numpy as np
import pandas as pd

from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.readers import limits
from rbmcore.data.readers.files import reading
from rbmcore.data.readers.names import quoted
from rbmcore.data.readers.table import RawTable, from_frame, mapped
from rbmcore.errors import InputError

_LIBSVM_ROW = re.compile(r"([-+\d.e]+(\s+|$))?((qid|\d+):[-+\w.]+(\s+|$))*(#.*)?")
_ARFF_MARKUP = re.compile(r"""(?<!\w)(['"])((?:\\.|[^\\])*?)\1|(?:^|\s)%.*|\s*(,)\s*""")
_ARFF_ATTRIBUTE = re.compile(r"@attribute\s+([^\s{]+)\s*(?:\{\s*(.*?)\s*\}|([a-z]+))", re.IGNORECASE)


def reader_of(
    name: str, head: list[str]
) -> Callable[[str, list[str], Preprocessing | None], RawTable] | None:
    """The ARFF or LIBSVM reader for a file that starts with these lines, or None for delimited text."""
    lines = [line.strip() for line in head if line.strip()[:1] not in "%#"][:20]
    if name.lower().endswith(".arff") or (lines and lines[0].lower().startswith("@relation")):
        return _read_arff
    is_libsvm = any(":" in line for line in lines) and all(map(_LIBSVM_ROW.fullmatch, lines))
    return _read_libsvm if is_libsvm or name.lower().endswith((".libsvm", ".svmlight")) else None


def _read_arff(name: str, lines: list[str], fitted: Preprocessing | None) -> RawTable:
    """Read ARFF. SciPy's reader cannot read sparse rows, strings, accents or KEEL's additions."""
    plain = {number: _ARFF_MARKUP.sub(_escaped, line).strip() for number, line in enumerate(lines, 1)}
    rows = {number: line for number, line in plain.items() if line[:1] not in "@"}
    head = [line for line in plain.values() if line.startswith("@")]
    attributes = [found for line in head if (found := _ARFF_ATTRIBUTE.match(line))]
    if not attributes or head[-1].lower() != "@data":
        raise InputError(f"{name!r} has no ARFF header of @attribute lines that ends with @data. Add one.")
    if nested := [each[1] for each in attributes if (each[3] or "").lower() == "relational"]:
        raise InputError(
            f"{name!r} is relational ARFF, which RBM Lab does not read: {quoted(unquote(nested[0]))} holds "
            "a table in each row. Save the data with one value a column."
        )
    limits.check_table(name, len(rows), len(attributes))
    names = [each[1] for each in attributes]
    nominal = {at: each[2].split(",") for at, each in enumerate(attributes) if each[2]}
    zeros = {str(at): nominal.get(at, "0")[0] for at in range(len(names))}  # what a sparse row leaves out
    cells = {}
    for number, row in rows.items():
        sparse = row.startswith("{") and zeros | dict(re.findall(r"(\d+)\s+([^,}]+)", row))
        cells[number] = list(sparse.values()) if sparse else re.split(r",|\s+", row)
        if len(cells[number]) != len(zeros):
            raise InputError(
                f"{name!r}, row {number}: it does not fit the {len(zeros)} attributes. Fix or delete it."
            )
    frame = pd.DataFrame(cells.values(), columns=range(len(zeros))).apply(mapped, args=(unquote,))
    frame = frame.astype(dict.fromkeys(nominal, "category")).set_axis(list(map(unquote, names)), axis=1)
    table = from_frame(name, frame, "point", rows=list(rows))
    outputs = [line.split()[-1] for line in head if line.lower().startswith("@output")]
    label = names.index(outputs[0]) if outputs and outputs[0] in names else max(nominal, default=-1)
    return replace(table, usual_label=table.columns[label])


def _escaped(found: re.Match[str]) -> str:
    """Strip the blanks around a comma, drop a comment, or percent-encode a quoted text."""
    return found[3] or quote(re.sub(r"""\\(['"%\\])""", r"\1", found[2] or ""))


def _read_libsvm(name: str, lines: list[str], fitted: Preprocessing | None) -> RawTable:
    from sklearn.datasets import load_svmlight_file

    kept = {number: line for number, line in enumerate(lines, 1) if line.strip()[:1] not in "#"}
    text = "".join("nan " * (":" in line.split()[0]) + line for line in kept.values())  # rows with no label
    with reading(name, "In LIBSVM, write each row as a label, then index:value in rising order"):
        x, y = load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)
    # A file leaves out its zeros, so a test file may lack whole features that the training file has.
    known = (fitted.columns or fitted.features) if fitted else []
    wanted = [int(each[8:]) for each in known if re.fullmatch(r"feature \d{1,5}", each)]
    indices = range(int(0 not in wanted and 0 not in x.indices), max(x.shape[1], max(wanted, default=0) + 1))
    limits.check_size(name, len(y), len(indices))
    x.resize(len(y), indices.stop)
    columns = ["label", *(f"feature {at}" for at in indices)]
    return from_frame(
        name, pd.DataFrame(np.c_[y, x[:, indices.start :].toarray()], columns=columns), rows=list(kept)
    )
