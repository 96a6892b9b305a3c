"""Which reader a file, a folder or an object in memory goes to."""

import re
from pathlib import PurePosixPath
from typing import Any

from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.readers import images
from rbmcore.data.readers.arrays import IDX_NAME, load_idx, load_npz, read_arrays
from rbmcore.data.readers.excel import read_excel
from rbmcore.data.readers.files import File, files_of, is_system_file, unpacked, unzipped
from rbmcore.data.readers.matlab import load_matlab
from rbmcore.data.readers.memory import read_object
from rbmcore.data.readers.names import listed
from rbmcore.data.readers.options import ReadOptions
from rbmcore.data.readers.parquet import read_parquet
from rbmcore.data.readers.table import RawTable
from rbmcore.data.readers.text import read_text
from rbmcore.errors import InputError

_DATA_FILE = re.compile(r"\.(csv|tsv|xlsx|xlsm|npz|mat|zip|parquet|arff|libsvm|data)(\.gz)?$", re.IGNORECASE)
_AS_CSV, _AS_XLSX = "Save the data as CSV or NPZ", "Save it as .xlsx or CSV"
# Under the names, Orange has a row of types, and then one of roles.
_ORANGE = rb".*\t.*\n.*\b([cd]|continuous|discrete)\b.*\n(?=.*\t\t|\t|.*\t\r?\n)(\t|class|meta|ignore)+\r?\n"
_NOT_READ = [  # the format's name, its suffixes, how its content starts, and what to do
    ("an old or locked workbook", "", rb"\xd0\xcf\x11\xe0", "Save it as .xlsx, with no password"),
    ("a binary, OpenDocument or Numbers workbook", "xlsb ods numbers", None, _AS_XLSX),
    ("a pickle", "pkl pickle pt pth joblib", None, "Pickles can run code: save the arrays with numpy.savez"),
    ("a single NumPy array", "npy", None, "Save it with any labels, by numpy.savez(path, x=x, y=y)"),
    ("an archive other than zip", "tar tgz 7z rar bz2 xz zst", None, "Unpack it, or pack it as a zip"),
    ("JSON", "json jsonl ndjson", rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:', _AS_CSV),
    ("XML or HTML", "xml html htm xrff", rb"(?i)\s*<(\?xml|!doctype|html)", _AS_CSV),
    ("a document", "pdf doc docx rtf", rb"%PDF-", _AS_CSV),
    ("HDF5 or NetCDF", "h5 hdf5 h5ad nc", None, _AS_CSV),
    ("Arrow, Avro or ORC", "feather arrow avro orc", rb"ARROW1", "Save it as Parquet"),
    ("a file of SPSS, Stata, SAS or R", "sav dta sas7bdat xpt rds rda rdata", None, _AS_CSV),
    ("a database", "sqlite db mdb accdb", rb"SQLite format", _AS_CSV),
    ("a time series in sktime's format", "ts tsf", rb"(?i)(\s*#.*\n)*\s*@problemname", _AS_CSV),
    ("a FASTA or FASTQ file of sequences", "fasta fa fna faa fastq", rb">.*\n[-A-Za-z*.]+\r?\n", _AS_CSV),
    ("a Matrix Market file", "mtx", rb"%%MatrixMarket", _AS_CSV),
    ("a table in Orange's format", "", _ORANGE, _AS_CSV),
]


def read_table(
    source: Any, options: ReadOptions, fitted: Preprocessing | None = None, labelled: bool = True
) -> RawTable:
    """Any source as a table. For a test file or new rows, `fitted` says how the training file was read."""
    if not (given := files_of(source)):
        return read_object(source, options, fitted or Preprocessing())
    (files, name), notes = given, list[str]()
    for _ in range(2):  # the files, then those of a zip among them
        files = [file for file in files if len(files) == 1 or not is_system_file(file.name)]
        tables = [file for file in files if _DATA_FILE.search(file.name)]
        if any(IDX_NAME.search(file.name) for file in files):
            return read_arrays(name, load_idx(files, name), options, fitted, labelled)
        if any(file.suffix in images.SUFFIXES and ("/" in file.name or not tables) for file in files):
            return images.read_images(name, files, options, fitted, labelled).noting(notes)
        if len(chosen := tables or files) != 1:
            names = listed(sorted(file.name for file in chosen)) or "no files"
            raise InputError(
                f"{name!r} holds {names}. Give one data file and any test file apart (--test), "
                "one folder of images a class, or IDX files named as MNIST's are."
            )
        if unread := [file.name for file in files if file not in chosen]:
            notes.append(f"Not read: {listed(unread)}.")
        name, content = unpacked(chosen[0])
        if isinstance(held := _read_file(name, content, options, fitted, labelled), RawTable):
            return held.noting(notes)
        files = held
    raise InputError(f"{name!r} is a zip inside a zip. Unpack the outer one.")


def _read_file(
    name: str, content: bytes, options: ReadOptions, fitted: Preprocessing | None, labelled: bool
) -> RawTable | list[File]:
    """One file's table, or a zip's members."""
    suffix = PurePosixPath(name).suffix.lower()
    for kind, suffixes, start, advice in _NOT_READ:
        if suffix[1:] in suffixes.split() or (start and re.match(start, content[:20_000])):
            raise InputError(f"{name!r} is {kind}, which RBM Lab does not read. {advice}.")
    if suffix == ".mat" or content.startswith(b"MATLAB "):
        return read_arrays(name, load_matlab(name, content), options, fitted, labelled)
    if suffix == ".parquet" or content.startswith(b"PAR1\x15"):
        return read_parquet(name, content, options, fitted)
    if not content.startswith(b"PK\x03\x04") and suffix not in (".zip", ".npz", ".xlsx", ".xlsm"):
        return read_text(name, content, options, fitted)
    members = unzipped(name, content)
    if any(member.name == "[Content_Types].xml" for member in members):
        return read_excel(name, content, members, options, fitted)
    if suffix == ".npz" or (members and all(member.suffix == ".npy" for member in members)):
        return read_arrays(name, load_npz(name, members), options, fitted, labelled)
    return members
