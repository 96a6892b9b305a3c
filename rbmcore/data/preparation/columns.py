"""What each column of a table holds: numbers, categories, dates, free text or ids."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from rbmcore.data.readers.header import is_label_name
from rbmcore.data.readers.names import listed, quoted, tidy
from rbmcore.data.readers.numbers import MISSING, is_word
from rbmcore.data.readers.table import RawTable, given_name, mapped
from rbmcore.errors import InputError

TRUTH = {"true": 1.0, "false": 0.0}
MAX_CATEGORIES = 100
_ID_WORDS = {"id", "uuid", "guid", "index", "idx", "rowid", "rownumber", "rownames", "unnamed"}
_COUNTER_WORDS = {"no", "nr", "nbr", "num", "number", "row", "key", "code", "sample", "case"}
_PEOPLE = {"patient", "subject", "subj", "participant", "person", "speaker", "writer", "user", "customer"}
_PEOPLE |= {"donor", "client", "student", "employee", "respondent", "mrn"}
_DATE_WORDS = {"date", "datum", "fecha", "day"}
_EAST_ASIAN_DATES = str.maketrans("年月년월", "----", "日일")


def find_column(table: RawTable, wanted: str) -> str:
    """Find a column by its name, by its number counted from 1, or by the word "first" or "last"."""
    if wanted in table.columns:
        return wanted
    used = filled_columns(table) or table.columns
    known = {str(number): column for number, column in enumerate(table.columns, start=1)}
    known |= {"first": used[0], "last": used[-1], "-1": used[-1]}
    known |= {column.casefold(): column for column in reversed(table.columns)}
    if found := known.get(tidy(wanted).casefold()):
        return found
    raise InputError(
        f"{table.name!r} has no column {quoted(wanted)}. "
        f"Give a number from 1 to {len(table.columns)}, or a name: {listed(table.columns, 8)}."
    )


def by_name(table: RawTable, names: Sequence[str], advice: str) -> list[str]:
    """Find the columns with these names. Case is ignored, unless it tells two columns apart."""
    exact = set(names)
    known = {each if each in exact else each.casefold(): each for each in table.columns}
    if lacking := [name for name in names if name not in known and name.casefold() not in known]:
        raise InputError(f"{table.name!r} has no column {listed(lacking)}. {advice}.")
    return [known.get(name) or known[name.casefold()] for name in names]


def filled_columns(table: RawTable) -> list[str]:
    """All columns except those with no name and no values, such as a trailing separator creates."""
    return [c for c, any_ in table.numbers.notna().any().items() if any_ or c in table.texts or given_name(c)]


def numbers_of(table: RawTable, column: str) -> pd.Series:
    """A column's numbers, with 1 and 0 for True and False, and NaN for any other cell."""
    if column not in table.texts:
        return table.numbers[column]
    return table.numbers[column].fillna(mapped(table.texts[column], lambda t: TRUTH.get(t.lower()), float))


def _words_in(column: str) -> list[str]:
    """The words of a column's name: "patientID 2" has "patient" and "id"."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+", given_name(column))]


def kind_of(table: RawTable, column: str) -> str:
    """One of "empty", "dates", "numbers", "categories", "constant" and "text".

    A column of numbers with a few stray words, or with units, counts as numbers, so that it is refused with
    the place of the first such cell.
    """
    values, texts = table.values[column], Counter(table.texts.get(column, ()))
    values = values[~np.isnan(values)]
    if not len(values) and all(text.lower() in MISSING for text in texts):
        return "empty"
    words = {text: count for text, count in texts.items() if is_word(text)}
    is_truth = set(map(str.lower, words)) <= set(TRUTH)
    if column in table.nominal and (len(values) or not is_truth) and not _are_dates(words):
        return "categories"
    if not words and values.size and values[0].item() >= 10**7:
        codes = table.spelled(column)
        is_named = _DATE_WORDS.intersection(_words_in(column))
        is_like_iso = codes.str.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d|").all()  # such as 20240301
        if (is_named or is_like_iso) and _are_dates(codes.unique()):
            return "dates"
        if values[0].item() >= 2**53 and codes.str.isdecimal().all():  # too long for a float
            return "text" if 2 * codes.nunique() > len(codes) else "categories"
    if is_truth:
        return "numbers"
    n_words = sum(words.values())
    n_filled, n_distinct = n_words + len(values), len(words) + len(np.unique(values))
    if n_words < max(5, 0.15 * n_filled) and n_words <= len(values):
        return "numbers"
    if _are_dates(words):
        return "dates"
    is_varied = n_distinct == n_filled or n_distinct > min(MAX_CATEGORIES, max(5, n_filled / 2))
    is_id = is_id_name(column) or names_people(column)
    if _have_units(words) and not is_id and (is_varied or n_distinct > 10):
        return "numbers"
    if n_words <= len(values):  # as in "2, 4, more", or the tickets "17, A/5, B/2"
        is_few = n_distinct <= 10 and min(words.values()) >= 5
        return "categories" if is_few else "text" if len(words) >= 10 else "numbers"
    if n_distinct == 1 and n_filled == len(table.numbers):
        return "constant"
    return "text" if is_varied else "categories"


def _are_dates(texts: Collection[str]) -> bool:
    """Whether pandas reads most as dates or times. Short ones, such as "3rd" or "10-14", do not count."""
    sample = [text.translate(_EAST_ASIAN_DATES).strip("-") for text in list(texts)[:30]]
    likely = [text for text in sample if re.search(r"\d:\d\d|^(?=.*\d)(\s*\S){6}", text)]
    if not likely:
        return False
    with warnings.catch_warnings(action="ignore"):  # about time zones that it does not know
        dates = pd.to_datetime(pd.Series(likely), format="mixed", errors="coerce", utc=True)
    # pandas reads a text such as "the 101" as the year 101, so only plausible years count.
    return bool((dates.dt.year.between(1800, 2200) | (dates.dt.year == 1)).sum() > 0.6 * len(sample))


def _have_units(texts: Collection[str]) -> bool:
    """Whether these are numbers with a unit, as in "3 cm" or "R 9.50".

    In codes, the letters differ from row to row or follow a hyphen, or the digits are padded with zeros.
    """
    pattern = r"[-+~<>]*\s?(?!0\d)[\d.,]+\s?((?![-_]\w)\D{0,12})|(\D{1,4}) -?\d+[.,][\d.,]+"
    found = [re.fullmatch(pattern, text) for text in list(texts)[:30]]
    return all(found) and len({each.groups() for each in found if each}) <= 3


def is_id_name(column: str) -> bool:
    """Whether a name ends like an id's or a counter's, as "customerID", "Sample no" and "#" do."""
    words = _words_in(column)
    endings = (_ID_WORDS | _COUNTER_WORDS) - {"index" if len(words) > 1 else ""}  # "heat index" is no id
    return column == "#" or bool(endings.intersection(words[-1:])) or words[:1] == ["id"]


def names_people(column: str) -> bool:
    """Whether a column's name, such as "subject" or "PatientID", says that it identifies people."""
    name = "".join(word for word in _words_in(column) if word not in {*_ID_WORDS, *_COUNTER_WORDS, "name"})
    return name.removesuffix("id") in _PEOPLE


def is_repeating_id(table: RawTable, column: str, kind: str) -> bool:
    """Whether a column holds ids that several rows share, such as patients' ids.

    A column with only a few distinct values is taken for categories instead.
    """
    is_named = "id" in _words_in(column)
    if kind not in ("numbers", "categories", "text") or is_label_name(column):
        return False
    if kind == "numbers" and not ((is_named or names_people(column)) and _are_whole(table, column)):
        return _heads_blocks(table, column)
    cells = table.spelled(column)
    ids = list(set(cells := cells[~cells.str.lower().isin(MISSING)]))
    if len(ids) == len(cells):
        return False
    if names_people(column) or is_named:
        has_digits = kind != "categories" or all(re.search(r"\d", each) for each in ids)
        return len(ids) > (3 if names_people(column) and has_digits else 10)
    # Serial numbers such as S9 and S10, or codes of one length that are too many to be categories.
    are_codes = len(set(map(len, ids))) == 1 and all(re.fullmatch(r"\S*\d\S*", each) for each in ids)
    are_counted = all(re.fullmatch(r"[^\W\d][^\s\d]*\d+", each) for each in ids)
    is_serial = len({re.sub(r"\d", "", each) for each in ids}) == 1
    return len(ids) > 15 and ((is_serial and are_counted) or (are_codes and (is_serial or kind == "text")))


def _heads_blocks(table: RawTable, column: str) -> bool:
    """Whether a first column of numbers, named like "pid" or "case_no", keeps each value's rows together.

    The name alone proves too little, since "paid" and "zip code" end in the same way.
    """
    if column != table.columns[0] or not (is_id_name(column) or column.lower().endswith("id")):
        return False
    values = table.values[column]
    n_blocks = 1 + int((values[1:] != values[:-1]).sum())
    return 15 < n_blocks == len(np.unique(values)) <= len(values) / 2 and _are_whole(table, column)


def is_row_id(table: RawTable, column: str, kind: str, is_first: bool) -> bool:
    """Whether a column only identifies or counts the rows: by its name, or by values that never repeat."""
    words, n_rows = _words_in(column), len(table.numbers)
    if is_label_name(column) or kind == "dates":
        return False
    if (len(words) == 1 and words[0] in _ID_WORDS) or (kind == "text" and table.spelled(column).is_unique):
        return True
    is_named = is_id_name(column) or names_people(column)
    if kind != "numbers" or not (is_named or is_first or column == table.columns[-1]):
        return False
    if not _are_whole(table, column) or np.isnan(values := table.values[column].astype(float)).any():
        return False
    n_distinct, low, high = len(np.unique(values)), values.min(), values.max()
    if is_first and table.has_header and not given_name(column):  # pandas' index
        return n_distinct > min(20, n_rows / 2)
    if n_distinct <= 0.9 * n_rows or is_named:
        return n_distinct > 0.9 * n_rows
    if (low > 1 and high <= 120) or {"age", "year"}.intersection(words):
        return False
    # Measurements within so narrow a span would repeat a value, by the birthday bound.
    span = high - low + 1
    if n_distinct == n_rows and (n_rows**2 / 14 > span or (n_rows >= 6 and span == n_rows)):
        return True
    if not is_first or n_rows < 10 or low < 0:
        return False
    if table.spelled(column).str.fullmatch(r"0\d{4,}").any():
        return True  # padded with zeros, as measurements are not
    is_long = (table.numbers.iloc[:200] >= 100_000).mean() > 0.5
    is_rising = n_rows >= 20 and high > 120 and (values[1:] > values[:-1]).all()
    return bool(is_rising or (not table.has_header and is_long[column] and is_long.sum() == 1))


def _are_whole(table: RawTable, column: str) -> bool:
    values = np.nan_to_num(table.values[column].astype(float), posinf=0.5, neginf=0.5)
    return not (values % 1).any()
